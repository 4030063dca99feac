#include "doc/apply.h"

#include "doc/effects.h"
#include "doc/txn.h"

enum {
    ONE_CELL_BYTES = 64, /* More than a change to one unmerged cell takes to write down. */
    ONE_CELL_SHORTHAND_ITEMS = 6,
};

#define ON_LAYER(more) .traits = VX_NAMES_LAYER | (more), .kind = VX_LAYER
#define ON_TEMPLATE .traits = VX_NAMES_LAYER | VX_AT_TOP, .kind = VX_TEMPLATE
#define ON_OBJECTS(more)                                                                           \
    .traits = VX_NAMES_LAYER | (more), .kind = VX_OBJECT_LAYER, .list = VX_OBJECTS
#define ON_LIST(which) .traits = VX_AT_TOP, .list = (which)

static enum vx_code refuse_history(struct vx_txn *txn, const struct vx_value *fields)
{
    (void)fields;
    return vx_fail_at(txn->error, "action", VX_INVALID, "%s must be the only command of a submit",
                      txn->action->name);
}

static const struct vx_action actions[] = {
    {"voxel-set", vx_cmd_voxel_set, ON_LAYER(VX_VOXELS | VX_ONE_CELL)},
    {"voxel-removed", vx_cmd_voxel_removed, ON_LAYER(VX_VOXELS | VX_ONE_CELL)},
    {"voxels-set", vx_cmd_voxels_set, ON_LAYER(VX_VOXELS)},
    {"voxels-removed", vx_cmd_voxels_removed, ON_LAYER(VX_VOXELS)},
    {"voxels-patched", vx_cmd_voxels_patched, ON_LAYER(VX_VOXELS)},
    {"box-filled", vx_cmd_box_filled, ON_LAYER(VX_VOXELS)},
    {"box-copied", vx_cmd_box_copied, ON_LAYER(VX_DERIVED)},
    {"chunks-replaced", vx_cmd_chunks_replaced, ON_LAYER(VX_DERIVED)},
    {VX_GENERATION, vx_cmd_terrain_generated, ON_LAYER(0)},

    {"added", vx_cmd_added, ON_LAYER(VX_ADDS_LAYER)},
    {"cloned", vx_cmd_cloned, ON_LAYER(0)},
    {"removed", vx_cmd_removed, ON_LAYER(0)},
    {"updated", vx_cmd_updated, ON_LAYER(0)},
    {"layer-moved", vx_cmd_layer_moved, ON_LAYER(0)},
    {"position-updated", vx_cmd_position_updated, ON_LAYER(0)},
    {"position-rebased", vx_cmd_position_rebased, ON_LAYER(VX_DERIVED)},
    {"layer-transformed", vx_cmd_layer_transformed, ON_LAYER(VX_DERIVED)},
    {"merged", vx_cmd_merged, ON_LAYER(VX_DERIVED)},

    {"object-layer-added", vx_cmd_object_layer_added, ON_OBJECTS(VX_ADDS_LAYER)},
    {"object-layer-updated", vx_cmd_object_layer_updated, ON_OBJECTS(0)},
    {"object-layer-removed", vx_cmd_removed, ON_OBJECTS(0)},
    {"object-added", vx_cmd_entry_added, ON_OBJECTS(0), .put = vx_cmd_entry_put},
    {"object-updated", vx_cmd_object_updated, ON_OBJECTS(0)},
    {"object-removed", vx_cmd_entry_removed, ON_OBJECTS(0)},
    {"object-moved", vx_cmd_object_moved, .kind = VX_OBJECT_LAYER, .list = VX_OBJECTS},

    {"template-defined", vx_cmd_template_defined, .traits = VX_AT_TOP, .put = vx_cmd_template_put},
    {"template-updated", vx_cmd_template_updated, ON_TEMPLATE},
    {"template-removed", vx_cmd_removed, ON_TEMPLATE},
    {"template-captured", vx_cmd_template_captured, ON_LAYER(VX_DERIVED)},
    {"template-placed", vx_cmd_template_placed, ON_LAYER(VX_DERIVED)},

    {"block-defined", vx_cmd_entry_defined, ON_LIST(VX_BLOCKS), .put = vx_cmd_entry_put},
    {"block-removed", vx_cmd_entry_removed, ON_LIST(VX_BLOCKS)},
    {"block-moved", vx_cmd_block_moved, ON_LIST(VX_BLOCKS)},
    {"blockset-added", vx_cmd_blockset_added, ON_LIST(VX_BLOCKSETS), .put = vx_cmd_entry_put},
    {"blockset-removed", vx_cmd_entry_removed, ON_LIST(VX_BLOCKSETS)},
    {"material-group-defined", vx_cmd_entry_defined, ON_LIST(VX_MATERIAL_GROUPS),
     .put = vx_cmd_entry_put},
    {"material-group-removed", vx_cmd_entry_removed, ON_LIST(VX_MATERIAL_GROUPS)},
    {"blend-group-defined", vx_cmd_entry_defined, ON_LIST(VX_BLEND_GROUPS),
     .put = vx_cmd_entry_put},
    {"blend-group-removed", vx_cmd_entry_removed, ON_LIST(VX_BLEND_GROUPS)},
    {"protection-defined", vx_cmd_protection_defined, ON_LIST(VX_PROTECTIONS),
     .put = vx_cmd_entry_put},
    {"protection-removed", vx_cmd_entry_removed, ON_LIST(VX_PROTECTIONS)},

    /* These need the log, so the authority takes them before they get here. */
    {"undo", refuse_history, .traits = VX_AT_TOP},
    {"redo", refuse_history, .traits = VX_AT_TOP},
    {"restored", refuse_history, .traits = VX_AT_TOP},
    {"reverted", refuse_history, .traits = VX_AT_TOP},
    {"rolled-back", refuse_history, .traits = VX_AT_TOP},
};

static const struct vx_action *action_of(const struct vx_value *command)
{
    const struct vx_value *name = vx_field(command, "action");
    for (size_t i = 0; name && name->type == VX_STR && i < sizeof actions / sizeof *actions; i++)
        if (vx_str_is(vx_value_str(name), actions[i].name))
            return &actions[i];
    return NULL;
}

bool vx_is_voxel_command(const struct vx_value *command)
{
    const struct vx_action *action = action_of(command);
    return action ? action->traits & VX_VOXELS
                  : command->type == VX_ARRAY || vx_field_is(command, "action", "stale");
}

bool vx_is_protection_command(const struct vx_value *command)
{
    const struct vx_action *action = action_of(command);
    return action && action->list == VX_PROTECTIONS;
}

static enum vx_code find_layer(struct vx_txn *txn, const struct vx_value *command)
{
    enum vx_layer_kind kind = txn->action->kind;
    const char *field = vx_layer_kinds[kind].id_field;
    VX_TRY(vx_get_name(command, field, VX_REQUIRED, &txn->layer_id, txn->error));
    if (!(txn->action->traits & VX_ADDS_LAYER))
        return vx_within(vx_find_layer(txn->doc, kind, txn->layer_id, &txn->layer, txn->error),
                         txn->error, field);
    if (vx_doc_layer(txn->doc, kind, txn->layer_id))
        return vx_fail_at(txn->error, field, VX_EXISTS, "there already is %s %s \"%.*s\"",
                          kind == VX_LAYER ? "a" : "an", vx_layer_kinds[kind].noun,
                          VX_QUOTE(txn->layer_id));
    return VX_OK;
}

static enum vx_code run_derived(struct vx_txn *txn, const struct vx_value *metadata)
{
    size_t mark = txn->change->commands.size;
    struct vx_doc *before = vx_doc_retain(txn->doc);
    enum vx_code code = vx_doc_own(&before, txn->work);
    if (code == VX_OK)
        code = txn->action->run(txn, metadata);
    if (code == VX_OK)
        code = vx_txn_end_terrain(txn, before);
    if (code == VX_OK)
        code = txn->area ? vx_area_crop_all(txn->area, txn->doc, txn->work) : VX_OK;
    if (code == VX_OK)
        code = vx_end_with_effects(txn->change, mark, before, txn->doc, txn->work);
    vx_doc_release(before);
    return code;
}

static enum vx_code run(struct vx_txn *txn, const struct vx_value *command)
{
    VX_TRY(vx_spend(txn->work, VX_COST_LOOKUP + 2 * (size_t)txn->doc->count));
    if (command->type == VX_ARRAY)
        return vx_cmd_shorthand(txn, command);
    if (command->type != VX_MAP)
        return vx_fail(txn->error, VX_INVALID, "expected a command: an object or an array");
    const struct vx_value *effects = txn->is_replay ? vx_field(command, "effects") : NULL;
    if (effects && !vx_field_is(command, "action", VX_GENERATION)) {
        VX_TRY(vx_expect(effects, VX_ARRAY, txn->error));
        for (uint32_t i = 0; i < effects->size; i++)
            VX_TRY(run(txn, &effects->items[i]));
        return VX_OK;
    }
    if (!(txn->action = action_of(command))) {
        struct vx_str name = {0};
        VX_TRY(vx_get_str(command, "action", VX_REQUIRED, &name, txn->error));
        return vx_fail_at(txn->error, "action", VX_INVALID, "there is no action \"%.*s\"",
                          VX_QUOTE(name));
    }
    if (txn->action->list == VX_PROTECTIONS && txn->writer && !txn->writer->is_admin)
        return vx_refuse_protecting(txn->error);
    vx_arena_reset(&txn->arena);
    txn->layer = NULL;
    if (txn->action->traits & VX_NAMES_LAYER)
        VX_TRY(find_layer(txn, command));
    vx_command *perform = txn->is_mirror && txn->action->put ? txn->action->put : txn->action->run;
    const struct vx_value *metadata = vx_field(command, "template");
    if (!(txn->action->traits & VX_AT_TOP)) {
        metadata = NULL;
        VX_TRY(vx_get(command, "metadata", VX_OPTIONAL, VX_MAP, &metadata, txn->error));
    }
    int64_t handle = txn->doc->next_handle;
    if (txn->is_mirror)
        VX_TRY(vx_get_int(metadata, "handle", VX_OPTIONAL, 1, UINT32_MAX, &handle, txn->error));
    txn->handle = (uint32_t)handle;
    if (txn->action->traits & VX_AT_TOP)
        return perform(txn, command);
    return vx_within((txn->action->traits & VX_DERIVED ? run_derived : perform)(txn, metadata),
                     txn->error, "metadata");
}

/* Such a command cannot fail once it has changed its cell. It needs no earlier version to go back
 * to, and so it changes its chunk in place. */
static bool writes_one_cell(const struct vx_value *command)
{
    if (command->type == VX_ARRAY)
        return command->size == ONE_CELL_SHORTHAND_ITEMS;
    const struct vx_action *action = action_of(command);
    const struct vx_value *merge = vx_field(vx_field(command, "metadata"), "merge");
    return action && action->traits & VX_ONE_CELL &&
           (!merge || (merge->type == VX_BOOL && !merge->boolean));
}

static enum vx_code apply(struct vx_doc **doc, const struct vx_value *commands, size_t count,
                          struct vx_txn *txn)
{
    struct vx_change *change = txn->change;
    bool is_bound = txn->writer && vx_is_bound(txn->writer, *doc);
    enum vx_code code = count == 1 && writes_one_cell(commands) && !is_bound
                            ? vx_doc_own(doc, txn->work)
                            : vx_change_begin(change, doc, txn->work);
    if (code == VX_OK && (!vx_buf_reserve(&change->commands, ONE_CELL_BYTES) ||
                          !vx_buf_reserve(&change->old_cells, ONE_CELL_BYTES) ||
                          !vx_buf_reserve(&change->footprints, ONE_CELL_BYTES)))
        code = vx_out_of_memory(txn->error);
    txn->doc = *doc;
    for (unsigned i = 0; code == VX_OK && i < count; i++) {
        code = run(txn, &commands[i]);
        /* After each, so that a submit far past a limit is refused early. */
        if (code == VX_OK && txn->writer && change->beyond_cells && change->before)
            code = vx_check_growth(txn->writer->limits, change->before, *doc, txn->error);
        code = vx_within_item(code, txn->error, "commands", i);
    }
    if (code == VX_OK && txn->columns_generated > 0)
        code = vx_txn_spell_terrain(txn);
    vx_arena_free(&txn->arena);
    return vx_change_conclude(change, doc, code, txn->error);
}

enum vx_code vx_apply_as(struct vx_writer *writer, struct vx_doc **doc,
                         const struct vx_value *commands, size_t count, struct vx_change *change,
                         struct vx_work *work)
{
    struct vx_txn txn = {
        .change = change, .work = work, .error = work->error, .writer = writer, .generates = true};
    return vx_hold_to(writer, doc, change, apply(doc, commands, count, &txn), work);
}

enum vx_code vx_apply(struct vx_doc **doc, const struct vx_value *commands, size_t count,
                      struct vx_change *change, struct vx_work *work)
{
    struct vx_writer admin = {.limits = &vx_highest_edit_limits, .is_admin = true};
    return vx_apply_as(&admin, doc, commands, count, change, work);
}

enum vx_code vx_reapply(struct vx_doc **doc, const struct vx_value *commands, size_t count,
                        struct vx_change *change, struct vx_work *work)
{
    return apply(
        doc, commands, count,
        &(struct vx_txn){.change = change, .work = work, .error = work->error, .is_replay = true});
}

enum vx_code vx_predict(struct vx_doc **doc, const struct vx_value *commands, size_t count,
                        const struct vx_area *area, struct vx_change *change, struct vx_work *work)
{
    return apply(
        doc, commands, count,
        &(struct vx_txn){.change = change, .work = work, .error = work->error, .area = area});
}

enum vx_code vx_follow(struct vx_doc **doc, const struct vx_value *command,
                       const struct vx_area *area, struct vx_change *change, struct vx_work *work)
{
    VX_TRY(vx_doc_own(doc, work));
    struct vx_txn txn = {*doc, change, work, work->error, .is_mirror = true, .area = area};
    enum vx_code code = run(&txn, command);
    vx_arena_free(&txn.arena);
    vx_change_reset(change);
    return code;
}
