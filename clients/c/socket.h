/* Carries a replica's frames over a WebSocket. */
#pragma once

#include "net.h"
#include "sync/replica/replica.h"

struct vxc_socket {
    struct vxc_net net;
    struct vx_replica *replica;
    uint32_t wanted;     /* The connection that the replica asks for, or 0. */
    uint32_t connection; /* The one that the net has, until its end is reported; or 0. */
    struct lws *wsi;     /* Once the upgrade is through, and only while the net is open. */
    struct vx_buf in, out;
    bool moved; /* Set whenever bytes come or go. */
};

/* Needs the net's endpoint. */
enum voxsync_code vxc_socket_open(struct vxc_socket *socket, struct voxsync_error *error);

/* Also safe on a socket that is zeroed or failed to open. */
void vxc_socket_close(struct vxc_socket *socket);

/* As vxc_net_serve. It dials or hangs up as `wanted` says, and sends what the replica has. */
void vxc_socket_serve(struct vxc_socket *socket, int64_t until_ms);
