#include "doc/buf.h"

#include <stdlib.h>

enum {
    FIRST_CAPACITY = 64,
    KEPT_CAPACITY = 2 << 20,
};

bool vx_buf_grow(struct vx_buf *buf, size_t more)
{
    size_t capacity = buf->capacity ? buf->capacity * 2 : FIRST_CAPACITY;
    if (capacity - buf->size < more)
        capacity = buf->size + more;
    char *bytes = more < SIZE_MAX / 2 ? realloc(buf->bytes, capacity) : NULL;
    if (!bytes) {
        buf->failed = true;
        return false;
    }
    buf->bytes = bytes;
    buf->capacity = capacity;
    return true;
}

void vx_buf_free(struct vx_buf *buf)
{
    free(buf->bytes);
    *buf = (struct vx_buf){0};
}

void vx_buf_reset(struct vx_buf *buf)
{
    if (buf->capacity > KEPT_CAPACITY)
        vx_buf_free(buf);
    buf->size = 0;
    buf->failed = false;
}
