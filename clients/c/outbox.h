/* A client's open submits and requests: it keeps each until its outcome is known, across
 * connections, and reports that outcome exactly once. */
#pragma once

#include "doc/buf.h"
#include "doc/value.h"
#include "translate.h"
#include "voxsync.h"

/* Whom to tell of an outcome. */
struct vxc_recipient {
    void (*on_done)(void *context, const struct voxsync_outcome *outcome);
    void *context;
    uint64_t tag;
};

struct vxc_outbox {
    struct vxc_operation *unsent;   /* Both kinds, in the caller's order. */
    struct vxc_operation *submits;  /* Sent: those after `settled_seq`, up to `sent_seq`. */
    struct vxc_operation *requests; /* Sent on this connection. */
    struct vx_buf rejections;       /* Of sent submits, waiting for their ack. */
    uint64_t settled_seq, sent_seq, last_seq, last_id;
    uint64_t max_message_bytes, max_in_flight;
    bool inherits_seq;     /* Until the first welcome: earlier clients may have had this id. */
    struct vxc_name group; /* Of the next submit. */
    size_t backlog_bytes;
    struct vx_arena arena;
    struct vx_buf message;
};

void vxc_outbox_init(struct vxc_outbox *outbox, bool inherits_seq);

/* Ends all that is open as VOXSYNC_ABANDONED and frees the outbox. May be repeated. */
void vxc_outbox_close(struct vxc_outbox *outbox);

enum voxsync_code vxc_outbox_submit(struct vxc_outbox *outbox, const char *commands,
                                    struct vxc_recipient recipient, struct voxsync_error *error);
enum voxsync_code vxc_outbox_request(struct vxc_outbox *outbox, const char *method,
                                     const char *params, struct vxc_recipient recipient,
                                     struct voxsync_error *error);

/* Whether something is unsent, and the server's limits let it go. */
bool vxc_outbox_can_send(const struct vxc_outbox *outbox);

/* Appends a frame with the next messages, which count as sent from then on. */
void vxc_outbox_put_frame(struct vxc_outbox *outbox, struct vx_buf *out);

/* Each of these takes one message of the server's. */
enum vx_code vxc_outbox_take_rejected(struct vxc_outbox *outbox, const struct vx_value *rejected,
                                      struct vx_error *fault);
enum vx_code vxc_outbox_take_ack(struct vxc_outbox *outbox, const struct vx_value *ack,
                                 struct vx_error *fault);
enum vx_code vxc_outbox_take_response(struct vxc_outbox *outbox, const struct vx_value *response,
                                      struct vx_error *fault);

/* Settles what the last connection left open, and queues the rest again. Gives VX_CONFLICT if the
 * server has forgotten submits that it had acknowledged. */
enum vx_code vxc_outbox_take_welcome(struct vxc_outbox *outbox, const struct vx_value *welcome,
                                     struct vx_error *fault);

/* Abandons the requests that were under way: not all of them are safe to repeat. */
void vxc_outbox_disconnect(struct vxc_outbox *outbox);
