/* MagicaVoxel's .vox. Z is up there: its cell (x, y, z) is our (x, z, -y - 1). */
#pragma once

#include "formats/color.h"
#include "formats/format.h"

#define VX_VOX_MAGIC "VOX "

enum {
    VX_VOX_COLORS = 256, /* Number 0 is air. */
    VX_VOX_EDGE = 256,   /* Of the largest model. */
    VX_VOX_CHUNK_HEAD_BYTES = 12,
    VX_VOX_VOXEL_BYTES = 4,
};

enum vx_vox_matter {
    VX_VOX_DIFFUSE,
    VX_VOX_METAL,
    VX_VOX_GLASS,
    VX_VOX_EMIT,
};

/* An entry of the palette. It has no padding, so it can be compared as bytes. */
struct vx_swatch {
    uint8_t matter;
    uint8_t weight, roughness; /* In percent. The weight is how metallic, clear or bright it is. */
    struct vx_color color;
};

extern const struct vx_format vx_vox_format;

enum vx_code vx_vox_read(struct vx_import *import, const char *path, struct vx_error *error);
enum vx_code vx_vox_write(struct vx_export *export, struct vx_error *error);
