/* The protocol's limits. docs/limits.md says what happens past each. */
#pragma once

#include "doc/store.h"
#include "doc/writer.h"

/* Those that an admin sets. */
struct vx_limits {
    struct vx_edit_limits edit;
    int64_t message_bytes, nesting, presence_bytes;
    int64_t connections, user_connections; /* That have shown a token. */
    int64_t submit_rate;                   /* Of one user, each second. */
    int64_t hello_seconds;
};

enum {
    /* The highest that these can be set to. */
    VX_MAX_MESSAGE_BYTES = 64 << 20,
    VX_MAX_PRESENCE_BYTES = 16 << 10,
    VX_MAX_CONNECTIONS = 100000,
    VX_MAX_SUBMIT_RATE = 1000000000,
    VX_MAX_HELLO_SECONDS = 600,

    VX_MAX_HELLO_BYTES = 64 << 10,
    VX_ALIVE_MS = 20000, /* A peer gets a frame at least this often. */
    VX_MAX_IN_FLIGHT = VX_KEPT_REJECTIONS,
    VX_MAX_OUTBOX_BYTES = 4 << 20,
    VX_MAX_USERS_OUTBOX_BYTES = 32 << 20,
    VX_MAX_RESUME_REVISIONS = 1000000,

    /* With the message around it, a state must stay within what its readers decode. */
    VX_MAX_PRESENCE_NESTING = 32,

    VX_MAX_FRAME_BYTES = (1 << 20) - 1,
    /* What is left of a frame after the brackets and short messages around its content. */
    VX_MAX_CONTENT_BYTES = VX_MAX_FRAME_BYTES - 1024,
    /* JSON takes at most six times the bytes of MessagePack, so this much always fits. */
    VX_SURELY_FITS_BYTES = 128 << 10,
};
