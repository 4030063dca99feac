#include "doc/grid.h"

#include <stdlib.h>

enum {
    DATA_SLOTS = VX_ATTACHMENT + 1,
    TABLE_BITS = 13, /* Twice as many slots as a palette can have entries. */
};

void vx_grid_open(struct vx_grid *grid, const struct vx_chunk *chunk)
{
    grid->data = NULL;
    grid->failed = false;
    if (!chunk) {
        memset(grid->cells, 0, sizeof grid->cells);
        return;
    }
    uint16_t entries[VX_CHUNK_CELLS];
    vx_unpack_entries(chunk->entries, chunk->bits, entries);
    for (unsigned index = 0; index < VX_CHUNK_CELLS; index++)
        grid->cells[index] = chunk->palette[entries[index]];
    for (unsigned i = 0; i < chunk->data_count; i++)
        vx_grid_set_datum(grid, chunk->data[i].index, chunk->data[i].bytes);
}

void vx_grid_set_datum(struct vx_grid *grid, unsigned index, struct vx_record *datum)
{
    if (!grid->data && datum) {
        grid->data = calloc(DATA_SLOTS, sizeof *grid->data);
        grid->failed |= !grid->data;
    }
    if (!grid->data)
        return;
    vx_retain(datum);
    vx_release(grid->data[index]);
    grid->data[index] = datum;
}

void vx_grid_drop(struct vx_grid *grid)
{
    for (unsigned index = 0; grid->data && index < DATA_SLOTS; index++)
        vx_release(grid->data[index]);
    free(grid->data);
    grid->data = NULL;
}

void vx_grid_overlay(struct vx_grid *grid, const struct vx_chunk *chunk, struct vx_point offset,
                     struct vx_box clip)
{
    clip = vx_box_intersection(clip, vx_cube(offset, VX_CHUNK_EDGE));
    if (!chunk || vx_box_is_empty(clip))
        return;
    uint16_t entries[VX_CHUNK_CELLS];
    vx_unpack_entries(chunk->entries, chunk->bits, entries);
    int32_t width = clip.max.x - clip.min.x;
    struct vx_box rows = clip;
    rows.max.x = rows.min.x + 1;
    VX_EACH_POINT(row, rows) {
        vx_cell *to = &grid->cells[vx_index_of(row)];
        const uint16_t *from = &entries[vx_index_of(vx_sub(row, offset))];
        for (int32_t x = 0; x < width; x++) {
            vx_cell cell = chunk->palette[from[x]];
            to[x] = cell != VX_AIR ? cell : to[x];
        }
    }
    if (!grid->data && !chunk->data_count)
        return;
    VX_EACH_POINT(at, clip) {
        unsigned from = vx_index_of(vx_sub(at, offset));
        if (chunk->palette[entries[from]] != VX_AIR)
            vx_grid_set_datum(grid, vx_index_of(at), vx_chunk_datum(chunk, from));
    }
}

struct palette {
    vx_cell cells[VX_CHUNK_CELLS];
    unsigned size;
    uint16_t table[1 << TABLE_BITS]; /* Open addressing: an entry plus 1, or 0. */
};

static inline uint16_t entry_of(struct palette *palette, vx_cell cell)
{
    size_t slot = (size_t)((cell ^ cell >> 29) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - TABLE_BITS));
    while (palette->table[slot] && palette->cells[palette->table[slot] - 1] != cell)
        slot = (slot + 1) % (1 << TABLE_BITS);
    if (!palette->table[slot]) {
        palette->cells[palette->size++] = cell;
        palette->table[slot] = (uint16_t)palette->size;
    }
    return palette->table[slot] - 1;
}

static struct vx_chunk *chunk_of(const vx_cell *cells)
{
    struct palette palette;
    palette.size = 0;
    memset(palette.table, 0, sizeof palette.table);
    uint16_t entries[VX_CHUNK_CELLS];
    for (unsigned row = 0; row < VX_CHUNK_CELLS; row += VX_CHUNK_EDGE) {
        vx_cell differs = 0;
        for (unsigned x = 0; x < VX_CHUNK_EDGE; x++)
            differs |= cells[row + x] ^ cells[row];
        uint16_t first = entry_of(&palette, cells[row]);
        for (unsigned x = 0; x < VX_CHUNK_EDGE; x++)
            entries[row + x] = first;
        for (unsigned x = 1; differs && x < VX_CHUNK_EDGE; x++)
            entries[row + x] = entry_of(&palette, cells[row + x]);
    }
    return vx_chunk_new(palette.cells, palette.size, entries);
}

static bool give_data(struct vx_chunk *chunk, struct vx_record *const *by_index)
{
    struct vx_datum data[DATA_SLOTS];
    size_t count = 0;
    for (unsigned index = 0; index < DATA_SLOTS; index++)
        if (by_index[index])
            data[count++] = (struct vx_datum){index, by_index[index]};
    return vx_chunk_give_data(chunk, data, count);
}

enum vx_code vx_grid_close(struct vx_grid *grid, struct vx_work *work, struct vx_chunk **chunk)
{
    *chunk = grid->failed ? NULL : chunk_of(grid->cells);
    bool whole = *chunk && (!grid->data || give_data(*chunk, grid->data));
    vx_grid_drop(grid);
    if (!whole || (!(*chunk)->voxels && !(*chunk)->data_count)) {
        vx_release(*chunk);
        *chunk = NULL;
    }
    return whole ? VX_OK : vx_out_of_memory(work->error);
}
