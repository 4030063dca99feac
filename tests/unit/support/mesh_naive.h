/* A mesher that shares nothing with the real one. It knows shapes as solids, and finds their faces
 * by sending rays through each cell towards each side. */
#pragma once

#include "support/mesh_world.h"

/* Rays are measured in 64ths of a cell from its low corner. */
enum {
    RAY_UNITS = 64,
    RAYS = 16,
};

/* Where a ray crosses the next axis after its own (0), and the one after that (1). */
int ray_mark(unsigned ray, unsigned which);

/* The place at which a ray leaves a voxel through a face that is drawn. */
struct hit {
    char layer;
    unsigned block;
    struct vx_point cell;
    unsigned side; /* Twice the axis, plus 1 if the ray runs down it. */
    unsigned ray;
    int depth; /* Along that axis. */
};

/* A world of world_new whose voxels lie in `box`. */
void naive_mesh(struct document *world, struct vx_box box,
                void (*visit)(void *context, struct hit hit), void *context);
