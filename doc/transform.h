/* Turning and mirroring. A transform has quarter turns about Y in bits 0-1, flipX in bit 2, flipZ
 * in bit 3 and flipY in bit 4. It turns first and mirrors afterwards. */
#pragma once

#include "doc/cell.h"
#include "doc/geometry.h"

/* An offset under a transform. One quarter turn takes (x, z) to (z, -x). */
static inline struct vx_point vx_turn(unsigned transform, struct vx_point offset)
{
    if (transform & 1)
        offset = (struct vx_point){offset.z, offset.y, -offset.x};
    bool half_turn = transform & 2;
    return (struct vx_point){half_turn != !!(transform & 4) ? -offset.x : offset.x,
                             transform & 16 ? -offset.y : offset.y,
                             half_turn != !!(transform & 8) ? -offset.z : offset.z};
}

/* `first` and then `second`. Of the two values that name the result, the smaller. */
unsigned vx_compose(unsigned first, unsigned second);

unsigned vx_invert(unsigned transform);

/* A cell whose voxels have been turned. Transform 0 leaves them as they were stored. */
vx_cell vx_turn_cell(unsigned transform, vx_cell cell);

/* Takes the cell c to vx_turn(transform, c) + offset. */
struct vx_motion {
    unsigned transform;
    struct vx_point offset;
};

static inline struct vx_point vx_move(struct vx_motion motion, struct vx_point cell)
{
    return vx_add(vx_turn(motion.transform, cell), motion.offset);
}

struct vx_box vx_move_box(struct vx_motion motion, struct vx_box cells);
struct vx_motion vx_reverse(struct vx_motion motion);
