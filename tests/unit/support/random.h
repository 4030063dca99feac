/* Seeded chance. Draw at most once in an expression: C leaves the order of operands open. */
#pragma once

#include <stddef.h>

#include "doc/geometry.h"

struct random {
    uint64_t state;
};

uint64_t random_next(struct random *random);
/* From 0 to `limit` - 1. */
unsigned random_below(struct random *random, size_t limit);
/* Both ends included. */
int32_t random_between(struct random *random, int32_t min, int32_t max);
struct vx_point random_point(struct random *random, struct vx_box box);

static inline bool one_in(struct random *random, unsigned times)
{
    return random_below(random, times) == 0;
}

/* Runs the seeds from 1 to `count`, and prints each first. VOXSYNC_SEEDS=FIRST or FIRST-LAST in the
 * environment chooses others. */
void each_seed(unsigned count, void (*run)(uint64_t seed));
