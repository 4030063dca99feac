/* A growing run of bytes, or of structs. Zeroed, it is empty.
 *
 * A failed allocation sets `failed` and the write is dropped, so a writer checks once, at the end.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "doc/error.h"
#include "doc/str.h"

struct vx_buf {
    char *bytes;
    size_t size;
    size_t capacity;
    bool failed;
};

/* A buffer seen as an array of `type`. */
#define VX_ITEMS(buf, type) ((type *)(void *)(buf)->bytes)
#define VX_COUNT(buf, type) ((buf)->size / sizeof(type))

bool vx_buf_grow(struct vx_buf *buf, size_t more);
void vx_buf_free(struct vx_buf *buf);

/* Empties the buffer for reuse. It keeps its memory, unless that is a lot. */
void vx_buf_reset(struct vx_buf *buf);

/* Makes sure that the next `more` bytes need no allocation. */
static inline bool vx_buf_reserve(struct vx_buf *buf, size_t more)
{
    return more <= buf->capacity - buf->size || vx_buf_grow(buf, more);
}

static inline void vx_buf_append(struct vx_buf *buf, const void *bytes, size_t size)
{
    if (size && vx_buf_reserve(buf, size)) {
        memcpy(buf->bytes + buf->size, bytes, size);
        buf->size += size;
    }
}

static inline void vx_buf_append_str(struct vx_buf *buf, struct vx_str str)
{
    vx_buf_append(buf, str.bytes, str.size);
}

static inline struct vx_str vx_buf_str(const struct vx_buf *buf)
{
    return (struct vx_str){buf->bytes, buf->size};
}

static inline enum vx_code vx_buf_check(const struct vx_buf *buf, struct vx_error *error)
{
    return buf->failed ? vx_out_of_memory(error) : VX_OK;
}
