/* Takes a .vox file apart, and walks its scene graph. Coordinates are the file's own. */
#pragma once

#include "formats/vox/vox.h"
#include "formats/window.h"

struct vx_vox_model {
    struct vx_point size;
    uint32_t voxels;
    uint64_t offset; /* Of those in the file: x, y, z and the colour, a byte each. */
};

struct vx_vox_layer {
    int32_t id;
    struct vx_str name;
    bool hidden;
};

/* Takes a point p to `rows` × p + `offset`. */
struct vx_vox_motion {
    int8_t rows[3][3];
    int64_t offset[3];
};

struct vx_vox_placement {
    const struct vx_vox_model *model;
    struct vx_vox_motion motion; /* Of the model's cells. */
    int32_t layer_id;
    uint32_t frame; /* Of an animation. */
    bool hidden;    /* By a node, or by a layer. */
};

/* Zeroed, it can be parsed into. It holds all but the voxels. */
struct vx_vox_file {
    uint32_t version;
    struct vx_swatch swatches[VX_VOX_COLORS];
    struct vx_buf models, layers, nodes;
    struct vx_buf placements; /* Depth first. */
    uint64_t placed_voxels;
    struct vx_arena names;
};

enum vx_code vx_vox_parse(struct vx_vox_file *file, struct vx_window *window,
                          struct vx_error *error);
void vx_vox_free(struct vx_vox_file *file);

/* NULL if the file does not describe it. */
const struct vx_vox_layer *vx_vox_layer(const struct vx_vox_file *file, int32_t id);

/* The rest is between file.c and scene.c. */

struct vx_vox_node {
    int32_t id;
    bool is_shape, hidden;
    int32_t layer_id; /* -1 for none. */
    struct vx_vox_motion motion;
    struct vx_buf children; /* int32_t: nodes, or the models of a shape. */
};

#define VX_VOX_STILL ((struct vx_vox_motion){.rows = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}})

enum vx_code vx_vox_place(struct vx_vox_file *file, struct vx_error *error);
