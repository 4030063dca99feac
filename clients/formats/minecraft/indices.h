/* Palette indices packed into an NBT array of longs, from the low bits of each. */
#pragma once

#include "formats/minecraft/nbt.h"

/* The fewest bits, but at least `least`, that tell the entries of a palette apart. */
unsigned vx_index_bits(size_t palette_size, unsigned least);

/* An index that would not fit a long `spans` into the next, or else starts there. A palette of one
 * entry needs no array. */
enum vx_code vx_indices_read(struct vx_nbt longs, size_t palette_size, unsigned least_bits,
                             bool spans, uint16_t *indices, size_t count, struct vx_error *error);

/* Writes indices that do not span. */
void vx_indices_put(struct vx_buf *out, const char *name, unsigned bits, const uint16_t *indices,
                    size_t count);
