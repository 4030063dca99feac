#include "socket.h"

#include "failure.h"

enum {
    SWITCHING_PROTOCOLS = 101,
    HANDSHAKE_S = 20,
    MAX_FRAME_BYTES = 16 << 20, /* Far above the protocol's limit. */
};

static bool is_wanted(const struct vxc_socket *socket)
{
    return socket->wanted == socket->connection;
}

static int send_frame(struct vxc_socket *socket, struct lws *wsi)
{
    /* The event may come unasked, and writing over a buffered rest would corrupt the stream. */
    if (!vx_replica_can_send(socket->replica) || lws_partial_buffered(wsi))
        return 0;
    socket->moved = true;
    vxc_net_begin(&socket->out);
    vx_replica_put_frame(socket->replica, &socket->out);
    return vxc_net_send(wsi, &socket->out, LWS_WRITE_BINARY) ? 0 : -1;
}

static int take_piece(struct vxc_socket *socket, struct lws *wsi, const void *piece, size_t size)
{
    socket->moved = true;
    vx_buf_append(&socket->in, piece, size);
    if (socket->in.failed || socket->in.size > MAX_FRAME_BYTES) {
        vxc_error_set(&socket->net.cause, VOXSYNC_TOO_LARGE, "a frame is too large to hold");
        return -1;
    }
    if (lws_is_final_fragment(wsi)) {
        vx_replica_take_frame(socket->replica, socket->connection, vx_buf_str(&socket->in));
        vx_buf_reset(&socket->in);
    }
    return is_wanted(socket) ? 0 : -1;
}

static int check_upgrade(struct vxc_net *net, struct lws *wsi)
{
    unsigned status = lws_http_client_http_response(wsi);
    if (status == SWITCHING_PROTOCOLS)
        return 0;
    vxc_net_blame_status(net, status);
    return -1;
}

static int on_event(struct vxc_net *net, struct lws *wsi, enum lws_callback_reasons reason,
                    void *in, size_t size)
{
    struct vxc_socket *socket = lws_container_of(net, struct vxc_socket, net);
    switch (reason) {
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
        return check_upgrade(net, wsi);
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        socket->wsi = wsi;
        socket->moved = true;
        vx_replica_opened(socket->replica, socket->connection);
        return 0;
    case LWS_CALLBACK_CLIENT_WRITEABLE:
        return is_wanted(socket) ? send_frame(socket, wsi) : -1;
    case LWS_CALLBACK_CLIENT_RECEIVE:
        return is_wanted(socket) ? take_piece(socket, wsi, in, size) : -1;
    default:
        return 0;
    }
}

enum voxsync_code vxc_socket_open(struct vxc_socket *socket, struct voxsync_error *error)
{
    socket->net.on_event = on_event;
    return vxc_net_open(&socket->net, HANDSHAKE_S, error);
}

void vxc_socket_close(struct vxc_socket *socket)
{
    vxc_net_close(&socket->net);
    vx_buf_free(&socket->out);
    vx_buf_free(&socket->in);
}

void vxc_socket_serve(struct vxc_socket *socket, int64_t until_ms)
{
    struct vxc_net *net = &socket->net;
    if (socket->wanted && !socket->connection) {
        socket->connection = socket->wanted;
        socket->wsi = NULL;
        vx_buf_reset(&socket->in);
        vxc_net_dial(net, NULL);
    }
    if (net->open && socket->wsi && !is_wanted(socket))
        lws_set_timeout(socket->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
    else if (net->open && socket->wsi && vx_replica_can_send(socket->replica))
        lws_callback_on_writable(socket->wsi);
    if (net->open || !socket->connection)
        vxc_net_serve(net, until_ms);
    if (net->open || !socket->connection)
        return;
    uint32_t ended = socket->connection;
    struct vx_cause cause = vxc_cause_of(&net->cause);
    socket->wanted = is_wanted(socket) ? 0 : socket->wanted;
    socket->connection = 0;
    socket->moved = true;
    vx_replica_closed(socket->replica, ended, &cause);
}
