/* Carries a change to a layer's voxels and position over, chunk by chunk where nobody else has
 * written, and else cell by cell. */
#include "doc/blit.h"
#include "doc/carry.h"
#include "doc/grid.h"
#include "doc/summary.h"
#include "doc/tree.h"

enum {
    NOW,
    FROM,
    TO,
    VERSIONS,
};

struct carrying {
    struct vx_carry *carry;
    struct vx_part *trees[VERSIONS], *claimed;
    struct vx_footprint origin; /* Where the first cell of the trees' space lies. */
    uint64_t left_alone;
};

enum vx_code vx_carry_align(struct vx_carry *carry, struct vx_part **tree, struct vx_point from,
                            struct vx_point to)
{
    return vx_move_tree(tree, (struct vx_motion){.offset = vx_sub(from, to)}, vx_all_cells(),
                        carry->work);
}

static void spare(struct carrying *carrying, struct vx_point key, unsigned index)
{
    struct vx_footprint where = carrying->origin;
    where.box =
        vx_box_moved(where.box, vx_add(vx_origin_of(key), vx_point_at(index % VX_CHUNK_CELLS)));
    carrying->left_alone++;
    vx_carry_locate(carrying->carry, where, 1);
}

static enum vx_code carry_cells(struct carrying *carrying, struct vx_point key,
                                struct vx_part *const leaves[VERSIONS],
                                const struct vx_chunk *claimed)
{
    const struct vx_carry *carry = carrying->carry;
    struct vx_grid grids[VERSIONS];
    VX_TRY(vx_grids_load(grids, leaves, VERSIONS, carry->work));
    for (unsigned index = 0; index <= VX_ATTACHMENT; index++) {
        if (vx_grids_agree(&grids[FROM], &grids[TO], index) ||
            (carry->recovers && vx_grids_agree(&grids[NOW], &grids[TO], index)))
            continue;
        if (!carry->forces && (!vx_grids_agree(&grids[NOW], &grids[FROM], index) ||
                               (index != VX_ATTACHMENT && vx_chunk_get(claimed, index)))) {
            spare(carrying, key, index);
            continue;
        }
        if (index != VX_ATTACHMENT)
            grids[NOW].cells[index] = grids[TO].cells[index];
        vx_grid_set_datum(&grids[NOW], index, vx_grid_datum(&grids[TO], index));
    }
    vx_grids_drop(&grids[FROM], 2);
    return vx_grid_put(&grids[NOW], &carrying->trees[NOW], key, carrying->carry->work);
}

static enum vx_code carry_chunk(void *context, struct vx_point key, struct vx_part *from,
                                struct vx_part *to)
{
    struct carrying *carrying = context;
    struct vx_work *work = carrying->carry->work;
    struct vx_part *now = NULL;
    struct vx_chunk *claimed = NULL;
    bool untouched = false, is_back = false;
    VX_TRY(vx_tree_get(carrying->trees[NOW], key, work, &now));
    enum vx_code code = vx_chunk_at(carrying->claimed, key, work, &claimed);
    if (code == VX_OK && !claimed)
        code = vx_same_content(now, from, work, &untouched);
    if (code == VX_OK && carrying->carry->recovers)
        code = vx_same_content(now, to, work, &is_back);
    if (code == VX_OK && !is_back)
        code = untouched ? vx_tree_put(&carrying->trees[NOW], key, to, work)
                         : carry_cells(carrying, key, (struct vx_part *[]){now, from, to}, claimed);
    vx_release(claimed);
    vx_release(now);
    return code;
}

struct narrowing {
    struct vx_part *from, *to;
    struct vx_work *work;
};

static enum vx_code keep_pair(void *context, struct vx_point key, struct vx_part *from,
                              struct vx_part *to)
{
    struct narrowing *kept = context;
    VX_TRY(vx_tree_put(&kept->from, key, from, kept->work));
    return vx_tree_put(&kept->to, key, to, kept->work);
}

/* Leaves two trees only the chunks in which they differ. */
static enum vx_code narrow(struct vx_part **from, struct vx_part **to, struct vx_work *work)
{
    struct narrowing kept = {.work = work};
    enum vx_code code = vx_tree_diff(*from, *to, work, keep_pair, &kept);
    vx_release(*from);
    vx_release(*to);
    *from = kept.from;
    *to = kept.to;
    return code;
}

enum vx_code vx_carry_narrow(struct vx_doc **from, struct vx_doc **to, struct vx_work *work)
{
    /* Whether a block has gained voxels is told from all that it had. */
    if (!vx_table_same(&(*from)->lists[VX_BLOCKS], &(*to)->lists[VX_BLOCKS]))
        return VX_OK;
    VX_TRY(vx_doc_own(from, work));
    VX_TRY(vx_doc_own(to, work));
    for (uint32_t i = 0; i < (*to)->layer_count; i++) {
        struct vx_layer *layer = &(*to)->layers[i], *was = vx_doc_twin(*from, layer->handle, i);
        if (was && vx_point_equal(was->anchor, layer->anchor) &&
            vx_part_same(was->observed, layer->observed))
            VX_TRY(narrow(&was->chunks, &layer->chunks, work));
    }
    return VX_OK;
}

/* Makes trees[NOW], in the space of `anchor`. */
static enum vx_code carry_trees(struct carrying *carrying,
                                const struct vx_layer *const layers[VERSIONS],
                                struct vx_point anchor)
{
    struct vx_work *work = carrying->carry->work;
    const struct vx_claim *claim = vx_claim_on(carrying->carry, layers[NOW]->handle);
    bool untouched = false;
    if (claim) {
        carrying->claimed = vx_retain(claim->cells.chunks);
        VX_TRY(vx_carry_align(carrying->carry, &carrying->claimed, claim->cells.anchor, anchor));
    }
    VX_TRY(vx_same_content(layers[NOW]->chunks, layers[FROM]->chunks, work, &untouched));
    if (untouched && !carrying->claimed &&
        vx_point_equal(layers[NOW]->anchor, layers[FROM]->anchor)) {
        carrying->trees[NOW] = vx_retain(layers[TO]->chunks);
        return VX_OK;
    }
    for (unsigned version = NOW; version < VERSIONS; version++)
        carrying->trees[version] = vx_retain(layers[version]->chunks);
    /* After someone's rebase, only the chunks that the change wrote need to follow it. */
    if (vx_point_equal(layers[FROM]->anchor, layers[TO]->anchor) &&
        !vx_point_equal(layers[FROM]->anchor, anchor))
        VX_TRY(narrow(&carrying->trees[FROM], &carrying->trees[TO], work));
    for (unsigned version = NOW; version < VERSIONS; version++)
        VX_TRY(vx_carry_align(carrying->carry, &carrying->trees[version], layers[version]->anchor,
                              anchor));
    return vx_tree_diff(carrying->trees[FROM], carrying->trees[TO], work, carry_chunk, carrying);
}

/* The value that a point has after the change. */
static struct vx_point carried(struct carrying *carrying, bool forces, struct vx_point now,
                               struct vx_point from, struct vx_point to)
{
    if (vx_point_equal(from, to) || (carrying->carry->recovers && vx_point_equal(now, to)))
        return now;
    bool takes = forces || vx_point_equal(now, from);
    carrying->left_alone += !takes;
    return takes ? to : now;
}

/* Gives VX_INVALID or VX_TOO_LARGE, and changes nothing, if the result would break a limit. */
static enum vx_code try_to_carry(struct carrying *carrying, struct vx_layer *layer,
                                 const struct vx_layer *from, const struct vx_layer *to,
                                 bool with_voxels, struct vx_point *position)
{
    struct vx_carry *carry = carrying->carry;
    struct vx_point shift = carried(carrying, carry->forces, vx_layer_shift(layer),
                                    vx_layer_shift(from), vx_layer_shift(to));
    struct vx_layer result = *layer;
    if (with_voxels) {
        result.anchor = carried(carrying, false, layer->anchor, from->anchor, to->anchor);
        carrying->origin =
            (struct vx_footprint){layer->handle, shift, vx_cube(vx_add(shift, result.anchor), 1)};
        VX_TRY(carry_trees(carrying, (const struct vx_layer *[]){layer, from, to}, result.anchor));
        result.chunks = carrying->trees[NOW];
        result.era = to->era;
    }
    bool fits = layer->kind != VX_LAYER;
    if (!fits)
        VX_TRY(vx_layer_fits_at(&result, vx_add(shift, result.anchor), carry->work, &fits));
    if (!fits)
        return VX_INVALID;
    vx_retain(result.chunks);
    vx_release(layer->chunks);
    *layer = result;
    *position = vx_add(shift, result.anchor);
    carry->left_alone += carrying->left_alone;
    return VX_OK;
}

enum vx_code vx_carry_voxels(struct vx_carry *carry, struct vx_layer *layer,
                             const struct vx_layer *from, const struct vx_layer *to,
                             struct vx_point *position)
{
    /* A template is defined whole, so a forced one takes the place of another whole. */
    if (carry->forces && layer->kind == VX_TEMPLATE && from->era != to->era)
        from = layer;
    bool same = false;
    VX_TRY(vx_same_content(from->chunks, to->chunks, carry->work, &same));
    bool writes = !same || from->era != to->era || !vx_point_equal(from->anchor, to->anchor);
    bool shielded = layer->era != from->era;
    struct carrying carrying = {.carry = carry};
    uint64_t left_in_box = carry->left_in_box;
    enum vx_code code = try_to_carry(&carrying, layer, from, to, writes && !shielded, position);
    for (unsigned version = NOW; version < VERSIONS; version++)
        vx_release(carrying.trees[version]);
    vx_release(carrying.claimed);
    bool breaks_limit = code == VX_INVALID || code == VX_TOO_LARGE;
    if (!breaks_limit && (code != VX_OK || !writes || !shielded))
        return code;
    struct vx_difference lost;
    carry->left_in_box = left_in_box;
    VX_TRY(vx_carry_lost(carry, from, to, &lost));
    return vx_carry_clash(carry, lost.cells ? lost.cells : 1, vx_layer_kinds[layer->kind].noun,
                          layer->fields.id,
                          breaks_limit ? "would leave the world, or have too much data in a chunk"
                                       : "has been transformed or merged into");
}
