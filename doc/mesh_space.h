/* What all visible layers show in one chunk and a margin of one cell, mostly as rows of bits.
 *
 * A *spot* numbers a cell of that space. Its row is spot / 32, and its bit in that row spot % 32.
 */
#pragma once

#include "doc/mesh_cell.h"

enum {
    VX_SPACE_EDGE = VX_CHUNK_EDGE + 2,
    VX_SPACE_ROWS = VX_SPACE_EDGE * VX_SPACE_EDGE,
    VX_SPACE_ROW_BITS = 32,
};

/* A cell that shows and is not solid. Several layers may have one at the same spot. */
struct vx_mesh_link {
    const struct vx_mesh_cell *cell;
    uint32_t next; /* 1 more than its index in `links`, or 0. */
};

/* Zeroed, it is ready for use. */
struct vx_mesh_space {
    /* The chunk that is meshed, with its palette's cells. */
    const struct vx_chunk *chunk;
    const struct vx_mesh_cell *palette[VX_CHUNK_CELLS];
    uint32_t drawn[VX_SPACE_ROWS];  /* Its cells that no layer hides. */
    uint32_t shaped[VX_SPACE_ROWS]; /* Those of them that are shaped. */

    uint32_t solid[VX_SPACE_ROWS];  /* A solid cell of any layer shows here. */
    uint32_t linked[VX_SPACE_ROWS]; /* Here `first_links` counts. */
    uint32_t first_links[VX_SPACE_ROWS * VX_SPACE_ROW_BITS];
    struct vx_buf links;

    /* For reading. */
    uint32_t hidden[VX_SPACE_ROWS];
    const struct vx_mesh_cell *other_palette[VX_CHUNK_CELLS];
    uint64_t flags[VX_CHUNK_CELLS];
};

/* Reads the space around `chunk`, which is at `key` of `layer` and must outlive the use of it.
 * Cells that touch the chunk only by an edge or a corner may be left out unless `whole`. */
enum vx_code vx_mesh_space_read(struct vx_mesh_space *space, struct vx_mesh_cells *cells,
                                const struct vx_layer *layer, struct vx_point key,
                                const struct vx_chunk *chunk, bool whole, struct vx_work *work);

/* Whether the next cell hides a face of the cell at `spot`. */
bool vx_mesh_space_covers(const struct vx_mesh_space *space, int spot, struct vx_mesh_face face);

/* How many solid cells, up to 3, shade each corner of the side that the polygon faces: two bits a
 * corner, first those at the low end of vx_along, each pair in the order of vx_across. */
unsigned vx_mesh_space_shade(const struct vx_mesh_space *space, int spot,
                             const struct vx_mesh_polygon *polygon);

void vx_mesh_space_free(struct vx_mesh_space *space);

static inline int vx_spot_of(struct vx_point cell)
{
    return ((cell.y + 1) * VX_SPACE_EDGE + cell.z + 1) * VX_SPACE_ROW_BITS + cell.x + 1;
}

/* What takes a spot to the next one beyond a side. */
static inline int vx_spot_step(unsigned side)
{
    static const int steps[3] = {1, VX_SPACE_EDGE * VX_SPACE_ROW_BITS, VX_SPACE_ROW_BITS};
    return side & 1 ? -steps[side / 2] : steps[side / 2];
}

/* The 16 bits from `spot` on. */
static inline unsigned vx_spot_bits(const uint32_t *rows, int spot)
{
    return rows[(unsigned)spot / VX_SPACE_ROW_BITS] >> (unsigned)spot % VX_SPACE_ROW_BITS & 0xffff;
}
