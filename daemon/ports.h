/* libwebsockets, and the ports through which connections reach it. */
#pragma once

#include "daemon/connection.h"
#include "daemon/listener.h"

struct vx_ports {
    struct lws_context *lws;
    struct vx_listener public;
    /* Only with TLS. It has none, as no certificate names the address by which programs on this
     * machine come. */
    struct vx_listener local;
    const char *local_url; /* For those programs. */
};

/* Comes after the connections' `tls` and `proxies`. After a failure too, end them with
 * vx_ports_close and vx_ports_free. */
enum vx_code vx_ports_open(struct vx_ports *ports, uv_loop_t *loop,
                           struct vx_connections *connections, const struct vx_settings *settings,
                           struct vx_error *error);

/* Call it about once a second. */
void vx_ports_tick(struct vx_ports *ports);

/* Accepts no more. It may be called again. */
void vx_ports_close(struct vx_ports *ports);

/* Runs the loop until all its handles are closed. */
void vx_ports_free(struct vx_ports *ports, uv_loop_t *loop);
