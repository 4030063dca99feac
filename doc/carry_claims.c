/* A cell that holds what a step wrote may still be someone else's, who has since written the same.
 * Going back from the present, an edit claims the cells that hold what it wrote, and no earlier
 * step is then undone in them. */
#include "doc/carry.h"
#include "doc/grid.h"
#include "doc/tree.h"

#define CLAIMED vx_cell_of(vx_voxel_of(1, 0), 0)

struct vx_claim *vx_claim_on(const struct vx_carry *carry, uint32_t handle)
{
    struct vx_claim *claims = VX_ITEMS(&carry->claims, struct vx_claim);
    for (size_t i = 0; i < VX_COUNT(&carry->claims, *claims); i++)
        if (claims[i].cells.handle == handle)
            return &claims[i];
    return NULL;
}

enum vx_code vx_claim_open(struct vx_carry *carry, const struct vx_layer *layer,
                           struct vx_claim **claim)
{
    if (!vx_claim_on(carry, layer->handle))
        vx_buf_append(&carry->claims, &(struct vx_claim){.cells.handle = layer->handle},
                      sizeof **claim);
    if (!(*claim = vx_claim_on(carry, layer->handle)))
        return vx_out_of_memory(carry->work->error);
    struct vx_layer *cells = &(*claim)->cells;
    VX_TRY(vx_carry_align(carry, &cells->chunks, cells->anchor, layer->anchor));
    cells->anchor = cells->fields.position = layer->anchor;
    return VX_OK;
}

enum vx_code vx_claim_cell(struct vx_carry *carry, const struct vx_layer *layer,
                           struct vx_point position)
{
    struct vx_claim *claim = NULL;
    VX_TRY(vx_claim_open(carry, layer, &claim));
    return vx_layer_set(&claim->cells, vx_sub(position, vx_layer_shift(layer)),
                        &(struct vx_cell_write){.cell = CLAIMED}, carry->work);
}

enum vx_code vx_is_claimed(const struct vx_carry *carry, const struct vx_layer *layer,
                           struct vx_point position, bool *is_claimed)
{
    const struct vx_claim *claim = vx_claim_on(carry, layer->handle);
    vx_cell mark = VX_AIR;
    if (claim)
        VX_TRY(vx_layer_get(&claim->cells, vx_sub(position, vx_layer_shift(layer)), carry->work,
                            &mark));
    *is_claimed = mark != VX_AIR;
    return VX_OK;
}

enum {
    BEFORE,
    AFTER,
    NOW,
    MARKS,
    GRIDS,
};

struct claiming {
    struct vx_carry *carry;
    const struct vx_layer *layer;
    struct vx_claim *claim;
    struct vx_box keys;
    struct vx_part *trees[NOW];
};

static enum vx_code claim_chunk(void *context, struct vx_point key, struct vx_part *before,
                                struct vx_part *after)
{
    struct claiming *claiming = context;
    struct vx_work *work = claiming->carry->work;
    if (!vx_boxes_meet(claiming->keys, vx_cube(key, 1)))
        return VX_OK;
    struct vx_part *leaves[GRIDS] = {before, after}, **marks = &claiming->claim->cells.chunks;
    struct vx_grid grids[GRIDS];
    enum vx_code code = vx_tree_get(claiming->layer->chunks, key, work, &leaves[NOW]);
    if (code == VX_OK)
        code = vx_tree_get(*marks, key, work, &leaves[MARKS]);
    if (code == VX_OK)
        code = vx_grids_load(grids, leaves, GRIDS, work);
    vx_release(leaves[NOW]);
    vx_release(leaves[MARKS]);
    VX_TRY(code);
    for (unsigned index = 0; index < VX_CHUNK_CELLS; index++)
        if (!vx_grids_agree(&grids[BEFORE], &grids[AFTER], index) &&
            vx_grids_agree(&grids[NOW], &grids[AFTER], index))
            grids[MARKS].cells[index] = CLAIMED;
    vx_grids_drop(grids, MARKS);
    return vx_grid_put(&grids[MARKS], marks, key, work);
}

static enum vx_code claim_chunks(struct claiming *claiming, const struct vx_layer *before,
                                 const struct vx_layer *after)
{
    struct vx_carry *carry = claiming->carry;
    claiming->trees[BEFORE] = vx_retain(before->chunks);
    claiming->trees[AFTER] = vx_retain(after->chunks);
    VX_TRY(vx_claim_open(carry, claiming->layer, &claiming->claim));
    for (unsigned tree = BEFORE; tree < NOW; tree++)
        VX_TRY(
            vx_carry_align(carry, &claiming->trees[tree], after->anchor, claiming->layer->anchor));
    return vx_tree_diff(claiming->trees[BEFORE], claiming->trees[AFTER], carry->work, claim_chunk,
                        claiming);
}

enum vx_code vx_claim_change(struct vx_carry *carry, const struct vx_doc *before,
                             const struct vx_doc *after, uint32_t handle, struct vx_box spots)
{
    const struct vx_layer *old = vx_doc_layer_by_handle(before, handle);
    const struct vx_layer *new = vx_doc_layer_by_handle(after, handle);
    struct claiming claiming = {.carry = carry,
                                .layer = vx_doc_layer_by_handle(carry->doc, handle)};
    if (old && !new && !claiming.layer) {
        VX_TRY(vx_claim_open(carry, old, &claiming.claim));
        claiming.claim->is_removed = true;
    }
    if (!old || !new || !claiming.layer || old->era != new->era ||
        claiming.layer->era != new->era || !vx_point_equal(old->anchor, new->anchor))
        return VX_OK;
    claiming.keys = vx_keys_of(vx_box_moved(spots, vx_negate(claiming.layer->anchor)));
    enum vx_code code = claim_chunks(&claiming, old, new);
    vx_release(claiming.trees[BEFORE]);
    vx_release(claiming.trees[AFTER]);
    return code;
}

void vx_claims_free(struct vx_carry *carry)
{
    for (size_t i = 0; i < VX_COUNT(&carry->claims, struct vx_claim); i++)
        vx_release(VX_ITEMS(&carry->claims, struct vx_claim)[i].cells.chunks);
    vx_buf_free(&carry->claims);
}
