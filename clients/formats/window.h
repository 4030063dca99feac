/* Reads a file of any size through a buffer. */
#pragma once

#include "doc/buf.h"

/* Set the first three. The file stays its owner's. */
struct vx_window {
    int fd;
    uint64_t end; /* Nothing from here on is read. */
    size_t step;  /* How much it reads at once, at least. */
    uint64_t start;
    struct vx_buf bytes;
};

/* Gives the bytes from `offset` on: `wanted` or more, unless the end comes first. They are valid
 * until the next call. */
enum vx_code vx_window_view(struct vx_window *window, uint64_t offset, size_t wanted,
                            struct vx_str *view, struct vx_error *error);

/* Opens a window on a user's file. It can be closed after a failure too. */
enum vx_code vx_window_open(struct vx_window *window, const char *path, struct vx_error *error);
void vx_window_close(struct vx_window *window);
