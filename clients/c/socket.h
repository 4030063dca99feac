/* Carries a session's frames over a WebSocket. */
#pragma once

#include "net.h"
#include "session.h"

struct vxc_socket {
    struct vxc_net net;
    struct vxc_session *session;
    struct lws *wsi; /* Once the upgrade is through, and only while the net is open. */
    struct vx_buf in, out;
    bool moved; /* Set whenever bytes come or go. */
};

/* Needs the net's endpoint. */
enum voxsync_code vxc_socket_open(struct vxc_socket *socket, struct vxc_session *session,
                                  struct voxsync_error *error);

/* Also safe on a socket that is zeroed or failed to open. */
void vxc_socket_close(struct vxc_socket *socket);

void vxc_socket_dial(struct vxc_socket *socket);

/* As vxc_net_serve, and sends what the session has. Hangs up when the session passes a verdict. */
void vxc_socket_serve(struct vxc_socket *socket, int64_t until_ms);
