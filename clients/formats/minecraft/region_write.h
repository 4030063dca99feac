/* Writes the part of a document that lies in one region. */
#pragma once

#include "formats/minecraft/column.h"
#include "formats/parallel.h"

/* Set the first group and zero the rest. */
struct vx_anvil_writer {
    struct vx_export *export;
    struct vx_catalogue catalogue;
    const struct vx_dimension *dimension;
    int32_t new_version;       /* For content that has none. */
    struct vx_pathname folder; /* For columns too large for a region. Empty if there is none. */
    uint64_t region_count;

    _Atomic int32_t newest_version; /* Of the columns that were written. */
    uint64_t regions_done;
    struct vx_column_worker *workers[VX_MAX_THREADS];
};

/* Keeps each column of `original`, which may be NULL, that the document does not change. Gives how
 * many columns it made. */
enum vx_code vx_region_put(struct vx_anvil_writer *writer, struct vx_place region,
                           const struct vx_region_file *original, FILE *stream, size_t *made,
                           struct vx_error *error);

void vx_anvil_writer_free(struct vx_anvil_writer *writer);
