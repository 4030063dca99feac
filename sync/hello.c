/* The messages `hello` and `token`. */
#include "doc/pack.h"
#include "sync/epochs.h"
#include "sync/message.h"
#include "sync/peers.h"
#include "sync/stages.h"
#include "sync/unborn.h"

struct hello {
    struct vx_str client_id, epoch;
    uint64_t revision;
    struct vx_area area;
    bool wants_effects;
};

static enum vx_code read_resume(const struct vx_value *resume, struct hello *hello,
                                struct vx_error *error)
{
    VX_TRY(vx_get_str(resume, "epoch", VX_REQUIRED, &hello->epoch, error));
    return vx_get_count(resume, "revision", VX_REQUIRED, &hello->revision, error);
}

static enum vx_code read_hello(const struct vx_value *message, struct hello *hello,
                               struct vx_error *error)
{
    const struct vx_value *resume = NULL;
    VX_TRY(vx_get_name(message, "clientId", VX_OPTIONAL, &hello->client_id, error));
    VX_TRY(vx_within(vx_read_area(vx_field(message, "area"), &hello->area, error), error, "area"));
    VX_TRY(vx_get_bool(message, "effects", &hello->wants_effects, error));
    VX_TRY(vx_get(message, "resume", VX_OPTIONAL, VX_MAP, &resume, error));
    return resume ? vx_within(read_resume(resume, hello, error), error, "resume") : VX_OK;
}

static void put_rejections(struct vx_buf *out, const struct vx_peer *peer)
{
    const struct vx_rejection *all = VX_ITEMS(&peer->rejections, struct vx_rejection);
    size_t count = VX_COUNT(&peer->rejections, struct vx_rejection), first = 0;
    while (first < count && all[first].seq + VX_KEPT_REJECTIONS <= peer->row.seq)
        first++;
    vx_put_array(out, count - first);
    for (size_t i = first; i < count; i++) {
        vx_put_map(out, 1 + VX_ERROR_PAIRS);
        vx_put_uint(vx_key(out, "seq"), all[i].seq);
        vx_put_error_pairs(out, &all[i].error);
    }
}

static enum vx_code send_welcome(struct vx_session *session)
{
    struct vx_buf *out = &session->hub->message;
    const struct vx_limits *limits = &session->hub->limits;
    char epoch[VX_EPOCH_TEXT_BYTES];
    vx_epoch_text(session->authority, epoch);
    vx_put_message(out, "welcome", 8);
    vx_put_uint(vx_key(out, "peer"), session->peer->row.number);
    vx_put_text(vx_key(out, "user"), session->grant.user);
    vx_put_text(vx_key(out, "role"), vx_role_names[session->grant.role]);
    vx_put_text(vx_key(out, "epoch"), epoch);
    vx_put_uint(vx_key(out, "revision"), session->authority->revision);
    vx_put_uint(vx_key(out, "seq"), session->peer->row.seq);
    put_rejections(vx_key(out, "rejected"), session->peer);
    vx_put_map(vx_key(out, "limits"), 5);
    vx_put_int(vx_key(out, "messageBytes"), limits->message_bytes);
    vx_put_int(vx_key(out, "nesting"), limits->nesting);
    vx_put_uint(vx_key(out, "submitsInFlight"), VX_MAX_IN_FLIGHT);
    vx_put_uint(vx_key(out, "frameBytes"), VX_MAX_FRAME_BYTES);
    vx_put_int(vx_key(out, "presenceBytes"), limits->presence_bytes);
    VX_TRY(vx_outbox_send(session));
    session->outbox.items->revision = 0; /* It comes before the revisions that a peer missed. */
    return VX_OK;
}

/* Whether the message behind the hello, in the same frame, asks to create the document. */
static bool create_follows(const struct vx_inbox *inbox)
{
    if (inbox->value.type != VX_ARRAY || inbox->next_message + 1 >= inbox->value.size)
        return false;
    const struct vx_value *next = &inbox->value.items[inbox->next_message + 1];
    return vx_field_is(next, "type", "request") && vx_field_is(next, "method", "create");
}

static const struct vx_error superseded = {VX_CONFLICT,
                                           .message = "a newer connection has this clientId"};

/* The hello of a connection that its client has given up may come after that of the next. */
static enum vx_code hold_peer(struct vx_session *session, struct vx_str client_id)
{
    VX_TRY(vx_peer_hold(session, client_id, &session->peer));
    const struct vx_session *other = session->peer->session;
    if (!other || other->number < session->number)
        return VX_OK;
    vx_peer_drop(&session->peer);
    session->error = superseded;
    return VX_CONFLICT;
}

static void take_over(struct vx_session *session)
{
    if (session->peer->session)
        vx_session_end(session->peer->session, &superseded);
    session->peer->session = session;
}

enum vx_code vx_on_hello(struct vx_session *session, const struct vx_value *message)
{
    struct vx_error *error = &session->error;
    if (session->peer)
        return vx_fail(error, VX_INVALID, "a hello may come only once");
    struct vx_str token = {0};
    struct hello hello = {0};
    VX_TRY(vx_get_str(message, "token", VX_OPTIONAL, &token, error));
    if (!session->admitted)
        VX_TRY(vx_session_admit(session, token));
    VX_TRY(read_hello(message, &hello, error));

    struct vx_authority *authority = session->authority;
    const struct vx_inbox *inbox = &session->inbox;
    if (vx_is_vacant(authority) && create_follows(inbox))
        return vx_request_creation(
            session, vx_field(&inbox->value.items[inbox->next_message + 1], "params"));
    VX_TRY(vx_authority_ready(authority, error));
    VX_TRY(vx_try_log(session));
    VX_TRY(hold_peer(session, hello.client_id));
    VX_TRY(vx_roster_join(session));
    take_over(session);
    /* Nothing depends on an epoch in which nothing was written, so a reader can do without. */
    if (!session->hub->journal.is_down)
        vx_epoch_write(authority);
    VX_TRY(send_welcome(session));
    bool resumes = hello.epoch.bytes && vx_can_resume(authority, hello.epoch, hello.revision);
    session->sent = session->told = resumes ? hello.revision : authority->revision;
    session->feed.wants_effects = hello.wants_effects;
    session->feed.area = hello.area;
    vx_pulse_plan_warning(session);
    return vx_feed_start(session, !resumes);
}

enum vx_code vx_on_token(struct vx_session *session, const struct vx_value *message)
{
    struct vx_str token = {0};
    struct vx_grant grant;
    VX_TRY(vx_get_str(message, "token", VX_OPTIONAL, &token, &session->error));
    VX_TRY(vx_session_verify(session, token, &grant));
    if (strcmp(grant.user, session->grant.user) != 0)
        return vx_fail(&session->error, VX_FORBIDDEN, "the new token is for another user");
    bool looks_same =
        grant.role == session->grant.role && strcmp(grant.name, session->grant.name) == 0;
    vx_stages_renew(session, &grant);
    session->grant = grant;
    vx_pulse_plan_warning(session);
    return looks_same || vx_roster_hides(session) ? VX_OK : vx_roster_list(session);
}
