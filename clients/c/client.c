/* Opening, polling and closing. */
#include "client.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/random.h>

#include <libdeflate.h>

enum {
    /* These keep a flood from holding up a game's frame. */
    ROUNDS_PER_POLL = 8,
    POLL_MS = 4,

    SAVE_RETRY_MS = 1000,
    SYNC_MS = 1000,
};

static enum voxsync_code make_replica(struct voxsync_client *client,
                                      const struct voxsync_options *options,
                                      struct voxsync_error *error)
{
    struct vx_replica_options asked = {
        .document = vx_str(options->document),
        .token = vx_str(options->server.token ? options->server.token : ""),
        .client_id = vx_str(options->client_id ? options->client_id : ""),
        .mirrors = options->copy,
        .lists_revisions = options->on_revision,
        .wants_effects = options->effects,
        .asks_for_tokens = options->on_token,
        .keeps = options->edits_file,
        .timeout_ms = options->server.timeout_ms,
        .check_ms = options->check_ms,
        .inflate = vxc_inflate,
        .notify = vxc_on_event,
        .context = client,
    };
    VXC_TRY(vxc_read_area(options->area, &asked.area, error));
    if (getentropy(asked.random, sizeof asked.random) != 0)
        return vxc_fail(error, VOXSYNC_BUSY, "the system gives no random numbers");
    client->inflater = libdeflate_alloc_decompressor();
    client->socket.replica = client->replica = vx_replica_new(&asked);
    return client->replica && client->inflater ? VOXSYNC_OK : vxc_out_of_memory(error);
}

static enum voxsync_code set_up(struct voxsync_client *client,
                                const struct voxsync_options *options, struct voxsync_error *error)
{
    struct vxc_endpoint *endpoint = &client->socket.net.endpoint;
    struct voxsync_server server = options->server;
    /* A socket's token travels in the hello, and the endpoint's is not used. */
    if (!server.token && options->on_token)
        server.token = "none";
    VXC_TRY(vxc_endpoint_init(endpoint, &server, error));
    VXC_TRY(vxc_endpoint_descend(endpoint, "document", options->document, error));
    if (options->client_id)
        VXC_TRY(vxc_check_name(options->client_id, "client id", error));
    if (!options->copy && (options->on_update || options->area.kind == VOXSYNC_AREA_BOX))
        return vxc_fail(error, VOXSYNC_MISUSE, "on_update and area need the option copy");
    VXC_TRY(make_replica(client, options, error));
    VXC_TRY(vxc_socket_open(&client->socket, error));
    if (options->edits_file)
        VXC_TRY(vxc_edits_open(&client->edits, options->edits_file, client->replica, error));
    client->options = *options;
    return VOXSYNC_OK;
}

enum voxsync_code voxsync_open(const struct voxsync_options *options,
                               struct voxsync_client **client, struct voxsync_error *error)
{
    *client = calloc(1, sizeof **client);
    if (!*client)
        return vxc_out_of_memory(error);
    enum voxsync_code code = set_up(*client, options, error);
    if (code != VOXSYNC_OK) {
        voxsync_close(*client);
        *client = NULL;
    }
    return code;
}

/* What waits for a server that is there is soon on the server's disk, so that is not synced. */
static bool needs_sync(const struct voxsync_client *client)
{
    return client->edits.is_unsynced && !client->is_online &&
           vx_replica_progress(client->replica).open_submits;
}

static void write_edits(struct voxsync_client *client, bool syncs)
{
    struct voxsync_error error;
    client->save_ms = 0;
    if (vxc_edits_save(&client->edits, client->replica, syncs, &error) == VOXSYNC_OK)
        return;
    client->save_ms = vxc_now_ms() + SAVE_RETRY_MS;
    bool was_calling_back = client->is_calling_back;
    client->is_calling_back = true;
    vxc_tell_status(client, VOXSYNC_UNSAVED, vx_replica_progress(client->replica).revision, &error);
    client->is_calling_back = was_calling_back;
}

void vxc_save(struct voxsync_client *client)
{
    if (!client->edits.is_open || vxc_now_ms() < client->save_ms)
        return;
    bool syncs = needs_sync(client) && vxc_now_ms() >= client->sync_ms;
    if (syncs)
        client->sync_ms = vxc_now_ms() + SYNC_MS;
    write_edits(client, syncs);
}

void voxsync_close(struct voxsync_client *client)
{
    static const struct voxsync_error closing = {VOXSYNC_MISUSE, "the client is being closed"};
    if (!client)
        return;
    client->is_calling_back = true;
    client->failure = closing;
    if (client->replica) {
        struct vx_cause cause = vxc_cause_of(&closing);
        vx_replica_stop(client->replica, &cause);
        write_edits(client, vx_replica_progress(client->replica).open_submits > 0);
    }
    vxc_edits_close(&client->edits);
    vxc_socket_close(&client->socket);
    vx_replica_free(client->replica);
    libdeflate_free_decompressor(client->inflater);
    vx_arena_free(&client->arena);
    vx_buf_free(&client->text);
    free(client);
}

static enum voxsync_code check_can_poll(const struct voxsync_client *client,
                                        struct voxsync_error *error)
{
    if (client->is_calling_back)
        return vxc_fail(error, VOXSYNC_MISUSE, "a callback must not poll or block");
    return vxc_pass_on(&client->failure, error);
}

static void run_round(struct voxsync_client *client, int64_t until_ms)
{
    int64_t due_ms = vx_replica_tick(client->replica, vxc_now_ms());
    until_ms = MIN(until_ms, due_ms);
    vxc_save(client);
    if (client->save_ms)
        until_ms = MIN(until_ms, client->save_ms);
    else if (needs_sync(client))
        until_ms = MIN(until_ms, client->sync_ms);
    bool has_ended = client->failure.code != VOXSYNC_OK;
    vxc_socket_serve(&client->socket, client->had_news || has_ended ? 0 : until_ms);
}

enum voxsync_code voxsync_poll(struct voxsync_client *client, int timeout_ms,
                               struct voxsync_error *error)
{
    VXC_TRY(check_can_poll(client, error));
    client->is_calling_back = true;
    client->had_news = false;
    int64_t until_ms = timeout_ms < 0 ? VXC_NEVER : vxc_now_ms() + timeout_ms;
    if (timeout_ms)
        vxc_tell_updates(client);
    client->socket.moved = false;
    run_round(client, until_ms);
    /* The first round counts too, unless it may have waited. */
    until_ms = (timeout_ms ? vxc_now_ms() : until_ms) + POLL_MS;
    for (int round = 1; round < ROUNDS_PER_POLL && client->socket.moved && vxc_now_ms() < until_ms;
         round++) {
        client->socket.moved = false;
        run_round(client, 0);
    }
    vxc_tell_updates(client);
    vxc_save(client);
    client->is_calling_back = false;
    return vxc_pass_on(&client->failure, error);
}

struct voxsync_progress voxsync_get_progress(const struct voxsync_client *client)
{
    struct vx_progress progress = vx_replica_progress(client->replica);
    return (struct voxsync_progress){progress.status == VX_ONLINE,
                                     progress.is_synced,
                                     progress.is_clipped,
                                     progress.revision,
                                     client->peer,
                                     progress.open_submits};
}

enum voxsync_code voxsync_connect(struct voxsync_client *client, struct voxsync_error *error)
{
    VXC_TRY(check_can_poll(client, error));
    client->setback.code = VOXSYNC_OK;
    while (!vx_replica_progress(client->replica).is_synced) {
        VXC_TRY(vxc_pass_on(&client->setback, error));
        VXC_TRY(voxsync_poll(client, -1, error));
    }
    return VOXSYNC_OK;
}

enum voxsync_code voxsync_drain(struct voxsync_client *client, size_t backlog_bytes,
                                struct voxsync_error *error)
{
    VXC_TRY(check_can_poll(client, error));
    while (vx_replica_progress(client->replica).open_bytes > backlog_bytes)
        VXC_TRY(voxsync_poll(client, -1, error));
    return VOXSYNC_OK;
}

enum voxsync_code voxsync_call(struct voxsync_client *client, const char *method,
                               const char *params, char **result, struct voxsync_error *error)
{
    *result = NULL;
    VXC_TRY(check_can_poll(client, error));
    VXC_TRY(voxsync_request(client, method, params, 0, error));
    client->call = (struct vxc_call){.number = client->requests_queued};
    /* A poll that fails has ended every request, and knows the better reason. */
    while (client->requests_ended < client->call.number)
        if (voxsync_poll(client, -1, error) != VOXSYNC_OK && !client->call.result)
            return error->code;
    *result = client->call.result;
    return vxc_pass_on(&client->call.error, error);
}
