/* A borrowed run of bytes, usually UTF-8. It does not end in a NUL. */
#pragma once

#include <stdbool.h>
#include <string.h>

struct vx_str {
    const char *bytes;
    size_t size;
};

/* The arguments for "%.*s" that quote the start of a string in a message. */
#define VX_QUOTE(str) (int)((str).size < 64 ? (str).size : 64), (str).bytes

static inline struct vx_str vx_str(const char *text)
{
    return (struct vx_str){text, strlen(text)};
}

static inline bool vx_str_equal(struct vx_str a, struct vx_str b)
{
    return a.size == b.size && (b.size == 0 || memcmp(a.bytes, b.bytes, b.size) == 0);
}

static inline bool vx_str_is(struct vx_str str, const char *text)
{
    return vx_str_equal(str, vx_str(text));
}

/* Orders bytewise, a prefix first. */
static inline int vx_str_compare(struct vx_str a, struct vx_str b)
{
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared ? memcmp(a.bytes, b.bytes, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}
