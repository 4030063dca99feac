/* What the application sees: the mirror with the open submits on top. It is made when it is asked
 * for, so that a burst of revisions costs one rebase. */
#pragma once

#include "sync/replica/mirror.h"
#include "sync/replica/queue.h"
#include "sync/replica/touched.h"

struct vx_view_cache {
    struct vx_doc *doc;        /* NULL while the mirror serves as it is. */
    uint64_t ordinal;          /* Of the last submit that is in it. */
    struct vx_touched touched; /* By its submits up to `touched_ordinal`. */
    uint64_t touched_ordinal;
    size_t followed_bytes; /* Roughly, of others' commands since it was last asked for. */
    struct vx_doc *draft;  /* If set, it is shown instead. */
    struct vx_arena arena;
    struct vx_change scratch;
};

void vx_view_free(struct vx_view_cache *view);

/* `*doc` is borrowed. */
enum vx_code vx_view_get(struct vx_view_cache *view, const struct vx_mirror *mirror,
                         const struct vx_queue *queue, struct vx_doc **doc, struct vx_error *error);

/* As vx_replica_draft. */
enum vx_code vx_view_draft(struct vx_view_cache *view, const struct vx_mirror *mirror,
                           const struct vx_queue *queue, const struct vx_value *commands,
                           struct vx_error *error);

/* For a change to the mirror that is not ours. */
void vx_view_drop(struct vx_view_cache *view);

/* Has the mirror take another peer's commands. */
enum vx_code vx_view_follow(struct vx_view_cache *view, struct vx_mirror *mirror,
                            const struct vx_queue *queue, const struct vx_value *commands,
                            struct vx_error *error);

/* Has the mirror take these commands, as our submit `seq` was applied. */
enum vx_code vx_view_land(struct vx_view_cache *view, struct vx_mirror *mirror,
                          struct vx_queue *queue, uint64_t seq, const struct vx_value *commands,
                          struct vx_error *error);

/* The queue's oldest submit is about to be taken off it. */
void vx_view_settle(struct vx_view_cache *view, const struct vx_queue *queue);

/* changes.c: appends the array of vx_replica_changes, or nothing. `before` may be NULL. */
enum vx_code vx_put_view_changes(struct vx_buf *out, const struct vx_doc *before,
                                 const struct vx_doc *after, struct vx_error *error);
