/* A replica's open submits and requests, and their numbers. */
#pragma once

#include "doc/buf.h"
#include "doc/value.h"

/* What a submit did to the view. */
enum vx_prediction {
    VX_NO_EFFECT,
    VX_PLAIN_CELLS,
    VX_OTHER_EFFECT,
    VX_TOO_SLOW, /* It is not tried again. */
};

struct vx_operation {
    struct vx_operation *prev, *next;
    uint64_t tag;
    uint64_t ordinal; /* Counts submits and requests together. A request's `id`. */
    uint64_t seq;     /* Of a submit; 0 until it is known. */
    enum vx_prediction prediction;
    struct vx_str name; /* The group or the method. */
    struct vx_str body; /* The commands or the params, as MessagePack. */
    char bytes[];
};

struct vx_queue {
    struct vx_operation *submits, *requests;
    struct vx_operation *next_submit, *next_request; /* The first that are still to be sent. */
    struct vx_operation *next_unlanded;              /* The first submit that the mirror lacks. */
    uint64_t last_ordinal;
    uint64_t settled_seq, last_seq;
    /* Earlier clients may have used any number, so new submits get theirs at the first welcome. */
    bool inherits_seq;
    bool is_held; /* No submit may be sent. */
    uint64_t max_message_bytes, max_nesting, max_presence_bytes, max_in_flight;
    size_t submit_count, bytes;
};

void vx_queue_init(struct vx_queue *queue, bool inherits_seq);
void vx_queue_free(struct vx_queue *queue);

/* Refuses a value on which the server would hang up, and else appends it to `out`. */
enum vx_code vx_queue_encode(const struct vx_queue *queue, const struct vx_value *value,
                             struct vx_buf *out, struct vx_error *error);

/* What was queued before the server told its limits may be past them. It then goes out as a blank
 * that the server refuses in its turn, and this gives the real cause. */
bool vx_queue_withholds(const struct vx_queue *queue, const struct vx_operation *operation,
                        struct vx_error *error);
bool vx_queue_is_too_deep(const struct vx_queue *queue, struct vx_str body, struct vx_error *error);

enum vx_code vx_queue_submit(struct vx_queue *queue, struct vx_str group, struct vx_str commands,
                             uint64_t tag, struct vx_error *error);
enum vx_code vx_queue_request(struct vx_queue *queue, struct vx_str method, struct vx_str params,
                              uint64_t tag, struct vx_error *error);

/* The first submit with a higher ordinal, or NULL. It costs as many steps as there are such. */
struct vx_operation *vx_queue_after(const struct vx_queue *queue, uint64_t ordinal);

/* These take the oldest off its list, for the caller to free. */
struct vx_operation *vx_queue_pop_submit(struct vx_queue *queue);
struct vx_operation *vx_queue_pop_request(struct vx_queue *queue);

/* The highest `seq` that the server can know of on this connection. */
uint64_t vx_queue_sent_seq(const struct vx_queue *queue);

/* Has the open submits follow `settled_seq`, and be sent again. Says whether a number changed. */
bool vx_queue_number(struct vx_queue *queue, uint64_t settled_seq);

bool vx_queue_can_send(const struct vx_queue *queue);

/* Appends messages to the frame that starts at `mark` and has `*count` so far. */
void vx_queue_put(struct vx_queue *queue, struct vx_buf *out, size_t mark, size_t *count);
