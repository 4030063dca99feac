/* Halves the box until a chunk is left, and drops the layers that have nothing in each half. */
#include "doc/scan.h"

#include <stdlib.h>

#include "doc/summary.h"

enum {
    FEW_LAYERS = 8
};

enum vx_code vx_overlay_layer(struct vx_grid *grid, const struct vx_layer *layer,
                              struct vx_point origin, struct vx_box clip, struct vx_work *work)
{
    struct vx_point local = vx_sub(origin, layer->fields.position);
    struct vx_box keys = vx_keys_of(vx_box_moved(clip, local));
    VX_TRY(vx_spend(work, VX_COST_GRID));
    VX_EACH_POINT(key, keys) {
        struct vx_chunk *chunk = NULL;
        VX_TRY(vx_layer_chunk(layer, key, work, &chunk));
        vx_grid_overlay(grid, chunk, vx_clip_to_chunk(vx_box_moved(clip, local), key),
                        (struct vx_motion){.offset = vx_sub(vx_origin_of(key), local)}, false);
        vx_release(chunk);
    }
    return VX_OK;
}

/* Not inlined, so that the recursion does not carry a grid in each frame. */
__attribute__((noinline)) static enum vx_code visit_stack(struct vx_scan *scan,
                                                          const struct vx_layer *const *layers,
                                                          size_t count, struct vx_tile tile)
{
    struct vx_grid grid;
    vx_grid_open(&grid, NULL);
    enum vx_code code = VX_OK;
    for (size_t i = 0; code == VX_OK && i < count; i++)
        code = vx_overlay_layer(&grid, layers[i], tile.origin, tile.clip, scan->work);
    tile.grid = &grid;
    if (code == VX_OK)
        code = scan->visit(scan->context, &tile);
    vx_grid_drop(&grid);
    return code;
}

static enum vx_code visit_chunk(struct vx_scan *scan, const struct vx_layer *layer,
                                struct vx_point key, struct vx_tile tile)
{
    struct vx_chunk *chunk = NULL;
    VX_TRY(vx_layer_chunk(layer, key, scan->work, &chunk));
    tile.chunk = chunk;
    enum vx_code code = chunk ? scan->visit(scan->context, &tile) : VX_OK;
    vx_release(chunk);
    return code;
}

/* Each of the layers has a chunk that touches `box`. */
static enum vx_code divide(struct vx_scan *scan, const struct vx_layer *const *layers, size_t count,
                           struct vx_box box)
{
    const struct vx_layer *top = layers[count - 1];
    struct vx_point origin = scan->has_origin ? scan->origin : top->fields.position;
    struct vx_box cells = vx_box_moved(box, vx_negate(origin)), keys = vx_keys_of(cells), halves[2];
    if (vx_box_volume(keys) == 1) {
        struct vx_tile tile = {.origin = vx_add(vx_origin_of(keys.min), origin),
                               .clip = vx_clip_to_chunk(cells, keys.min)};
        struct vx_point local = vx_sub(tile.origin, top->fields.position);
        scan->resumes = false;
        return count == 1 && vx_index_of(local) == 0
                   ? visit_chunk(scan, top, vx_key_of(local), tile)
                   : visit_stack(scan, layers, count, tile);
    }
    vx_box_split(keys, keys, halves);
    for (unsigned i = 0; i < 2; i++) {
        struct vx_box half = vx_box_intersection(box, vx_box_moved(vx_cells_of(halves[i]), origin));
        if (!scan->resumes || vx_boxes_meet(half, vx_cube(scan->from, 1)))
            VX_TRY(vx_scan(scan, layers, count, half));
    }
    return VX_OK;
}

static enum vx_code narrow(struct vx_scan *scan, const struct vx_layer *const *layers, size_t count,
                           struct vx_box box, const struct vx_layer **present)
{
    struct vx_box content = {0};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct vx_summary summary;
        struct vx_box keys = vx_keys_of(vx_layer_local(layers[i], box));
        VX_TRY(vx_summarize_box(layers[i]->chunks, keys, scan->work, &summary));
        if (summary.leaves) {
            present[kept++] = layers[i];
            content = vx_box_union(
                content, vx_box_moved(vx_cells_of(summary.keys), layers[i]->fields.position));
        }
    }
    return kept ? divide(scan, present, kept, vx_box_intersection(box, content)) : VX_OK;
}

enum vx_code vx_scan(struct vx_scan *scan, const struct vx_layer *const *layers, size_t count,
                     struct vx_box box)
{
    const struct vx_layer *few[FEW_LAYERS];
    VX_TRY(vx_spend(scan->work, VX_COST_VALUE * count));
    const struct vx_layer **present = count <= FEW_LAYERS ? few : malloc(count * sizeof *present);
    if (!present)
        return vx_out_of_memory(scan->work->error);
    enum vx_code code = narrow(scan, layers, count, box, present);
    if (present != few)
        free(present);
    return code;
}
