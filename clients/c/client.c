/* A client: a session, and the socket that is dialled for it again and again. */
#include <stdlib.h>
#include <sys/param.h>

#include "failure.h"
#include "socket.h"

/* Keeps a flood from holding up a game's frame. */
enum {
    ROUNDS_PER_POLL = 8
};

enum {
    RANDOM_ID_DIGITS = 32
};

static const uint32_t delays_ms[] = {20, 100, 200, 400, 800, 1600};
static const lws_retry_bo_t backoff = {
    .retry_ms_table = delays_ms,
    .retry_ms_table_count = LWS_ARRAY_SIZE(delays_ms),
    .jitter_percent = 100,
};

struct voxsync_client {
    struct vxc_session session;
    struct vxc_socket socket;
    uint32_t timeout_ms;
    bool polling;
    bool dialled;       /* A connection was started, and its end has not been dealt with. */
    uint16_t attempts;  /* Since the last productive connection. */
    int64_t dial_ms;    /* When to try next. */
    int64_t give_up_ms; /* When to stop trying; 0 before the first attempt. */
    struct voxsync_error setback; /* Why the last attempt or connection failed. */
    struct voxsync_error failure; /* Once set, the client is of no more use. */
};

static enum voxsync_code set_up(struct voxsync_client *client,
                                const struct voxsync_options *options, struct voxsync_error *error)
{
    struct vxc_session *session = &client->session;
    struct vxc_net *net = &client->socket.net;
    VXC_TRY(vxc_endpoint_init(&net->endpoint, &options->server, error));
    VXC_TRY(vxc_endpoint_descend(&net->endpoint, "document", options->document, error));
    VXC_TRY(vxc_name_set(&session->client_id, options->client_id, "client id", error));
    VXC_TRY(vxc_socket_open(&client->socket, session, error));
    if (!options->client_id &&
        lws_hex_random(net->context, session->client_id.text, RANDOM_ID_DIGITS + 1) != 0)
        return vxc_fail(error, VOXSYNC_BUSY, "the system gives no random numbers");
    session->options = *options;
    session->token = net->endpoint.token;
    vxc_outbox_init(&session->outbox, options->client_id != NULL);
    client->timeout_ms = options->server.timeout_ms;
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

static void give_up(struct voxsync_client *client, const struct voxsync_error *cause)
{
    client->failure = *cause;
    vxc_session_close(&client->session);
}

void voxsync_close(struct voxsync_client *client)
{
    if (!client)
        return;
    give_up(client, &(struct voxsync_error){VOXSYNC_MISUSE, "the client is being closed"});
    vxc_socket_close(&client->socket);
    free(client);
}

static enum voxsync_code pass_on(const struct voxsync_error *cause, struct voxsync_error *error)
{
    if (cause->code != VOXSYNC_OK)
        *error = *cause;
    return cause->code;
}

static enum voxsync_code check_can_poll(const struct voxsync_client *client,
                                        struct voxsync_error *error)
{
    if (client->polling)
        return vxc_fail(error, VOXSYNC_MISUSE, "a callback must not poll or block");
    return pass_on(&client->failure, error);
}

static struct vxc_recipient recipient(const struct voxsync_client *client, uint64_t tag)
{
    const struct voxsync_options *options = &client->session.options;
    return (struct vxc_recipient){options->on_done, options->context, tag};
}

enum voxsync_code voxsync_submit(struct voxsync_client *client, const char *commands, uint64_t tag,
                                 struct voxsync_error *error)
{
    VXC_TRY(pass_on(&client->failure, error));
    return vxc_outbox_submit(&client->session.outbox, commands, recipient(client, tag), error);
}

enum voxsync_code voxsync_group(struct voxsync_client *client, const char *group,
                                struct voxsync_error *error)
{
    return vxc_name_set(&client->session.outbox.group, group, "group", error);
}

enum voxsync_code voxsync_request(struct voxsync_client *client, const char *method,
                                  const char *params, uint64_t tag, struct voxsync_error *error)
{
    VXC_TRY(pass_on(&client->failure, error));
    return vxc_outbox_request(&client->session.outbox, method, params, recipient(client, tag),
                              error);
}

static void plan_next_connection(struct voxsync_client *client)
{
    struct vxc_session *session = &client->session;
    struct vxc_net *net = &client->socket.net;
    /* Merely getting in is not enough: a server with a full disk does that much. */
    if (session->productive) {
        client->attempts = 0;
        client->give_up_ms = vxc_deadline_ms(client->timeout_ms);
    }
    const struct voxsync_error *cause =
        session->verdict == VXC_KEEP ? &net->cause : &session->cause;
    if (session->verdict != VXC_REJOIN)
        client->setback = *cause;
    client->dialled = false;
    client->dial_ms =
        vxc_now_ms() + lws_retry_get_delay_ms(net->context, &backoff, &client->attempts, NULL);
    vxc_session_disconnect(session, cause);
}

static void time_out(struct voxsync_client *client)
{
    struct voxsync_error cause;
    if (client->setback.code == VOXSYNC_OK)
        vxc_net_blame_silence(&client->socket.net, client->timeout_ms, &cause);
    else
        vxc_error_set(&cause, client->setback.code, "gave up after %g s: %s",
                      client->timeout_ms / 1000.0, client->setback.message);
    give_up(client, &cause);
}

static bool is_stuck(const struct vxc_session *session)
{
    return session->phase != VXC_ONLINE && !session->productive;
}

static void run_round(struct voxsync_client *client, int64_t until_ms)
{
    struct vxc_session *session = &client->session;
    if (client->give_up_ms == 0)
        client->give_up_ms = vxc_deadline_ms(client->timeout_ms);
    if (!client->dialled && vxc_now_ms() >= client->dial_ms) {
        client->dialled = true;
        vxc_socket_dial(&client->socket);
    }
    if (!client->dialled)
        until_ms = MIN(until_ms, client->dial_ms);
    if (is_stuck(session))
        until_ms = MIN(until_ms, client->give_up_ms);
    if (!client->dialled || client->socket.net.open)
        vxc_socket_serve(&client->socket, until_ms);

    if (session->verdict == VXC_GIVE_UP)
        give_up(client, &session->cause);
    else if (client->dialled && !client->socket.net.open)
        plan_next_connection(client);
    else if (is_stuck(session) && vxc_now_ms() >= client->give_up_ms)
        time_out(client);
}

enum voxsync_code voxsync_poll(struct voxsync_client *client, int timeout_ms,
                               struct voxsync_error *error)
{
    VXC_TRY(check_can_poll(client, error));
    client->polling = true;
    int64_t until_ms = timeout_ms < 0 ? VXC_NEVER : vxc_now_ms() + timeout_ms;
    for (int round = 0; round < ROUNDS_PER_POLL; round++) {
        client->socket.moved = false;
        run_round(client, round == 0 ? until_ms : 0);
        if (!client->socket.moved || client->failure.code != VOXSYNC_OK)
            break;
    }
    client->polling = false;
    return pass_on(&client->failure, error);
}

enum voxsync_code voxsync_connect(struct voxsync_client *client, struct voxsync_error *error)
{
    VXC_TRY(check_can_poll(client, error));
    client->setback.code = VOXSYNC_OK;
    while (client->session.phase != VXC_ONLINE) {
        VXC_TRY(pass_on(&client->setback, error));
        VXC_TRY(voxsync_poll(client, -1, error));
    }
    return VOXSYNC_OK;
}

enum voxsync_code voxsync_drain(struct voxsync_client *client, size_t backlog_bytes,
                                struct voxsync_error *error)
{
    VXC_TRY(check_can_poll(client, error));
    while (client->session.outbox.backlog_bytes > backlog_bytes)
        VXC_TRY(voxsync_poll(client, -1, error));
    return VOXSYNC_OK;
}

struct answer {
    bool known;
    char *result;
    struct voxsync_error error;
};

static void keep_answer(void *context, const struct voxsync_outcome *outcome)
{
    struct answer *answer = context;
    answer->known = true;
    if (outcome->error)
        answer->error = *outcome->error;
    else if (!(answer->result = strdup(outcome->result)))
        (void)vxc_out_of_memory(&answer->error);
}

enum voxsync_code voxsync_call(struct voxsync_client *client, const char *method,
                               const char *params, char **result, struct voxsync_error *error)
{
    struct answer answer = {0};
    *result = NULL;
    VXC_TRY(check_can_poll(client, error));
    VXC_TRY(vxc_outbox_request(&client->session.outbox, method, params,
                               (struct vxc_recipient){keep_answer, &answer, 0}, error));
    /* A poll that fails has ended every request, and knows the better reason. */
    while (!answer.known)
        if (voxsync_poll(client, -1, error) != VOXSYNC_OK && !answer.result)
            return error->code;
    *result = answer.result;
    return pass_on(&answer.error, error);
}
