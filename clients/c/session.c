/* The session keeps no voxels, so it never asks for them. Only the area "all" gets every revision,
 * though, and joining with it would download the world. A session with on_revision therefore learns
 * the current revision with the area "none", and comes back to resume from there with "all". */
#include "session.h"

#include "doc/pack.h"
#include "failure.h"
#include "sync/spelling.h"
#include "translate.h"

void vxc_session_close(struct vxc_session *session)
{
    vxc_outbox_close(&session->outbox);
    vx_buf_free(&session->text);
    vx_arena_free(&session->arena);
}

static void announce(const struct vxc_session *session, enum voxsync_status status,
                     const struct voxsync_error *cause)
{
    if (session->options.on_status)
        session->options.on_status(session->options.context,
                                   &(struct voxsync_change){status, session->revision, cause});
}

static bool follows(const struct vxc_session *session)
{
    return session->options.on_revision != NULL;
}

static bool can_resume(const struct vxc_session *session)
{
    return session->epoch.size > 0;
}

static void put_hello(const struct vxc_session *session, struct vx_buf *out)
{
    vx_put_map(out, can_resume(session) ? 6 : 5);
    vx_put_text(vx_key(out, "type"), "hello");
    vx_put_text(vx_key(out, "token"), session->token);
    vx_put_text(vx_key(out, "clientId"), session->client_id.text);
    vx_put_bool(vx_key(out, "effects"), session->options.effects);
    vx_put_text(vx_key(out, "area"), follows(session) && can_resume(session) ? "all" : "none");
    if (can_resume(session)) {
        vx_put_map(vx_key(out, "resume"), 2);
        vx_put_str(vx_key(out, "epoch"),
                   (struct vx_str){session->epoch.bytes, session->epoch.size});
        vx_put_uint(vx_key(out, "revision"), session->revision);
    }
}

bool vxc_session_can_send(const struct vxc_session *session)
{
    return session->phase == VXC_GREETING ||
           (session->phase == VXC_ONLINE && vxc_outbox_can_send(&session->outbox));
}

void vxc_session_put_frame(struct vxc_session *session, struct vx_buf *out)
{
    if (session->phase == VXC_GREETING) {
        put_hello(session, out);
        session->phase = VXC_JOINING;
    } else {
        vxc_outbox_put_frame(&session->outbox, out);
    }
}

/* The welcome's epoch counts only from here: until then the server may still refuse to resume. */
static void reach(struct vxc_session *session, uint64_t revision)
{
    session->epoch = session->welcomed;
    session->revision = revision;
}

static enum vx_code take_welcome(struct vxc_session *session, const struct vx_value *message,
                                 struct vx_error *fault)
{
    struct vx_str epoch = vx_str("");
    VX_TRY(vx_get_name(message, "epoch", VX_REQUIRED, &epoch, fault));
    memcpy(session->welcomed.bytes, epoch.bytes, epoch.size);
    session->welcomed.size = epoch.size;
    session->carried_on = false;
    return vxc_outbox_take_welcome(&session->outbox, message, fault);
}

static enum vx_code take_state(struct vxc_session *session, const struct vx_value *message,
                               struct vx_error *fault)
{
    uint64_t revision = 0;
    VX_TRY(vx_get_count(message, "revision", VX_REQUIRED, &revision, fault));
    /* This state follows a `reset`, and the revisions that it passes over are still to be had. */
    if (follows(session) && session->carried_on) {
        if (revision != session->revision) {
            session->verdict = VXC_REJOIN;
            vxc_error_set(&session->cause, VOXSYNC_BUSY, "a reset has passed over some revisions");
        }
        return VX_OK;
    }
    bool refused = can_resume(session);
    reach(session, revision);
    if (follows(session)) {
        session->verdict = VXC_REJOIN;
        if (refused)
            announce(session, VOXSYNC_SKIPPED, NULL);
    }
    return VX_OK;
}

static enum vx_code take_synced(struct vxc_session *session, const struct vx_value *message,
                                struct vx_error *fault)
{
    uint64_t revision = 0;
    VX_TRY(vx_get_count(message, "revision", VX_REQUIRED, &revision, fault));
    reach(session, revision);
    if (session->phase != VXC_ONLINE) {
        session->phase = VXC_ONLINE;
        session->productive |= session->outbox.backlog_bytes == 0;
        announce(session, VOXSYNC_ONLINE, NULL);
    }
    return VX_OK;
}

static enum vx_code take_entry(struct vxc_session *session, const struct vx_value *entry,
                               uint64_t revision, struct vx_error *fault)
{
    if (entry->type != VX_ARRAY || entry->size < 2 || entry->items[0].type != VX_INT ||
        entry->items[1].type != VX_INT)
        return vx_fail_at(fault, "entries", VX_INVALID, "expected [peer, seq, command, ...]");
    struct vx_value commands = {VX_ARRAY, entry->size - 2, .items = entry->items + 2};
    VX_TRY(vxc_spell(&session->text, &commands, fault));
    session->options.on_revision(session->options.context,
                                 &(struct voxsync_revision){
                                     .revision = revision,
                                     .peer = (uint64_t)entry->items[0].integer,
                                     .seq = (uint64_t)entry->items[1].integer,
                                     .commands = session->text.bytes,
                                 });
    return VX_OK;
}

static enum vx_code take_revisions(struct vxc_session *session, const struct vx_value *message,
                                   struct vx_error *fault)
{
    uint64_t last = 0;
    const struct vx_value *entries = NULL;
    VX_TRY(vx_get_count(message, "last", VX_REQUIRED, &last, fault));
    VX_TRY(vx_get(message, "entries", VX_REQUIRED, VX_ARRAY, &entries, fault));
    if (follows(session)) {
        session->productive |= entries->size > 0;
        if (session->revision + entries->size != last)
            return vx_fail_at(fault, "entries", VX_INVALID, "do not follow the last revision");
        for (size_t i = 0; i < entries->size; i++)
            VX_TRY(take_entry(session, &entries->items[i], session->revision + 1 + i, fault));
    }
    reach(session, last);
    session->carried_on = true;
    return VX_OK;
}

static enum vx_code take_ack(struct vxc_session *session, const struct vx_value *message,
                             struct vx_error *fault)
{
    session->productive = true;
    return vxc_outbox_take_ack(&session->outbox, message, fault);
}

static enum vx_code take_rejected(struct vxc_session *session, const struct vx_value *message,
                                  struct vx_error *fault)
{
    return vxc_outbox_take_rejected(&session->outbox, message, fault);
}

static enum vx_code take_response(struct vxc_session *session, const struct vx_value *message,
                                  struct vx_error *fault)
{
    session->productive = true;
    return vxc_outbox_take_response(&session->outbox, message, fault);
}

static enum vx_code take_error(struct vxc_session *session, const struct vx_value *message,
                               struct vx_error *fault)
{
    bool retry = false;
    VX_TRY(vx_get_bool(message, "retry", &retry, fault));
    VX_TRY(vxc_read_error(message, &session->cause, fault));
    session->verdict = retry ? VXC_RETRY : VXC_GIVE_UP;
    return VX_OK;
}

static const struct {
    const char *type;
    enum vx_code (*take)(struct vxc_session *session, const struct vx_value *message,
                         struct vx_error *fault);
} takers[] = {
    {"revisions", take_revisions}, {"ack", take_ack},         {"rejected", take_rejected},
    {"response", take_response},   {"welcome", take_welcome}, {"state", take_state},
    {"synced", take_synced},       {"error", take_error},
};

/* Passes over `chunks`, and the types of later servers. */
static enum vx_code take_message(struct vxc_session *session, const struct vx_value *message,
                                 struct vx_error *fault)
{
    struct vx_str type = {0};
    VX_TRY(vx_get_str(message, "type", VX_REQUIRED, &type, fault));
    for (size_t i = 0; i < sizeof takers / sizeof *takers; i++)
        if (vx_str_is(type, takers[i].type))
            return takers[i].take(session, message, fault);
    return VX_OK;
}

static enum vx_code take_messages(struct vxc_session *session, struct vx_str frame,
                                  struct vx_error *fault)
{
    struct vx_value value;
    vx_arena_reset(&session->arena);
    VX_TRY(vx_decode(VX_MSGPACK, frame, &session->arena, &value, fault));
    if (value.type != VX_ARRAY)
        return take_message(session, &value, fault);
    for (size_t i = 0; i < value.size && session->verdict == VXC_KEEP; i++)
        VX_TRY(take_message(session, &value.items[i], fault));
    return VX_OK;
}

void vxc_session_take_frame(struct vxc_session *session, struct vx_str frame)
{
    struct vx_error fault;
    enum vx_code code = take_messages(session, frame, &fault);
    if (code == VX_OK)
        return;
    session->verdict = VXC_GIVE_UP;
    if (code == VX_CONFLICT)
        vxc_error_set(&session->cause, VOXSYNC_CONFLICT, "%s", fault.message);
    else
        vxc_blame_server(&session->cause, &fault);
}

void vxc_session_disconnect(struct vxc_session *session, const struct voxsync_error *cause)
{
    if (session->phase == VXC_ONLINE)
        announce(session, VOXSYNC_OFFLINE, cause);
    session->phase = VXC_GREETING;
    session->verdict = VXC_KEEP;
    session->productive = false;
    vxc_outbox_disconnect(&session->outbox);
}
