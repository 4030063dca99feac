/* Keeps count of all TCP connections, so that those without a token cannot keep others out, nor
 * take the descriptors that the data folder needs. */
#pragma once

#include <libwebsockets.h>

#include "sync/limits.h"

struct vx_lobby {
    struct vx_visitor *visitors; /* By their `wsi`, the oldest first. */
    size_t capacity;
};

/* Raises the process's limit on descriptors, and lowers `limits` to what that allows. */
void vx_lobby_open(struct vx_lobby *lobby, struct vx_limits *limits);

/* If that makes too many, it closes the oldest that has shown no token. Not for a callback of
 * libwebsockets. */
void vx_lobby_enter(struct vx_lobby *lobby, struct lws *wsi);

void vx_lobby_leave(struct vx_lobby *lobby, struct lws *wsi);
