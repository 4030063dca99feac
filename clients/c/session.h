/* A client's side of the protocol, across its connections: frames in, frames and callbacks out.
 * It touches no socket and no clock. */
#pragma once

#include "doc/fields.h"
#include "outbox.h"

enum vxc_phase {
    VXC_GREETING, /* The hello is still to be sent. */
    VXC_JOINING,
    VXC_ONLINE,
};

/* What is to become of the connection. */
enum vxc_verdict {
    VXC_KEEP,
    VXC_REJOIN, /* Nothing is wrong, but the session needs a new hello. */
    VXC_RETRY,
    VXC_GIVE_UP,
};

struct vxc_epoch {
    char bytes[VX_MAX_NAME_BYTES];
    size_t size;
};

struct vxc_session {
    struct voxsync_options options; /* Its strings must not be used. */
    const char *token;              /* Borrowed. */
    struct vxc_name client_id;
    struct vxc_outbox outbox;

    enum vxc_phase phase;
    enum vxc_verdict verdict;
    struct voxsync_error cause; /* Of the verdict. */
    bool productive;            /* This connection got something done, or had nothing to do. */

    bool carried_on;           /* This connection has gone on from `revision`. */
    struct vxc_epoch welcomed; /* By this connection. */
    struct vxc_epoch epoch;    /* With `revision`, the point to resume from. Empty at first. */
    uint64_t revision;

    struct vx_arena arena;
    struct vx_buf text;
};

/* Abandons what is open and frees the session. May be repeated. */
void vxc_session_close(struct vxc_session *session);

bool vxc_session_can_send(const struct vxc_session *session);

/* Appends the next frame. */
void vxc_session_put_frame(struct vxc_session *session, struct vx_buf *out);

/* Takes a whole frame from the server, and may pass a verdict. */
void vxc_session_take_frame(struct vxc_session *session, struct vx_str frame);

/* The connection has ended; makes ready for the next. */
void vxc_session_disconnect(struct vxc_session *session, const struct voxsync_error *cause);
