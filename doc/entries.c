/* The loops here have constant counts and simple bodies, so that compilers vectorise them at -O2.
 * For that, entries are packed and unpacked in steps that each halve or double their number. */
#include "doc/entries.h"

#include <endian.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum {
    /* Up to here, a vectorised pass for each entry is faster than one pass that tallies. */
    FEW_ENTRIES = 16
};

unsigned vx_bits_for(unsigned palette_size)
{
    unsigned bits = 0;
    while (1U << bits < palette_size)
        bits = bits ? 2 * bits : 1;
    return bits;
}

/* Makes `count` bytes, each of two that hold `bits`. `split` is the reverse. They take a pair as
 * one number, since for WebAssembly clang would move every other byte by itself. */
INLINE void join(const uint8_t *restrict apart, size_t count, unsigned bits,
                 uint8_t *restrict joined)
{
    for (size_t i = 0; i < count; i++) {
        uint16_t pair;
        memcpy(&pair, apart + 2 * i, sizeof pair);
        joined[i] = (uint8_t)(le16toh(pair) | le16toh(pair) >> (8 - bits));
    }
}

INLINE void split(const uint8_t *restrict joined, size_t count, unsigned bits,
                  uint8_t *restrict apart)
{
    for (size_t i = 0; i < count; i++) {
        uint16_t pair = (uint16_t)(joined[i] | joined[i] << (8 - bits));
        pair = htole16(pair & (uint16_t)(0x101 * ((1U << bits) - 1)));
        memcpy(apart + 2 * i, &pair, sizeof pair);
    }
}

INLINE void pack_slice(const uint16_t *restrict entries, unsigned bits, uint8_t *restrict packed)
{
    uint8_t ones[VX_SLICE_CELLS], twos[VX_SLICE_CELLS / 2], fours[VX_SLICE_CELLS / 4];
    for (size_t i = 0; i < VX_SLICE_CELLS; i++)
        (bits == 8 ? packed : ones)[i] = (uint8_t)entries[i];
    if (bits <= 4)
        join(ones, sizeof twos, bits, bits == 4 ? packed : twos);
    if (bits <= 2)
        join(twos, sizeof fours, 2 * bits, bits == 2 ? packed : fours);
    if (bits == 1)
        join(fours, sizeof fours / 2, 4, packed);
}

INLINE void unpack_slice(const uint8_t *restrict packed, unsigned bits, uint16_t *restrict entries)
{
    uint8_t ones[VX_SLICE_CELLS], twos[VX_SLICE_CELLS / 2], fours[VX_SLICE_CELLS / 4];
    if (bits == 1)
        split(packed, sizeof fours / 2, 4, fours);
    if (bits <= 2)
        split(bits == 2 ? packed : fours, sizeof fours, 2 * bits, twos);
    if (bits <= 4)
        split(bits == 4 ? packed : twos, sizeof twos, bits, ones);
    for (size_t i = 0; i < VX_SLICE_CELLS; i++)
        entries[i] = (bits == 8 ? packed : ones)[i];
}

static void pack_wide_slice(const uint16_t *restrict entries, uint8_t *restrict packed)
{
    for (size_t i = 0; i < VX_SLICE_CELLS; i++) {
        packed[2 * i] = (uint8_t)entries[i];
        packed[2 * i + 1] = (uint8_t)(entries[i] >> 8);
    }
}

static void unpack_wide_slice(const uint8_t *restrict packed, uint16_t *restrict entries)
{
    for (size_t i = 0; i < VX_SLICE_CELLS; i++)
        entries[i] = (uint16_t)(packed[2 * i] | packed[2 * i + 1] << 8);
}

void vx_pack_entries(const uint16_t entries[VX_CHUNK_CELLS], unsigned bits, uint8_t *packed)
{
    for (size_t at = 0; bits && at < VX_CHUNK_CELLS; at += VX_SLICE_CELLS) {
        uint8_t *slice = packed + at * bits / 8;
        if (bits == 1)
            pack_slice(entries + at, 1, slice);
        else if (bits == 2)
            pack_slice(entries + at, 2, slice);
        else if (bits == 4)
            pack_slice(entries + at, 4, slice);
        else if (bits == 8)
            pack_slice(entries + at, 8, slice);
        else
            pack_wide_slice(entries + at, slice);
    }
}

void vx_unpack_slices(const uint8_t *packed, unsigned bits, int32_t first, int32_t end,
                      uint16_t entries[VX_CHUNK_CELLS])
{
    for (int32_t y = first; y < end; y++) {
        size_t at = (size_t)y * VX_SLICE_CELLS;
        if (bits == 0)
            memset(entries + at, 0, VX_SLICE_CELLS * sizeof *entries);
        else if (bits == 1)
            unpack_slice(packed + at / 8, 1, entries + at);
        else if (bits == 2)
            unpack_slice(packed + at / 4, 2, entries + at);
        else if (bits == 4)
            unpack_slice(packed + at / 2, 4, entries + at);
        else if (bits == 8)
            unpack_slice(packed + at, 8, entries + at);
        else
            unpack_wide_slice(packed + at * 2, entries + at);
    }
}

static uint16_t count_entry(const uint16_t *entries, uint16_t entry)
{
    enum {
        QUARTER = VX_CHUNK_CELLS / 4
    };
    uint16_t count = 0;
    for (size_t i = 0; i < QUARTER; i++)
        count += (uint16_t)((entries[i] == entry) + (entries[i + QUARTER] == entry) +
                            (entries[i + 2 * (size_t)QUARTER] == entry) +
                            (entries[i + 3 * (size_t)QUARTER] == entry));
    return count;
}

void vx_count_entries(const uint16_t entries[VX_CHUNK_CELLS], unsigned palette_size, uint16_t *uses)
{
    memset(uses, 0, palette_size * sizeof *uses);
    if (palette_size > FEW_ENTRIES) {
        for (size_t i = 0; i < VX_CHUNK_CELLS; i++)
            uses[entries[i]]++;
        return;
    }
    uses[0] = VX_CHUNK_CELLS;
    for (unsigned entry = 1; entry < palette_size; entry++) {
        uses[entry] = count_entry(entries, (uint16_t)entry);
        uses[0] -= uses[entry];
    }
}

void vx_renumber_entries(const uint16_t *restrict entries, const uint16_t *restrict numbers,
                         uint16_t *restrict renumbered)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < VX_CHUNK_CELLS; i++)
        renumbered[i] = numbers[entries[i]];
}
