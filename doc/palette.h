/* Gathers the palette of a chunk in the making, and puts one in the codec's order. */
#pragma once

#include <stddef.h>

#include "doc/cell.h"
#include "doc/entries.h"

/* Twice as many slots as a palette can have entries. */
#define VX_PALETTE_SLOT_BITS 13

struct vx_palette {
    vx_cell cells[VX_CHUNK_CELLS];
    unsigned size;
    uint16_t table[1 << VX_PALETTE_SLOT_BITS]; /* Open addressing: an entry plus 1, or 0. */
};

void vx_palette_clear(struct vx_palette *palette);

/* The entry of `cell`, which is added if it is new. There must be room. */
static inline uint16_t vx_palette_entry(struct vx_palette *palette, vx_cell cell)
{
    size_t slot =
        (size_t)((cell ^ cell >> 29) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - VX_PALETTE_SLOT_BITS));
    for (; palette->table[slot]; slot = (slot + 1) % (1 << VX_PALETTE_SLOT_BITS))
        if (__builtin_expect(palette->cells[palette->table[slot] - 1] == cell, true))
            return palette->table[slot] - 1;
    palette->cells[palette->size++] = cell;
    palette->table[slot] = (uint16_t)palette->size;
    return palette->table[slot] - 1;
}

/* The entries of a palette that are in use, by ascending cell. */
struct vx_tidy_palette {
    struct vx_used_entry {
        vx_cell cell;
        unsigned entry;
    } used[VX_CHUNK_CELLS];
    unsigned size;
    bool keeps_numbers; /* Each is at the place that it had. */
};

void vx_tidy_palette(struct vx_tidy_palette *tidy, const vx_cell *cells, const uint16_t *uses,
                     unsigned size);

/* Packs entries of the palette that was tidied as those of `tidy`, in the fewest bits. */
void vx_pack_tidily(const struct vx_tidy_palette *tidy, const uint16_t entries[VX_CHUNK_CELLS],
                    uint8_t *packed);
