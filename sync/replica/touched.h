/* The positions, in any layer, that some commands read or write. Commands that keep to other
 * positions give the same result before them as after them. */
#pragma once

#include "doc/layer.h"
#include "doc/value.h"

/* Zeroed, it is empty. */
struct vx_touched {
    struct vx_layer marks; /* A voxel for each cell that was listed. */
    struct vx_box fills;   /* Around all boxes. */
};

void vx_touched_clear(struct vx_touched *touched);

/* False unless all of them are valid as to their positions, and only list cells or fill boxes. */
bool vx_touched_add(struct vx_touched *touched, const struct vx_value *commands);

/* Whether they only list cells, and none of these. */
bool vx_touched_misses(struct vx_touched *touched, const struct vx_value *commands);
