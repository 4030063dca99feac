/* The server's figures, from one table: as Prometheus metrics, and as the result of `status`. */
#pragma once

#include "daemon/connection.h"

/* Both are for the host: `asking` is a connection. */

/* Appends the Prometheus text format. */
void vx_put_metrics(void *asking, struct vx_buf *out);

/* Appends a MessagePack map. */
void vx_put_status(void *asking, struct vx_buf *out);
