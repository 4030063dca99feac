/* The workload: which voxel each peer writes next. It is the same for every server. */
#ifndef LOAD_EDIT_H
#define LOAD_EDIT_H

#include <stdint.h>

#include "plan.h"

/* Contending peers go round this many cells, all in the same order. */
#define CONTENDED_CELLS 64

struct edit {
    uint32_t author;
    uint64_t index; /* How many edits the author made before this one. */
    uint32_t x, y, z;
    uint32_t block;
};

/* Every edit changes its cell, however a server interleaves the authors. */
struct edit edit_at(const struct plan *plan, uint32_t author, uint64_t index);

/* How many cells hold a voxel after that many edits in all. */
uint64_t edit_cells_written(const struct plan *plan, uint64_t edits);

#endif
