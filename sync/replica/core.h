/* What the files of the replica share. */
#pragma once

#include "sync/replica/kept.h"
#include "sync/replica/view.h"

/* It starts at the next tick, as only that knows the time. */
struct vx_timer {
    bool is_set, is_started;
    int64_t ms; /* How long it runs; once started, when it ends. */
};

static inline struct vx_timer vx_timer_in(int64_t ms)
{
    return (struct vx_timer){.is_set = true, .ms = ms};
}

enum vx_phase {
    VX_IDLE,
    VX_DIALLING,
    VX_GREETING, /* The hello is still to be sent. */
    VX_JOINING,  /* It has not yet come to the welcome's revision. */
    VX_JOINED,
};

/* What lasts for one connection. */
struct vx_line {
    enum vx_phase phase;
    bool is_productive; /* It has got something done, or had nothing to do. */
    bool is_overdue;    /* It has been silent for long, and has a moment more. */
    struct vx_timer silence, check;
    bool owes_token, owes_presence, owes_check;
    struct vx_area asked_area, served_area;

    bool is_welcomed;
    bool has_revisions; /* It has gone on from where the last one ended. */
    struct vx_name epoch;
    uint64_t welcome_revision;
};

struct vx_replica {
    struct vx_replica_options options; /* Its strings must not be used. */
    struct vx_owner owner;
    enum vx_status status;
    struct vx_cause setback; /* Why the last connection ended, or the replica. */
    bool has_setback;

    uint32_t connection;
    struct vx_line line;
    unsigned attempts; /* Since the last productive connection. */
    struct vx_timer redial, give_up, ask_token;
    struct vx_buf token;  /* Empty if it has none that might work. */
    bool token_is_fresh;  /* If it is refused, another will be too. */
    bool token_is_sought; /* The host has been asked. */

    /* With `revision`, the point to resume from. Empty at first. */
    struct vx_name epoch;
    uint64_t revision, peer;
    struct vx_buf welcome; /* Until it has joined. */
    bool owes_synced, is_clipped;
    struct vx_buf presence;

    struct vx_queue queue;
    struct vx_kept kept;

    struct vx_mirror mirror;
    struct vx_view_cache view;
    struct vx_doc *shown; /* At the last vx_replica_changes. */

    struct vx_arena arena; /* Of the frame at hand. */
    struct vx_buf encoded;
};

static inline void vx_notify(struct vx_replica *replica, struct vx_event event)
{
    replica->options.notify(replica->options.context, &event);
}

/* Such a replica keeps no voxels, but only the area "all" gets every revision, and to join with it
 * would download the world. So it learns the revision with "none", and comes back to resume. */
static inline bool vx_only_follows(const struct vx_replica *replica)
{
    return replica->options.lists_revisions && !replica->options.mirrors;
}

/* line.c */

/* Ends the connection, and plans the next. Without a `cause` nothing is wrong. */
void vx_reconnect(struct vx_replica *replica, const struct vx_cause *cause);

/* The same after the server's `error`, if that can help. Else it stops. */
void vx_take_refusal(struct vx_replica *replica, const struct vx_cause *cause, bool may_retry);

void vx_note_frame(struct vx_replica *replica);
void vx_plan_check(struct vx_replica *replica);

/* Gives VX_EVENT_SYNCED if that is due. */
void vx_tell_synced(struct vx_replica *replica);

/* outcomes.c: each takes one message, and gives what is wrong with it. */
typedef enum vx_code vx_taker(struct vx_replica *replica, const struct vx_value *message,
                              struct vx_error *fault);
vx_taker vx_take_ack, vx_take_rejected, vx_take_response;

/* Settles what a welcome says is settled. With VX_CONFLICT or VX_FORBIDDEN, it must stop. */
vx_taker vx_settle_by_welcome;

/* Ends the requests that were sent or, once it has stopped, all that is open. */
void vx_abandon(struct vx_replica *replica);
