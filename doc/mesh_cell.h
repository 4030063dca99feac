/* Works out which faces a cell has and what it covers, once for each value of a cell. */
#pragma once

#include "doc/mesh_block.h"

struct vx_mesh_face {
    const struct vx_mesh_polygon *polygon;
    const struct vx_mesh_block *block;
};

struct vx_mesh_voxel {
    const struct vx_mesh_block *block;
    const struct vx_mesh_form *form;
};

struct vx_mesh_cell {
    struct vx_mesh_voxel voxels[2];
    unsigned voxel_count;
    bool is_solid;  /* Its opaque voxels cover all six sides. */
    bool is_shaped; /* It has more faces than six squares on its border. */
    /* The faces that can be joined with the next cell's. Where there is none, `polygon` is NULL. */
    struct vx_mesh_face squares[VX_SIDES];
    unsigned other_count;
    const struct vx_mesh_face *others;
};

/* Set `blocks.doc` and zero the rest. */
struct vx_mesh_cells {
    struct vx_mesh_blocks blocks;
    struct vx_mesh_table by_value;
    const struct vx_mesh_form *forms[VX_MESH_SHAPES][VX_MAX_TRANSFORM + 1];
    struct vx_arena arena;
};

/* `value` is not air. The result lives until the cells are freed. */
enum vx_code vx_mesh_cell(struct vx_mesh_cells *cells, vx_cell value, struct vx_work *work,
                          const struct vx_mesh_cell **cell);

void vx_mesh_cells_free(struct vx_mesh_cells *cells);

/* Whether a face of `block` is dropped where `other` covers it. */
static inline bool vx_mesh_hides(const struct vx_mesh_block *other,
                                 const struct vx_mesh_block *block)
{
    return other->is_opaque || (other == block && block->culls_itself);
}
