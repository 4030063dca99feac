/* Undoes plain cell writes from the old values in the log, which needs no earlier version. */
#include "doc/carry.h"
#include "doc/cell_notes.h"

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

static enum vx_code undo_shorthand(void *context, const struct vx_noted *noted)
{
    struct vx_carry *carry = context;
    struct vx_layer *layer = vx_doc_layer_by_handle(carry->doc, noted->shorthand->items[0].integer);
    if (!layer || layer->era != noted->era) {
        carry->left_alone += noted->count;
        return VX_OK;
    }
    struct vx_point moved = vx_sub(vx_layer_shift(layer), noted->shift);
    for (size_t cell = noted->count; cell-- > 0;) {
        const struct vx_value *items = vx_noted_cell(noted, cell);
        VX_TRY(put_back(carry, layer, vx_add(vx_point_in(items), moved),
                        vx_cell_of(vx_voxel_of(items[3].integer, items[4].integer), 0),
                        cell_in(&noted->old_cells[cell])));
    }
    return VX_OK;
}

enum vx_code vx_carry_back_cells(struct vx_carry *carry, const struct vx_value *commands,
                                 size_t command_count, const struct vx_value *old_cells,
                                 size_t old_cell_count)
{
    return vx_notes_read(commands, command_count, old_cells, old_cell_count, undo_shorthand, carry,
                         carry->work->error);
}
