/* Reads an HTTP request's head. */
#pragma once

#include <libwebsockets.h>

#include "doc/str.h"

#define VX_ADMIN_PATH "/v1/admin/"
#define VX_METRICS_PATH "/metrics"

enum {
    VX_HEADER_BYTES = 8192 + 64
};

/* The header's value, or "". */
const char *vx_http_header(struct lws *wsi, enum lws_token_indexes name,
                           char space[VX_HEADER_BYTES]);

/* The bearer's token, which may be empty. */
struct vx_str vx_http_token(struct lws *wsi, char space[VX_HEADER_BYTES]);
