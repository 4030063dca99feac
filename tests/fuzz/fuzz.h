/* What each fuzz_NAME.c defines. libfuzzer.c makes a fuzzer of it, and replay.c a test. */
#pragma once

#include "doc/buf.h"
#include "support/check.h"

/* Making a store takes longer than most runs, so this many have a document each in one. */
#define RUNS_FOR_A_STORE 256

struct target {
    /* Takes any bytes. It fails as a unit test does, and frees all that it has allocated. */
    void (*run)(struct vx_str input);
    /* Calls `sow` with inputs to start from. */
    void (*make_seeds)(void);
    /* Its inputs are scripts (script.h), which are mostly mutated value by value. */
    bool takes_scripts;
};

extern const struct target target;

/* Takes a seed, and frees the buffer. */
void sow(struct vx_buf *seed);
