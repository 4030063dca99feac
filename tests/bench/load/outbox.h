/* A peer's next window of edits, encoded and masked ahead of time, so that sending is one write.
 * No frame can be sent twice, and how many a run needs depends on the server's speed, so the run
 * cannot be encoded as a whole. */
#ifndef LOAD_OUTBOX_H
#define LOAD_OUTBOX_H

#include <stddef.h>
#include <stdint.h>

#include "plan.h"
#include "websocket.h"

struct outbox {
    uint64_t sent;    /* Edits, since the start. */
    uint64_t encoded; /* Likewise. Those not yet sent lie in `frames`, from `head` to `tail`. */
    size_t head, tail;
    uint8_t frame_sizes[WINDOW_MAX]; /* By the edit's index, as a ring. */
    uint8_t frames[WINDOW_MAX * WS_SHORT_FRAME_MAX];
};

/* Encodes until a whole window is ready. */
void outbox_refill(struct outbox *outbox, const struct plan *plan, uint32_t author);

/* Sends edits until `sent` is `until`, which is at most `encoded`. */
void outbox_send(struct outbox *outbox, struct websocket *socket, uint64_t until);

#endif
