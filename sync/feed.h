/* Brings a peer its state and the chunks that it awaits, a frame at a time between revisions. */
#pragma once

#include "doc/describe.h"
#include "sync/outbox.h"
#include "sync/segment.h"

struct vx_feed {
    struct vx_area area;      /* Of what goes out now. */
    struct vx_area next_area; /* If `area_changes`: from the next item for chunks on. */
    bool area_changes;
    bool checks; /* It has asked for its digest. */
    bool wants_effects;
    bool is_awaited;  /* It has been told to await chunks, and `synced` has not followed. */
    bool lacks_state; /* It has been sent a `reset`. */
    struct vx_describing state;
    struct vx_buf wanted; /* Of struct vx_wanted. */
    bool queued;          /* The outbox has an item for chunks. */
    unsigned generation;  /* Of the region files, when it last queued one. */

    bool explores;    /* Its box may have columns to generate, */
    bool owes_synced; /* for which alone `synced` waits. */
    uint64_t generated_revision;
    int64_t terrain_paid_ms;
};

static inline enum vx_diet vx_feed_diet(const struct vx_feed *feed)
{
    static const enum vx_diet diets[] = {[VX_AREA_ALL] = VX_AS_APPLIED,
                                         [VX_AREA_NONE] = VX_WITHOUT_VOXELS,
                                         [VX_AREA_BOX] = VX_BY_AREA};
    return diets[feed->area.kind] | (feed->wants_effects ? VX_WITH_EFFECTS : VX_AS_APPLIED);
}

/* The functions that take a session fill in `session->error` if they fail. */

/* Queues what follows a `welcome`, up to `synced`. */
enum vx_code vx_feed_start(struct vx_session *session, bool with_state);

enum vx_code vx_on_area(struct vx_session *session, const struct vx_value *message);
enum vx_code vx_on_check(struct vx_session *session, const struct vx_value *message);

/* Takes note of the stale boxes and the moves in a segment that has gone out. */
enum vx_code vx_feed_follow(struct vx_session *session, const struct vx_segment *segment);

/* If the area changes at the outbox's first item: changes it, and writes the hub's `message`. */
bool vx_feed_switch(struct vx_session *session);

/* Makes the bytes of the outbox's first item. Gives VX_SLOW or VX_WAIT if they come later. */
enum vx_code vx_feed_make(struct vx_session *session);

/* Moves on after that item's bytes have gone out, and says whether `synced` is due. */
enum vx_code vx_feed_advance(struct vx_session *session, bool *synced);

/* Sends the `synced` that has waited for terrain. */
enum vx_code vx_feed_release(struct vx_session *session);

void vx_feed_free(struct vx_feed *feed);
