/* One revision in the log.
 *
 * Its entry is [peer, seq, command, ...], as peers get it. Its details are for undo and history:
 * [link, old cell, ...] if it only wrote plain cells ("doc/change.h"), else [-link, footprint,
 * ...]. The links make each peer's stacks into lists within the log, which so cost no memory.
 */
#pragma once

#include "doc/change.h"
#include "doc/store.h"

#define VX_ENTRY_HEAD_ITEMS 2

struct vx_link {
    uint64_t below; /* The revision that was on top of the stack before, or 0. */
    bool continues; /* It is in one step with that. */
    bool is_admins; /* It was a deed that needs an admin, or it undid or redid one. */
};

struct vx_authorship {
    uint64_t peer, seq;
    struct vx_link link;
};

void vx_put_entry(struct vx_buf *entries, struct vx_buf *details, uint64_t revision,
                  struct vx_authorship by, const struct vx_change *change);

/* A revision as it is read back. It points into the bytes and the arena that it came from. */
struct vx_entry {
    uint64_t peer;
    const struct vx_value *commands;
    size_t command_count;
    bool is_plain;
    const struct vx_value *notes; /* Its old cells if it is plain, else its footprints. */
    size_t note_count;
    unsigned plain_actions;
    struct vx_link link;
};

/* Takes the next entry off `bytes`, and fills in the peer and the commands. */
enum vx_code vx_read_entry(struct vx_str *bytes, struct vx_arena *arena, struct vx_entry *entry,
                           struct vx_error *error);

/* The bytes of one revision. */
struct vx_logged {
    uint64_t revision;
    struct vx_str entry, details;
};

enum vx_code vx_read_logged(struct vx_logged logged, struct vx_arena *arena, struct vx_entry *entry,
                            struct vx_error *error);

/* Gives VX_STOP for a revision that it wants, and VX_OK for another. */
typedef enum vx_code vx_entry_test(void *context, const struct vx_entry *entry);

/* Fills `found` with a struct vx_logged for each revision of the row up to `last` that passes the
 * test, oldest first. */
enum vx_code vx_search_row(const struct vx_log_row *row, uint64_t last, vx_entry_test *test,
                           void *context, struct vx_buf *found, struct vx_error *error);

/* Visits where a revision wrote: each cell if it is plain, else boxes around them. */
typedef enum vx_code vx_footprint_visitor(void *context, const struct vx_footprint *print,
                                          bool is_cell);
enum vx_code vx_entry_footprints(const struct vx_entry *entry, vx_footprint_visitor *visit,
                                 void *context, struct vx_error *error);
