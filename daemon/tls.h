/* The server's certificate. Each handshake takes the one that was last loaded, so a reload touches
 * no connection. */
#pragma once

#include <openssl/ssl.h>

#include "daemon/reload.h"
#include "daemon/settings.h"

struct vx_tls {
    const char *cert_path, *key_path;
    SSL_CTX *loaded; /* Only holds the chain and the key. NULL without TLS. */
    int64_t expires_s;
    struct vx_reload reload;
};

/* Does nothing unless the settings ask for TLS. End it with vx_tls_free, after a failure too. */
enum vx_code vx_tls_load(struct vx_tls *tls, const struct vx_settings *settings,
                         struct vx_reload **reloads, struct vx_error *error);

/* Sets up the context with which libwebsockets accepts connections. */
bool vx_tls_configure(struct vx_tls *tls, SSL_CTX *context);

void vx_tls_free(struct vx_tls *tls);
