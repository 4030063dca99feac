#include "doc/fill.h"

#include <stdlib.h>

#include "doc/chunk.h"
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

/* A chunk's palette with the fill's cell in it, and what the fill makes of each entry. */
struct verdict {
    vx_cell palette[VX_MAX_DRAFT_ENTRIES];
    unsigned size;
    uint16_t becomes[VX_CHUNK_CELLS];
};

/* Says whether any entry is replaced. */
static bool judge_palette(const struct vx_fill *fill, const struct vx_chunk *chunk,
                          struct verdict *verdict)
{
    unsigned size = chunk ? chunk->palette_size : 1, filler = size;
    for (unsigned entry = 0; entry < size; entry++) {
        verdict->palette[entry] = chunk ? chunk->palette[entry] : VX_AIR;
        filler = verdict->palette[entry] == fill->cell ? entry : filler;
    }
    verdict->palette[filler] = fill->cell;
    verdict->size = size + (filler == size);
    bool any = false;
    for (unsigned entry = 0; entry < size; entry++) {
        bool replaced =
            (!chunk || chunk->uses[entry]) && vx_fill_replaces(fill, verdict->palette[entry]);
        verdict->becomes[entry] = (uint16_t)(replaced ? filler : entry);
        any |= replaced;
    }
    return any;
}

/* Gives the cells outside the mask their old entries back. */
static void keep_outside(const struct vx_mask *mask, const uint16_t *restrict old,
                         uint16_t *restrict entries)
{
    /* A table, because a shift by x would keep the loop from being vectorised. */
    uint16_t bit_of[VX_CHUNK_EDGE];
    for (unsigned x = 0; x < VX_CHUNK_EDGE; x++)
        bit_of[x] = (uint16_t)(1U << x);
    for (size_t row = 0; row < VX_CHUNK_CELLS / VX_CHUNK_EDGE; row++) {
        uint16_t inside = mask->rows[row];
        for (size_t x = 0; x < VX_CHUNK_EDGE; x++) {
            size_t i = row * VX_CHUNK_EDGE + x;
            entries[i] ^= (uint16_t)((entries[i] ^ old[i]) & -((inside & bit_of[x]) == 0));
        }
    }
}

/* The attachment stays, and so does the data of the cells that kept their entries. */
static bool inherit_data(struct vx_chunk *chunk, const struct vx_chunk *prior,
                         const uint16_t *entries)
{
    struct vx_datum kept[VX_ATTACHMENT + 1];
    size_t count = 0;
    for (unsigned i = 0; i < prior->data_count; i++) {
        unsigned index = prior->data[i].index;
        if (index == VX_ATTACHMENT || entries[index] == vx_chunk_entry(prior, index))
            kept[count++] = prior->data[i];
    }
    return vx_chunk_give_data(chunk, kept, count);
}

static enum vx_code work_out(struct filling *filling, const struct vx_chunk *prior,
                             struct vx_point key, struct outcome *outcome)
{
    const struct vx_fill *fill = filling->fill;
    struct verdict verdict;
    if (!judge_palette(fill, prior, &verdict))
        return VX_OK;
    bool wipes = outcome == &filling->outcomes[0] && !fill->only && !(prior && prior->data_count);
    if (wipes && outcome->wiped) {
        outcome->changed = true;
        return VX_OK;
    }
    VX_TRY(vx_spend(filling->work, 2 * (size_t)VX_COST_GRID));
    struct vx_mask mask;
    uint16_t old[VX_CHUNK_CELLS], entries[VX_CHUNK_CELLS];
    vx_solid_mask(&fill->solid, key, &mask);
    vx_unpack_entries(prior ? prior->entries : NULL, prior ? prior->bits : 0, old);
    vx_renumber_entries(old, verdict.becomes, entries);
    keep_outside(&mask, old, entries);
    if (memcmp(old, entries, sizeof old) == 0)
        return VX_OK;
    struct vx_chunk *chunk = vx_chunk_new(verdict.palette, verdict.size, entries);
    if (!chunk || (prior && !inherit_data(chunk, prior, entries))) {
        vx_release(chunk);
        return vx_out_of_memory(filling->work->error);
    }
    vx_release(outcome->result);
    outcome->result = vx_chunk_unless_empty(chunk);
    outcome->changed = true;
    outcome->wiped = wipes;
    return VX_OK;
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
    struct vx_part *before = vx_retain(*tree);
    enum vx_code code = vx_fill_replaces(fill, VX_AIR)
                            ? fill_all(&filling, fill->keys)
                            : vx_tree_walk(before, fill->keys, work, fill_chunk, &filling);
    vx_release(before);
    for (unsigned cut = 0; cut <= CUTS; cut++) {
        vx_release(filling.outcomes[cut].prior);
        vx_release(filling.outcomes[cut].result);
    }
    *changed = filling.changed;
    return code;
}
