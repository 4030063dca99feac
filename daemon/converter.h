/* Runs `voxsync` from beside this program, under limits, so that no file's parser is in the server.
 */
#pragma once

#include <stdatomic.h>

#include "doc/buf.h"

struct vx_conversion {
    const char *folder;      /* It runs there. */
    char *const *arguments;  /* From the program's name up to a NULL. */
    const char *url, *token; /* These go through the environment, which other users cannot read. */
    const atomic_bool *cancelled;
};

/* Blocks until the program has ended. Gives what it has printed, with a NUL, or its failure. */
enum vx_code vx_convert(const struct vx_conversion *conversion, struct vx_buf *printed,
                        struct vx_error *error);
