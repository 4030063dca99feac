/* What the generators paint. Once a version is released, its output must never change: region
 * files hold no other copy of it. */
#pragma once

#include "doc/geometry.h"

/* The blocks of the preset `classic` that terrain is made of, in the order of their ids. */
enum vx_material {
    VX_NOTHING,
    VX_STONE,
    VX_GRASS,
    VX_DIRT,
    VX_BEDROCK,
    VX_WATER,
    VX_SAND,
    VX_GRAVEL,
    VX_GOLD_ORE,
    VX_IRON_ORE,
    VX_COAL_ORE,
    VX_LOG,
    VX_LEAVES,
    VX_MATERIALS,
};

/* Gives each cell of a chunk its material, or else says that all are air. */
typedef bool vx_painter(uint32_t seed, struct vx_point key, uint16_t cells[VX_CHUNK_CELLS]);

vx_painter vx_paint_classic;
