/* What keeps a document's storage small while it is served: packing the log, thinning checkpoints
 * and history, and compacting the region files. One step runs at a time. */
#pragma once

#include "doc/store.h"

struct vx_authority;

struct vx_upkeep {
    bool running;
    bool due, forced;   /* A round is wanted; with a compaction, whether or not it pays. */
    bool switching;     /* Writers wait, so that a compaction can end. */
    bool has_leftovers; /* There may be files to remove. */
    struct vx_compaction *compaction;
    unsigned generation;        /* How often the files have been switched. */
    unsigned started, finished; /* Rounds. */
    struct vx_error outcome;    /* Of the last one. */

    uint64_t packed_revision, tick_revision;
    uint64_t root_batch; /* That has the latest root. */
};

/* Starts the next step, if there is one and its time has come. */
void vx_upkeep_step(struct vx_authority *authority);

void vx_upkeep_tick(struct vx_authority *authority);
