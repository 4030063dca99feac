#ifndef LOAD_ALLOCATE_H
#define LOAD_ALLOCATE_H

#include <err.h>
#include <stdlib.h>

/* Zeroed memory, or an exit: a run that lacks memory has nothing to report. */
static inline void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory) {
        err(1, "allocating");
    }
    return memory;
}

#endif
