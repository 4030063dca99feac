/* Rebuilds a document at a revision from the checkpoint before it and the log. */
#pragma once

#include "doc/store.h"

/* Zeroed, it is none yet. Its `doc` is the caller's to release, after a failure too. */
struct vx_version {
    struct vx_doc *doc;
    uint64_t revision;
    uint64_t saved_revision; /* Of the checkpoint that it was built on. */
};

/* Brings `version` forward to `revision`. Blocks. */
enum vx_code vx_replay(struct vx_stored *stored, struct vx_version *version, uint64_t revision,
                       struct vx_work *work);

/* The same for a version that has a `doc`, by the log alone. */
enum vx_code vx_replay_log(struct vx_stored *stored, struct vx_version *version, uint64_t revision,
                           struct vx_work *work);

/* The revision of the checkpoint that a replay to `revision` starts from. Blocks. */
enum vx_code vx_saved_revision(struct vx_stored *stored, uint64_t revision, uint64_t *saved,
                               struct vx_error *error);

/* Visits the rows of the log that hold the revisions above `after`, up to `last`, and makes sure
 * that none is missing. The visitor may give VX_STOP. */
enum vx_code vx_read_revisions(struct vx_stored *stored, uint64_t after, uint64_t last,
                               vx_log_visitor *visit, void *context, struct vx_error *error);
