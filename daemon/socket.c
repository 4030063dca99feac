/* A document's WebSocket. */
#include <strings.h>
#include <sys/ioctl.h>

#include "daemon/connection.h"

#define SOCKET_PATH VX_DOCS_PATH "/"

enum {
    PATH_BYTES = 1024,
    LINGER_US = 2000000,
};

/* The name in the path, or NULL if it is no document's path. */
static const char *doc_name(struct lws *wsi, char path[PATH_BYTES])
{
    if (lws_hdr_copy(wsi, path, PATH_BYTES, WSI_TOKEN_GET_URI) <= 0 ||
        strncmp(path, SOCKET_PATH, strlen(SOCKET_PATH)) != 0)
        return NULL;
    return path + strlen(SOCKET_PATH);
}

int vx_socket_confirm(struct lws *wsi, char *upgrade)
{
    char path[PATH_BYTES], wanted[sizeof "websocket"];
    /* libwebsockets has refused any other protocol by now, and may have freed `upgrade`. */
    if (lws_hdr_copy(wsi, wanted, sizeof wanted, WSI_TOKEN_UPGRADE) <= 0)
        return -1;
    /* It has no answer for "stay with HTTP/1.1", but does that if the name is then none it knows.
     */
    if (strcasecmp(wanted, "h2c") == 0) {
        upgrade[0] = '-';
        return 0;
    }
    if (strcasecmp(wanted, "websocket") != 0)
        return -1;
    if (doc_name(wsi, path))
        return 0;
    struct vx_error error;
    vx_error_set(&error, VX_NOT_FOUND, "a WebSocket's path is " SOCKET_PATH "NAME");
    vx_http_refuse(wsi, &error);
    return -1;
}

int vx_socket_open(struct lws *wsi)
{
    char path[PATH_BYTES];
    const char *name = doc_name(wsi, path);
    struct vx_connection *connection = name ? vx_connection_open(wsi, vx_str(name)) : NULL;
    if (!connection)
        return -1;
    connection->is_socket = true;
    return 0;
}

void vx_socket_receive(struct vx_connection *connection, struct vx_str piece)
{
    struct lws *wsi = connection->wsi;
    connection->is_unread = !lws_is_final_fragment(wsi);
    vx_session_receive(connection->session, lws_frame_is_binary(wsi) ? VX_MSGPACK : VX_JSON, piece,
                       !connection->is_unread);
    if (!vx_session_wants_input(connection->session))
        vx_connection_wake(connection);
}

static enum lws_close_status close_status(enum vx_code code)
{
    if (code == VX_TOO_LARGE)
        return LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE;
    return vx_is_refusal(code) ? LWS_CLOSE_STATUS_POLICY_VIOLATION
                               : LWS_CLOSE_STATUS_UNEXPECTED_CONDITION;
}

void vx_socket_close(struct vx_connection *connection)
{
    if (connection->is_closing)
        return;
    connection->is_closing = true;
    lws_close_reason(connection->wsi, connection->close_status, NULL, 0);
    lws_callback_on_writable(connection->wsi);
}

static bool is_still_sending(const struct vx_connection *connection)
{
    int waiting = 0;
    return connection->is_unread ||
           (ioctl(lws_get_socket_fd(connection->wsi), FIONREAD, &waiting) == 0 && waiting);
}

void vx_socket_send(struct vx_connection *connection)
{
    struct lws *wsi = connection->wsi;
    if (connection->is_closing || connection->close_status)
        return;
    struct vx_output output = vx_connection_output(connection);
    if (output.frame.size &&
        lws_write(wsi, (unsigned char *)output.frame.bytes, output.frame.size,
                  output.spelling == VX_JSON ? LWS_WRITE_TEXT : LWS_WRITE_BINARY) < 0) {
        connection->is_closing = true;
        lws_set_timeout(wsi, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_ASYNC);
    } else if (output.is_last) {
        connection->close_status = close_status(output.code);
        /* Closing on unread bytes resets the connection, and the peer could lose the error. */
        if (is_still_sending(connection))
            lws_set_timer_usecs(wsi, LINGER_US);
        else
            vx_socket_close(connection);
    }
}
