#include "doc/fill.h"

#include <stdlib.h>

#include "doc/grid.h"
#include "doc/tree.h"

/* A box cuts a chunk in one of few ways: on each axis at its low end, its high end, both or none.
 */
enum {
    CUTS = 64
};

/* What the fill last made of a chunk. Most chunks of a large fill repeat it, and share the result.
 */
struct outcome {
    bool known, changed;
    bool wiped; /* `result` keeps nothing of `prior`, so it serves for other chunks too. */
    struct vx_part *prior;
    struct vx_chunk *result;
};

struct filling {
    const struct vx_fill *fill;
    struct vx_part **tree;
    struct vx_work *work;
    bool changed;
    struct outcome outcomes[CUTS + 1]; /* The last is for the chunks on a curved surface. */
};

int vx_compare_block_ids(const void *a, const void *b)
{
    return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

bool vx_fill_replaces(const struct vx_fill *fill, vx_cell cell)
{
    uint32_t id = vx_block_of(vx_first(cell));
    return cell != fill->cell && (!fill->only || bsearch(&id, fill->only, fill->only_count,
                                                         sizeof id, vx_compare_block_ids));
}

/* Says for each entry of the chunk's palette whether it is replaced, and whether any is. */
static bool judge_palette(const struct vx_fill *fill, const struct vx_chunk *chunk,
                          bool replaced[VX_CHUNK_CELLS])
{
    bool any = replaced[0] = !chunk && vx_fill_replaces(fill, VX_AIR);
    for (unsigned entry = 0; chunk && entry < chunk->palette_size; entry++)
        any |= replaced[entry] =
            chunk->uses[entry] && vx_fill_replaces(fill, chunk->palette[entry]);
    return any;
}

static bool fill_grid(struct vx_grid *grid, const struct vx_chunk *prior,
                      const struct vx_mask *mask, const bool *replaced, vx_cell cell)
{
    uint16_t entries[VX_CHUNK_CELLS];
    vx_unpack_entries(prior ? prior->entries : NULL, prior ? prior->bits : 0, entries);
    bool changed = false;
    for (unsigned row = 0; row < VX_CHUNK_CELLS / VX_CHUNK_EDGE; row++) {
        for (unsigned bits = mask->rows[row]; bits; bits &= bits - 1) {
            unsigned index = row * VX_CHUNK_EDGE + (unsigned)__builtin_ctz(bits);
            bool hit = replaced[entries[index]];
            grid->cells[index] ^= (grid->cells[index] ^ cell) & -(vx_cell)hit;
            changed |= hit;
            if (grid->data && hit)
                vx_grid_set_datum(grid, index, NULL);
        }
    }
    return changed;
}

static enum vx_code work_out(struct filling *filling, const struct vx_chunk *prior,
                             struct vx_point key, struct outcome *outcome)
{
    const struct vx_fill *fill = filling->fill;
    bool replaced[VX_CHUNK_CELLS];
    if (!judge_palette(fill, prior, replaced))
        return VX_OK;
    bool wipes = outcome == &filling->outcomes[0] && !fill->only && !(prior && prior->data_count);
    if (wipes && outcome->wiped) {
        outcome->changed = true;
        return VX_OK;
    }
    VX_TRY(vx_spend(filling->work, 2 * (size_t)VX_COST_GRID));
    struct vx_mask mask;
    struct vx_grid grid;
    vx_solid_mask(&fill->solid, key, &mask);
    vx_grid_open(&grid, prior);
    outcome->changed = fill_grid(&grid, prior, &mask, replaced, fill->cell);
    outcome->wiped = wipes;
    vx_release(outcome->result);
    return vx_grid_close(&grid, filling->work, &outcome->result);
}

static unsigned cut_of(struct vx_box clip)
{
    return (unsigned)((clip.min.x > 0) | (clip.min.y > 0) << 1 | (clip.min.z > 0) << 2 |
                      (clip.max.x < VX_CHUNK_EDGE) << 3 | (clip.max.y < VX_CHUNK_EDGE) << 4 |
                      (clip.max.z < VX_CHUNK_EDGE) << 5);
}

static enum vx_code fill_chunk(void *context, struct vx_point key, struct vx_part *leaf)
{
    struct filling *filling = context;
    const struct vx_solid *solid = &filling->fill->solid;
    enum vx_coverage coverage = vx_solid_coverage(solid, key);
    if (coverage == VX_COVERS_NOTHING)
        return VX_OK;
    struct outcome *outcome =
        &filling->outcomes[coverage == VX_COVERS_CLIP ? cut_of(vx_clip_to_chunk(solid->box, key))
                                                      : CUTS];
    if (!outcome->known || !vx_part_same(outcome->prior, leaf)) {
        vx_release(outcome->prior);
        *outcome = (struct outcome){coverage == VX_COVERS_CLIP, false, outcome->wiped,
                                    vx_retain(leaf), outcome->result};
        struct vx_chunk *prior = NULL;
        VX_TRY(vx_spend(filling->work, VX_COST_LOOKUP));
        VX_TRY(vx_load_chunk(leaf, filling->work, &prior));
        enum vx_code code = work_out(filling, prior, key, outcome);
        vx_release(prior);
        VX_TRY(code);
    }
    filling->changed |= outcome->changed;
    return outcome->changed ? vx_tree_store(filling->tree, key, outcome->result, filling->work)
                            : VX_OK;
}

static enum vx_code fill_all(struct filling *filling, struct vx_box keys)
{
    VX_EACH_POINT(key, keys) {
        struct vx_part *leaf = NULL;
        VX_TRY(vx_tree_get(*filling->tree, key, filling->work, &leaf));
        enum vx_code code = fill_chunk(filling, key, leaf);
        vx_release(leaf);
        VX_TRY(code);
    }
    return VX_OK;
}

enum vx_code vx_fill(const struct vx_fill *fill, struct vx_part **tree, struct vx_work *work,
                     bool *changed)
{
    struct filling filling = {.fill = fill, .tree = tree, .work = work};
    struct vx_box keys = vx_keys_of(fill->solid.box);
    struct vx_part *before = vx_retain(*tree);
    enum vx_code code = vx_fill_replaces(fill, VX_AIR)
                            ? fill_all(&filling, keys)
                            : vx_tree_walk(before, keys, work, fill_chunk, &filling);
    vx_release(before);
    for (unsigned cut = 0; cut <= CUTS; cut++) {
        vx_release(filling.outcomes[cut].prior);
        vx_release(filling.outcomes[cut].result);
    }
    *changed = filling.changed;
    return code;
}
