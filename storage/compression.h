/* zlib streams. Each thread keeps its own state, as setting one up costs more than a chunk. */
#pragma once

#include "doc/buf.h"
#include "doc/part.h"

/* NULL if memory ran out. */
struct vx_record *vx_deflate(struct vx_str plain);

/* Fills `plain` with up to `*size` bytes, and sets `*size`. False if `packed` is not exactly one
 * stream, or holds more than that. */
bool vx_inflate(struct vx_str packed, char *plain, size_t *size);

/* The `inflate` of a struct vx_source. */
enum vx_code vx_inflate_foreign(struct vx_str stream, bool is_base64, size_t limit,
                                struct vx_buf *out, struct vx_error *error);
