/* What one user may take of the server, however many connections they have.
 *
 * A session that finds its user's share used up stands in a line, and is resumed in its turn. So a
 * greedy user waits behind nobody but themselves, and nobody else waits behind them.
 */
#pragma once

#include <uthash.h>

#include "sync/host.h"

struct vx_hub;
struct vx_session;

enum vx_line_kind {
    VX_FOR_TURN,   /* Time on the loop. */
    VX_FOR_RATE,   /* A submit. */
    VX_FOR_WORKER, /* A task. */
    VX_FOR_ROOM,   /* A large frame. Its session goes on with those that it has. */
    VX_LINES,
};

struct vx_share {
    char user[VX_MAX_NAME_BYTES + 1];
    UT_hash_handle hh;
    struct vx_share *prev, *next; /* Among those that wait for a round. */
    struct vx_session *lines[VX_LINES];
    unsigned sessions, connections, tasks, rooms;
    size_t outbox_weight;
    uint64_t round;     /* In which it last had */
    int64_t budget_ns;  /* this much of the loop left. */
    int64_t allowance;  /* In thousandths of a submit, */
    int64_t allowed_ms; /* as of then. */
};

struct vx_shares {
    struct vx_share *all; /* By user. */
    struct vx_share *waiting;
    unsigned connections;
    uint64_t round;
    int64_t pause_ms; /* Until a rate lets a session go on, or 0 if none waits for one. */
};

/* Counts the session's connection, or gives VX_BUSY. An admin still gets into a full server. */
enum vx_code vx_share_join(struct vx_session *session, const struct vx_grant *grant);

/* These come when its connection closes, and when it is freed. */
void vx_share_hang_up(struct vx_session *session);
void vx_share_leave(struct vx_session *session);

/* Whether the session may handle a message now. */
bool vx_share_has_turn(struct vx_session *session);
void vx_share_charge(struct vx_session *session, int64_t cost_ns);

/* Those that await give VX_WAIT, and have the session resumed. */
enum vx_code vx_share_await_submit(struct vx_session *session);
void vx_share_count_submit(struct vx_session *session);

enum vx_code vx_share_await_worker(struct vx_session *session);
void vx_share_take_worker(struct vx_session *session);
void vx_share_return_worker(struct vx_session *session);

/* Gives the frame that is arriving room, now or in its turn. */
void vx_share_ask_room(struct vx_session *session);
void vx_share_return_room(struct vx_session *session, unsigned rooms);

/* After a slow write or new terrain: lets other users' sessions go first in the document. */
void vx_share_yield(struct vx_session *session);

/* Gives each user a new turn on the loop, and resumes those who have waited for it. */
void vx_shares_next_round(struct vx_hub *hub);

/* Forgets users who have gone, once leaving and coming back would gain them nothing. */
void vx_shares_tick(struct vx_hub *hub, int64_t now_ms);

void vx_shares_free(struct vx_shares *shares);
