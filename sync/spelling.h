/* The protocol has one schema in two spellings. This reads and writes either. */
#pragma once

#include "doc/buf.h"
#include "doc/value.h"

enum vx_spelling {
    VX_MSGPACK,
    VX_JSON,
};

/* Decodes and checks what a peer sent: the value has only UTF-8 strings and no repeated keys. It
 * points into `input` and into `arena`. */
enum vx_code vx_decode(enum vx_spelling spelling, struct vx_str input, struct vx_arena *arena,
                       struct vx_value *value, struct vx_error *error);

/* Appends one MessagePack value, made by this program, in `spelling`. If the making failed, so
 * does `out`. */
void vx_put_spelled(struct vx_buf *out, enum vx_spelling spelling, const struct vx_buf *msgpack);
