/* Spreads numbered pieces of work over the cores. */
#pragma once

#include <stddef.h>

#include "doc/error.h"

enum {
    VX_MAX_THREADS = 8
};

/* `thread` is below VX_MAX_THREADS, and picks scratch space that no other call uses meanwhile. */
typedef enum vx_code vx_piece_fn(void *context, size_t piece, unsigned thread,
                                 struct vx_error *error);

/* Starts the pieces in order until one fails, and waits for them. Of several failures it gives that
 * of the lowest piece, so that a damaged file always gets the same message. */
enum vx_code vx_in_parallel(size_t count, vx_piece_fn *work, void *context, struct vx_error *error);
