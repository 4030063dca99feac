#include "sync/attempt.h"

#include <inttypes.h>

#include <xxhash.h>

#include "doc/announce.h"
#include "doc/apply.h"
#include "doc/effects.h"
#include "sync/json.h"
#include "sync/limits.h"

enum vx_code vx_attempt_hash(const struct vx_attempt *attempt, uint64_t *hash,
                             struct vx_error *error)
{
    const struct vx_value *asked =
        vx_field(attempt->fields, attempt->errand.deed == VX_PUBLISH ? "stage" : "commands");
    struct vx_buf bytes = {0};
    if (asked)
        vx_put_value(&bytes, asked);
    *hash = XXH3_64bits(bytes.bytes, bytes.size);
    enum vx_code code = vx_buf_check(&bytes, error);
    vx_buf_free(&bytes);
    return code;
}

/* Adds the size of MessagePack values as JSON, each with what may stand around it. */
static enum vx_code add_json_size(struct vx_str values, size_t *size, struct vx_error *error)
{
    struct vx_arena arena = {0};
    struct vx_buf json = {0};
    struct vx_value value;
    enum vx_code code = VX_OK;
    while (values.size && (code = vx_value_next(&values, &arena, &value, error)) == VX_OK) {
        vx_put_json(&json, &value);
        *size += sizeof ",\"effects\":";
    }
    *size += json.size;
    if (code == VX_OK)
        code = vx_buf_check(&json, error);
    vx_arena_free(&arena);
    vx_buf_free(&json);
    return code;
}

/* Whether the change fits a frame for every kind of peer. */
static enum vx_code check_fit(const struct vx_change *change, struct vx_work *work, bool *fits)
{
    size_t size = change->commands.size + change->effects.size, json_size = 0;
    *fits = size <= VX_SURELY_FITS_BYTES;
    if (!vx_may_block(work) && (!*fits || change->by_reference))
        return VX_SLOW;
    if (*fits || size > VX_MAX_CONTENT_BYTES)
        return VX_OK;
    VX_TRY(add_json_size(vx_buf_str(&change->commands), &json_size, work->error));
    VX_TRY(add_json_size(vx_buf_str(&change->effects), &json_size, work->error));
    *fits = json_size <= VX_MAX_CONTENT_BYTES;
    return VX_OK;
}

/* What does not fit goes out as its effects, with stale boxes for all voxels. If even those do not,
 * peers get a fresh state. */
static enum vx_code shrink_to_fit(struct vx_change *change, const struct vx_doc *after,
                                  struct vx_work *work)
{
    bool fits = false;
    VX_TRY(check_fit(change, work, &fits));
    if (fits)
        return VX_OK;
    vx_change_forget_commands(change);
    VX_TRY(vx_add_bare_effects(change, change->before, after, work));
    VX_TRY(vx_buf_check(&change->commands, work->error));
    VX_TRY(check_fit(change, work, &fits));
    if (!fits) {
        vx_change_forget_commands(change);
        vx_put_action(&change->commands, "reset", 0);
        change->command_count = 1;
    }
    return VX_OK;
}

static enum vx_code make_fit(struct vx_doc **doc, struct vx_change *change, struct vx_work *work)
{
    /* What was too large for memory once would be so again in a replay. */
    change->by_reference |= work->spilled_bytes > 0;
    return vx_change_conclude(change, doc, shrink_to_fit(change, *doc, work), work->error);
}

static enum vx_code run_errand(struct vx_attempt *attempt, struct vx_doc **doc,
                               struct vx_change *change, struct vx_work *work)
{
    struct vx_errand *errand = &attempt->errand;
    if ((errand->deed == VX_UNDO || errand->deed == VX_REDO) && !errand->revision)
        return VX_OK;
    if (!vx_may_block(work))
        return VX_SLOW;
    enum vx_code code = vx_change_begin(change, doc, work);
    struct vx_carry carry = {.doc = *doc, .work = work};
    if (code == VX_OK)
        code = vx_run_errand(errand, &carry);
    if (code == VX_OK)
        code = vx_list_new_plots(change->before, *doc, work, &change->plots);
    if (errand->command)
        code = vx_within_item(code, work->error, "commands", 0);
    attempt->left_alone = carry.forces ? 0 : carry.left_alone;
    code = vx_change_end(change, doc, vx_deeds[errand->deed].action, code, work);
    return vx_hold_to(attempt->writer, doc, change, code, work);
}

static enum vx_code read_group(struct vx_attempt *attempt, struct vx_error *error)
{
    const struct vx_value *group = vx_field(attempt->fields, "group");
    if (group && group->type != VX_INT && group->type != VX_STR)
        return vx_fail_at(error, "group", VX_INVALID, "expected a string or an integer");
    if (group)
        attempt->group = 1 | (group->type == VX_STR ? XXH3_64bits(group->bytes, group->size)
                                                    : (uint64_t)group->integer << 1);
    return VX_OK;
}

enum vx_code vx_attempt(struct vx_attempt *attempt, struct vx_doc **doc, struct vx_change *change,
                        struct vx_work *work)
{
    const struct vx_value *commands = NULL;
    uint64_t expected = attempt->base;
    if (attempt->errand.deed == VX_EDIT)
        VX_TRY(vx_get(attempt->fields, "commands", VX_REQUIRED, VX_ARRAY, &commands, work->error));
    VX_TRY(read_group(attempt, work->error));
    VX_TRY(vx_get_count(attempt->fields, "ifRevision", VX_OPTIONAL, &expected, work->error));
    if (expected < attempt->edited || expected > attempt->base)
        return vx_fail_at(work->error, "ifRevision", VX_CONFLICT,
                          "the document is at revision %" PRIu64 ", not %" PRIu64, attempt->base,
                          expected);
    VX_TRY(commands
               ? vx_apply_as(attempt->writer, doc, commands->items, commands->size, change, work)
               : run_errand(attempt, doc, change, work));
    return make_fit(doc, change, work);
}

enum vx_code vx_attempt_generation(struct vx_doc **doc, struct vx_change *change,
                                   struct vx_work *work)
{
    struct vx_buf plots = change->plots;
    change->plots = (struct vx_buf){0};
    vx_doc_release(*doc);
    *doc = vx_doc_retain(change->before);
    vx_change_reset(change);
    work->grown_bytes = work->spilled_bytes = work->touched_chunks = 0;
    enum vx_code code = vx_generate(doc, VX_ITEMS(&plots, struct vx_plot),
                                    VX_COUNT(&plots, struct vx_plot), change, work);
    vx_buf_free(&plots);
    return code == VX_OK ? make_fit(doc, change, work) : code;
}
