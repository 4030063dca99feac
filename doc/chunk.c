#include "doc/chunk.h"

#include <stdlib.h>

unsigned vx_bits_for(unsigned palette_size)
{
    unsigned bits = 0;
    while (1U << bits < palette_size)
        bits = bits ? 2 * bits : 1;
    return bits;
}

/* Each caller passes a constant `bits`, for which the compiler unrolls and vectorises. */
static inline __attribute__((always_inline)) void pack(const uint16_t *restrict entries,
                                                       unsigned bits, uint8_t *restrict packed)
{
    for (size_t byte = 0; byte < VX_CHUNK_CELLS * bits / 8; byte++) {
        unsigned sum = 0;
        for (unsigned i = 0; i < 8 / bits; i++)
            sum |= (unsigned)entries[byte * (8 / bits) + i] << i * bits;
        packed[byte] = (uint8_t)sum;
    }
}

static inline __attribute__((always_inline)) void unpack(const uint8_t *restrict packed,
                                                         unsigned bits, uint16_t *restrict entries)
{
    for (size_t byte = 0; byte < VX_CHUNK_CELLS * bits / 8; byte++)
        for (unsigned i = 0; i < 8 / bits; i++)
            entries[byte * (8 / bits) + i] =
                (uint16_t)((unsigned)packed[byte] >> i * bits & ((1U << bits) - 1));
}

void vx_pack_entries(const uint16_t entries[VX_CHUNK_CELLS], unsigned bits, uint8_t *packed)
{
    if (bits == 1)
        pack(entries, 1, packed);
    else if (bits == 2)
        pack(entries, 2, packed);
    else if (bits == 4)
        pack(entries, 4, packed);
    else if (bits == 8)
        pack(entries, 8, packed);
    else if (bits == 16)
        for (size_t i = 0; i < VX_CHUNK_CELLS; i++) {
            packed[2 * i] = (uint8_t)entries[i];
            packed[2 * i + 1] = (uint8_t)(entries[i] >> 8);
        }
}

void vx_unpack_entries(const uint8_t *packed, unsigned bits, uint16_t entries[VX_CHUNK_CELLS])
{
    if (bits == 0)
        memset(entries, 0, VX_CHUNK_CELLS * sizeof *entries);
    else if (bits == 1)
        unpack(packed, 1, entries);
    else if (bits == 2)
        unpack(packed, 2, entries);
    else if (bits == 4)
        unpack(packed, 4, entries);
    else if (bits == 8)
        unpack(packed, 8, entries);
    else
        for (size_t i = 0; i < VX_CHUNK_CELLS; i++)
            entries[i] = (uint16_t)(packed[2 * i] | packed[2 * i + 1] << 8);
}

/* With one byte to spare, so that a uniform chunk is read like any other. */
static size_t size_for(unsigned capacity)
{
    return sizeof(struct vx_chunk) + capacity * (sizeof(vx_cell) + sizeof(uint16_t)) +
           VX_CHUNK_CELLS * vx_bits_for(capacity) / 8 + 1;
}

static struct vx_chunk *allocate(unsigned palette_size)
{
    unsigned capacity = 1;
    while (capacity < palette_size)
        capacity *= 2;
    struct vx_chunk *chunk = vx_part_new(VX_CHUNK, size_for(capacity));
    if (chunk) {
        chunk->palette_capacity = (uint16_t)capacity;
        chunk->bits = vx_bits_for(capacity);
        chunk->uses = (uint16_t *)(chunk->palette + capacity);
        chunk->entries = (uint8_t *)(chunk->uses + capacity);
    }
    return chunk;
}

struct vx_chunk *vx_chunk_new(const vx_cell *palette, unsigned palette_size,
                              const uint16_t entries[VX_CHUNK_CELLS])
{
    struct vx_chunk *chunk = allocate(palette_size);
    if (!chunk)
        return NULL;
    chunk->palette_size = (uint16_t)palette_size;
    memcpy(chunk->palette, palette, palette_size * sizeof *palette);
    vx_pack_entries(entries, chunk->bits, chunk->entries);
    /* Counts four equal neighbours at once: in a run, each single step waits for the last. */
    for (const uint16_t *at = entries; at < entries + VX_CHUNK_CELLS; at += 4) {
        if (memcmp(at, at + 1, 3 * sizeof *at) == 0)
            chunk->uses[*at] += 4;
        else
            for (unsigned i = 0; i < 4; i++)
                chunk->uses[at[i]]++;
    }
    for (unsigned entry = 0; entry < palette_size; entry++)
        if (palette[entry] != VX_AIR)
            chunk->voxels += chunk->uses[entry];
    return chunk;
}

bool vx_chunk_give_data(struct vx_chunk *chunk, const struct vx_datum *data, size_t count)
{
    if (count == 0)
        return true;
    chunk->data = malloc(count * sizeof *data);
    if (!chunk->data)
        return false;
    for (size_t i = 0; i < count; i++)
        chunk->data[i] = (struct vx_datum){data[i].index, vx_retain(data[i].bytes)};
    chunk->data_count = (uint16_t)count;
    return true;
}

static struct vx_chunk *copy_with_room(const struct vx_chunk *chunk, unsigned palette_size)
{
    struct vx_chunk *copy = allocate(palette_size);
    if (!copy || !vx_chunk_give_data(copy, chunk->data, chunk->data_count)) {
        vx_release(copy);
        return NULL;
    }
    copy->voxels = chunk->voxels;
    copy->palette_size = chunk->palette_size;
    memcpy(copy->palette, chunk->palette, chunk->palette_size * sizeof *chunk->palette);
    memcpy(copy->uses, chunk->uses, chunk->palette_size * sizeof *chunk->uses);
    if (copy->bits == chunk->bits) {
        memcpy(copy->entries, chunk->entries, VX_CHUNK_CELLS * chunk->bits / 8);
    } else {
        uint16_t entries[VX_CHUNK_CELLS];
        vx_unpack_entries(chunk->entries, chunk->bits, entries);
        vx_pack_entries(entries, copy->bits, copy->entries);
    }
    return copy;
}

struct vx_chunk *vx_chunk_copy(const struct vx_chunk *chunk)
{
    if (chunk)
        return copy_with_room(chunk, chunk->palette_size);
    struct vx_chunk *air = allocate(2);
    if (air) {
        air->palette_size = 1;
        air->uses[0] = VX_CHUNK_CELLS;
    }
    return air;
}

static int compare_datum(const void *index, const void *datum)
{
    return (int)*(const unsigned *)index - (int)((const struct vx_datum *)datum)->index;
}

static struct vx_datum *find_datum(const struct vx_chunk *chunk, unsigned index)
{
    if (!chunk || !chunk->data_count)
        return NULL;
    return bsearch(&index, chunk->data, chunk->data_count, sizeof *chunk->data, compare_datum);
}

struct vx_record *vx_chunk_datum(const struct vx_chunk *chunk, unsigned index)
{
    struct vx_datum *datum = find_datum(chunk, index);
    return datum ? datum->bytes : NULL;
}

static void drop_datum(struct vx_chunk *chunk, unsigned index)
{
    struct vx_datum *datum = find_datum(chunk, index);
    if (!datum)
        return;
    vx_release(datum->bytes);
    chunk->data_count--;
    memmove(datum, datum + 1, (size_t)(chunk->data + chunk->data_count - datum) * sizeof *datum);
}

/* The entry that has `cell`, else one that is free once `leaving` loses a use, else a new one. */
static unsigned entry_for(const struct vx_chunk *chunk, vx_cell cell, unsigned leaving)
{
    for (unsigned entry = 0; entry < chunk->palette_size; entry++)
        if (chunk->palette[entry] == cell)
            return entry;
    if (chunk->uses[leaving] == 1)
        return leaving;
    unsigned entry = 0;
    while (entry < chunk->palette_size && chunk->uses[entry])
        entry++;
    return entry;
}

static void write_entry(struct vx_chunk *chunk, unsigned index, unsigned entry)
{
    unsigned bit = index * chunk->bits;
    uint8_t *byte = &chunk->entries[bit / 8];
    if (chunk->bits == 16) {
        byte[0] = (uint8_t)entry;
        byte[1] = (uint8_t)(entry >> 8);
    } else {
        *byte = (uint8_t)((*byte & ~(((1U << chunk->bits) - 1) << bit % 8)) | entry << bit % 8);
    }
}

bool vx_chunk_set(struct vx_chunk **owned, unsigned index, vx_cell cell)
{
    struct vx_chunk *chunk = *owned;
    unsigned leaving = vx_chunk_entry(chunk, index);
    unsigned entry = entry_for(chunk, cell, leaving);
    if (entry == chunk->palette_capacity) {
        chunk = copy_with_room(chunk, entry + 1);
        if (!chunk)
            return false;
        vx_release(*owned);
        *owned = chunk;
    }
    vx_part_touch(&chunk->part);
    if (atomic_load_explicit(&chunk->packed, memory_order_relaxed))
        vx_release(atomic_exchange(&chunk->packed, NULL));
    drop_datum(chunk, index);

    chunk->voxels =
        (uint16_t)(chunk->voxels + (cell != VX_AIR) - (chunk->palette[leaving] != VX_AIR));
    chunk->uses[leaving]--;
    chunk->uses[entry]++;
    chunk->palette[entry] = cell;
    if (entry == chunk->palette_size)
        chunk->palette_size++;
    write_entry(chunk, index, entry);
    return true;
}

static void span_of(unsigned mask, int32_t *min, int32_t *max)
{
    *min = __builtin_ctz(mask);
    *max = 32 - __builtin_clz(mask);
}

struct vx_box vx_chunk_bounds(const struct vx_chunk *chunk)
{
    if (chunk->voxels == 0 || chunk->voxels == VX_CHUNK_CELLS)
        return chunk->voxels ? vx_whole_chunk() : (struct vx_box){0};
    uint16_t air = 0, entries[VX_CHUNK_CELLS], columns[VX_CHUNK_EDGE] = {0};
    while (chunk->palette[air] != VX_AIR)
        air++;
    vx_unpack_entries(chunk->entries, chunk->bits, entries);
    unsigned xs = 0, ys = 0, zs = 0;
    for (unsigned row = 0; row < VX_CHUNK_CELLS / VX_CHUNK_EDGE; row++) {
        uint16_t any = 0;
        for (unsigned x = 0; x < VX_CHUNK_EDGE; x++) {
            uint16_t differs = entries[row * VX_CHUNK_EDGE + x] ^ air;
            columns[x] |= differs;
            any |= differs;
        }
        zs |= (unsigned)(any != 0) << row % VX_CHUNK_EDGE;
        ys |= (unsigned)(any != 0) << row / VX_CHUNK_EDGE;
    }
    for (unsigned x = 0; x < VX_CHUNK_EDGE; x++)
        xs |= (unsigned)(columns[x] != 0) << x;
    struct vx_box bounds;
    span_of(xs, &bounds.min.x, &bounds.max.x);
    span_of(ys, &bounds.min.y, &bounds.max.y);
    span_of(zs, &bounds.min.z, &bounds.max.z);
    return bounds;
}

size_t vx_chunk_bytes(const struct vx_chunk *chunk)
{
    const struct vx_record *packed = atomic_load(&chunk->packed);
    size_t bytes = size_for(chunk->palette_capacity) + (packed ? vx_part_bytes(&packed->part) : 0);
    for (unsigned i = 0; i < chunk->data_count; i++)
        bytes += sizeof *chunk->data + vx_part_bytes(&chunk->data[i].bytes->part);
    return bytes;
}

void vx_chunk_drop_contents(struct vx_chunk *chunk)
{
    for (unsigned i = 0; i < chunk->data_count; i++)
        vx_release(chunk->data[i].bytes);
    free(chunk->data);
    vx_release(atomic_load_explicit(&chunk->packed, memory_order_relaxed));
}
