/* Decodes a schematic's blocks or biomes into chunks, 16 layers at a time. */
#pragma once

#include "formats/minecraft/schem_file.h"

/* Gives the caller's number for an entry of the palette. What is left out, such as air, is 0. */
typedef enum vx_code vx_entry_fn(void *context, struct vx_str name, uint16_t *number,
                                 struct vx_error *error);

struct vx_slab {
    struct vx_point size;
    size_t across, count; /* Of chunks: along X, and in all. */
    uint16_t **chunks;    /* The number of each cell; NULL where all are 0. */

    struct vx_schem_cells cells;
    struct vx_inflow file;
    struct vx_buf numbers;     /* An int32_t for each index; -1 where the palette has none. */
    char blank[VX_CHUNK_EDGE]; /* The bytes of a row of cells that are 0, if `has_blank`. */
    bool has_blank;
};

/* Close it after a failure too. */
enum vx_code vx_slab_open(struct vx_slab *slab, const struct vx_schem *schem,
                          struct vx_schem_cells cells, vx_entry_fn *number, void *context,
                          struct vx_error *error);
void vx_slab_close(struct vx_slab *slab);

/* Reads the chunks with the key `y`, which counts up from 0. */
enum vx_code vx_slab_read(struct vx_slab *slab, int32_t y, struct vx_error *error);
