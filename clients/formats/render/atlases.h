/* The images of a document's blocksets. Faces whose image is not to be had show their colour. */
#pragma once

#include "doc/mesh.h"
#include "formats/color.h"
#include "formats/export.h"

struct vx_atlas_image {
    struct vx_str id;
    void *file; /* NULL if this slot has no image. */
    size_t file_size;
    const char *type;
    uint32_t width, height, tile_size;
    struct vx_color *texels; /* If they were asked for. */
};

/* Zeroed, they can be loaded. */
struct vx_atlases {
    struct vx_atlas_image slots[VX_BLOCKSET_SLOTS];
    bool has_any;
};

enum vx_code vx_atlases_load(struct vx_atlases *atlases, struct vx_export *export, bool with_texels,
                             struct vx_error *error);
void vx_atlases_free(struct vx_atlases *atlases);

/* NULL for faces that show their colour. */
const struct vx_atlas_image *vx_atlas_for(const struct vx_atlases *atlases,
                                          const struct vx_material *material);

/* The edge of the material's tiles, in texels. */
static inline float vx_tile_texels(const struct vx_atlas_image *atlas,
                                   const struct vx_material *material)
{
    return (float)(material->tile_texels ? material->tile_texels : atlas->tile_size);
}
