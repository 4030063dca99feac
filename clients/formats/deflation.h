/* Deflate in its two wrappings, from memory to memory. Any thread may call it. */
#pragma once

#include "doc/buf.h"

enum vx_wrapping {
    VX_ZLIB,
    VX_GZIP, /* Without a name or a time, so that equal input gives equal bytes. */
};

/* Appends. `level` is from 0, which only stores, to 12. */
void vx_compress(enum vx_wrapping wrapping, int level, struct vx_str plain, struct vx_buf *out);

/* Appends what the stream at the start of `packed` holds, and refuses more than `limit` bytes. It
 * is quickest where `out` has the room already. */
enum vx_code vx_decompress(enum vx_wrapping wrapping, struct vx_str packed, size_t limit,
                           struct vx_buf *out, struct vx_error *error);
