/* How to talk to one kind of server. Every function exits when the server misbehaves. */
#ifndef LOAD_PROTOCOL_H
#define LOAD_PROTOCOL_H

#include <stddef.h>
#include <stdint.h>

#include "edit.h"
#include "peer.h"
#include "websocket.h"

struct protocol {
    const char *name;
    /* The size of each peer's `state`, which starts zeroed. */
    size_t state_size;
    /* Asks to join. `receive` sets the peer's `joined` once the server agrees. */
    void (*greet)(struct peer *peer);
    /* Writes the message for one edit, at most WS_SHORT_PAYLOAD_MAX bytes, and returns its size. */
    size_t (*encode)(const struct plan *plan, const struct edit *edit, uint8_t *message);
    /* Its context is the peer. */
    ws_reader *receive;
    /* How many of the author's edits every other peer has. */
    uint64_t (*delivered)(const struct peer *peers, struct peer *author);
};

extern const struct protocol voxsync_protocol;
extern const struct protocol nats_protocol;
extern const struct protocol hocuspocus_protocol;

#endif
