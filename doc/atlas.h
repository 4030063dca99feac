/* The textures of the preset `classic`. */
#pragma once

#include <stdint.h>

/* A block's tile has the number of its id, row by row. Those behind are further sides. */
enum {
    VX_TILE_PIXELS = 16,
    VX_ATLAS_COLUMNS = 8,
    VX_ATLAS_ROWS = 5,
    VX_GRASS_TOP = 37,
    VX_LOG_END = 38,
};

struct vx_texel {
    uint8_t red, green, blue, alpha;
};

struct vx_atlas {
    struct vx_texel texels[VX_ATLAS_ROWS * VX_TILE_PIXELS][VX_ATLAS_COLUMNS * VX_TILE_PIXELS];
};

/* Draws a tile in shades of `color`, which is its block's. */
void vx_draw_tile(struct vx_atlas *atlas, unsigned tile, struct vx_texel color);
