/* Group commit. The writes of all documents gather in one batch while the one before is synced, so
 * an idle server adds no delay and a busy one shares each sync among many edits. */
#pragma once

#include "doc/store.h"
#include "sync/host.h"

struct vx_authority;
struct vx_hub;

struct vx_batch {
    struct vx_arena arena;
    struct vx_write *first, *last;
    struct vx_authority *authorities; /* That have written to it. */
    bool failed;                      /* Memory ran out. */
    size_t bytes;
};

/* Batches are numbered from 1, and take turns in the two places. */
struct vx_journal {
    struct vx_batch batches[2];
    uint64_t open;    /* The batch that is filling. */
    uint64_t settled; /* All up to this one are durable, or their documents have failed. */
    bool is_down;     /* A commit has failed, and no write has succeeded since. */
    struct vx_job job;
    enum vx_code code;
    struct vx_error error;
};

/* Notes that the authority has something for the open batch. It is asked for it by
 * vx_authority_close_batch. */
void vx_journal_join(struct vx_authority *authority);

/* Adds a copy of `write` to the open batch. If memory runs out, the batch will fail. */
void vx_journal_add(struct vx_authority *authority, struct vx_write write);

/* Makes the open batch fail, as memory ran out for something that belongs in it. */
void vx_journal_spoil(struct vx_journal *journal);

/* Whether the open batch is so large that the authority's writers must wait for its commit. */
bool vx_journal_lags(struct vx_authority *authority);

void vx_journal_flush(struct vx_hub *hub);
void vx_journal_free(struct vx_journal *journal);
