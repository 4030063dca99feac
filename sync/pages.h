/* Makes `state`, `chunks` and `checked` messages from a frozen document, a frame's worth at a time.
 */
#pragma once

#include "doc/describe.h"
#include "sync/spelling.h"
#include "sync/wanted.h"

struct vx_page {
    struct vx_doc *doc;
    uint64_t revision;
    struct vx_area area;
    enum vx_spelling spelling;
    struct vx_buf bytes; /* In JSON, with commas between the messages. */
    unsigned messages;
};

/* After VX_SLOW these leave the page empty, and can be called again. */
enum vx_code vx_page_of_state(struct vx_page *page, struct vx_describing *at, struct vx_work *work);

enum vx_code vx_page_of_digest(struct vx_page *page, struct vx_work *work);

/* Takes the boxes that it completes off `wanted`, the nearest first. */
enum vx_code vx_page_of_chunks(struct vx_page *page, struct vx_buf *wanted, struct vx_work *work);
