/* What keeps a document's storage small and its past quick while it is served. A round packs the
 * log, thins checkpoints and history, and may compact the region files. Between rounds, old files
 * are removed and waypoints are saved. One step runs at a time. */
#pragma once

#include "doc/store.h"

struct vx_authority;

struct vx_upkeep {
    bool running;
    bool due, forced;           /* A round is wanted; with a compaction, whether or not it pays. */
    bool is_quiet;              /* Few edits came during the last tick. */
    unsigned started, finished; /* Rounds. */
    struct vx_error outcome;    /* Of the last one. */

    /* compaction.c */
    bool may_have_garbage; /* The files have not been weighed since the last thinning. */
    bool must_compact;     /* In the round that is under way. */
    struct vx_compaction *compaction;
    bool switching;               /* Writers wait, so that a compaction can end. */
    int64_t copied_ms;            /* When the last compaction was ready to. */
    int64_t pause_ms, resumes_ms; /* After failed ones. */
    unsigned generation;          /* How often the files have been switched. */

    /* sweep.c */
    enum {
        VX_SWEPT,
        VX_AWAITS_FEEDS, /* There may be files to remove, which joiners may still read, */
        VX_AWAITS_TASKS, /* or only the `old_tasks` that are not of the present `cohort`. */
    } leftovers;
    unsigned cohort, old_tasks;

    uint64_t packed_revision, tick_revision;
    uint64_t waypoint_revision; /* Up to it, no checkpoint is lacking. */
    uint64_t root_batch;        /* That has the latest root. */
};

/* Starts the next step, if there is one and its time has come. */
void vx_upkeep_step(struct vx_authority *authority);

void vx_upkeep_tick(struct vx_authority *authority);
