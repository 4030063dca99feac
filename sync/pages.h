/* Makes `state` and `chunks` messages from a frozen document, a frame's worth at a time. */
#pragma once

#include "doc/describe.h"
#include "sync/spelling.h"

#define VX_EVERY_LAYER 0

/* A box of chunk keys that a peer awaits. */
struct vx_wanted {
    uint32_t handle; /* Or VX_EVERY_LAYER. */
    struct vx_box keys;
};

/* Adds to a list of those. However many are added, it stays short. */
void vx_want(struct vx_buf *wanted, uint32_t handle, struct vx_box keys);

struct vx_page {
    struct vx_doc *doc;
    uint64_t revision;
    enum vx_spelling spelling;
    struct vx_buf bytes; /* In JSON, with commas between the messages. */
    unsigned messages;
};

/* After VX_SLOW these leave the page empty, and can be called again. */
enum vx_code vx_page_of_state(struct vx_page *page, struct vx_describing *at, struct vx_work *work);

/* Takes the boxes that it completes off `wanted`. */
enum vx_code vx_page_of_chunks(struct vx_page *page, struct vx_buf *wanted, struct vx_work *work);
