#include "sync/replica/view.h"

#include "doc/apply.h"

/* A longer command shows when the authority has applied it, and holds up no frame before. */
#define PREDICTION_NS 200000000

void vx_view_free(struct vx_view_cache *view)
{
    vx_view_drop(view);
    vx_doc_release(view->draft);
    vx_arena_free(&view->arena);
    vx_change_free(&view->scratch);
}

void vx_view_drop(struct vx_view_cache *view)
{
    vx_doc_release(view->doc);
    view->doc = NULL;
    vx_touched_clear(&view->touched);
    view->touched_ordinal = 0;
}

/* A transform turns about the centre of all that the layer has. */
static bool can_predict(const struct vx_mirror *mirror, const struct vx_value *commands)
{
    bool has_all = mirror->is_whole && mirror->area.kind == VX_AREA_ALL;
    for (uint32_t i = 0; i < commands->size; i++)
        if (vx_field_is(&commands->items[i], "action", "chunks-replaced") ||
            (!has_all && vx_field_is(&commands->items[i], "action", "layer-transformed")))
            return false;
    return true;
}

static enum vx_code try_commands(struct vx_doc **doc, const struct vx_mirror *mirror,
                                 const struct vx_value *commands, struct vx_change *change,
                                 struct vx_error *error)
{
    struct vx_work work = {.budget_ns = PREDICTION_NS, .error = error};
    if (commands->type != VX_ARRAY || !can_predict(mirror, commands))
        return VX_OK;
    return vx_predict(doc, commands->items, commands->size, vx_mirror_limit(mirror), change, &work);
}

/* A submit that fails here is still sent: only the authority knows what comes before it. */
static enum vx_code predict(struct vx_view_cache *view, struct vx_doc **doc,
                            const struct vx_mirror *mirror, struct vx_operation *submit,
                            struct vx_error *error)
{
    struct vx_change *change = &view->scratch;
    struct vx_value commands;
    if (submit->prediction == VX_TOO_SLOW)
        return VX_OK;
    vx_arena_reset(&view->arena);
    enum vx_code code = vx_value_parse(submit->body, &view->arena, &commands, error);
    if (code == VX_OK)
        code = try_commands(doc, mirror, &commands, change, error);
    submit->prediction = code == VX_SLOW                           ? VX_TOO_SLOW
                         : code != VX_OK || !change->command_count ? VX_NO_EFFECT
                         : change->beyond_cells                    ? VX_OTHER_EFFECT
                                                                   : VX_PLAIN_CELLS;
    vx_change_reset(change);
    return code == VX_BUSY ? code : VX_OK;
}

enum vx_code vx_view_get(struct vx_view_cache *view, const struct vx_mirror *mirror,
                         const struct vx_queue *queue, struct vx_doc **doc, struct vx_error *error)
{
    if ((*doc = view->draft))
        return VX_OK;
    if (!queue->next_unlanded)
        vx_view_drop(view);
    struct vx_operation *submit =
        view->doc ? vx_queue_after(queue, view->ordinal) : queue->next_unlanded;
    if (submit && !view->doc)
        view->doc = vx_doc_retain(mirror->doc);
    for (; submit; submit = submit->next) {
        if (predict(view, &view->doc, mirror, submit, error) != VX_OK) {
            vx_view_drop(view);
            return error->code;
        }
        view->ordinal = submit->ordinal;
    }
    view->followed_bytes = 0;
    *doc = view->doc ? view->doc : mirror->doc;
    return VX_OK;
}

enum vx_code vx_view_draft(struct vx_view_cache *view, const struct vx_mirror *mirror,
                           const struct vx_queue *queue, const struct vx_value *commands,
                           struct vx_error *error)
{
    struct vx_doc *shown = NULL;
    if (!commands) {
        vx_doc_release(view->draft);
        view->draft = NULL;
        return VX_OK;
    }
    VX_TRY(vx_view_get(view, mirror, queue, &shown, error));
    if (!view->draft)
        view->draft = vx_doc_retain(shown);
    enum vx_code code = try_commands(&view->draft, mirror, commands, &view->scratch, error);
    vx_change_reset(&view->scratch);
    return code == VX_BUSY ? code : VX_OK;
}

static bool note_touches(struct vx_view_cache *view, const struct vx_queue *queue)
{
    struct vx_error ignored;
    struct vx_value commands;
    if (view->touched_ordinal == view->ordinal)
        return true;
    for (const struct vx_operation *submit = vx_queue_after(queue, view->touched_ordinal);
         submit && submit->ordinal <= view->ordinal; submit = submit->next) {
        vx_arena_reset(&view->arena);
        if (vx_value_parse(submit->body, &view->arena, &commands, &ignored) != VX_OK ||
            !vx_touched_add(&view->touched, &commands))
            return false;
    }
    view->touched_ordinal = view->ordinal;
    return true;
}

/* A rebase for each edit of another peer would make a long queue cost the square of its length. So
 * the view takes what misses the open submits, for as long as that is less work than a rebase. */
static bool can_follow(struct vx_view_cache *view, const struct vx_mirror *mirror,
                       const struct vx_queue *queue, const struct vx_value *commands)
{
    if (!view->doc || mirror->awaits_state)
        return false;
    for (uint32_t i = 0; i < commands->size; i++)
        view->followed_bytes += commands->items[i].size * sizeof *commands;
    return view->followed_bytes <= queue->bytes && note_touches(view, queue) &&
           vx_touched_misses(&view->touched, commands);
}

enum vx_code vx_view_follow(struct vx_view_cache *view, struct vx_mirror *mirror,
                            const struct vx_queue *queue, const struct vx_value *commands,
                            struct vx_error *error)
{
    struct vx_work work = vx_blocking_work(NULL, error);
    /* First, so that the mirror has its chunks to itself and changes them in place. */
    if (!can_follow(view, mirror, queue, commands))
        vx_view_drop(view);
    VX_TRY(vx_mirror_take_commands(mirror, commands, error));
    for (uint32_t i = 0; view->doc && i < commands->size; i++)
        if (vx_follow(&view->doc, &commands->items[i], vx_mirror_limit(mirror), &view->scratch,
                      &work) != VX_OK)
            vx_view_drop(view);
    return VX_OK;
}

static bool was_seen(const struct vx_operation *submit)
{
    return submit->prediction == VX_PLAIN_CELLS || submit->prediction == VX_OTHER_EFFECT;
}

static bool shows(const struct vx_view_cache *view, const struct vx_operation *submit)
{
    return view->doc && submit->ordinal <= view->ordinal && was_seen(submit);
}

static bool are_shorthands(const struct vx_value *commands)
{
    for (uint32_t i = 0; i < commands->size; i++)
        if (commands->items[i].type != VX_ARRAY)
            return false;
    return true;
}

static bool brings_chunks_later(const struct vx_value *commands)
{
    for (const struct vx_value *at = commands->items; at < commands->items + commands->size; at++) {
        const struct vx_value *effects = vx_field(at, "effects");
        if (vx_field_is(at, "action", "stale") || vx_field_is(at, "action", "reset") ||
            (effects && effects->type == VX_ARRAY && brings_chunks_later(effects)))
            return true;
    }
    return false;
}

/* What the application has seen of the submit must not vanish until its chunks have come. */
static enum vx_code land_with_guess(struct vx_view_cache *view, struct vx_mirror *mirror,
                                    struct vx_operation *submit, const struct vx_value *commands,
                                    struct vx_error *error)
{
    struct vx_doc *guess = vx_doc_retain(mirror->doc);
    enum vx_code code = predict(view, &guess, mirror, submit, error);
    if (code == VX_OK)
        code = vx_mirror_take_commands(mirror, commands, error);
    if (code == VX_OK)
        code = vx_mirror_fill_in(mirror, commands, guess, error);
    vx_doc_release(guess);
    return code;
}

enum vx_code vx_view_land(struct vx_view_cache *view, struct vx_mirror *mirror,
                          struct vx_queue *queue, uint64_t seq, const struct vx_value *commands,
                          struct vx_error *error)
{
    struct vx_operation *submit = queue->next_unlanded;
    /* Those that it passes were rejected, or changed nothing in the area. */
    for (; submit && submit->seq && submit->seq < seq; submit = submit->next)
        if (shows(view, submit) || submit->ordinal > view->ordinal)
            vx_view_drop(view);
    bool is_found = submit && submit->seq == seq;
    queue->next_unlanded = is_found ? submit->next : submit;
    /* Unless it came first in the view too, and so did the same there. */
    if (!is_found || !shows(view, submit) || submit->prediction != VX_PLAIN_CELLS ||
        !are_shorthands(commands))
        vx_view_drop(view);
    return is_found && was_seen(submit) && (mirror->awaits_state || brings_chunks_later(commands))
               ? land_with_guess(view, mirror, submit, commands, error)
               : vx_mirror_take_commands(mirror, commands, error);
}

void vx_view_settle(struct vx_view_cache *view, const struct vx_queue *queue)
{
    if (queue->submits == queue->next_unlanded && shows(view, queue->submits))
        vx_view_drop(view);
}
