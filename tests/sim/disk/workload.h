/* A seeded workload for the desk on the drive, and the promises that its answers make.
 *
 * It comes in acts. Each opens the data folder as the one before has left it, and closes it again,
 * so that a run with a fault has only one act to repeat.
 */
#pragma once

#include "cut.h"

enum {
    ACTS = 4
};

struct act {
    const struct script *script;
    uint64_t seed;
    struct trace trace; /* Of the run without a fault. */
    size_t operations;
    struct vx_buf promises; /* All that were made until its end. */
    size_t inherited;       /* Those of earlier acts. */
};

/* Plays all acts without a fault. */
void workload_record(struct act acts[ACTS], uint64_t seed);
void workload_free(struct act acts[ACTS]);

/* Whether a server that starts after the cut has all that was acknowledged before, and takes
 * writes. `desk.error` says why not. */
bool act_survives(const struct act *act, const struct cut *cut);

/* Plays the act again. A request that fails must name the file, and succeed once the drive has
 * recovered, and all answers must be as they were. Then the power fails, and all must be there. */
void act_replay(const struct act *act, struct fault fault);
