#include "sync/deeds.h"

#include <inttypes.h>

#include "doc/splice.h"
#include "doc/summary.h"
#include "sync/replay.h"
#include "sync/search.h"
#include "sync/undo.h"

/* No revision is this high, and no time of interest this early: it is in 2004. */
#define FIRST_TIME_MS (INT64_C(1) << 40)

const struct vx_deed_traits vx_deeds[] = {
    [VX_EDIT] = {"submit", VX_EDITOR},    [VX_UNDO] = {"undo", VX_EDITOR},
    [VX_REDO] = {"redo", VX_EDITOR},      [VX_RESTORE] = {"restored", VX_ADMIN},
    [VX_REVERT] = {"reverted", VX_ADMIN}, [VX_ROLL_BACK] = {"rolled-back", VX_ADMIN},
    [VX_PUBLISH] = {"staged", VX_EDITOR},
};

enum vx_deed vx_deed_of_command(const struct vx_value *command)
{
    for (enum vx_deed deed = VX_UNDO; command->type == VX_MAP && deed < VX_PUBLISH; deed++)
        if (vx_field_is(command, "action", vx_deeds[deed].action))
            return deed;
    return VX_EDIT;
}

enum vx_deed vx_deed_of(const struct vx_value *fields)
{
    const struct vx_value *commands = vx_field(fields, "commands");
    return commands && commands->type == VX_ARRAY && commands->size == 1
               ? vx_deed_of_command(commands->items)
               : VX_EDIT;
}

static bool has_box(const struct vx_errand *errand)
{
    return vx_field(errand->command, "min") || vx_field(errand->command, "max");
}

static enum vx_code become(struct vx_carry *carry, struct vx_doc *other)
{
    struct vx_doc *now = vx_doc_retain(carry->doc);
    enum vx_code code = vx_doc_own(&now, carry->work);
    carry->forces = true;
    if (code == VX_OK)
        code = vx_carry_change(carry, now, other);
    vx_doc_release(now);
    return code;
}

static enum vx_code restore(const struct vx_errand *errand, struct vx_box box,
                            struct vx_carry *carry)
{
    struct vx_version past = {0};
    enum vx_code code = vx_replay(errand->stored, &past, errand->revision, carry->work);
    if (code == VX_OK)
        code = has_box(errand) ? vx_splice(carry->doc, past.doc, box, carry->work)
                               : become(carry, past.doc);
    vx_doc_release(past.doc);
    return code;
}

/* A revision or a time, whichever it is. */
static enum vx_code read_limit(const struct vx_errand *errand, const char *name,
                               enum vx_presence presence, uint64_t *revision, int64_t *time_ms,
                               struct vx_error *error)
{
    uint64_t limit = *revision;
    VX_TRY(vx_get_count(errand->command, name, presence, &limit, error));
    if (limit > errand->latest + 1 && limit < FIRST_TIME_MS)
        return vx_fail_at(error, name, VX_INVALID,
                          "is neither a revision, as the latest is %" PRIu64
                          ", nor a time in milliseconds",
                          errand->latest);
    if (limit >= FIRST_TIME_MS)
        *time_ms = (int64_t)limit;
    else
        *revision = limit;
    return VX_OK;
}

static enum vx_code note_time(void *context, const struct vx_logged *logged, int64_t time_ms)
{
    (void)logged;
    int64_t *kept_ms = context;
    *kept_ms = time_ms < *kept_ms ? time_ms : *kept_ms;
    return VX_STOP;
}

/* Only a `since` of 0 asks for no more than is kept. */
static enum vx_code check_kept(const struct vx_errand *errand, const struct vx_selection *selection,
                               struct vx_work *work)
{
    uint64_t oldest = errand->floor + 1;
    int64_t kept_ms = errand->retained_ms;
    if (!errand->floor || (!selection->first && !selection->first_ms))
        return VX_OK;
    if (selection->first_ms && oldest <= errand->latest)
        VX_TRY(vx_search_log(errand->stored, (struct vx_search){0}, oldest, oldest, note_time,
                             &kept_ms, work));
    if (selection->first_ms ? selection->first_ms >= kept_ms : selection->first >= oldest)
        return VX_OK;
    return vx_fail_at(work->error, "since", VX_NOT_FOUND,
                      "it is past the document's retention: history begins with revision %" PRIu64,
                      oldest);
}

static enum vx_code find_peers(const struct vx_errand *errand, struct vx_buf *peers,
                               struct vx_error *error)
{
    const struct vx_value *users = NULL;
    VX_TRY(vx_get(errand->command, "users", VX_REQUIRED, VX_ARRAY, &users, error));
    if (!users->size)
        return vx_fail_at(error, "users", VX_INVALID, "expected at least one");
    for (unsigned i = 0; i < users->size; i++) {
        size_t found = peers->size;
        VX_TRY(vx_within_item(vx_expect(&users->items[i], VX_STR, error), error, "users", i));
        struct vx_str user = vx_value_str(&users->items[i]);
        VX_TRY(vx_add_user(errand->stored, user, peers, error));
        if (peers->size == found)
            return vx_within_item(vx_fail(error, VX_NOT_FOUND,
                                          "no user \"%.*s\" has been in this document",
                                          VX_QUOTE(user)),
                                  error, "users", i);
    }

    return VX_OK;
}

/* A box cannot move part of a layer back without doubling it, so layers stay where they are. */
static enum vx_code keep_places(struct vx_carry *whole)
{
    for (uint32_t i = 0; i < whole->doc->layer_count; i++) {
        struct vx_layer *layer = &whole->doc->layers[i];
        const struct vx_layer *now = vx_doc_twin(whole->present, layer->handle, i);
        struct vx_summary content;
        if (!now || vx_point_equal(vx_layer_shift(now), vx_layer_shift(layer)))
            continue;
        struct vx_layer_fields fields = layer->fields;
        fields.position = vx_add(layer->anchor, vx_layer_shift(now));
        VX_TRY(vx_summarize(layer->chunks, whole->work, &content));
        whole->left_in_box +=
            vx_boxes_meet(whole->box, vx_box_moved(content.bounds, fields.position)) ||
            vx_boxes_meet(whole->box, vx_box_moved(content.bounds, layer->fields.position));
        VX_TRY(vx_layer_write(layer, &fields, whole->work->error));
    }
    return VX_OK;
}

/* With a box, it rolls a copy back, and takes the box from that. */
static enum vx_code roll_back_in(const struct vx_errand *errand, struct vx_selection *selection,
                                 struct vx_box box, struct vx_carry *carry)
{
    if (!has_box(errand))
        return vx_undo(errand->stored, selection, carry);
    struct vx_carry whole = {.doc = vx_doc_retain(carry->doc),
                             .work = carry->work,
                             .recovers = true,
                             .present = carry->doc,
                             .box = box};
    enum vx_code code = vx_doc_own(&whole.doc, carry->work);
    if (code == VX_OK)
        code = vx_undo(errand->stored, selection, &whole);
    if (code == VX_OK)
        code = keep_places(&whole);
    if (code == VX_OK)
        code = vx_splice(carry->doc, whole.doc, box, carry->work);
    carry->left_alone = whole.left_in_box;
    vx_doc_release(whole.doc);
    return code;
}

static enum vx_code roll_back(const struct vx_errand *errand, struct vx_box box,
                              struct vx_carry *carry)
{
    struct vx_error *error = carry->work->error;
    struct vx_buf peers = {0};
    struct vx_selection selection = {
        .last = errand->revision, .last_ms = INT64_MAX, .peers = &peers, .latest = errand->latest};
    VX_TRY(read_limit(errand, "since", VX_REQUIRED, &selection.first, &selection.first_ms, error));
    VX_TRY(read_limit(errand, "until", VX_OPTIONAL, &selection.last, &selection.last_ms, error));
    if (selection.first_ms > selection.last_ms ||
        (selection.first > selection.last && selection.last < errand->revision))
        return vx_fail_at(error, "until", VX_INVALID, "lies before since");
    VX_TRY(check_kept(errand, &selection, carry->work));
    selection.last = selection.last < errand->revision ? selection.last : errand->revision;
    selection.first = selection.first > errand->floor ? selection.first : errand->floor + 1;
    enum vx_code code = find_peers(errand, &peers, error);
    if (code == VX_OK)
        code = roll_back_in(errand, &selection, box, carry);
    vx_buf_free(&peers);
    return code;
}

/* What there is of the step that ends with the errand's revision, from `first` on. */
static enum vx_code undo(struct vx_errand *errand, uint64_t first, struct vx_carry *carry)
{
    struct vx_selection step = {.first = first,
                                .last = errand->revision,
                                .last_ms = INT64_MAX,
                                .is_step = true,
                                .is_on_stack = errand->deed != VX_REVERT,
                                .latest = errand->latest,
                                .refuses_admins = !errand->is_by_admin};
    enum vx_code code = vx_undo(errand->stored, &step, carry);
    errand->needed_admin |= step.has_admins;
    errand->revision = step.last;
    return code;
}

/* Unknown fields are ignored, but without these it would do more than was asked. */
static enum vx_code check_fields(const struct vx_errand *errand, struct vx_error *error)
{
    if (vx_field(errand->command, "dryRun"))
        return vx_fail_at(error, "dryRun", VX_INVALID, "belongs beside commands, not in one");
    VX_TRY(vx_refuse_field(errand->command, "layerId", error));
    if (errand->deed == VX_RESTORE || errand->deed == VX_ROLL_BACK)
        return VX_OK;
    VX_TRY(vx_refuse_field(errand->command, "min", error));
    return vx_refuse_field(errand->command, "max", error);
}

enum vx_code vx_run_errand(struct vx_errand *errand, struct vx_carry *carry)
{
    struct vx_box box = vx_world_box();
    if (errand->command)
        VX_TRY(check_fields(errand, carry->work->error));
    if (errand->deed == VX_RESTORE || errand->deed == VX_ROLL_BACK)
        VX_TRY(vx_get_box(errand->command, VX_OPTIONAL, &box, carry->work->error));
    errand->needed_admin = vx_deeds[errand->deed].role == VX_ADMIN;
    carry->recovers = errand->deed == VX_REVERT || errand->deed == VX_ROLL_BACK;
    switch (errand->deed) {
    case VX_RESTORE:
        return restore(errand, box, carry);
    case VX_REVERT:
        return undo(errand, errand->revision, carry);
    case VX_ROLL_BACK:
        return roll_back(errand, box, carry);
    case VX_PUBLISH:
        carry->forces = true;
        return vx_carry_change(carry, errand->stage_base, errand->stage_doc);
    default:
        return undo(errand, errand->floor + 1, carry);
    }
}
