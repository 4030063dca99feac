/* Times one case on one scene, and checks what it did. */
#pragma once

#include "cases.h"

struct timing {
    double ns;       /* Of this thread's CPU time, for one run. */
    uint64_t voxels; /* That a run works on. */
};

struct timing time_case(const struct bench_case *bench_case, const struct scene *scene);
