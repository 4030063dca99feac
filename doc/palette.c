#include "doc/palette.h"

#include <stdlib.h>
#include <string.h>

void vx_palette_clear(struct vx_palette *palette)
{
    palette->size = 0;
    memset(palette->table, 0, sizeof palette->table);
}

static int compare_used(const void *a, const void *b)
{
    vx_cell first = ((const struct vx_used_entry *)a)->cell;
    vx_cell second = ((const struct vx_used_entry *)b)->cell;
    return (first > second) - (first < second);
}

void vx_tidy_palette(struct vx_tidy_palette *tidy, const vx_cell *cells, const uint16_t *uses,
                     unsigned size)
{
    unsigned count = 0;
    bool ascends = true;
    for (unsigned entry = 0; entry < size; entry++) {
        if (!uses[entry])
            continue;
        ascends &= !count || tidy->used[count - 1].cell < cells[entry];
        tidy->used[count++] = (struct vx_used_entry){cells[entry], entry};
    }
    tidy->size = count;
    tidy->keeps_numbers = ascends && (!count || tidy->used[count - 1].entry == count - 1);
    if (!ascends)
        qsort(tidy->used, count, sizeof *tidy->used, compare_used);
}

void vx_pack_tidily(const struct vx_tidy_palette *tidy, const uint16_t entries[VX_CHUNK_CELLS],
                    uint8_t *packed)
{
    unsigned bits = vx_bits_for(tidy->size);
    if (tidy->keeps_numbers || !bits) {
        vx_pack_entries(entries, bits, packed);
        return;
    }
    uint16_t numbers[VX_MAX_DRAFT_ENTRIES], renumbered[VX_CHUNK_CELLS];
    for (unsigned i = 0; i < tidy->size; i++)
        numbers[tidy->used[i].entry] = (uint16_t)i;
    vx_renumber_entries(entries, numbers, renumbered);
    vx_pack_entries(renumbered, bits, packed);
}
