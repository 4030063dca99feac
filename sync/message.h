/* What every message starts with, in either direction. */
#pragma once

#include "doc/pack.h"

/* Opens the map and writes its `type`. `more_pairs` follow. */
static inline struct vx_buf *vx_put_message(struct vx_buf *out, const char *type, size_t more_pairs)
{
    vx_put_map(out, 1 + more_pairs);
    vx_put_text(vx_key(out, "type"), type);
    return out;
}
