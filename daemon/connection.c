#include "daemon/connection.h"

#include <utlist.h>
#include <uv.h>

#include "daemon/drain.h"

enum {
    FLUSH_NS = 250000
};

struct vx_connection *vx_connection_open(struct lws *wsi, struct vx_str name)
{
    struct vx_connection *connection = calloc(1, sizeof *connection);
    if (!connection)
        return NULL;
    connection->owner = vx_connections_of(wsi);
    connection->wsi = wsi;
    vx_client_address(&connection->owner->proxies, wsi, connection->address);
    connection->session = vx_session_open(connection->owner->hub, name, connection);
    if (!connection->session) {
        free(connection);
        return NULL;
    }
    DL_APPEND(connection->owner->all, connection);
    lws_set_opaque_user_data(wsi, connection);
    vx_drain_screen(connection);
    return connection;
}

static void take_off_due(struct vx_connection *connection)
{
    if (connection->is_due)
        DL_DELETE2(connection->owner->due, connection, prev_due, next_due);
    connection->is_due = false;
}

void vx_connection_close(struct lws *wsi)
{
    struct vx_connection *connection = lws_get_opaque_user_data(wsi);
    if (!connection)
        return;
    lws_set_opaque_user_data(wsi, NULL);
    vx_transfer_end(connection->transfer);
    vx_session_close(connection->session);
    take_off_due(connection);
    DL_DELETE(connection->owner->all, connection);
    free(connection);
}

void vx_connection_wake(struct vx_connection *connection)
{
    if (connection->is_due)
        return;
    /* One frame a turn, so that a peer with much to fetch holds up nobody. */
    if (connection->owner->flushing) {
        lws_callback_on_writable(connection->wsi);
        return;
    }
    connection->is_due = true;
    DL_APPEND2(connection->owner->due, connection, prev_due, next_due);
}

/* Input is paused here and not where it arrives: libwebsockets would copy the rest of that read. */
static void pace(struct vx_connection *connection)
{
    bool pause = connection->transfer ? !vx_transfer_wants_input(connection->transfer)
                                      : !vx_session_wants_input(connection->session);
    if (pause != connection->is_paused)
        lws_rx_flow_control(connection->wsi, !pause);
    connection->is_paused = pause;
}

/* Sending to a crowd takes milliseconds. If edits were read and committed only between such rounds,
 * each would take three of them to arrive, not one. Sending still gets half of a busy loop. */
void vx_connections_flush(struct vx_connections *connections)
{
    if (!connections->due) {
        connections->interrupted_ns = 0;
        return;
    }
    uint64_t now_ns = uv_hrtime();
    uint64_t pause_ns = connections->interrupted_ns ? now_ns - connections->interrupted_ns : 0;
    uint64_t until_ns = now_ns + FLUSH_NS + pause_ns;
    connections->flushing = true;
    for (; connections->due && now_ns < until_ns; now_ns = uv_hrtime()) {
        struct vx_connection *connection = connections->due;
        take_off_due(connection);
        /* Most sockets can take a frame at once. Asking first would cost two system calls. */
        if (connection->is_socket && !lws_partial_buffered(connection->wsi))
            vx_socket_send(connection);
        else
            lws_callback_on_writable(connection->wsi);
        pace(connection);
    }
    connections->flushing = false;
    connections->interrupted_ns = connections->due ? now_ns : 0;
}

struct vx_output vx_connection_output(struct vx_connection *connection)
{
    static const char room[LWS_PRE];
    struct vx_buf *space = &connection->owner->space;
    vx_buf_reset(space);
    vx_buf_append(space, room, sizeof room);
    return vx_session_output(connection->session, space);
}

static int on_session_event(struct vx_connection *connection, enum lws_callback_reasons reason,
                            struct vx_str input)
{
    switch (reason) {
    case LWS_CALLBACK_RECEIVE:
        vx_socket_receive(connection, input);
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        vx_connection_wake(connection);
        return connection->is_closing ? -1 : 0;
    case LWS_CALLBACK_TIMER:
        vx_socket_close(connection);
        return 0;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        connection->is_closing = true;
        return 0;
    case LWS_CALLBACK_HTTP_BODY:
    case LWS_CALLBACK_HTTP_BODY_COMPLETION:
        return vx_http_receive(connection, input, reason == LWS_CALLBACK_HTTP_BODY_COMPLETION);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return vx_http_send(connection);
    default:
        return 0;
    }
}

int vx_on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                size_t size)
{
    struct vx_str input = {in, size};
    switch (reason) {
    case LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS:
        return vx_tls_configure(&vx_connections_of(wsi)->tls, user) ? 0 : -1;
    case LWS_CALLBACK_HTTP:
        return vx_http_start(wsi, input);
    case LWS_CALLBACK_HTTP_FILE_COMPLETION:
        return lws_http_transaction_completed(wsi) == 0 ? 0 : -1;
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return vx_socket_confirm(wsi, in);
    case LWS_CALLBACK_RAW_ADOPT: /* After a CONNECT, which would stay open for ever. */
        return -1;
    case LWS_CALLBACK_ESTABLISHED:
        return vx_socket_open(wsi);
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_CLOSED_HTTP:
        vx_connection_close(wsi);
        return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        vx_connection_close(wsi);
        vx_lobby_leave(&vx_connections_of(wsi)->lobby, wsi);
        return 0;
    default:
        break;
    }
    struct vx_connection *connection = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    if (connection)
        return on_session_event(connection, reason, input);
    /* A request that was answered at once may still bring a body, but only one. */
    return reason == LWS_CALLBACK_HTTP_BODY_COMPLETION ? -1 : 0;
}
