#include "doc/geometry.h"

/* The highest bit in which the coordinates from `min` to `max` differ, or 0. */
static uint32_t widest_bit(int32_t min, int32_t max)
{
    uint32_t differs = (uint32_t)min ^ (uint32_t)(max - 1);
    return differs ? UINT32_C(1) << (31 - __builtin_clz(differs)) : 0;
}

static int32_t cut_at(int32_t max, uint32_t bit)
{
    return bit >> 31 ? 0 : (max - 1) & -(int32_t)bit;
}

void vx_box_split(struct vx_box box, struct vx_box content, struct vx_box halves[2])
{
    uint32_t x = widest_bit(content.min.x, content.max.x);
    uint32_t y = widest_bit(content.min.y, content.max.y);
    uint32_t z = widest_bit(content.min.z, content.max.z);
    halves[0] = halves[1] = box;
    if (y >= x && y >= z)
        halves[0].max.y = halves[1].min.y = cut_at(content.max.y, y);
    else if (z >= x)
        halves[0].max.z = halves[1].min.z = cut_at(content.max.z, z);
    else
        halves[0].max.x = halves[1].min.x = cut_at(content.max.x, x);
}

size_t vx_box_minus(struct vx_box box, struct vx_box hole, struct vx_box rest[VX_BOX_SIDES])
{
    struct vx_box in = vx_box_intersection(box, hole);
    if (vx_box_is_empty(in)) {
        rest[0] = box;
        return !vx_box_is_empty(box);
    }
    const struct vx_box sides[VX_BOX_SIDES] = {
        {box.min, {in.min.x, box.max.y, box.max.z}},
        {{in.max.x, box.min.y, box.min.z}, box.max},
        {{in.min.x, box.min.y, box.min.z}, {in.max.x, box.max.y, in.min.z}},
        {{in.min.x, box.min.y, in.max.z}, {in.max.x, box.max.y, box.max.z}},
        {{in.min.x, box.min.y, in.min.z}, {in.max.x, in.min.y, in.max.z}},
        {{in.min.x, in.max.y, in.min.z}, {in.max.x, box.max.y, in.max.z}},
    };
    size_t count = 0;
    for (size_t i = 0; i < VX_BOX_SIDES; i++)
        if (!vx_box_is_empty(sides[i]))
            rest[count++] = sides[i];
    return count;
}
