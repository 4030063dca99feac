/* How the rows of one chunk run through another that a motion takes them to. */
#pragma once

#include <stddef.h>

#include "doc/entries.h"
#include "doc/transform.h"

struct vx_course {
    struct vx_box clip; /* The cells of the source that arrive. */
    struct vx_point size;
    ptrdiff_t source, target;            /* The indices of the first of them. */
    ptrdiff_t along_x, along_y, along_z; /* What a step in the source adds to the target's. */
};

static inline ptrdiff_t vx_stride_of(unsigned transform, struct vx_point axis)
{
    struct vx_point step = vx_turn(transform, axis);
    return step.x + VX_CHUNK_EDGE * (step.z + VX_CHUNK_EDGE * step.y);
}

/* `motion` takes the cells `clip` from the source's origin to the target's. False if none arrive.
 */
static inline bool vx_plan_course(struct vx_course *course, struct vx_box clip,
                                  struct vx_motion motion)
{
    clip = vx_box_intersection(clip, vx_move_box(vx_reverse(motion), vx_whole_chunk()));
    if (vx_box_is_empty(clip))
        return false;
    *course = (struct vx_course){
        .clip = clip,
        .size = vx_sub(clip.max, clip.min),
        .source = (ptrdiff_t)vx_index_of(clip.min),
        .target = (ptrdiff_t)vx_index_of(vx_move(motion, clip.min)),
        .along_x = vx_stride_of(motion.transform, (struct vx_point){1, 0, 0}),
        .along_y = vx_stride_of(motion.transform, (struct vx_point){0, 1, 0}),
        .along_z = vx_stride_of(motion.transform, (struct vx_point){0, 0, 1}),
    };
    return true;
}

/* The indices at which a row starts. `y` and `z` count from the clip's corner. */
static inline ptrdiff_t vx_row_source(const struct vx_course *course, ptrdiff_t y, ptrdiff_t z)
{
    return course->source + y * VX_SLICE_CELLS + z * VX_CHUNK_EDGE;
}

static inline ptrdiff_t vx_row_target(const struct vx_course *course, ptrdiff_t y, ptrdiff_t z)
{
    return course->target + y * course->along_y + z * course->along_z;
}
