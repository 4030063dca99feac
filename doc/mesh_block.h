/* Reads how blocks look from their definitions, each once. */
#pragma once

#include "doc/mesh.h"
#include "doc/mesh_shape.h"
#include "doc/mesh_table.h"

struct vx_mesh_material {
    struct vx_material material;
    uint32_t batch; /* Its place in the latest mesh that had it. */
};

/* What the faces in one texture slot show. */
struct vx_mesh_paint {
    struct vx_mesh_material *material;
    float tile[2];
    unsigned rotation; /* Of the tile, in clockwise quarter turns. */
    uint8_t color[4];
};

struct vx_mesh_block {
    unsigned shape, shape_transform;
    bool is_opaque;
    bool culls_itself;
    bool blocks_light;
    struct vx_mesh_paint paints[VX_MESH_SLOTS];
};

/* Set `doc` and zero the rest. */
struct vx_mesh_blocks {
    const struct vx_doc *doc;
    struct vx_mesh_table by_id, materials;
    struct vx_arena definitions; /* The materials' names lie in it. */
    struct vx_buf key;
};

/* Gives the same pointer for the same id, until the blocks are freed. */
enum vx_code vx_mesh_block(struct vx_mesh_blocks *blocks, uint32_t block_id, struct vx_work *work,
                           const struct vx_mesh_block **block);

/* Whether the two give the same mesh, in whichever documents they are. */
bool vx_mesh_blocks_alike(const struct vx_mesh_block *a, const struct vx_mesh_block *b);

void vx_mesh_blocks_free(struct vx_mesh_blocks *blocks);
