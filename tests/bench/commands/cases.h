/* What is timed: every command, and the undoing of some. */
#pragma once

#include "listings.h"

/* What a case does to the number of voxels in all layers and templates. */
enum outcome {
    KEEPS,
    ADDS_ALL,    /* That it works on. */
    REMOVES_ALL, /* That it works on. */
    ADDS_SOME,
    REMOVES_SOME,
    FILLS_BOX,
};

/* The texts are submits, as put_text_submit takes them. */
struct bench_case {
    const char *name;
    const char *text; /* The command, */
    listing *list;    /* or what spells it out. */
    const char *setup;
    enum outcome outcome;
    bool is_flat;          /* It writes no voxels, so its time should not depend on their number. */
    bool undoes;           /* It is the undoing of the command that is timed, */
    const char *meanwhile; /* after this, by somebody else. */
};

/* Ended by one without a name. */
extern const struct bench_case bench_cases[];
