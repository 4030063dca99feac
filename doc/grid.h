/* A chunk spread out as a plain array, for work on many of its cells. */
#pragma once

#include "doc/chunk.h"
#include "doc/transform.h"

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

/* Opens a grid for each of `count` leaves. After a failure none is open. */
enum vx_code vx_grids_load(struct vx_grid *grids, struct vx_part *const *leaves, size_t count,
                           struct vx_work *work);
void vx_grids_drop(struct vx_grid *grids, size_t count);

/* Closes the grid, and puts its chunk in a tree. */
enum vx_code vx_grid_put(struct vx_grid *grid, struct vx_part **tree, struct vx_point key,
                         struct vx_work *work);

static inline struct vx_record *vx_grid_datum(const struct vx_grid *grid, unsigned index)
{
    return grid->data ? grid->data[index] : NULL;
}

/* Whether two grids have the same cell with the same data there, or the same attachment. */
static inline bool vx_grids_agree(const struct vx_grid *a, const struct vx_grid *b, unsigned index)
{
    return (index == VX_ATTACHMENT || a->cells[index] == b->cells[index]) &&
           vx_same_datum(vx_grid_datum(a, index), vx_grid_datum(b, index));
}

/* Sets a voxel's data, or the attachment, and retains it. NULL removes it. */
void vx_grid_set_datum(struct vx_grid *grid, unsigned index, struct vx_record *datum);

/* Lays the voxels in the cells `clip` of `chunk`, turned and with their data, on the grid. `motion`
 * takes them from the chunk's origin to the grid's; what it takes outside is left out. With
 * `yields`, they go only where the grid has air. */
void vx_grid_overlay(struct vx_grid *grid, const struct vx_chunk *chunk, struct vx_box clip,
                     struct vx_motion motion, bool yields);
