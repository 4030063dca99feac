/* What each message from the server must satisfy. Above all, the ledger must already have it. */
#include "client.h"

#include "disk.h"
#include "support/check.h"
#include "sync/entry.h"

static uint64_t durable_revision_at(const struct client *client, const struct vx_value *map,
                                    const char *name)
{
    assert_in_range(number_at(map, name), 0, client->ledger->revision);
    return number_at(map, name);
}

/* The submits that are newly known as settled: none of them was rejected without a word, and each
 * of the others is at or below `revision`. */
static void settle_up_to(struct client *client, uint64_t seq, uint64_t revision)
{
    assert_in_range(seq, client->acked, client->account->settled);
    while (client->acked < seq) {
        const struct submit *submit = submit_of(client->account, ++client->acked);
        assert_int_equal(submit->rejection_seen, submit->rejected);
        assert_in_range(submit->revision, 0, revision);
        client->tally->reverts += submit->may_idle && submit->revision;
    }
}

static void on_rejected(struct client *client, const struct vx_value *message)
{
    struct submit *submit = submit_of(client->account, number_at(message, "seq"));
    assert_true(submit->rejected);
    client->tally->rejections += !submit->rejection_seen;
    submit->rejection_seen = true;
}

static void on_welcome(struct client *client, const struct vx_value *message)
{
    const struct vx_value *rejected = field(message, "rejected");
    client->welcomed = true;
    vx_mirror_drop_incoming(&client->mirror);
    client->epoch = hex_at(message, "epoch");
    client->sent = number_at(message, "seq");
    assert_true(ledger_has_epoch(client->ledger, client->epoch));
    assert_int_equal(number_at(message, "peer"), client->account->peer);
    for (size_t i = 0; i < rejected->size; i++)
        on_rejected(client, &rejected->items[i]);
    settle_up_to(client, client->sent, durable_revision_at(client, message, "revision"));
}

static void on_ack(struct client *client, const struct vx_value *message)
{
    assert_in_range(number_at(message, "revision"), 0, client->revision);
    settle_up_to(client, number_at(message, "seq"), number_at(message, "revision"));
}

static void on_state(struct client *client, const struct vx_value *message)
{
    static const struct vx_doc nothing;
    struct vx_mirror *mirror = &client->mirror;
    struct vx_error error;
    assert_false(mirror->is_whole); /* No history is ever lost here, so each resume holds. */
    assert_true(durable_revision_at(client, message, "revision") >= client->revision);
    client->revision = number_at(message, "revision");
    assert_ok(vx_mirror_take_state(mirror, message, &error), &error);
    if (!optional_at(message, "more"))
        assert_ok(vx_mirror_begin(mirror, &nothing, &mirror->area, &error), &error);
    client->tally->states++;
}

static void on_chunks(struct client *client, const struct vx_value *message)
{
    const struct vx_value *chunks = field(message, "chunks");
    struct vx_error error;
    assert_false(client->mirror.is_whole);
    for (struct vx_value *chunk = chunks->items; chunk < chunks->items + chunks->size; chunk++) {
        assert_true(vx_box_contains(box_at(message), vx_cube(vx_point_in(chunk->items), 1)));
        chunk->items[3].type = VX_BIN; /* In JSON too: the mirror's `inflate` knows. */
    }
    assert_ok(vx_mirror_take_chunks(&client->mirror, message, &error), &error);
}

static void on_area(struct client *client, const struct vx_value *message)
{
    assert_true(client->wants_voxels && vx_field_is(message, "area", "all"));
    client->has_gaps = false;
}

static void on_alive(struct client *client, const struct vx_value *message)
{
    assert_true(client->welcomed && message->size == 1);
}

static void on_synced(struct client *client, const struct vx_value *message)
{
    assert_int_equal(number_at(message, "revision"), client->revision);
    client->mirror.is_whole = client->greeted = true;
    client->has_gaps = !client->wants_voxels;
}

static void on_revisions(struct client *client, const struct vx_value *message)
{
    uint64_t last = durable_revision_at(client, message, "last");
    const struct vx_value *entries = field(message, "entries");
    struct vx_error error;
    bool was_synced = client->mirror.is_whole;
    assert_true(last > client->revision);
    if (!client->has_gaps)
        assert_int_equal(entries->size, last - client->revision);
    for (size_t i = 0; i < entries->size; i++) {
        const struct vx_value *entry = &entries->items[i];
        struct vx_value commands = {VX_ARRAY, entry->size - VX_ENTRY_HEAD_ITEMS,
                                    .items = entry->items + VX_ENTRY_HEAD_ITEMS};
        assert_ok(vx_mirror_take_commands(&client->mirror, &commands, &error), &error);
    }
    client->revision = last;
    client->tally->stale_revisions += was_synced && !client->mirror.is_whole;
}

/* The id is "N after SEQ": the request is the connection's Nth, and must see that submit. */
static void on_response(struct client *client, const struct vx_value *message)
{
    char id[48], *rest = NULL;
    COPY_TEXT(id, str_at(message, "id"));
    assert_int_equal(strtoull(id, &rest, 10), ++client->requests_answered);
    if (vx_field(message, "error")) {
        assert_same_bytes(str_at(field(message, "error"), "message"), vx_str(DISK_FAULT));
        return;
    }
    const struct vx_value *result = field(message, "result");
    uint64_t revision = durable_revision_at(client, result, "revision");
    uint64_t seq = strtoull(rest + strlen(" after "), NULL, 10);
    assert_in_range(seq, 0, client->acked);
    assert_true(!seq || submit_of(client->account, seq)->revision <= revision);
    if (vx_field(result, "digest"))
        assert_int_equal(hex_at(result, "digest"), ledger_digest(client->ledger, revision));
    client->tally->responses++;
}

/* A peer's number is shown only once it is on disk. */
static void on_peers(struct client *client, const struct vx_value *message)
{
    const struct vx_value *joined = field(message, "joined");
    assert_true(client->greeted);
    for (const struct vx_value *peer = joined->items; peer < joined->items + joined->size; peer++) {
        const struct account *account = client->ledger->accounts;
        while (!vx_field_is(peer, "user", account->user))
            assert_true(++account < client->ledger->accounts + ACCOUNTS);
        assert_int_equal(number_at(peer, "peer"), account->peer);
    }
}

/* No client here has a state, so they only hear that of a returning peer cleared. */
static void on_presence(struct client *client, const struct vx_value *message)
{
    const struct vx_value *states = field(message, "states");
    assert_true(client->greeted);
    for (size_t i = 0; i < states->size; i++)
        assert_int_equal(states->items[i].items[1].type, VX_NIL);
}

static void on_error(struct client *client, const struct vx_value *message)
{
    require(vx_field_is(message, "message", DISK_FAULT) ||
                vx_field_is(message, "message", "the server is stopping") ||
                vx_field_is(message, "message", "a newer connection has this clientId"),
            "error: %.*s", VX_QUOTE(str_at(message, "message")));
    client->tally->errors++;
}

static const struct {
    const char *type;
    void (*take)(struct client *client, const struct vx_value *message);
} handlers[] = {
    {"welcome", on_welcome},   {"state", on_state},         {"chunks", on_chunks},
    {"synced", on_synced},     {"revisions", on_revisions}, {"ack", on_ack},
    {"rejected", on_rejected}, {"response", on_response},   {"error", on_error},
    {"peers", on_peers},       {"presence", on_presence},   {"area", on_area},
    {"alive", on_alive},
};

void client_take(struct client *client, const struct vx_value *message)
{
    size_t row = 0;
    while (!vx_field_is(message, "type", handlers[row].type))
        require(++row < COUNT_OF(handlers), "no message is \"%.*s\"",
                VX_QUOTE(str_at(message, "type")));
    handlers[row].take(client, message);
    if (client->mirror.is_whole && client->wants_voxels) {
        assert_int_equal(digest_in(client->mirror.doc, NULL),
                         ledger_digest(client->ledger, client->revision));
        client->tally->mirror_checks++;
    }
}
