/* 16 × 16 × 16 cells, kept as a palette and a packed palette entry for each cell.
 *
 * A chunk does not know its place, so one may stand at many keys. NULL is a chunk of air.
 */
#pragma once

#include "doc/cell.h"
#include "doc/entries.h"
#include "doc/work.h"

/* The index under which a chunk's attachment is kept among its voxels' data. */
#define VX_ATTACHMENT VX_CHUNK_CELLS

/* Of a chunk's data and attachment, each with the 6 bytes that the codec adds. */
#define VX_MAX_CHUNK_DATA_BYTES (512 << 10)

struct vx_datum {
    unsigned index;
    struct vx_record *bytes;
};

struct vx_chunk {
    struct vx_part part;
    _Atomic(struct vx_record *) packed; /* The compressed form, once somebody has needed it. */
    struct vx_datum *data;              /* By ascending index. */
    uint16_t data_count;
    uint16_t voxels;
    uint16_t palette_size, palette_capacity;
    unsigned bits;     /* For each cell in `entries`. */
    uint8_t *entries;  /* As in the chunk codec. */
    uint16_t *uses;    /* How many cells have each palette entry. Edits leave some at 0. */
    vx_cell palette[]; /* In any order. No two entries are equal. */
};

/* These give NULL if memory ran out. A new chunk keeps the used entries, in the codec's order. */
struct vx_chunk *vx_chunk_new(const vx_cell *palette, unsigned palette_size,
                              const uint16_t entries[VX_CHUNK_CELLS]);
struct vx_chunk *vx_chunk_copy(const struct vx_chunk *chunk);

/* Gives a new chunk its data, retaining each. False if memory ran out. */
bool vx_chunk_give_data(struct vx_chunk *chunk, const struct vx_datum *data, size_t count);

/* Gives the chunk back, or releases it and gives NULL if it has no voxel and no attachment. */
struct vx_chunk *vx_chunk_unless_empty(struct vx_chunk *chunk);

static inline unsigned vx_chunk_entry(const struct vx_chunk *chunk, unsigned index)
{
    if (chunk->bits == 16)
        return chunk->entries[2 * (size_t)index] | (unsigned)chunk->entries[2 * index + 1] << 8;
    unsigned bit = index * chunk->bits;
    return (unsigned)chunk->entries[bit / 8] >> bit % 8 & ((1U << chunk->bits) - 1);
}

static inline vx_cell vx_chunk_get(const struct vx_chunk *chunk, unsigned index)
{
    return chunk ? chunk->palette[vx_chunk_entry(chunk, index)] : VX_AIR;
}

/* The data of a voxel, or the attachment; NULL if there is none. Borrowed. */
struct vx_record *vx_chunk_datum(const struct vx_chunk *chunk, unsigned index);

static inline bool vx_same_datum(const struct vx_record *a, const struct vx_record *b)
{
    return a == b || (a && b && vx_str_equal(vx_record_str(a), vx_record_str(b)));
}

/* Replaces a cell of an owned chunk by a different one, and drops its data. The chunk may move.
 * False if memory ran out; nothing has changed then. */
bool vx_chunk_set(struct vx_chunk **chunk, unsigned index, vx_cell cell);

/* The box around the voxels, from the chunk's origin. */
struct vx_box vx_chunk_bounds(const struct vx_chunk *chunk);

static inline enum vx_code vx_load_chunk(struct vx_part *leaf, struct vx_work *work,
                                         struct vx_chunk **chunk)
{
    struct vx_part *part = NULL;
    enum vx_code code = vx_load_as(leaf, VX_CHUNK, work, &part);
    *chunk = (struct vx_chunk *)part;
    return code;
}

/* For part.c. */
size_t vx_chunk_bytes(const struct vx_chunk *chunk);
void vx_chunk_drop_contents(struct vx_chunk *chunk);
