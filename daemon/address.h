/* Where a client is: at the socket's other end, unless that is a trusted proxy, which tells. */
#pragma once

#include <netinet/in.h>

#include <libwebsockets.h>

#include "doc/error.h"

enum {
    VX_MAX_PROXIES = 32
};

struct vx_proxies {
    size_t count;
    struct vx_network {
        struct in6_addr address; /* One of IPv4 is mapped. */
        unsigned bits;
    } networks[VX_MAX_PROXIES];
};

/* `list` is NULL, or addresses and ADDRESS/BITS with commas between. */
enum vx_code vx_proxies_read(struct vx_proxies *proxies, const char *list, struct vx_error *error);

/* Call it while the request's headers are there. Gives "" if the client is gone. */
void vx_client_address(const struct vx_proxies *proxies, struct lws *wsi,
                       char text[INET6_ADDRSTRLEN]);
