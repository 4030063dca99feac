/* Takes revisions back, newest first, from what the log has of them. They must be durable. Blocks.
 */
#pragma once

#include "doc/carry.h"
#include "doc/store.h"

struct vx_selection {
    uint64_t first, last;       /* Revisions, */
    int64_t first_ms, last_ms;  /* and their times. All four count. */
    const struct vx_buf *peers; /* Their numbers as uint64_t, sorted, or NULL for all. */
    bool is_step;               /* Only the step that ends with `last`. */
    bool is_on_stack;           /* So its peer has taken back all that it did later. */
    uint64_t latest;            /* The edits up to this revision keep the cells that they wrote. */
    bool refuses_admins;        /* It is VX_FORBIDDEN to take back what needed an admin. */

    bool has_admins; /* Afterwards: it took back some of that. */
};

/* After a step, `selection->last` is the revision below it. */
enum vx_code vx_undo(struct vx_stored *stored, struct vx_selection *selection,
                     struct vx_carry *carry);
