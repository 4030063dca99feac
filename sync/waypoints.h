/* Checkpoints in the past, so that no read of it has to replay much. Under a high rate of edits,
 * taking them as the edits come would cost as much as the edits; so they are made from the log
 * while the document is quiet. */
#pragma once

#include "doc/store.h"

#define VX_WAYPOINTS_AT_ONCE 8

struct vx_task;

struct vx_waypoints {
    /* Two revisions that have checkpoints. Up to `reached`, they lie close enough. */
    uint64_t reached, last;
    struct vx_root_row roots[VX_WAYPOINTS_AT_ONCE]; /* Saved, for the caller to commit. */
    unsigned count;
};

/* Moves `reached` on, until it is near `last` or `roots` is full. Blocks. */
enum vx_code vx_save_waypoints(struct vx_waypoints *waypoints, struct vx_task *task);
