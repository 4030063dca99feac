/* The admin methods `peers` and `kick`. */
#include <utlist.h>

#include "doc/pack.h"
#include "sync/peers.h"
#include "sync/requests.h"

/* What is absent matches all. */
struct choice {
    struct vx_str user, doc;
    int64_t connection;
};

static enum vx_code read_choice(const struct vx_value *params, struct choice *choice,
                                struct vx_error *error)
{
    VX_TRY(vx_get_name(params, "user", VX_OPTIONAL, &choice->user, error));
    VX_TRY(vx_get_name(params, "doc", VX_OPTIONAL, &choice->doc, error));
    return vx_get_int(params, "connection", VX_OPTIONAL, 1, VX_MAX_SAFE_INTEGER,
                      &choice->connection, error);
}

static bool is_chosen(const struct choice *choice, const struct vx_session *session)
{
    return session->admitted &&
           (!choice->user.bytes || vx_str_is(choice->user, session->grant.user)) &&
           (!choice->doc.bytes || vx_str_is(choice->doc, session->name)) &&
           (!choice->connection || (uint64_t)choice->connection == session->number);
}

static void put_peer(struct vx_buf *out, const struct vx_session *session)
{
    vx_put_map(out, 10);
    vx_put_uint(vx_key(out, "connection"), session->number);
    vx_put_text(vx_key(out, "doc"), session->name);
    vx_put_uint(vx_key(out, "peer"), session->peer->row.number);
    vx_put_text(vx_key(out, "user"), session->grant.user);
    vx_put_text(vx_key(out, "name"), vx_shown_name(&session->grant));
    vx_put_text(vx_key(out, "role"), vx_role_names[session->grant.role]);
    vx_put_text(vx_key(out, "address"), session->hub->host->address_of(session->connection));
    vx_put_int(vx_key(out, "since"), session->opened_ms);
    vx_put_int(vx_key(out, "expires"), session->grant.expires_ms);
    vx_put_text(vx_key(out, "tokenId"), session->grant.id);
}

enum vx_code vx_serve_peers(struct vx_session *session, const struct vx_request *request)
{
    struct vx_buf *out = &session->hub->result;
    const struct vx_session *other = NULL;
    struct choice choice = {0};
    size_t count = 0;
    VX_TRY(read_choice(request->params, &choice, &session->error));
    vx_put_map(out, 1);
    size_t mark = vx_open_array(vx_key(out, "peers"));
    DL_FOREACH2(session->hub->sessions, other, in_hub.next) {
        if (other->peer && !other->ended && is_chosen(&choice, other)) {
            put_peer(out, other);
            count++;
        }
    }
    vx_close_array(out, mark, count);
    return vx_reply(session, request);
}

enum vx_code vx_serve_kick(struct vx_session *session, const struct vx_request *request)
{
    static const struct vx_error kicked = {VX_FORBIDDEN,
                                           .message = "an admin has ended this connection"};
    struct vx_session *other = NULL;
    struct choice choice = {0};
    uint64_t count = 0;
    VX_TRY(read_choice(request->params, &choice, &session->error));
    if (!choice.user.bytes && !choice.connection)
        return vx_fail(&session->error, VX_INVALID, "expected user or connection");
    DL_FOREACH2(session->hub->sessions, other, in_hub.next) {
        if (other != session && is_chosen(&choice, other)) {
            count += !other->ended;
            vx_session_cut_off(other, &kicked);
        }
    }
    vx_put_map(&session->hub->result, 1);
    vx_put_uint(vx_key(&session->hub->result, "kicked"), count);
    return vx_reply(session, request);
}
