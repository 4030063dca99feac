/* What a session owes its peer besides revisions, in order.
 *
 * Each item has its place among the revisions, and waits until all that it shows is durable.
 */
#pragma once

#include "doc/doc.h"

struct vx_session;

enum vx_item_kind {
    VX_ITEM_MESSAGE,
    VX_ITEM_ACK,
    /* These two are made from `doc` when their turn has come (feed.h). */
    VX_ITEM_STATE,
    VX_ITEM_CHUNKS,
};

struct vx_item {
    struct vx_item *prev, *next;
    enum vx_item_kind kind;
    uint64_t revision;        /* It goes out after this one, */
    uint64_t batch;           /* and once this one is settled. */
    uint64_t seq, left_alone; /* Of an ack. */
    struct vx_doc *doc;
    bool made;
    struct vx_buf bytes; /* `messages` in the session's spelling; in JSON, with commas between. */
    unsigned messages;
    unsigned answers; /* How many submits and requests it takes out of flight. */
    size_t weight;    /* The memory that it holds. */
};

struct vx_outbox {
    struct vx_item *items;
    unsigned in_flight;
    size_t weight;
    size_t *users_weight; /* That of all its user's outboxes. NULL until the user is known. */
};

/* The functions that add fill in `session->error` if they fail. */

/* Adds an empty item at the current revision. */
enum vx_code vx_outbox_add(struct vx_session *session, enum vx_item_kind kind,
                           struct vx_item **item);

/* Adds a message that is already spelled, and takes the buffer. */
enum vx_code vx_outbox_take(struct vx_session *session, struct vx_buf *spelled);

/* Adds the MessagePack message in the hub's `message`, and empties that. */
enum vx_code vx_outbox_send(struct vx_session *session);

enum vx_code vx_outbox_ack(struct vx_session *session, uint64_t seq, uint64_t left_alone);

void vx_outbox_pop(struct vx_outbox *outbox);
bool vx_outbox_is_full(const struct vx_outbox *outbox);
