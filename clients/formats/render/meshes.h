/* Meshes an export's visible layers on all cores, a tile of the world at a time. */
#pragma once

#include "doc/mesh.h"
#include "formats/export.h"

struct vx_shown_mesh {
    const struct vx_mesh *mesh; /* It is not empty. */
    const struct vx_export_layer *layer;
    struct vx_point origin; /* Of its chunk, in the world. */
    struct vx_point tile;   /* The low corner of the tile that it belongs to. */
};

typedef enum vx_code vx_mesh_visitor(void *context, const struct vx_shown_mesh *shown);

/* Visits on the calling thread, in a fixed order: by tile, and in that from the lowest layer up.
 * Blocks without a colour get one from vx_shown_color. */
enum vx_code vx_export_meshes(struct vx_export *export, struct vx_mesh_options options,
                              vx_mesh_visitor *visit, void *context, struct vx_error *error);
