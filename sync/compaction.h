/* When a document's region files are copied and switched, and the request `compact`. */
#pragma once

#include <stdbool.h>

struct vx_authority;

/* Whether it is time to see if a compaction pays. */
bool vx_compaction_is_due(const struct vx_authority *authority);

/* Starts a compaction or takes it further. Gives false if the round needs no more of it. */
bool vx_compaction_step(struct vx_authority *authority);

void vx_compaction_tick(struct vx_authority *authority);
