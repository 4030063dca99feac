#include "sync/share.h"

#include <assert.h>
#include <stdlib.h>

#include <utlist.h>

#include "sync/session.h"

enum {
    TURN_NS = 2000000,
    MAX_TASKS = 3, /* One less than a document may have. */
    MAX_ROOMS = 4,
    ADMINS_RESERVE = 16,
    SUBMIT = 1000,   /* Of an allowance. */
    BURST_MS = 1000, /* An allowance grows for this long. */
};

static enum vx_code find_share(struct vx_session *session, const char *user,
                               struct vx_share **found)
{
    struct vx_shares *shares = &session->hub->shares;
    struct vx_share *share = NULL;
    HASH_FIND_STR(shares->all, user, share);
    if (!share && (share = calloc(1, sizeof *share))) {
        memcpy(share->user, user, strlen(user));
        share->allowance = BURST_MS * session->hub->limits.submit_rate;
        HASH_ADD_STR(shares->all, user, share);
        if (!share->hh.tbl) {
            free(share);
            share = NULL;
        }
    }
    *found = share;
    return share ? VX_OK : vx_out_of_memory(&session->error);
}

enum vx_code vx_share_join(struct vx_session *session, const struct vx_grant *grant)
{
    struct vx_hub *hub = session->hub;
    struct vx_share *share = NULL;
    if (hub->shares.connections >=
        hub->limits.connections +
            (grant->role == VX_ADMIN || vx_is_scraper(grant) ? ADMINS_RESERVE : 0))
        return vx_fail(&session->error, VX_BUSY, "the server is full: it takes %d connections",
                       (int)hub->limits.connections);
    VX_TRY(find_share(session, vx_sharer_of(grant), &share));
    if (share->connections >= hub->limits.user_connections)
        return vx_fail(&session->error, VX_BUSY, "a user may have %d connections at a time",
                       (int)hub->limits.user_connections);
    hub->shares.connections++;
    share->connections++;
    share->sessions++;
    share->outbox_weight += session->outbox.weight;
    session->outbox.users_weight = &share->outbox_weight;
    session->share = share;
    return VX_OK;
}

static void stand_in_line(struct vx_session *session, enum vx_line_kind kind)
{
    struct vx_share *share = session->share;
    if (session->lines & 1U << kind || !session->connection)
        return;
    session->lines |= 1U << kind;
    DL_APPEND2(share->lines[kind], session, in_line[kind].prev, in_line[kind].next);
    if (kind <= VX_FOR_RATE && !share->prev)
        DL_APPEND(session->hub->shares.waiting, share);
}

static struct vx_session *leave_line(struct vx_session *session, enum vx_line_kind kind)
{
    session->lines &= ~(1U << kind);
    DL_DELETE2(session->share->lines[kind], session, in_line[kind].prev, in_line[kind].next);
    return session;
}

void vx_share_hang_up(struct vx_session *session)
{
    if (!session->share)
        return;
    for (unsigned kind = 0; kind < VX_LINES; kind++)
        if (session->lines & 1U << kind)
            leave_line(session, kind);
    session->share->connections--;
    session->hub->shares.connections--;
}

void vx_share_leave(struct vx_session *session)
{
    if (session->share)
        session->share->sessions--;
}

static bool has_budget(struct vx_share *share, uint64_t round)
{
    if (share->round != round)
        share->budget_ns = TURN_NS;
    share->round = round;
    return share->budget_ns >= 0;
}

bool vx_share_has_turn(struct vx_session *session)
{
    if (session->lines & ~(1U << VX_FOR_ROOM))
        return false;
    if (!session->share || has_budget(session->share, session->hub->shares.round))
        return true;
    stand_in_line(session, VX_FOR_TURN);
    return false;
}

void vx_share_charge(struct vx_session *session, int64_t cost_ns)
{
    if (session->share)
        session->share->budget_ns -= cost_ns;
}

/* A clock that was set back gives nothing for that step. */
static void grow_allowance(struct vx_share *share, struct vx_hub *hub)
{
    int64_t now_ms = vx_now_ms(hub), past_ms = now_ms - share->allowed_ms;
    int64_t most = BURST_MS * hub->limits.submit_rate;
    if (past_ms > 0)
        share->allowance += (past_ms < BURST_MS ? past_ms : BURST_MS) * hub->limits.submit_rate;
    share->allowance = share->allowance < most ? share->allowance : most;
    share->allowed_ms = now_ms;
}

/* While some stand in line, it grows only in a round, where they come first. */
enum vx_code vx_share_await_submit(struct vx_session *session)
{
    struct vx_share *share = session->share;
    if (!share->lines[VX_FOR_RATE])
        grow_allowance(share, session->hub);
    if (share->allowance >= SUBMIT)
        return VX_OK;
    stand_in_line(session, VX_FOR_RATE);
    return VX_WAIT;
}

void vx_share_count_submit(struct vx_session *session)
{
    session->share->allowance -= SUBMIT;
}

enum vx_code vx_share_await_worker(struct vx_session *session)
{
    if (session->share->tasks < MAX_TASKS)
        return VX_OK;
    stand_in_line(session, VX_FOR_WORKER);
    return VX_WAIT;
}

void vx_share_take_worker(struct vx_session *session)
{
    if (session->share)
        session->share->tasks++;
}

void vx_share_return_worker(struct vx_session *session)
{
    struct vx_share *share = session->share;
    if (!share)
        return;
    share->tasks--;
    while (share->lines[VX_FOR_WORKER] && share->tasks < MAX_TASKS)
        vx_session_resume(leave_line(share->lines[VX_FOR_WORKER], VX_FOR_WORKER));
}

void vx_share_ask_room(struct vx_session *session)
{
    struct vx_share *share = session->share;
    if (!share)
        return;
    if (share->rooms < MAX_ROOMS) {
        share->rooms++;
        session->inbox.partial->has_room = true;
    } else {
        stand_in_line(session, VX_FOR_ROOM);
    }
}

void vx_share_return_room(struct vx_session *session, unsigned rooms)
{
    struct vx_share *share = session->share;
    if (!rooms)
        return;
    share->rooms -= rooms;
    while (share->lines[VX_FOR_ROOM] && share->rooms < MAX_ROOMS) {
        struct vx_session *next = leave_line(share->lines[VX_FOR_ROOM], VX_FOR_ROOM);
        if (vx_inbox_needs_room(&next->inbox))
            vx_share_ask_room(next);
        vx_session_wake(next);
    }
}

#define MOVE_TO_BACK(list, owner, prev, next)                                                      \
    do {                                                                                           \
        struct vx_session *own = NULL, *each = NULL, *later = NULL;                                \
        DL_FOREACH_SAFE2(list, each, later, next) {                                                \
            if (each->share == (owner)) {                                                          \
                DL_DELETE2(list, each, prev, next);                                                \
                DL_APPEND2(own, each, prev, next);                                                 \
            }                                                                                      \
        }                                                                                          \
        DL_CONCAT2(list, own, prev, next);                                                         \
    } while (0)

/* Writers are resumed in the order of the first list, and explorers woken in that of the second. */
void vx_share_yield(struct vx_session *session)
{
    struct vx_authority *authority = session->authority;
    if (!authority)
        return;
    MOVE_TO_BACK(authority->waiting, session->share, in_waiting.prev, in_waiting.next);
    MOVE_TO_BACK(authority->sessions, session->share, in_authority.prev, in_authority.next);
}

static void resume_lines(struct vx_share *share, struct vx_hub *hub)
{
    if (share->lines[VX_FOR_RATE])
        grow_allowance(share, hub);
    while (share->lines[VX_FOR_RATE] && share->allowance >= SUBMIT)
        vx_session_resume(leave_line(share->lines[VX_FOR_RATE], VX_FOR_RATE));
    while (share->lines[VX_FOR_TURN] && has_budget(share, hub->shares.round))
        vx_session_resume(leave_line(share->lines[VX_FOR_TURN], VX_FOR_TURN));
}

void vx_shares_next_round(struct vx_hub *hub)
{
    struct vx_shares *shares = &hub->shares;
    struct vx_share *share = NULL, *next = NULL;
    shares->round++;
    shares->pause_ms = 0;
    DL_FOREACH(shares->waiting, share)
        resume_lines(share, hub);
    DL_FOREACH_SAFE(shares->waiting, share, next) {
        int64_t pause_ms = 1 + (SUBMIT - share->allowance) / hub->limits.submit_rate;
        if (share->lines[VX_FOR_TURN]) {
            vx_session_wake(share->lines[VX_FOR_TURN]); /* That keeps the loop from sleeping. */
        } else if (!share->lines[VX_FOR_RATE]) {
            DL_DELETE(shares->waiting, share);
            share->prev = NULL;
        } else if (!shares->pause_ms || pause_ms < shares->pause_ms) {
            shares->pause_ms = pause_ms;
        }
    }
}

void vx_shares_tick(struct vx_hub *hub, int64_t now_ms)
{
    struct vx_share *share = NULL, *next = NULL;
    HASH_ITER(hh, hub->shares.all, share, next) {
        if (!share->sessions && !share->prev && now_ms - share->allowed_ms >= BURST_MS) {
            assert((share == hub->shares.all) == !share->hh.prev);
            HASH_DEL(hub->shares.all, share);
            free(share);
        }
    }
}

void vx_shares_free(struct vx_shares *shares)
{
    struct vx_share *share = shares->all, *next = NULL;
    HASH_CLEAR(hh, shares->all);
    for (; share; share = next) {
        next = share->hh.next;
        free(share);
    }
}
