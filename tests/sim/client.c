#include "client.h"

#include <inttypes.h>
#include <xxhash.h>

#include "doc/pack.h"
#include "sim.h"
#include "support/check.h"
#include "sync/limits.h"

static void send_frame(struct client *client, struct vx_buf *msgpack)
{
    struct vx_buf frame = {0};
    vx_put_spelled(&frame, client->spelling, msgpack);
    vx_session_receive(client->connection->session, client->spelling, vx_buf_str(&frame), true);
    vx_buf_free(&frame);
    vx_buf_free(msgpack);
}

/* Frees the text. */
static struct vx_buf msgpack_of(struct vx_buf *json)
{
    struct vx_arena arena = {0};
    struct vx_buf msgpack = {0};
    struct vx_value value = parse_json(&arena, vx_buf_str(json));
    vx_put_value(&msgpack, &value);
    vx_arena_free(&arena);
    vx_buf_free(json);
    return msgpack;
}

static void send_text(struct client *client, struct vx_buf *json)
{
    struct vx_buf msgpack = msgpack_of(json);
    send_frame(client, &msgpack);
}

void close_connection(struct connection *connection)
{
    if (connection->session)
        vx_session_close(connection->session);
    *connection = (struct connection){0};
}

void client_connect(struct client *client, struct vx_hub *hub, bool wants_voxels)
{
    client->connection = &client->connections[client->connection == client->connections];
    close_connection(client->connection);
    client->connection->session = vx_session_open(hub, vx_str(SIM_DOC), client->connection);
    client->welcomed = client->greeted = false;
    client->requests_sent = client->requests_answered = 0;
    client->mirror.is_whole &= wants_voxels == client->wants_voxels;
    client->wants_voxels = wants_voxels;
    client->has_gaps = !wants_voxels;

    struct vx_buf hello = {0};
    print(&hello, "{'type':'hello','token':'%s','clientId':'same for all','area':'%s'",
          client->account->user, wants_voxels ? "all" : "none");
    if (client->wants_effects)
        print(&hello, ",'effects':true");
    if (client->mirror.is_whole)
        print(&hello, ",'resume':{'epoch':'%016" PRIx64 "','revision':%" PRIu64 "}", client->epoch,
              client->revision);
    print(&hello, "}");
    client->tally->resumes += client->mirror.is_whole;
    send_text(client, &hello);
}

struct submit *client_queue(struct client *client, const char *commands)
{
    struct vx_buf text = {0};
    print(&text, "[%s]", commands);
    struct submit submit = {.commands = msgpack_of(&text)};
    vx_buf_append(&client->account->submits, &submit, sizeof submit);
    return submit_of(client->account, last_seq(client->account));
}

static bool may_send(const struct client *client)
{
    const struct vx_session *session = client->connection->session;
    return session && client->welcomed && vx_session_wants_input(session);
}

void client_submit(struct client *client, unsigned limit)
{
    uint64_t queued = last_seq(client->account) - client->sent;
    if (!may_send(client) || queued == 0)
        return;
    size_t count = queued < limit ? queued : limit;
    struct vx_buf frame = {0};
    vx_put_array(&frame, count);
    for (size_t i = 0; i < count; i++) {
        vx_put_map(&frame, 3);
        vx_put_text(vx_key(&frame, "type"), "submit");
        vx_put_uint(vx_key(&frame, "seq"), ++client->sent);
        vx_buf_append_str(vx_key(&frame, "commands"),
                          vx_buf_str(&submit_of(client->account, client->sent)->commands));
    }
    send_frame(client, &frame);
}

void client_request(struct client *client, const char *method, uint64_t revision)
{
    if (!may_send(client))
        return;
    struct vx_buf request = {0};
    print(&request, "{'type':'request','id':'%u after %" PRIu64 "','method':'%s'",
          ++client->requests_sent, revision > client->ledger->revision ? client->sent : 0, method);
    if (revision <= client->ledger->revision)
        print(&request, ",'params':{'revision':%" PRIu64 "}", revision);
    print(&request, "}");
    send_text(client, &request);
}

void client_widen_area(struct client *client)
{
    /* Once the hello has had its `synced`, the next one is known to be for this change. */
    if (!may_send(client) || client->wants_voxels || !client->greeted)
        return;
    client->wants_voxels = true;
    client->mirror.is_whole = false;
    struct vx_buf message = {0};
    print(&message, "{'type':'area','area':'all'}");
    send_text(client, &message);
}

static void take_frame(struct client *client, struct vx_str frame)
{
    struct vx_arena arena = {0};
    struct vx_value value;
    struct vx_error error;
    assert_true(frame.size <= VX_MAX_FRAME_BYTES);
    client->tally->trace = XXH3_64bits_withSeed(frame.bytes, frame.size, client->tally->trace);
    assert_ok(vx_decode(client->spelling, frame, &arena, &value, &error), &error);
    if (value.type != VX_ARRAY)
        client_take(client, &value);
    for (size_t i = 0; value.type == VX_ARRAY && i < value.size; i++)
        client_take(client, &value.items[i]);
    vx_arena_free(&arena);
}

void client_read(struct client *client)
{
    struct connection *connection = client->connection;
    if (!connection->woken)
        return;
    connection->woken = false;
    struct vx_buf space = {0};
    struct vx_output output = vx_session_output(connection->session, &space);
    if (output.frame.size)
        take_frame(client, output.frame);
    vx_buf_free(&space);
    if (output.is_last)
        close_connection(connection);
}

bool client_is_current(const struct client *client)
{
    return client->connection->session && client->greeted && client->mirror.is_whole &&
           client->revision == client->ledger->revision &&
           client->acked == last_seq(client->account) &&
           client->requests_answered == client->requests_sent;
}
