/* What the steps of upkeep share. A chore is a task that no session waits for. */
#pragma once

#include "sync/task.h"

/* As vx_task_new. No other chore of the document starts until `finish` has called vx_chore_end. */
void *vx_chore_new(size_t size, struct vx_authority *authority, vx_task_step *run,
                   vx_task_step *finish);

/* A failure becomes the outcome of the round. */
void vx_chore_end(struct vx_task *task);

bool vx_are_roots_committed(const struct vx_authority *authority);

static inline uint64_t vx_above_floor(const struct vx_authority *authority, uint64_t revision)
{
    return revision > authority->floor ? revision : authority->floor;
}
