/* Gives each block of an export one of 255 colours. */
#pragma once

#include "formats/export.h"
#include "formats/vox/vox.h"

/* Zeroed, it can be made. */
struct vx_vox_palette {
    struct vx_swatch swatches[VX_VOX_COLORS];
    struct vx_buf blocks; /* By id. */
};

enum vx_code vx_vox_palette_make(struct vx_vox_palette *palette, struct vx_export *export,
                                 struct vx_error *error);

/* 0 for air. */
uint8_t vx_vox_color_of(const struct vx_vox_palette *palette, uint32_t block_id);
