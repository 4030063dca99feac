/* Sorts any number of records in a few megabytes. What does not fit waits in a temporary file, as
 * sorted batches that are then merged. For one thread at a time. */
#pragma once

#include <stdio.h>

#include "doc/buf.h"
#include "doc/geometry.h"

/* Records come out by `at` in Z-order, where those of any aligned cube are together; then by
 * `rank`; and then in the order in which they were added. */
struct vx_sorted {
    struct vx_point at;
    uint32_t rank;
    uint32_t tag; /* The caller's own. */
    struct vx_str bytes;
};

enum {
    VX_MAX_SORTED_BYTES = 64 << 10
};

/* Zeroed, it is empty. */
struct vx_sorter {
    size_t batch_bytes, fan_in; /* Zero means the default. */
    uint64_t added, given;

    struct vx_buf held, order; /* Records, and the uint32_t offset of each. */
    FILE *file;
    uint64_t file_size;
    struct vx_buf batch_ends; /* uint64_t */
    struct vx_buf cursors;    /* A heap, with one for each batch that is being merged. */
};

enum vx_code vx_sorter_add(struct vx_sorter *sorter, const struct vx_sorted *record,
                           struct vx_error *error);

/* Gives the next record, whose bytes are valid until the next call, or VX_STOP. No more can be
 * added then. */
enum vx_code vx_sorter_next(struct vx_sorter *sorter, struct vx_sorted *record,
                            struct vx_error *error);

/* Leaves it empty. */
void vx_sorter_free(struct vx_sorter *sorter);
