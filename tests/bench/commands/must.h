/* The benchmark has nothing to go on with after a failure, so each one ends it. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "doc/work.h"

/* All work of the program runs in this setting, as on one of the server's workers. */
extern struct vx_work bench_work;

static inline void require(bool holds, const char *otherwise)
{
    if (!holds) {
        fprintf(stderr, "%s\n", otherwise);
        exit(EXIT_FAILURE);
    }
}

static inline void must(enum vx_code code)
{
    require(code == VX_OK, bench_work.error->message);
}
