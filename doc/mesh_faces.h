/* Finds the faces of a chunk that can be seen, and joins them if asked to. */
#pragma once

#include "doc/mesh_space.h"

/* A face, stretched over one or more cells. */
struct vx_mesh_piece {
    const struct vx_mesh_polygon *polygon;
    const struct vx_mesh_paint *paint;
    uint16_t index;    /* Of its lowest cell. */
    uint8_t extent[3]; /* In cells. */
    uint8_t shade;     /* As vx_mesh_space_shade gives it. */
};

/* Zeroed, it is ready for use. */
struct vx_mesh_faces {
    struct vx_buf pieces; /* struct vx_mesh_piece */

    /* The squares towards one side that wait to be joined: their cells in ascending order, and for
     * each cell a mark that is equal for equal squares and else 0. */
    uint16_t waiting[VX_CHUNK_CELLS];
    uint32_t marks[VX_CHUNK_CELLS];
};

/* Replaces `pieces`, whose order depends on the cells alone. It has `failed` if memory ran out. */
void vx_mesh_find_faces(struct vx_mesh_faces *faces, const struct vx_mesh_space *space,
                        struct vx_mesh_options options);
