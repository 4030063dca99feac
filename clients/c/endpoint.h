/* Where on which server to call, and with which token: checked, and ready for the wire. */
#pragma once

#include <stdbool.h>

#include "voxsync.h"

#define VXC_MAX_URL_BYTES 512
#define VXC_MAX_TOKEN_BYTES 8192

struct vxc_endpoint {
    char host[VXC_MAX_URL_BYTES];
    char authority[VXC_MAX_URL_BYTES + 16]; /* HOST:PORT */
    char path[VXC_MAX_URL_BYTES + 256];
    char token[VXC_MAX_TOKEN_BYTES];
    int port;
    bool secure;
};

enum voxsync_code vxc_check_token(const char *token, struct voxsync_error *error);

/* Points the endpoint at the server's list of documents. */
enum voxsync_code vxc_endpoint_init(struct vxc_endpoint *endpoint,
                                    const struct voxsync_server *server,
                                    struct voxsync_error *error);

/* Points it at the server's admin methods instead. */
void vxc_endpoint_to_admin(struct vxc_endpoint *endpoint);

/* Adds `/name` to the path, which has room for three. `what` says in an error what it names. */
enum voxsync_code vxc_endpoint_descend(struct vxc_endpoint *endpoint, const char *what,
                                       const char *name, struct voxsync_error *error);

/* Whether the host is this machine, which a proxy would take for its own. */
bool vxc_endpoint_is_local(const struct vxc_endpoint *endpoint);

/* Points it at /healthz instead, without a token. */
enum voxsync_code vxc_endpoint_init_health(struct vxc_endpoint *endpoint,
                                           const struct voxsync_server *server,
                                           struct voxsync_error *error);
