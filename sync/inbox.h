/* The frames that a session has received and not yet worked through. Zeroed, it is empty. */
#pragma once

#include "sync/spelling.h"

struct vx_frame {
    struct vx_frame *prev, *next;
    enum vx_spelling spelling;
    struct vx_buf bytes;
    bool has_room; /* It is large, and counts against its user's share. */
};

struct vx_inbox {
    struct vx_frame *partial; /* Still arriving, or kept for the next. */
    struct vx_frame *frames;
    size_t queued_bytes; /* The memory of those behind the first. */
    /* Of the first frame: */
    bool decoded;
    struct vx_arena arena;
    struct vx_value value;
    uint32_t next_message;
};

/* Adds a piece to the frame that is arriving, unless that takes it past `limit` bytes. */
enum vx_code vx_inbox_add(struct vx_inbox *inbox, enum vx_spelling spelling, struct vx_str piece,
                          bool is_last, size_t limit, struct vx_error *error);

/* Whether the frame that is arriving is large, and has no room yet. */
bool vx_inbox_needs_room(const struct vx_inbox *inbox);

/* How many of its frames have room. */
unsigned vx_inbox_rooms(const struct vx_inbox *inbox);

/* Drops the first frame, and says whether that had room. */
bool vx_inbox_pop(struct vx_inbox *inbox);

void vx_inbox_free(struct vx_inbox *inbox);
