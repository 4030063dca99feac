#include "doc/chunk.h"

#include <stdlib.h>

#include "doc/palette.h"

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
    uint16_t uses[VX_MAX_DRAFT_ENTRIES];
    struct vx_tidy_palette tidy;
    vx_count_entries(entries, palette_size, uses);
    vx_tidy_palette(&tidy, palette, uses, palette_size);
    struct vx_chunk *chunk = allocate(tidy.size);
    if (!chunk)
        return NULL;
    chunk->palette_size = (uint16_t)tidy.size;
    for (unsigned i = 0; i < tidy.size; i++) {
        chunk->palette[i] = tidy.used[i].cell;
        chunk->uses[i] = uses[tidy.used[i].entry];
        if (chunk->palette[i] != VX_AIR)
            chunk->voxels += chunk->uses[i];
    }
    vx_pack_tidily(&tidy, entries, chunk->entries);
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

struct vx_chunk *vx_chunk_unless_empty(struct vx_chunk *chunk)
{
    if (chunk->voxels || chunk->data_count)
        return chunk;
    vx_release(chunk);
    return NULL;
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

/* Marks in `marks` the items that are not `blank`, and says whether there are any. */
static inline bool fold(const uint16_t *restrict items, size_t count, uint16_t blank,
                        uint16_t *restrict marks)
{
    uint16_t any = 0;
    for (size_t i = 0; i < count; i++) {
        marks[i] |= items[i] ^ blank;
        any |= items[i] ^ blank;
    }
    return any;
}

struct vx_box vx_chunk_bounds(const struct vx_chunk *chunk)
{
    if (chunk->voxels == 0 || chunk->voxels == VX_CHUNK_CELLS)
        return chunk->voxels ? vx_whole_chunk() : (struct vx_box){0};
    uint16_t air = 0, entries[VX_CHUNK_CELLS];
    while (chunk->palette[air] != VX_AIR)
        air++;
    vx_unpack_entries(chunk->entries, chunk->bits, entries);
    /* Folds the chunk along Y, and then what that gives along Z and X. Not 0 stands for a voxel. */
    uint16_t shadow[VX_SLICE_CELLS] = {0}, columns[VX_CHUNK_EDGE] = {0};
    unsigned xs = 0, ys = 0, zs = 0;
    for (size_t y = 0; y < VX_CHUNK_EDGE; y++)
        ys |= (unsigned)fold(&entries[y * VX_SLICE_CELLS], VX_SLICE_CELLS, air, shadow) << y;
    for (size_t z = 0; z < VX_CHUNK_EDGE; z++)
        zs |= (unsigned)fold(&shadow[z * VX_CHUNK_EDGE], VX_CHUNK_EDGE, 0, columns) << z;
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
