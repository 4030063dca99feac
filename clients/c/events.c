/* From the replica's events to the socket and the application's callbacks. */
#include "client.h"

void vxc_tell_status(struct voxsync_client *client, enum voxsync_status status, uint64_t revision,
                     const struct voxsync_error *cause)
{
    if (client->options.on_status)
        client->options.on_status(client->options.context,
                                  &(struct voxsync_change){status, revision, cause});
}

/* To leave something out would go unnoticed, so the client ends if there is no memory for it. */
static const char *spell(struct voxsync_client *client, const struct vx_value *value)
{
    struct vx_cause cause = {.blame = VX_BLAME_REFUSAL};
    if (vxc_spell(&client->text, value, &cause.error) == VX_OK)
        return client->text.bytes;
    vx_replica_stop(client->replica, &cause);
    return "null";
}

static void on_status(struct voxsync_client *client, const struct vx_event *event,
                      const struct voxsync_error *cause)
{
    bool was_online = client->is_online;
    client->is_online = event->status == VX_ONLINE;
    if (!cause) {
        vxc_tell_status(client, VOXSYNC_ONLINE, event->revision, NULL);
    } else if (event->status == VX_CONNECTING) {
        client->setback = *cause;
        if (was_online)
            vxc_tell_status(client, VOXSYNC_OFFLINE, event->revision, cause);
    } else if (client->failure.code == VOXSYNC_OK) {
        client->failure = *cause;
    }
}

static void on_outcome(struct voxsync_client *client, const struct vx_event *event,
                       const struct voxsync_error *cause)
{
    struct voxsync_outcome outcome = {event->tag, cause, event->revision,
                                      .left_alone = event->left_alone};
    bool is_request = event->kind == VX_EVENT_ANSWERED;
    if (is_request && ++client->requests_ended == client->call.number) {
        if (cause)
            client->call.error = *cause;
        else if (!(client->call.result = strdup(spell(client, event->value))))
            (void)vxc_out_of_memory(&client->call.error);
    } else if (client->options.on_done) {
        if (is_request && !cause)
            outcome.result = spell(client, event->value);
        if (!is_request && cause)
            outcome.commands = spell(client, event->value);
        client->options.on_done(client->options.context, &outcome);
    }
}

static void dispatch(struct voxsync_client *client, const struct vx_event *event,
                     const struct voxsync_error *cause)
{
    const struct voxsync_options *options = &client->options;
    switch (event->kind) {
    case VX_EVENT_DIAL:
    case VX_EVENT_HANG_UP:
        client->socket.wanted = event->kind == VX_EVENT_DIAL ? event->connection : 0;
        return;
    case VX_EVENT_TOKEN:
        options->on_token(options->context);
        break;
    case VX_EVENT_STATUS:
        on_status(client, event, cause);
        break;
    case VX_EVENT_WELCOME:
        client->peer = (uint64_t)vx_field(event->value, "peer")->integer;
        break;
    case VX_EVENT_SYNCED:
        if (options->copy)
            vxc_tell_status(client, VOXSYNC_SYNCED, event->revision, NULL);
        break;
    case VX_EVENT_SUBMITTED:
    case VX_EVENT_ANSWERED:
        on_outcome(client, event, cause);
        break;
    case VX_EVENT_REVISION:
        options->on_revision(options->context,
                             &(struct voxsync_revision){event->revision, event->peer, event->seq,
                                                        spell(client, event->value)});
        break;
    case VX_EVENT_SKIPPED:
    case VX_EVENT_DIVERGED:
        vxc_tell_status(client, cause ? VOXSYNC_DIVERGED : VOXSYNC_SKIPPED, event->revision, cause);
        break;
    case VX_EVENT_PEERS:
        if (options->on_peers)
            options->on_peers(options->context, spell(client, event->value));
        break;
    }
    client->had_news = true;
}

void vxc_on_event(void *client, const struct vx_event *event)
{
    struct voxsync_error cause;
    if (event->cause)
        vxc_tell_cause(event->cause, &cause);
    dispatch(client, event, event->cause ? &cause : NULL);
}
