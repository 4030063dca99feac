/* Undoes plain cell writes from the old values in the log, which needs no earlier version. */
#include "doc/carry.h"
#include "doc/cell_notes.h"

static vx_cell cell_in(const struct vx_value *old)
{
    return old->type == VX_ARRAY && old->size == 2
               ? vx_cell_of((vx_voxel)old->items[0].integer, (vx_voxel)old->items[1].integer)
               : vx_cell_of((vx_voxel)old->integer, 0);
}

/* One cell of a plain write. */
struct written {
    struct vx_footprint then;
    struct vx_layer *layer;   /* NULL if the cell cannot be followed, */
    struct vx_point position; /* and else where it is now. */
    vx_cell cell, old;
    bool holds, is_back; /* It has `cell` now, or `old`. */
};

struct following {
    struct vx_carry *carry;
    enum vx_code (*visit)(struct vx_carry *carry, const struct written *written);
};

static enum vx_code look_at(struct written *written, struct vx_work *work)
{
    if (!written->layer)
        return VX_OK;
    written->position =
        vx_add(vx_sub(written->then.box.min, written->then.shift), vx_layer_shift(written->layer));
    if (!vx_boxes_meet(vx_world_box(), vx_cube(written->position, 1)))
        return VX_OK;
    struct vx_point local = vx_sub(written->position, written->layer->fields.position);
    struct vx_chunk *chunk = NULL;
    VX_TRY(vx_layer_chunk(written->layer, vx_key_of(local), work, &chunk));
    vx_cell now = vx_chunk_get(chunk, vx_index_of(local));
    written->holds = now == written->cell && !vx_chunk_datum(chunk, vx_index_of(local));
    written->is_back = now == written->old;
    vx_release(chunk);
    return VX_OK;
}

static enum vx_code follow_shorthand(void *context, const struct vx_noted *noted)
{
    const struct following *following = context;
    uint32_t handle = (uint32_t)noted->shorthand->items[0].integer;
    struct vx_layer *layer = vx_doc_layer_by_handle(following->carry->doc, handle);
    for (size_t cell = noted->count; cell-- > 0;) {
        const struct vx_value *items = vx_noted_cell(noted, cell);
        struct written written = {
            .then = {handle, noted->shift, vx_cube(vx_point_in(items), 1)},
            .layer = layer && layer->era == noted->era ? layer : NULL,
            .cell = vx_cell_of(vx_voxel_of(items[3].integer, items[4].integer), 0),
            .old = cell_in(&noted->old_cells[cell]),
        };
        VX_TRY(look_at(&written, following->carry->work));
        VX_TRY(following->visit(following->carry, &written));
    }
    return VX_OK;
}

static enum vx_code put_back(struct vx_carry *carry, const struct written *written)
{
    bool is_claimed = false;
    if (written->holds)
        VX_TRY(vx_is_claimed(carry, written->layer, written->position, &is_claimed));
    if (written->holds && !is_claimed)
        return vx_layer_set(written->layer, written->position,
                            &(struct vx_cell_write){.cell = written->old}, carry->work);
    if (carry->recovers && written->is_back)
        return VX_OK;
    carry->left_alone++;
    vx_carry_locate(carry, written->then, 1);
    return VX_OK;
}

static enum vx_code claim(struct vx_carry *carry, const struct written *written)
{
    return written->holds ? vx_claim_cell(carry, written->layer, written->position) : VX_OK;
}

enum vx_code vx_carry_back_cells(struct vx_carry *carry, const struct vx_value *commands,
                                 size_t command_count, const struct vx_value *old_cells,
                                 size_t old_cell_count)
{
    return vx_notes_read(commands, command_count, old_cells, old_cell_count, follow_shorthand,
                         &(struct following){carry, put_back}, carry->work->error);
}

enum vx_code vx_claim_cells(struct vx_carry *carry, const struct vx_value *commands,
                            size_t command_count, const struct vx_value *old_cells,
                            size_t old_cell_count)
{
    return vx_notes_read(commands, command_count, old_cells, old_cell_count, follow_shorthand,
                         &(struct following){carry, claim}, carry->work->error);
}
