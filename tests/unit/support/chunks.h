/* Chunks as peers send and get them. */
#pragma once

#include "doc/chunk.h"
#include "doc/value.h"

/* Gives a reference to the chunk in bytes or their base64, or NULL for nil. */
struct vx_chunk *unpack_chunk(const struct vx_value *bytes);

/* The `inflate` of a mirror or a replica, for bytes and for their base64. */
bool inflate_chunk(void *context, struct vx_str stream, char *plain, size_t *size);
bool inflate_base64(void *context, struct vx_str stream, char *plain, size_t *size);

/* Appends [keyX, keyY, keyZ, bytes] as JSON, and releases the chunk. NULL is written as null. */
void print_chunk(struct vx_buf *out, struct vx_point key, struct vx_chunk *chunk);

/* Gives a new chunk one byte of data at each of `count` ascending indices. */
void give_bytes(struct vx_chunk *chunk, const unsigned *indices, size_t count, char byte);

/* The first byte of the data at `index`, or 0 if there is none. */
char byte_at(const struct vx_chunk *chunk, unsigned index);
