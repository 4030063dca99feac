/* A chunk spread out as a plain array, for work on many of its cells. */
#pragma once

#include "doc/chunk.h"

struct vx_grid {
    vx_cell cells[VX_CHUNK_CELLS];
    struct vx_record **data; /* By index, then the attachment. NULL while there is none. */
    bool failed;             /* Memory ran out for `data`; vx_grid_close reports it. */
};

/* Fills an unused grid from `chunk`, which may be NULL. End with vx_grid_close or vx_grid_drop. */
void vx_grid_open(struct vx_grid *grid, const struct vx_chunk *chunk);

/* Turns the grid into a chunk, which is NULL if it holds nothing. */
enum vx_code vx_grid_close(struct vx_grid *grid, struct vx_work *work, struct vx_chunk **chunk);

void vx_grid_drop(struct vx_grid *grid);

/* Sets a voxel's data, or the attachment, and retains it. NULL removes it. */
void vx_grid_set_datum(struct vx_grid *grid, unsigned index, struct vx_record *datum);

/* Replaces a cell and drops its data, unless it already is `cell`. Says whether it did. */
static inline bool vx_grid_set(struct vx_grid *grid, unsigned index, vx_cell cell)
{
    if (grid->cells[index] == cell)
        return false;
    grid->cells[index] = cell;
    if (grid->data)
        vx_grid_set_datum(grid, index, NULL);
    return true;
}

/* Lays the voxels of `chunk`, with their data, over the cells `clip` of the grid. The chunk's
 * origin lies at `offset` from the grid's. */
void vx_grid_overlay(struct vx_grid *grid, const struct vx_chunk *chunk, struct vx_point offset,
                     struct vx_box clip);
