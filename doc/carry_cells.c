/* Undoes plain cell writes from the old values in the log, which needs no earlier version. */
#include "doc/carry.h"
#include "doc/cell_notes.h"

/* The old values that are left. They are used up from the end. */
struct olds {
    const struct vx_value *items;
    size_t count;
};

static bool is_frame(const struct vx_value *item)
{
    static const enum vx_type shape[VX_FRAME_ITEMS] = {VX_INT, VX_INT, VX_INT, VX_INT};
    return vx_value_has_shape(item, shape, VX_FRAME_ITEMS);
}

static vx_cell cell_in(const struct vx_value *old)
{
    return old->type == VX_ARRAY && old->size == 2
               ? vx_cell_of((vx_voxel)old->items[0].integer, (vx_voxel)old->items[1].integer)
               : vx_cell_of((vx_voxel)old->integer, 0);
}

static enum vx_code put_back(struct vx_carry *carry, struct vx_layer *layer,
                             struct vx_point position, vx_cell written, vx_cell old)
{
    struct vx_point local = vx_sub(position, layer->fields.position);
    struct vx_chunk *chunk = NULL;
    bool in_world = vx_boxes_meet(vx_world_box(), vx_cube(position, 1));
    if (in_world)
        VX_TRY(vx_layer_chunk(layer, vx_key_of(local), carry->work, &chunk));
    bool holds = in_world && vx_chunk_get(chunk, vx_index_of(local)) == written &&
                 !vx_chunk_datum(chunk, vx_index_of(local));
    vx_release(chunk);
    carry->left_alone += !holds;
    return holds ? vx_layer_set(layer, position, &(struct vx_cell_write){.cell = old}, carry->work)
                 : VX_OK;
}

static enum vx_code undo_shorthand(struct vx_carry *carry, const struct vx_value *command,
                                   struct olds *olds)
{
    size_t cells = command->size / VX_CELL_ITEMS;
    if (command->type != VX_ARRAY || command->size % VX_CELL_ITEMS != 1 || cells > olds->count)
        return vx_fail(carry->work->error, VX_STORAGE,
                       "the log's old values do not match their revision");
    olds->count -= cells;
    const struct vx_value *values = &olds->items[olds->count];
    struct vx_point shift = {0};
    int64_t era = 0;
    if (olds->count && is_frame(values - 1)) {
        shift = vx_point_in(values[-1].items);
        era = values[-1].items[3].integer;
        olds->count--;
    }
    struct vx_layer *layer = vx_doc_layer_by_handle(carry->doc, command->items[0].integer);
    if (!layer || layer->era != era) {
        carry->left_alone += cells;
        return VX_OK;
    }
    struct vx_point moved = vx_sub(vx_layer_shift(layer), shift);
    while (cells--) {
        const struct vx_value *items = &command->items[1 + cells * VX_CELL_ITEMS];
        VX_TRY(put_back(carry, layer, vx_add(vx_point_in(items), moved),
                        vx_cell_of(vx_voxel_of(items[3].integer, items[4].integer), 0),
                        cell_in(&values[cells])));
    }
    return VX_OK;
}

static enum vx_code undo_all(struct vx_carry *carry, const struct vx_value *commands, size_t count,
                             struct olds *olds)
{
    while (count--) {
        const struct vx_value *effects = vx_field(&commands[count], "effects");
        VX_TRY(effects && effects->type == VX_ARRAY
                   ? undo_all(carry, effects->items, effects->size, olds)
                   : undo_shorthand(carry, &commands[count], olds));
    }
    return VX_OK;
}

enum vx_code vx_carry_back_cells(struct vx_carry *carry, const struct vx_value *commands,
                                 size_t command_count, const struct vx_value *old_cells,
                                 size_t old_cell_count)
{
    return undo_all(carry, commands, command_count, &(struct olds){old_cells, old_cell_count});
}
