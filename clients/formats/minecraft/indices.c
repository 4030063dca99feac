#include "formats/minecraft/indices.h"

#include <endian.h>

#include "formats/minecraft/nbt_write.h"

enum {
    MAX_BITS = 16
};

unsigned vx_index_bits(size_t palette_size, unsigned least)
{
    unsigned bits = least;
    while ((size_t)1 << bits < palette_size)
        bits++;
    return bits;
}

static size_t longs_for(size_t count, unsigned bits, bool spans)
{
    return spans ? (count * bits + 63) / 64 : (count + 64 / bits - 1) / (64 / bits);
}

static uint64_t long_at(const uint8_t *longs, size_t index)
{
    uint64_t word;
    memcpy(&word, longs + 8 * index, sizeof word);
    return be64toh(word);
}

static void unpack_spanning(const uint8_t *longs, unsigned bits, uint16_t *indices, size_t count)
{
    for (size_t i = 0, bit = 0; i < count; i++, bit += bits) {
        uint64_t word = long_at(longs, bit / 64) >> bit % 64;
        if (bit % 64 + bits > 64)
            word |= long_at(longs, bit / 64 + 1) << (64 - bit % 64);
        indices[i] = (uint16_t)(word & ((1U << bits) - 1));
    }
}

static void unpack_padded(const uint8_t *longs, unsigned bits, uint16_t *indices, size_t count)
{
    for (size_t i = 0, at = 0; i < count; at++) {
        uint64_t word = long_at(longs, at);
        for (unsigned left = 64 / bits; left && i < count; left--, word >>= bits)
            indices[i++] = (uint16_t)(word & ((1U << bits) - 1));
    }
}

/* What nearly all sections of a natural world have. */
static void unpack_nibbles(const uint8_t *longs, uint16_t *indices, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        indices[2 * i] = longs[i ^ 7] & 15;
        indices[2 * i + 1] = longs[i ^ 7] >> 4;
    }
}

enum vx_code vx_indices_read(struct vx_nbt longs, size_t palette_size, unsigned least_bits,
                             bool spans, uint16_t *indices, size_t count, struct vx_error *error)
{
    if (palette_size == 1) {
        memset(indices, 0, count * sizeof *indices);
        return VX_OK;
    }
    /* Some writers take more bits than they need. */
    size_t size = longs.type == VX_NBT_LONGS ? vx_nbt_count(longs) : 0;
    unsigned bits = vx_index_bits(palette_size, least_bits);
    while (bits <= MAX_BITS && longs_for(count, bits, spans) != size)
        bits++;
    if (bits > MAX_BITS || palette_size == 0)
        return vx_fail(error, VX_INVALID, "%zu longs of indices do not fit a palette of %zu", size,
                       palette_size);
    if (bits == 4)
        unpack_nibbles(vx_nbt_items(longs), indices, count);
    else
        (spans ? unpack_spanning : unpack_padded)(vx_nbt_items(longs), bits, indices, count);
    uint16_t largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = indices[i] > largest ? indices[i] : largest;
    if (largest >= palette_size)
        return vx_fail(error, VX_INVALID, "index %u lies outside a palette of %zu", largest,
                       palette_size);
    return VX_OK;
}

void vx_indices_put(struct vx_buf *out, const char *name, unsigned bits, const uint16_t *indices,
                    size_t count)
{
    vx_nbt_put_array(out, VX_NBT_LONGS, name, longs_for(count, bits, false));
    for (size_t i = 0; i < count;) {
        uint64_t word = 0;
        for (unsigned bit = 0; bit + bits <= 64 && i < count; bit += bits)
            word |= (uint64_t)indices[i++] << bit;
        word = htobe64(word);
        vx_buf_append(out, &word, sizeof word);
    }
}
