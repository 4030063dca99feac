/* The palette entries of a chunk's cells, packed as in the chunk codec or spread out. */
#pragma once

#include "doc/geometry.h"

/* The cells of a chunk that have the same Y. They follow each other. */
#define VX_SLICE_CELLS 256

/* Of a palette in the making: a full one, and a cell that is about to replace some of its own. */
#define VX_MAX_DRAFT_ENTRIES (VX_CHUNK_CELLS + 1)

/* The fewest of 0, 1, 2, 4, 8 and 16 bits that tell `palette_size` entries apart. */
unsigned vx_bits_for(unsigned palette_size);

void vx_pack_entries(const uint16_t entries[VX_CHUNK_CELLS], unsigned bits, uint8_t *packed);

/* Fills in the entries of the slices from `first` up to `end`. */
void vx_unpack_slices(const uint8_t *packed, unsigned bits, int32_t first, int32_t end,
                      uint16_t entries[VX_CHUNK_CELLS]);

static inline void vx_unpack_entries(const uint8_t *packed, unsigned bits,
                                     uint16_t entries[VX_CHUNK_CELLS])
{
    vx_unpack_slices(packed, bits, 0, VX_CHUNK_EDGE, entries);
}

/* Says how many cells have each of a palette's entries. */
void vx_count_entries(const uint16_t entries[VX_CHUNK_CELLS], unsigned palette_size,
                      uint16_t *uses);

/* Replaces each entry by what `numbers` has for it. */
void vx_renumber_entries(const uint16_t *restrict entries, const uint16_t *restrict numbers,
                         uint16_t *restrict renumbered);
