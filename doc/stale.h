/* Says where a change was too large to be spelled out. */
#pragma once

#include "doc/doc.h"

/* Appends `stale` commands whose boxes cover every chunk in which `after` differs from `before`,
 * and counts them. They are few, however scattered the chunks are. */
enum vx_code vx_put_stale(struct vx_buf *out, const struct vx_doc *before,
                          const struct vx_doc *after, struct vx_work *work, uint32_t *count);

/* Whether `command` is one of those, and if so, for which layer and box of keys. */
bool vx_read_stale(const struct vx_value *command, uint32_t *handle, struct vx_box *keys);
