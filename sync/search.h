/* Goes back through the log for the revisions that a search looks for. */
#pragma once

#include "sync/outline.h"

/* `logged` is borrowed. Any code but VX_OK ends the search; VX_STOP is no failure. */
typedef enum vx_code vx_finder(void *context, const struct vx_logged *logged, int64_t time_ms);

/* Visits those from `last` down to `first`, which must be durable. Blocks. */
enum vx_code vx_search_log(struct vx_stored *stored, struct vx_search search, uint64_t first,
                           uint64_t last, vx_finder *visit, void *context, struct vx_work *work);
