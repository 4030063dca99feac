/* Removes the files that a compaction has left behind, once nothing can read them. */
#pragma once

#include <stdbool.h>

struct vx_authority;

/* Says whether it started. */
bool vx_sweep_start(struct vx_authority *authority);

/* Ends the connections that have kept old files for too long. */
void vx_sweep_tick(struct vx_authority *authority);

/* For each task of the document that has finished. */
void vx_sweep_note_task(struct vx_authority *authority, unsigned cohort);
