/* Turns the chunks of a document into triangles, for a renderer or an exporter. docs/meshing.md has
 * the rules, and "doc/mesh_dirty.h" says which chunks need it. */
#pragma once

#include "doc/doc.h"

enum vx_alpha_mode {
    VX_ALPHA_OPAQUE,
    VX_ALPHA_MASK,
    VX_ALPHA_BLEND,
};

/* What faces must have in common to be drawn in one call. Absent names are empty. */
struct vx_material {
    struct vx_str key; /* Equal for equal materials, whichever mesher gave them. */
    unsigned alpha_mode;
    float alpha_cutoff; /* Only for VX_ALPHA_MASK. */
    bool double_sided;
    struct vx_str material_group, blend_group;

    /* The rest is zero unless the faces are `textured`. */
    bool textured;
    struct vx_str blockset;
    uint32_t blockset_slot; /* Stands in for an absent `blockset`: the slot of the block's id. */
    uint32_t tile_texels;   /* The edge of a tile, or 0 for the blockset's `tileSize`. */
};

struct vx_vertex {
    float position[3]; /* In cells, from the chunk's origin. */
    float uv[2];       /* In tiles, right and down. Past 1 the tile repeats. */
    float tile[2];     /* Its column and row in the atlas. */
    int8_t normal[3];  /* Of length 127. */
    uint8_t occlusion; /* From 0 in the open to 255 in a corner. */
    uint8_t color[4];  /* The block's sRGB and alpha, else white. */
};

struct vx_batch {
    const struct vx_material *material; /* Lives as long as the mesher. */
    uint32_t first_vertex, vertex_count;
    uint32_t first_index, index_count;
};

/* Zeroed, a mesh is empty. One that is used again keeps its memory. */
struct vx_mesh {
    struct vx_buf vertices; /* struct vx_vertex */
    struct vx_buf indices;  /* uint32_t, into all `vertices`; anticlockwise from outside. */
    struct vx_buf batches;  /* struct vx_batch, one for each material. */
    /* At x + 16 z: 1 more than the y of the highest cell there that blocks light, or 0. */
    uint8_t roofs[VX_CHUNK_EDGE * VX_CHUNK_EDGE];
};

/* A chunk of a layer. Its origin in the world is the layer's position plus vx_origin_of(key). */
struct vx_mesh_place {
    uint32_t handle;
    struct vx_point key;
};

struct vx_mesh_options {
    bool greedy;    /* Joins the square faces of equal cells into rectangles. */
    bool occlusion; /* Fills in each vertex's ambient occlusion. */
};

/* Remembers what it has read from the block definitions, so `doc` must neither change nor go while
 * it is used. It serves one thread at a time. NULL if memory ran out. */
struct vx_mesher *vx_mesher_new(const struct vx_doc *doc, struct vx_mesh_options options);
void vx_mesher_free(struct vx_mesher *mesher);

/* The visible voxel layer with this handle, or NULL. */
const struct vx_layer *vx_mesh_layer(const struct vx_doc *doc, uint32_t handle);

/* Replaces the content of `mesh`. It is empty if there is no such chunk in a visible layer, and
 * after a failure, which leaves the mesher fit for use. The same content gives the same bytes. */
enum vx_code vx_mesh_chunk(struct vx_mesher *mesher, struct vx_mesh_place place,
                           struct vx_work *work, struct vx_mesh *mesh);

void vx_mesh_free(struct vx_mesh *mesh);
