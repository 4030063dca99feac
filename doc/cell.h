/* What one cell holds: air, a voxel, or two merged voxels. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define VX_MAX_BLOCK_ID ((1 << 23) - 1)
#define VX_MAX_TRANSFORM 31

/* blockId × 256 + transform, or 0 for none. */
typedef uint32_t vx_voxel;

/* The first voxel in the high half and its partner in the low half, so that cells sort as the
 * chunk codec wants them. */
typedef uint64_t vx_cell;

#define VX_AIR ((vx_cell)0)

static inline vx_voxel vx_voxel_of(int64_t block_id, int64_t transform)
{
    return block_id ? (vx_voxel)(block_id << 8 | transform) : 0;
}

static inline uint32_t vx_block_of(vx_voxel voxel)
{
    return voxel >> 8;
}

static inline unsigned vx_transform_of(vx_voxel voxel)
{
    return voxel & 0xff;
}

static inline vx_cell vx_cell_of(vx_voxel first, vx_voxel partner)
{
    return (vx_cell)first << 32 | partner;
}

static inline vx_voxel vx_first(vx_cell cell)
{
    return (vx_voxel)(cell >> 32);
}

static inline vx_voxel vx_partner(vx_cell cell)
{
    return (vx_voxel)cell;
}

/* Joins `voxel` to a different, unmerged voxel in `cell`. Anything else there it replaces. */
static inline vx_cell vx_merge(vx_cell cell, vx_voxel voxel)
{
    vx_voxel there = vx_first(cell);
    if (!there || there == voxel || vx_partner(cell))
        return vx_cell_of(voxel, 0);
    return there < voxel ? vx_cell_of(there, voxel) : vx_cell_of(voxel, there);
}

static inline bool vx_voxel_is_valid(vx_voxel voxel)
{
    return vx_block_of(voxel) >= 1 && vx_block_of(voxel) <= VX_MAX_BLOCK_ID &&
           vx_transform_of(voxel) <= VX_MAX_TRANSFORM;
}

static inline bool vx_cell_is_valid(vx_cell cell)
{
    vx_voxel first = vx_first(cell), partner = vx_partner(cell);
    return cell == VX_AIR || (vx_voxel_is_valid(first) &&
                              (!partner || (partner > first && vx_voxel_is_valid(partner))));
}
