/* Goes through what a stack of layers shows in a box, a chunk's worth at a time. It costs by the
 * content of the box, and the order is always the same for the same content. */
#pragma once

#include "doc/grid.h"
#include "doc/layer.h"

struct vx_tile {
    struct vx_point origin; /* In the world. */
    struct vx_box clip;     /* The cells that count, from `origin`. */
    /* The content is one of these two. */
    struct vx_chunk *chunk;
    struct vx_grid *grid; /* The visitor may close it. */
};

static inline vx_cell vx_tile_get(const struct vx_tile *tile, unsigned index)
{
    return tile->grid ? tile->grid->cells[index] : vx_chunk_get(tile->chunk, index);
}

struct vx_scan {
    struct vx_work *work;
    /* Any code but VX_OK ends the scan and is passed on. */
    enum vx_code (*visit)(void *context, const struct vx_tile *tile);
    void *context;
    /* To go on from a tile of an earlier scan: the lowest of its cells that count. */
    bool resumes;
    struct vx_point from;
    /* Tiles lie on the chunk grid of this origin. Without one, on any that is quick. */
    bool has_origin;
    struct vx_point origin;
};

/* `layers` runs from the bottom up. */
enum vx_code vx_scan(struct vx_scan *scan, const struct vx_layer *const *layers, size_t count,
                     struct vx_box box);

/* Lays a layer's voxels over the cells `clip` of a grid, whose origin in the world is `origin`. */
enum vx_code vx_overlay_layer(struct vx_grid *grid, const struct vx_layer *layer,
                              struct vx_point origin, struct vx_box clip, struct vx_work *work);
