/* Takes the server's frames. */
#include "doc/digest.h"
#include "doc/pack.h"
#include "sync/replica/core.h"

/* Has the rest of the frame dropped, and a fresh state fetched. */
static enum vx_code diverge(struct vx_replica *replica, const struct vx_error *fault)
{
    struct vx_cause cause = {VX_BLAME_REFUSAL, *fault};
    replica->mirror.is_whole = false;
    vx_view_drop(&replica->view);
    if (fault->code != VX_BUSY) {
        vx_error_set(&cause.error, VX_CONFLICT, "the copy differs from the server's: %s",
                     fault->message);
        vx_notify(replica, (struct vx_event){VX_EVENT_DIVERGED, .revision = replica->revision,
                                             .cause = &cause});
    }
    vx_reconnect(replica, &cause);
    return VX_OK;
}

static enum vx_code take_welcome(struct vx_replica *replica, const struct vx_value *message,
                                 struct vx_error *fault)
{
    struct vx_line *line = &replica->line;
    struct vx_str epoch = {0};
    VX_TRY(vx_get_name(message, "epoch", VX_REQUIRED, &epoch, fault));
    VX_TRY(vx_get_count(message, "revision", VX_REQUIRED, &line->welcome_revision, fault));
    VX_TRY(vx_get_count(message, "peer", VX_REQUIRED, &replica->peer, fault));
    vx_name_set(&line->epoch, epoch);
    line->is_welcomed = true;
    replica->token_is_fresh = false;
    vx_buf_reset(&replica->welcome);
    vx_put_value(&replica->welcome, message);
    VX_TRY(vx_buf_check(&replica->welcome, fault));
    vx_notify(replica, (struct vx_event){VX_EVENT_WELCOME, .value = message});
    return VX_OK;
}

/* The welcome's epoch counts only from here: until then the server may still refuse to resume. What
 * the welcome has settled stays in the view until the mirror has it. */
static enum vx_code reach(struct vx_replica *replica, uint64_t revision, struct vx_error *fault)
{
    struct vx_line *line = &replica->line;
    struct vx_value welcome;
    replica->revision = revision;
    if (line->phase != VX_JOINING)
        return VX_OK;
    replica->epoch = line->epoch;
    if (revision < line->welcome_revision)
        return VX_OK;
    line->phase = VX_JOINED;
    VX_TRY(vx_value_parse(vx_buf_str(&replica->welcome), &replica->arena, &welcome, fault));
    return vx_settle_by_welcome(replica, &welcome, fault);
}

static enum vx_code begin_mirror(struct vx_replica *replica, struct vx_error *fault)
{
    struct vx_doc *shown = NULL;
    VX_TRY(vx_replica_view(replica, &shown, fault));
    enum vx_code code = vx_mirror_begin(&replica->mirror, shown, &replica->line.served_area, fault);
    vx_view_drop(&replica->view);
    return code;
}

static enum vx_code take_state(struct vx_replica *replica, const struct vx_value *message,
                               struct vx_error *fault)
{
    uint64_t revision = 0;
    bool has_more = false;
    VX_TRY(vx_get_count(message, "revision", VX_REQUIRED, &revision, fault));
    VX_TRY(vx_get_bool(message, "more", &has_more, fault));
    /* This state follows a `reset`, and the revisions that it passes over are still to be had. */
    if (vx_only_follows(replica) && replica->line.has_revisions) {
        if (revision != replica->revision)
            vx_reconnect(replica, NULL);
        return VX_OK;
    }
    if (replica->options.mirrors) {
        vx_view_drop(&replica->view);
        VX_TRY(vx_mirror_take_state(&replica->mirror, message, fault));
        if (has_more)
            return VX_OK;
        VX_TRY(begin_mirror(replica, fault));
    }
    bool skips = replica->options.lists_revisions && replica->epoch.size &&
                 (vx_only_follows(replica) || revision != replica->revision);
    VX_TRY(reach(replica, revision, fault));
    if (skips && replica->status != VX_STOPPED)
        vx_notify(replica, (struct vx_event){VX_EVENT_SKIPPED, .revision = revision});
    if (vx_only_follows(replica))
        vx_reconnect(replica, NULL);
    return VX_OK;
}

static enum vx_code take_chunks(struct vx_replica *replica, const struct vx_value *message,
                                struct vx_error *fault)
{
    if (!replica->options.mirrors)
        return VX_OK;
    vx_view_drop(&replica->view);
    replica->owes_synced = true;
    /* A large world may take longer than the timeout. */
    replica->give_up.is_set = false;
    return vx_mirror_take_chunks(&replica->mirror, message, fault);
}

static enum vx_code take_area(struct vx_replica *replica, const struct vx_value *message,
                              struct vx_error *fault)
{
    struct vx_area *area = &replica->line.served_area;
    VX_TRY(vx_read_area(vx_field(message, "area"), area, fault));
    vx_view_drop(&replica->view);
    return replica->options.mirrors ? vx_mirror_set_area(&replica->mirror, area, fault) : VX_OK;
}

static enum vx_code take_synced(struct vx_replica *replica, const struct vx_value *message,
                                struct vx_error *fault)
{
    uint64_t revision = 0;
    VX_TRY(vx_get_count(message, "revision", VX_REQUIRED, &revision, fault));
    replica->is_clipped = false;
    VX_TRY(vx_get_bool(message, "clipped", &replica->is_clipped, fault));
    if (!replica->mirror.is_whole)
        vx_view_drop(&replica->view);
    replica->owes_synced |= !replica->mirror.is_whole;
    replica->mirror.is_whole = !replica->mirror.awaits_state;
    VX_TRY(reach(replica, revision, fault));
    if (replica->status == VX_CONNECTING) {
        replica->status = VX_ONLINE;
        replica->line.is_productive |= !replica->queue.bytes;
        replica->owes_synced = true;
        vx_plan_check(replica);
        vx_notify(replica,
                  (struct vx_event){VX_EVENT_STATUS, .status = VX_ONLINE, .revision = revision});
    }
    vx_tell_synced(replica);
    return VX_OK;
}

static enum vx_code follow(struct vx_replica *replica, uint64_t peer, uint64_t seq,
                           const struct vx_value *commands, struct vx_error *fault)
{
    if (seq && peer == replica->peer)
        return vx_view_land(&replica->view, &replica->mirror, &replica->queue, seq, commands,
                            fault);
    return vx_view_follow(&replica->view, &replica->mirror, &replica->queue, commands, fault);
}

static enum vx_code take_entry(struct vx_replica *replica, const struct vx_value *entry,
                               bool is_next, struct vx_error *fault)
{
    if (entry->type != VX_ARRAY || entry->size < 2 || entry->items[0].type != VX_INT ||
        entry->items[1].type != VX_INT)
        return vx_fail_at(fault, "entries", VX_INVALID, "expected [peer, seq, command, ...]");
    struct vx_value commands = {VX_ARRAY, entry->size - 2, .items = entry->items + 2};
    uint64_t peer = (uint64_t)entry->items[0].integer, seq = (uint64_t)entry->items[1].integer;
    if (replica->options.mirrors && follow(replica, peer, seq, &commands, fault) != VX_OK)
        return diverge(replica, fault);
    replica->revision += is_next;
    if (replica->options.lists_revisions)
        vx_notify(replica,
                  (struct vx_event){VX_EVENT_REVISION, .revision = is_next ? replica->revision : 0,
                                    .peer = peer, .seq = seq, .value = &commands});
    return VX_OK;
}

static enum vx_code take_revisions(struct vx_replica *replica, const struct vx_value *message,
                                   struct vx_error *fault)
{
    struct vx_line *line = &replica->line;
    const struct vx_value *entries = NULL;
    uint64_t last = 0;
    bool has_all = line->served_area.kind == VX_AREA_ALL;
    VX_TRY(vx_get_count(message, "last", VX_REQUIRED, &last, fault));
    VX_TRY(vx_get(message, "entries", VX_REQUIRED, VX_ARRAY, &entries, fault));
    if (has_all && replica->revision + entries->size != last)
        return vx_fail_at(fault, "entries", VX_INVALID, "do not follow the last revision");
    line->is_productive |= entries->size && (replica->options.mirrors || has_all);
    line->has_revisions = true;
    for (size_t i = 0; i < entries->size && line->is_welcomed; i++)
        VX_TRY(take_entry(replica, &entries->items[i], has_all, fault));
    return line->is_welcomed ? reach(replica, last, fault) : VX_OK;
}

static enum vx_code take_checked(struct vx_replica *replica, const struct vx_value *message,
                                 struct vx_error *fault)
{
    struct vx_work work = vx_blocking_work(NULL, fault);
    char text[VX_DIGEST_DIGITS + 1];
    uint64_t digest = 0;
    vx_plan_check(replica);
    if (!replica->options.mirrors || replica->mirror.awaits_state)
        return VX_OK;
    VX_TRY(vx_digest(replica->mirror.doc, NULL, &work, &digest));
    vx_spell_digest(digest, text);
    if (vx_field_is(message, "digest", text))
        return VX_OK;
    vx_error_set(fault, VX_CONFLICT, "its digest is %s", text);
    return diverge(replica, fault);
}

static enum vx_code take_peers(struct vx_replica *replica, const struct vx_value *message,
                               struct vx_error *fault)
{
    (void)fault;
    vx_notify(replica, (struct vx_event){VX_EVENT_PEERS, .value = message});
    return VX_OK;
}

static enum vx_code take_expiring(struct vx_replica *replica, const struct vx_value *message,
                                  struct vx_error *fault)
{
    (void)message, (void)fault;
    replica->ask_token = vx_timer_in(0);
    return VX_OK;
}

static enum vx_code take_error(struct vx_replica *replica, const struct vx_value *message,
                               struct vx_error *fault)
{
    struct vx_cause cause;
    bool may_retry = false;
    VX_TRY(vx_get_bool(message, "retry", &may_retry, fault));
    VX_TRY(vx_read_cause(message, &cause, fault));
    vx_take_refusal(replica, &cause, may_retry);
    return VX_OK;
}

static const struct {
    const char *type;
    vx_taker *take;
} takers[] = {
    {"revisions", take_revisions},  {"ack", vx_take_ack},           {"chunks", take_chunks},
    {"presence", take_peers},       {"peers", take_peers},          {"synced", take_synced},
    {"rejected", vx_take_rejected}, {"response", vx_take_response}, {"area", take_area},
    {"welcome", take_welcome},      {"state", take_state},          {"checked", take_checked},
    {"expiring", take_expiring},    {"error", take_error},
};

/* Passes over `alive`, and the types of later servers. */
static enum vx_code take_message(struct vx_replica *replica, const struct vx_value *message,
                                 struct vx_error *fault)
{
    struct vx_str type = {0};
    VX_TRY(vx_get_str(message, "type", VX_REQUIRED, &type, fault));
    for (size_t i = 0; i < sizeof takers / sizeof *takers; i++) {
        vx_taker *take = takers[i].take;
        if (!vx_str_is(type, takers[i].type))
            continue;
        if (take != take_error && replica->line.is_welcomed == (take == take_welcome))
            return vx_fail(fault, VX_INVALID, "expected one welcome, before all else");
        return take(replica, message, fault);
    }
    return VX_OK;
}

static enum vx_code take_messages(struct vx_replica *replica, struct vx_str frame,
                                  struct vx_error *fault)
{
    struct vx_value value;
    vx_arena_reset(&replica->arena);
    VX_TRY(vx_value_parse(frame, &replica->arena, &value, fault));
    if (value.type != VX_ARRAY)
        return take_message(replica, &value, fault);
    for (size_t i = 0; i < value.size && replica->line.phase != VX_IDLE; i++)
        VX_TRY(take_message(replica, &value.items[i], fault));
    return VX_OK;
}

/* Until it has the hello, the server knows no spelling, and says in JSON that it is stopping or
 * that the hello is late. */
static bool is_early_farewell(struct vx_str frame)
{
    struct vx_str start = vx_str("{\"type\":\"error\"");
    return frame.size > start.size && memcmp(frame.bytes, start.bytes, start.size) == 0;
}

void vx_replica_take_frame(struct vx_replica *replica, uint32_t connection, struct vx_str frame)
{
    static const struct vx_cause early = {
        VX_BLAME_NETWORK, {VX_BUSY, .message = "the server hung up before it had the hello"}};
    struct vx_cause cause = {.blame = VX_BLAME_REFUSAL};
    if (connection != replica->connection || replica->line.phase < VX_GREETING)
        return;
    if (!replica->line.is_welcomed && is_early_farewell(frame)) {
        vx_reconnect(replica, &early);
        return;
    }
    vx_note_frame(replica);
    enum vx_code code = take_messages(replica, frame, &cause.error);
    if (code == VX_BUSY) {
        diverge(replica, &cause.error);
    } else if (code == VX_CONFLICT || code == VX_FORBIDDEN) {
        vx_replica_stop(replica, &cause);
    } else if (code != VX_OK) {
        struct vx_cause breach = {.blame = VX_BLAME_PROTOCOL};
        vx_error_set(&breach.error, code, "bad message from the server: %s", cause.error.message);
        vx_replica_stop(replica, &breach);
    }
}
