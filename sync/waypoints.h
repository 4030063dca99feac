/* Checkpoints in the past, so that no read of it has to replay much. Under a high rate of edits,
 * taking them as the edits come would cost as much as the edits; so they are made from the log
 * while the document is quiet. */
#pragma once

struct vx_authority;

/* Starts to save the next few, if any are lacking and the time is right. */
void vx_waypoints_step(struct vx_authority *authority);
