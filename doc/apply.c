#include "doc/apply.h"

#include "doc/txn.h"

enum {
    MAX_CHUNKS_TOUCHED = 1 << 21,
    ONE_CELL_BYTES = 64, /* More than a change to one unmerged cell takes to write down. */
    ONE_CELL_SHORTHAND_ITEMS = 6,
};

enum trait {
    NEW_LAYER = 1, /* Its `layerId` names no layer yet. */
    VOXELS = 2,    /* Changes nothing but voxels. */
    ONE_CELL = 4,
};

static const struct action {
    const char *name;
    vx_command *run;
    unsigned traits;
} actions[] = {
    {"voxel-set", vx_cmd_voxel_set, VOXELS | ONE_CELL},
    {"voxel-removed", vx_cmd_voxel_removed, VOXELS | ONE_CELL},
    {"voxels-set", vx_cmd_voxels_set, VOXELS},
    {"voxels-removed", vx_cmd_voxels_removed, VOXELS},
    {"voxels-patched", vx_cmd_voxels_patched, VOXELS},
    {"box-filled", vx_cmd_box_filled, VOXELS},
    {"added", vx_cmd_added, NEW_LAYER},
    {"removed", vx_cmd_removed, 0},
    {"updated", vx_cmd_updated, 0},
    {"layer-moved", vx_cmd_layer_moved, 0},
    {"position-updated", vx_cmd_position_updated, 0},
};

static const struct action *action_of(const struct vx_value *command)
{
    const struct vx_value *name = vx_field(command, "action");
    for (size_t i = 0; name && name->type == VX_STR && i < sizeof actions / sizeof *actions; i++)
        if (vx_str_is(vx_value_str(name), actions[i].name))
            return &actions[i];
    return NULL;
}

bool vx_is_voxel_command(const struct vx_value *command)
{
    const struct action *action = action_of(command);
    return !action || action->traits & VOXELS; /* The shorthand and `stale` have no row. */
}

struct vx_buf *vx_txn_emit(struct vx_txn *txn, const char *action, size_t pairs)
{
    struct vx_buf *out = &txn->change->commands;
    txn->change->command_count++;
    vx_put_command(out, action, txn->layer_id, pairs);
    return out;
}

enum vx_code vx_txn_touch(struct vx_txn *txn, double chunks)
{
    txn->chunks_touched += chunks;
    if (txn->chunks_touched > MAX_CHUNKS_TOUCHED)
        return vx_fail(txn->error, VX_TOO_LARGE,
                       "the submit would touch %.0f chunks, and the limit is %d",
                       txn->chunks_touched, MAX_CHUNKS_TOUCHED);
    return vx_spend(txn->work, (size_t)chunks * VX_COST_VALUE);
}

static enum vx_code find_layer(struct vx_txn *txn, const struct vx_value *command, unsigned traits)
{
    VX_TRY(vx_get_name(command, "layerId", VX_REQUIRED, &txn->layer_id, txn->error));
    if (!(traits & NEW_LAYER))
        return vx_get_layer(txn->doc, command, "layerId", VX_REQUIRED, &txn->layer, txn->error);
    if (vx_doc_layer(txn->doc, txn->layer_id))
        return vx_fail_at(txn->error, "layerId", VX_EXISTS, "there already is a layer \"%.*s\"",
                          VX_QUOTE(txn->layer_id));
    return VX_OK;
}

static enum vx_code run(struct vx_txn *txn, const struct vx_value *command)
{
    VX_TRY(vx_spend(txn->work, VX_COST_LOOKUP + 2 * (size_t)txn->doc->layer_count));
    if (command->type == VX_ARRAY)
        return vx_cmd_shorthand(txn, command);
    if (command->type != VX_MAP)
        return vx_fail(txn->error, VX_INVALID, "expected a command: an object or an array");
    const struct action *action = action_of(command);
    if (!action) {
        struct vx_str name = {0};
        VX_TRY(vx_get_str(command, "action", VX_REQUIRED, &name, txn->error));
        return vx_fail_at(txn->error, "action", VX_INVALID, "there is no action \"%.*s\"",
                          VX_QUOTE(name));
    }
    const struct vx_value *metadata = NULL;
    VX_TRY(find_layer(txn, command, action->traits));
    VX_TRY(vx_get(command, "metadata", VX_OPTIONAL, VX_MAP, &metadata, txn->error));
    uint32_t commands = txn->change->command_count, cells = txn->change->old_cell_count;
    VX_TRY(vx_within(action->run(txn, metadata), txn->error, "metadata"));
    if (txn->change->command_count > commands && txn->change->old_cell_count == cells)
        txn->change->beyond_cells = true;
    return VX_OK;
}

/* Such a command cannot fail once it has changed its cell. It needs no earlier version to go back
 * to, and so it changes its chunk in place. */
static bool writes_one_cell(const struct vx_value *command)
{
    if (command->type == VX_ARRAY)
        return command->size == ONE_CELL_SHORTHAND_ITEMS;
    const struct action *action = action_of(command);
    const struct vx_value *merge = vx_field(vx_field(command, "metadata"), "merge");
    return action && action->traits & ONE_CELL &&
           (!merge || (merge->type == VX_BOOL && !merge->boolean));
}

static enum vx_code run_all(struct vx_doc **doc, const struct vx_value *commands, size_t count,
                            struct vx_change *change, struct vx_work *work)
{
    if (!vx_buf_reserve(&change->commands, ONE_CELL_BYTES) ||
        !vx_buf_reserve(&change->old_cells, ONE_CELL_BYTES))
        return vx_out_of_memory(work->error);
    VX_TRY(vx_doc_own(doc, work));
    struct vx_txn txn = {.doc = *doc, .change = change, .work = work, .error = work->error};
    for (unsigned i = 0; i < count; i++)
        VX_TRY(vx_within_item(run(&txn, &commands[i]), work->error, "commands", i));
    VX_TRY(vx_buf_check(&change->old_cells, work->error));
    return vx_buf_check(&change->commands, work->error);
}

enum vx_code vx_apply(struct vx_doc **doc, const struct vx_value *commands, size_t count,
                      struct vx_change *change, struct vx_work *work)
{
    if (count != 1 || !writes_one_cell(commands))
        change->before = vx_doc_retain(*doc);
    enum vx_code code = run_all(doc, commands, count, change, work);
    if (code != VX_OK || !change->command_count)
        vx_change_revert(change, doc);
    return code;
}

void vx_change_revert(struct vx_change *change, struct vx_doc **doc)
{
    if (change->before) {
        vx_doc_release(*doc);
        *doc = vx_doc_retain(change->before);
    }
    vx_change_reset(change);
}

void vx_change_reset(struct vx_change *change)
{
    vx_buf_reset(&change->commands);
    vx_buf_reset(&change->old_cells);
    vx_doc_release(change->before);
    *change = (struct vx_change){.commands = change->commands, .old_cells = change->old_cells};
}

void vx_change_free(struct vx_change *change)
{
    vx_change_reset(change);
    vx_buf_free(&change->commands);
    vx_buf_free(&change->old_cells);
}
