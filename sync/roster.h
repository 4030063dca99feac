/* Who is in a document, and their presence.
 *
 * Nothing is queued for a reader. Each member has one entry that says whether it has joined or
 * left, and one for its state; a change moves the entry to the end of its list, under a new
 * version. A reader is a version for each list, so it only ever gets the latest, and costs nothing
 * while it stalls. Readers take turns, which keep to a budget (roster_turns.c).
 */
#pragma once

#include <uthash.h>

#include "sync/spelling.h"

struct vx_grant;
struct vx_session;

enum vx_roster_list {
    VX_JOINED,
    VX_LEFT,
    VX_STATES,
    VX_ROSTER_LISTS,
};

struct vx_roster_entry {
    struct vx_roster_entry *prev, *next;
    enum vx_roster_list list;
    uint64_t version;         /* 0 while it is in no list. */
    struct vx_buf spelled[2]; /* The JSON is made when a reader first needs it. */
};

struct vx_member {
    UT_hash_handle hh;
    uint64_t number;
    struct vx_session *session; /* NULL once it has left. */
    struct vx_roster_entry listing, state;
};

/* A session's part in the roster. */
struct vx_seat {
    struct vx_seat *prev, *next;
    struct vx_member *member;
    enum {
        VX_SEAT_CLOSED, /* It reads nothing: before its first `synced`, and after its end. */
        VX_SEAT_DUE,
        VX_SEAT_RESTING,
    } phase;
    int64_t rested_ms;
    uint64_t read[VX_ROSTER_LISTS];
};

struct vx_roster {
    struct vx_member *members; /* By number. */
    struct vx_roster_entry *lists[VX_ROSTER_LISTS];
    uint64_t version;
    unsigned leavers;
    uint64_t forgotten; /* The version of the last entry that was dropped from VX_LEFT. */

    struct vx_roster *prev, *next; /* In the hub's list of those with news, or NULL. */
    struct vx_seat *resting;       /* Longest first. */
    int64_t paused_ms, pause_ms;
    size_t turn_bytes; /* Of the latest turn, as a guess for the next. */
};

/* Gives the session its peer's place, which an older connection may have had. */
enum vx_code vx_roster_join(struct vx_session *session);

/* Lists the session as its token now describes it. Its number must be durable. */
enum vx_code vx_roster_list(struct vx_session *session);

const char *vx_shown_name(const struct vx_grant *grant);

/* Whether the session has a place that nobody has been shown. */
bool vx_roster_hides(const struct vx_session *session);

enum vx_code vx_on_presence(struct vx_session *session, const struct vx_value *message);

/* Does nothing for a session without a place. */
void vx_roster_leave(struct vx_session *session);

/* All sessions must have left. */
void vx_roster_free(struct vx_roster *roster, struct vx_roster **with_news);

/* roster_turns.c */

/* Makes the session a reader, if it is not one yet. */
void vx_roster_follow(struct vx_session *session);

/* Has vx_hub_publish look at the session's roster. */
void vx_roster_note_news(struct vx_session *session);

/* Ends a frame that has `messages` so far: if it is the session's turn, adds its news in at most
 * `room` bytes. Gives the new count of messages. If memory runs out, `out` fails. */
unsigned vx_roster_put(struct vx_session *session, struct vx_buf *out, size_t room,
                       unsigned messages);
