/* `box-filled`, chunk by chunk. */
#include <stdlib.h>

#include "doc/grid.h"
#include "doc/summary.h"
#include "doc/tree.h"
#include "doc/txn.h"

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

struct fill {
    struct vx_txn *txn;
    struct vx_box box; /* In the layer's space. */
    vx_cell cell;
    uint32_t *only; /* Sorted block ids, or NULL for all. */
    size_t only_count;
    bool changed;
    struct outcome outcomes[CUTS];
};

static int compare_ids(const void *a, const void *b)
{
    return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

static bool replaces(const struct fill *fill, vx_cell cell)
{
    uint32_t id = vx_block_of(vx_first(cell));
    return cell != fill->cell &&
           (!fill->only || bsearch(&id, fill->only, fill->only_count, sizeof id, compare_ids));
}

static bool replaces_any(const struct fill *fill, const struct vx_chunk *chunk)
{
    for (unsigned entry = 0; chunk && entry < chunk->palette_size; entry++)
        if (chunk->uses[entry] && replaces(fill, chunk->palette[entry]))
            return true;
    return !chunk && replaces(fill, VX_AIR);
}

static bool fill_grid(const struct fill *fill, struct vx_grid *grid, struct vx_box clip)
{
    bool changed = false, replace_last = false;
    vx_cell last = fill->cell;
    VX_EACH_POINT(at, clip) {
        unsigned index = vx_index_of(at);
        if (grid->cells[index] != last) {
            last = grid->cells[index];
            replace_last = replaces(fill, last);
        }
        if (replace_last)
            changed |= vx_grid_set(grid, index, fill->cell);
    }
    return changed;
}

static enum vx_code work_out(struct fill *fill, const struct vx_chunk *prior, struct vx_box clip,
                             struct outcome *outcome)
{
    if (!replaces_any(fill, prior))
        return VX_OK;
    bool wipes =
        !fill->only && vx_box_equal(clip, vx_whole_chunk()) && !(prior && prior->data_count);
    if (wipes && outcome->wiped) {
        outcome->changed = true;
        return VX_OK;
    }
    VX_TRY(vx_spend(fill->txn->work, VX_COST_GRID));
    struct vx_grid grid;
    vx_grid_open(&grid, prior);
    outcome->changed = fill_grid(fill, &grid, clip);
    outcome->wiped = wipes;
    vx_release(outcome->result);
    return vx_grid_close(&grid, fill->txn->work, &outcome->result);
}

static unsigned cut_of(struct vx_box clip)
{
    return (unsigned)((clip.min.x > 0) | (clip.min.y > 0) << 1 | (clip.min.z > 0) << 2 |
                      (clip.max.x < VX_CHUNK_EDGE) << 3 | (clip.max.y < VX_CHUNK_EDGE) << 4 |
                      (clip.max.z < VX_CHUNK_EDGE) << 5);
}

static enum vx_code fill_chunk(void *context, struct vx_point key, struct vx_part *leaf)
{
    struct fill *fill = context;
    struct vx_work *work = fill->txn->work;
    struct vx_box clip = vx_clip_to_chunk(fill->box, key);
    struct outcome *outcome = &fill->outcomes[cut_of(clip)];
    if (!outcome->known || !vx_part_same(outcome->prior, leaf)) {
        vx_release(outcome->prior);
        *outcome = (struct outcome){true, false, outcome->wiped, vx_retain(leaf), outcome->result};
        struct vx_chunk *prior = NULL;
        VX_TRY(vx_spend(work, VX_COST_LOOKUP));
        VX_TRY(vx_load_chunk(leaf, work, &prior));
        enum vx_code code = work_out(fill, prior, clip, outcome);
        vx_release(prior);
        VX_TRY(code);
    }
    if (!outcome->changed)
        return VX_OK;
    fill->changed = true;
    return vx_tree_put(&fill->txn->layer->chunks, key, outcome->result, work);
}

static enum vx_code fill_existing(struct fill *fill)
{
    struct vx_txn *txn = fill->txn;
    struct vx_summary content;
    VX_TRY(vx_summarize_box(txn->layer->chunks, vx_keys_of(fill->box), txn->work, &content));
    VX_TRY(vx_txn_touch(txn, (double)content.leaves));
    struct vx_part *before = vx_retain(txn->layer->chunks);
    enum vx_code code = vx_tree_walk(before, vx_keys_of(fill->box), txn->work, fill_chunk, fill);
    vx_release(before);
    return code;
}

static enum vx_code fill_all(struct fill *fill)
{
    struct vx_txn *txn = fill->txn;
    struct vx_box keys = vx_keys_of(fill->box);
    VX_TRY(vx_txn_touch(txn, vx_box_volume(keys)));
    VX_EACH_POINT(key, keys) {
        struct vx_part *leaf = NULL;
        VX_TRY(vx_tree_get(txn->layer->chunks, key, txn->work, &leaf));
        enum vx_code code = fill_chunk(fill, key, leaf);
        vx_release(leaf);
        VX_TRY(code);
    }
    return VX_OK;
}

static enum vx_code read_only(struct fill *fill, const struct vx_value *metadata)
{
    struct vx_error *error = fill->txn->error;
    const struct vx_value *only = NULL;
    VX_TRY(vx_get(metadata, "only", VX_OPTIONAL, VX_ARRAY, &only, error));
    if (!only)
        return VX_OK;
    VX_TRY(vx_spend(fill->txn->work, (size_t)VX_COST_LOOKUP * only->size));
    if (!(fill->only = malloc((only->size + 1) * sizeof *fill->only)))
        return vx_out_of_memory(error);
    for (unsigned i = 0; i < only->size; i++) {
        VX_TRY(vx_within_item(vx_expect_int(&only->items[i], 0, VX_MAX_BLOCK_ID, error), error,
                              "only", i));
        fill->only[fill->only_count++] = (uint32_t)only->items[i].integer;
    }
    qsort(fill->only, fill->only_count, sizeof *fill->only, compare_ids);
    return VX_OK;
}

static void emit(const struct fill *fill, struct vx_box box)
{
    struct vx_buf *out = vx_txn_emit(fill->txn, "box-filled", fill->only ? 5 : 4);
    vx_put_corners(out, box);
    vx_put_uint(vx_key(out, "blockId"), vx_block_of(vx_first(fill->cell)));
    vx_put_uint(vx_key(out, "transform"), vx_transform_of(vx_first(fill->cell)));
    if (fill->only)
        vx_put_array(vx_key(out, "only"), fill->only_count);
    for (size_t i = 0; i < fill->only_count; i++)
        vx_put_uint(out, fill->only[i]);
}

static enum vx_code run(struct fill *fill, const struct vx_value *metadata)
{
    static const char *const shapes[] = {"box", NULL};
    struct vx_error *error = fill->txn->error;
    struct vx_box box = {0};
    int64_t block_id = 0, transform = 0;
    unsigned shape = 0;
    VX_TRY(vx_get_box(metadata, VX_REQUIRED, &box, error));
    VX_TRY(vx_get_int(metadata, "blockId", VX_REQUIRED, 0, VX_MAX_BLOCK_ID, &block_id, error));
    VX_TRY(vx_get_int(metadata, "transform", VX_OPTIONAL, 0, VX_MAX_TRANSFORM, &transform, error));
    VX_TRY(vx_get_choice(metadata, "shape", shapes, &shape, error));
    VX_TRY(vx_refuse_field(metadata, "hollow", error));
    VX_TRY(read_only(fill, metadata));
    fill->box = vx_layer_local(fill->txn->layer, box);
    fill->cell = vx_cell_of(vx_voxel_of(block_id, transform), 0);
    VX_TRY(replaces(fill, VX_AIR) ? fill_all(fill) : fill_existing(fill));
    if (fill->changed)
        emit(fill, box);
    return VX_OK;
}

enum vx_code vx_cmd_box_filled(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct fill fill = {.txn = txn};
    enum vx_code code = run(&fill, metadata);
    for (unsigned cut = 0; cut < CUTS; cut++) {
        vx_release(fill.outcomes[cut].prior);
        vx_release(fill.outcomes[cut].result);
    }
    free(fill.only);
    return code;
}
