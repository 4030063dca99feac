/* Wires the store, the hub and the sockets together on one loop. */
#pragma once

#include "daemon/settings.h"

/* Serves until SIGTERM or SIGINT. */
enum vx_code vx_daemon_run(const struct vx_settings *settings, struct vx_error *error);
