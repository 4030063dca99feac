/* A document's latest revisions, which all its sessions read at their own pace. A session that
 * falls off its end is served from the log. */
#pragma once

#include "sync/entry.h"
#include "sync/segment.h"

struct vx_authority;

struct vx_stream {
    struct vx_segment *segments;
    size_t bytes;
    /* The revisions that are in no segment, and in no batch, yet. */
    struct vx_buf entries, details;
    uint32_t count;
    uint64_t moved; /* The last revision that added, removed or moved a voxel layer. */
};

/* Gives `change` the next revision. If memory runs out, the batch will fail. */
void vx_stream_append(struct vx_authority *authority, struct vx_authorship by,
                      const struct vx_change *change);

/* Ends the open segment, so that a session can stop at exactly the current revision. */
void vx_stream_cut(struct vx_authority *authority);

/* The segment that follows `revision`, or NULL. */
struct vx_segment *vx_stream_after(const struct vx_stream *stream, uint64_t revision);

/* Lets go of durable segments that every session has sent, or that take too much memory. */
void vx_stream_trim(struct vx_authority *authority);

void vx_stream_free(struct vx_stream *stream);
