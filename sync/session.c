/* A session's life: from opening, through its token, to its end. */
#include "sync/session.h"

#include <assert.h>
#include <fnmatch.h>
#include <stdlib.h>

#include <utlist.h>

#include "sync/admin_log.h"
#include "sync/peers.h"
#include "sync/rules.h"

enum {
    TURN_NS = 1000000,
    VERIFYING_NS = 20000,
};

enum vx_code vx_check_doc_name(struct vx_str name, struct vx_error *error)
{
    static const char allowed[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-";
    bool valid = name.size && name.size <= VX_MAX_DOC_NAME_BYTES && name.bytes[0] != '.';
    for (size_t i = 0; valid && i < name.size; i++)
        valid = memchr(allowed, name.bytes[i], sizeof allowed - 1);
    return valid ? VX_OK
                 : vx_fail(
                       error, VX_INVALID,
                       "a document's name is 1 to %d of A-Za-z0-9._- and does not start with a dot",
                       VX_MAX_DOC_NAME_BYTES);
}

struct vx_session *vx_session_open(struct vx_hub *hub, struct vx_str name, void *connection)
{
    struct vx_session *session = calloc(1, sizeof *session);
    if (!session)
        return NULL;
    session->hub = hub;
    session->connection = connection;
    session->spelling = VX_JSON;
    session->number = ++hub->sessions_opened;
    session->writer = (struct vx_writer){&hub->limits.edit, .bans.user = session->grant.user};
    session->opened_ms = vx_now_ms(hub);
    if (vx_check_doc_name(name, &session->error) == VX_OK)
        memcpy(session->name, name.bytes, name.size);
    vx_session_refill(session);
    DL_APPEND2(hub->sessions, session, in_hub.prev, in_hub.next);
    vx_session_tick(session, session->opened_ms);
    return session;
}

void vx_session_refill(struct vx_session *session)
{
    session->budget_ns = TURN_NS;
}

enum vx_code vx_check_cover(const struct vx_grant *grant, const char *name, struct vx_error *error)
{
    return fnmatch(grant->docs, name, 0) == 0
               ? VX_OK
               : vx_fail(error, VX_FORBIDDEN, "the token does not cover the document \"%s\"", name);
}

enum vx_code vx_session_verify(struct vx_session *session, struct vx_str token,
                               struct vx_grant *grant)
{
    struct vx_host *host = session->hub->host;
    if (token.size == 0)
        return vx_fail(&session->error, VX_UNAUTHORIZED, "a token is needed");
    session->budget_ns -= VERIFYING_NS;
    VX_TRY(host->verify(host, token, grant, &session->error));
    VX_TRY(vx_check_grant(session->hub, grant, &session->error));
    if (!session->share)
        VX_TRY(vx_share_join(session, grant));
    return session->name[0] ? vx_check_cover(grant, session->name, &session->error) : VX_OK;
}

enum vx_code vx_session_join(struct vx_session *session, const char *name)
{
    struct vx_authority *authority = NULL;
    VX_TRY(vx_authority_get(session->hub, name, &authority, &session->error));
    /* A session in it would keep it from being swept, and so from reading the disk again. */
    if (authority->state == VX_FAILED)
        return vx_authority_ready(authority, &session->error);
    session->authority = authority;
    DL_APPEND2(session->authority->sessions, session, in_authority.prev, in_authority.next);
    return VX_OK;
}

enum vx_code vx_session_admit(struct vx_session *session, struct vx_str token)
{
    VX_TRY(vx_session_verify(session, token, &session->grant));
    VX_TRY(vx_check_doc_name(vx_str(session->name), &session->error));
    VX_TRY(vx_session_join(session, session->name));
    session->admitted = true;
    vx_session_tell(session, VX_NEWS_JOINED, NULL);
    return VX_OK;
}

enum vx_code vx_session_require(struct vx_session *session, enum vx_role role, const char *deed)
{
    if (session->grant.role >= role)
        return VX_OK;
    return vx_fail(&session->error, VX_FORBIDDEN, "%s needs the role %s, and the token has %s",
                   deed, vx_role_names[role], vx_role_names[session->grant.role]);
}

const struct vx_grant *vx_session_permit(struct vx_session *session, struct vx_str token,
                                         enum vx_role role, const char *deed)
{
    session->is_call = true;
    session->spelling = VX_JSON;
    if (session->ended)
        return NULL;
    session->admitted = vx_session_verify(session, token, &session->grant) == VX_OK &&
                        vx_check_doc_name(vx_str(session->name), &session->error) == VX_OK &&
                        vx_session_require(session, role, deed) == VX_OK;
    if (!session->admitted)
        vx_session_end(session, &session->error);
    return session->admitted ? &session->grant : NULL;
}

bool vx_session_is_known(const struct vx_session *session)
{
    return session->share;
}

void vx_session_wake(struct vx_session *session)
{
    if (session->connection && !session->woken) {
        session->woken = true;
        session->hub->host->wake(session->hub->host, session->connection);
    }
}

void vx_session_wait(struct vx_session *session)
{
    if (!session->waiting)
        DL_APPEND2(session->authority->waiting, session, in_waiting.prev, in_waiting.next);
    session->waiting = true;
}

static void stop_waiting(struct vx_session *session)
{
    assert(session->authority || !session->waiting);
    if (session->waiting)
        DL_DELETE2(session->authority->waiting, session, in_waiting.prev, in_waiting.next);
    session->waiting = session->awaits_worker = false;
}

void vx_session_resume(struct vx_session *session)
{
    stop_waiting(session);
    vx_session_refill(session);
    vx_session_pump(session);
    vx_session_wake(session);
}

void vx_session_end(struct vx_session *session, const struct vx_error *error)
{
    if (session->ended)
        return;
    session->ended = true;
    vx_roster_leave(session);
    session->farewell = *error;
    if (error->code != VX_OK)
        vx_session_tell(session, VX_NEWS_REFUSED, error);
    session->farewell_batch = session->authority ? session->authority->last_batch : 0;
    vx_session_wake(session);
}

void vx_session_leave(struct vx_session *session)
{
    struct vx_authority *authority = session->authority;
    atomic_store(&session->left, true);
    while (session->outbox.items)
        vx_outbox_pop(&session->outbox);
    vx_segments_free(&session->backlog);
    if (!authority)
        return;
    vx_roster_leave(session);
    if (session->peer && session->peer->session == session)
        session->peer->session = NULL;
    vx_peer_drop(&session->peer);
    vx_peer_drop(&session->guest);
    stop_waiting(session);
    DL_DELETE2(authority->sessions, session, in_authority.prev, in_authority.next);
    authority->used_ms = vx_now_ms(session->hub);
    session->hub->sweep_due |= authority->state != VX_READY || authority->settings.unborn;
    session->authority = NULL;
}

void vx_session_abort(struct vx_session *session, const struct vx_error *error)
{
    vx_session_leave(session);
    session->ended = false;
    vx_session_end(session, error);
}

void vx_session_cut_off(struct vx_session *session, const struct vx_error *error)
{
    if (!session->ended || (!session->is_call && session->outbox.items))
        vx_session_abort(session, error);
}

/* Says whether it did. */
static bool free_if_done(struct vx_session *session)
{
    if (session->connection || session->busy[VX_INPUT] || session->busy[VX_OUTPUT])
        return false;
    DL_DELETE2(session->hub->sessions, session, in_hub.prev, in_hub.next);
    vx_share_return_room(session, vx_inbox_rooms(&session->inbox));
    vx_log_outcome(session, VX_STOP);
    vx_inbox_free(&session->inbox);
    vx_feed_free(&session->feed);
    vx_buf_free(&session->tour.names);
    vx_bans_free(&session->writer.bans);
    vx_share_leave(session);
    free(session);
    return true;
}

void vx_session_close(struct vx_session *session)
{
    vx_session_tell(session, VX_NEWS_LEFT, NULL);
    session->connection = NULL;
    session->ended = true;
    vx_share_hang_up(session);
    vx_session_leave(session);
    free_if_done(session);
}

void vx_session_task_done(struct vx_session *session, enum vx_side side, enum vx_code code,
                          const struct vx_error *error)
{
    session->busy[side] = false;
    if (free_if_done(session))
        return;
    if (side == VX_INPUT)
        vx_session_handled(session, code, error);
    else if (code != VX_OK && session->authority)
        vx_session_abort(session, error);
    vx_session_resume(session);
}

void vx_session_tick(struct vx_session *session, int64_t now_ms)
{
    int hello_seconds = (int)session->hub->limits.hello_seconds;
    struct vx_error error;
    if (now_ms >= session->grant.expires_ms)
        vx_session_check_grant(session);
    if (session->hub->stopping)
        vx_error_set(&error, VX_BUSY, "the server is stopping");
    else if (!session->admitted && now_ms - session->opened_ms >= 1000 * (int64_t)hello_seconds)
        vx_error_set(&error, VX_INVALID, "no hello came within %d s", hello_seconds);
    else if (!session->peer || session->ended || vx_pulse_tick(session, now_ms) == VX_OK)
        return;
    else
        error = session->error;
    vx_session_end(session, &error);
}
