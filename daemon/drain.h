/* The first part of a shutdown: what the server has begun may end, and nothing else may begin. */
#pragma once

#include "daemon/connection.h"

void vx_drain_begin(struct vx_connections *connections);

/* Ends a new connection's session if the server drains, unless that still needs it. */
void vx_drain_screen(struct vx_connection *connection);

/* Whether all sockets' submits are settled, and all requests answered. */
bool vx_drain_is_done(const struct vx_connections *connections);
