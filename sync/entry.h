/* One revision in the log.
 *
 * Its entry is [peer, seq, command, ...], as peers get it. Its details are for undo: a link, or
 * [link, old cell, ...] if it only wrote plain cells ("doc/change.h"). The links make each peer's
 * stacks into lists within the log, which therefore cost no memory however deep they are.
 */
#pragma once

#include "doc/change.h"

#define VX_ENTRY_HEAD_ITEMS 2

struct vx_link {
    uint64_t below; /* The revision that was on top of the stack before, or 0. */
    bool continues; /* It is in one step with that. */
};

struct vx_authorship {
    uint64_t peer, seq;
    struct vx_link link;
};

void vx_put_entry(struct vx_buf *entries, struct vx_buf *details, uint64_t revision,
                  struct vx_authorship by, const struct vx_change *change);

/* A revision as it is read back. It points into the bytes and the arena that it came from. */
struct vx_entry {
    const struct vx_value *commands, *old_cells; /* The latter is NULL unless it is plain. */
    size_t command_count, old_cell_count;
    struct vx_link link;
};

/* These two each take the next value off `bytes`, and fill in their share of `entry`. */
enum vx_code vx_read_entry(struct vx_str *bytes, struct vx_arena *arena, struct vx_entry *entry,
                           struct vx_error *error);
enum vx_code vx_read_details(struct vx_str *bytes, uint64_t revision, struct vx_arena *arena,
                             struct vx_entry *entry, struct vx_error *error);
