/* The listening socket. libwebsockets would open one itself, but not say why it could not. */
#pragma once

#include <netdb.h>

#include <libwebsockets.h>
#include <uv.h>

#include "doc/error.h"

#define VX_URL_BYTES (NI_MAXHOST + 32)

struct vx_listener {
    uv_poll_t poll;
    int socket;
    struct lws_vhost *vhost;
    int handshake_seconds; /* Set before the opening, for TLS. Without that it is 0. */
    bool is_loopback;
    char url[VX_URL_BYTES];
    char local_url[VX_URL_BYTES]; /* With loopback in place of "every address". */
};

/* VX_INVALID unless `address` is HOST:PORT or [HOST]:PORT. */
enum vx_code vx_listener_check(const char *address, struct vx_error *error);

/* `address` has been checked. */
enum vx_code vx_listener_open(struct vx_listener *listener, const char *address, uv_loop_t *loop,
                              struct lws_vhost *vhost, struct vx_error *error);

/* Accepts again after the process ran out of descriptors. */
void vx_listener_resume(struct vx_listener *listener);

/* Also takes a zeroed or a closed one. */
void vx_listener_close(struct vx_listener *listener);
