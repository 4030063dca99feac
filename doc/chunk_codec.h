/* A chunk's bytes, as docs/chunks.md specifies them. Equal content gives equal bytes. */
#pragma once

#include "doc/buf.h"
#include "doc/chunk.h"
#include "doc/value.h"

/* Of the header, the palette and the cells. */
#define VX_MAX_CHUNK_HEAD_BYTES (4 + VX_CHUNK_CELLS * (8 + 2))

/* Before compression. */
#define VX_MAX_CHUNK_BYTES (VX_MAX_CHUNK_HEAD_BYTES + 2 + VX_MAX_CHUNK_DATA_BYTES)

/* Appends the chunk before compression. */
void vx_chunk_encode(const struct vx_chunk *chunk, struct vx_buf *out);

/* The reverse, safe on any bytes. */
enum vx_code vx_chunk_decode(struct vx_str bytes, struct vx_chunk **chunk, struct vx_error *error);

/* The compressed chunk, which is made once and lives as long as the chunk does not change. */
enum vx_code vx_chunk_packed(struct vx_chunk *chunk, struct vx_work *work, struct vx_str *packed);

uint64_t vx_chunk_hash(const struct vx_chunk *chunk);

/* Writes [keyX, keyY, keyZ, bytes]. */
void vx_put_keyed_chunk(struct vx_buf *out, struct vx_point key, struct vx_str packed);

/* Checks that `item` has that form but for its bytes, and gives its key. */
enum vx_code vx_read_keyed_chunk(const struct vx_value *item, struct vx_point *key,
                                 struct vx_error *error);
