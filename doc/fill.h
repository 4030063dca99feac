/* Fills or clears a solid in a tree, chunk by chunk. */
#pragma once

#include "doc/cell.h"
#include "doc/solid.h"
#include "doc/work.h"

struct vx_fill {
    struct vx_solid solid; /* In the tree's space. */
    struct vx_box keys;    /* Of the chunks that it writes: all that the solid touches, or fewer. */
    vx_cell cell;
    const uint32_t *only; /* The block ids that may be replaced, sorted, or NULL for all. */
    size_t only_count;
};

/* A fill that does not replace air costs by the chunks that are there, not by its box. */
bool vx_fill_replaces(const struct vx_fill *fill, vx_cell cell);

/* A failure may leave the tree half done. */
enum vx_code vx_fill(const struct vx_fill *fill, struct vx_part **tree, struct vx_work *work,
                     bool *changed);

/* For qsort on block ids. */
int vx_compare_block_ids(const void *a, const void *b);
