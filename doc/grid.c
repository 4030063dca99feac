#include "doc/grid.h"

#include <stdlib.h>

#include "doc/course.h"
#include "doc/palette.h"
#include "doc/tree.h"

enum {
    DATA_SLOTS = VX_ATTACHMENT + 1,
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

enum vx_code vx_grids_load(struct vx_grid *grids, struct vx_part *const *leaves, size_t count,
                           struct vx_work *work)
{
    VX_TRY(vx_spend(work, count * VX_COST_GRID));
    for (size_t i = 0; i < count; i++) {
        struct vx_chunk *chunk = NULL;
        enum vx_code code = vx_load_chunk(leaves[i], work, &chunk);
        vx_grid_open(&grids[i], chunk);
        vx_release(chunk);
        if (code != VX_OK || grids[i].failed) {
            vx_grids_drop(grids, i + 1);
            return code != VX_OK ? code : vx_out_of_memory(work->error);
        }
    }
    return VX_OK;
}

void vx_grids_drop(struct vx_grid *grids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vx_grid_drop(&grids[i]);
}

static void overlay_data(struct vx_grid *grid, const struct vx_chunk *chunk, struct vx_box clip,
                         struct vx_motion motion, bool yields)
{
    VX_EACH_POINT(at, clip) {
        unsigned from = vx_index_of(at), to = vx_index_of(vx_move(motion, at));
        if (vx_chunk_get(chunk, from) != VX_AIR && (!yields || grid->cells[to] == VX_AIR))
            vx_grid_set_datum(grid, to, vx_chunk_datum(chunk, from));
    }
}

void vx_grid_overlay(struct vx_grid *grid, const struct vx_chunk *chunk, struct vx_box clip,
                     struct vx_motion motion, bool yields)
{
    struct vx_course course;
    if (!chunk || !vx_plan_course(&course, clip, motion))
        return;
    if (grid->data || chunk->data_count)
        overlay_data(grid, chunk, course.clip, motion, yields);
    vx_cell turned[VX_CHUNK_CELLS];
    for (unsigned entry = 0; motion.transform && entry < chunk->palette_size; entry++)
        turned[entry] = vx_turn_cell(motion.transform, chunk->palette[entry]);
    const vx_cell *palette = motion.transform ? turned : chunk->palette;
    uint16_t entries[VX_CHUNK_CELLS];
    vx_unpack_slices(chunk->entries, chunk->bits, course.clip.min.y, course.clip.max.y, entries);
    for (int32_t y = 0; y < course.size.y; y++) {
        for (int32_t z = 0; z < course.size.z; z++) {
            vx_cell *to = &grid->cells[vx_row_target(&course, y, z)];
            const uint16_t *from = &entries[vx_row_source(&course, y, z)];
            for (int32_t x = 0; x < course.size.x; x++) {
                /* Without a branch, which sparse content would mislead. */
                vx_cell cell = palette[from[x]], there = to[x * course.along_x];
                vx_cell upper = yields ? there : cell, lower = yields ? cell : there;
                to[x * course.along_x] = upper | (lower & -(vx_cell)(upper == VX_AIR));
            }
        }
    }
}

static struct vx_chunk *chunk_of(const vx_cell *cells)
{
    struct vx_palette palette;
    vx_palette_clear(&palette);
    uint16_t entries[VX_CHUNK_CELLS];
    for (size_t row = 0; row < VX_CHUNK_CELLS; row += VX_CHUNK_EDGE) {
        bool is_uniform =
            memcmp(cells + row, cells + row + 1, (VX_CHUNK_EDGE - 1) * sizeof *cells) == 0;
        uint16_t first = vx_palette_entry(&palette, cells[row]);
        for (size_t x = 0; x < VX_CHUNK_EDGE; x++)
            entries[row + x] = first;
        if (is_uniform)
            continue;
#pragma GCC unroll 15
        for (size_t x = 1; x < VX_CHUNK_EDGE; x++)
            entries[row + x] = vx_palette_entry(&palette, cells[row + x]);
    }
    return vx_chunk_new(palette.cells, palette.size, entries);
}

static enum vx_code give_data(struct vx_chunk *chunk, struct vx_record *const *by_index,
                              struct vx_error *error)
{
    struct vx_datum data[DATA_SLOTS];
    size_t count = 0, bytes = 0;
    for (unsigned index = 0; by_index && index < DATA_SLOTS; index++) {
        if (by_index[index]) {
            data[count++] = (struct vx_datum){index, by_index[index]};
            bytes += (index == VX_ATTACHMENT ? 4 : 6) + by_index[index]->size;
        }
    }
    if (bytes > VX_MAX_CHUNK_DATA_BYTES)
        return vx_fail(error, VX_TOO_LARGE, "a chunk's data would take more than 512 KiB");
    return vx_chunk_give_data(chunk, data, count) ? VX_OK : vx_out_of_memory(error);
}

enum vx_code vx_grid_close(struct vx_grid *grid, struct vx_work *work, struct vx_chunk **chunk)
{
    *chunk = grid->failed ? NULL : chunk_of(grid->cells);
    enum vx_code code =
        *chunk ? give_data(*chunk, grid->data, work->error) : vx_out_of_memory(work->error);
    vx_grid_drop(grid);
    if (code != VX_OK)
        vx_release(*chunk);
    *chunk = code == VX_OK ? vx_chunk_unless_empty(*chunk) : NULL;
    return code;
}

enum vx_code vx_grid_put(struct vx_grid *grid, struct vx_part **tree, struct vx_point key,
                         struct vx_work *work)
{
    struct vx_chunk *chunk = NULL;
    VX_TRY(vx_grid_close(grid, work, &chunk));
    enum vx_code code = vx_tree_store(tree, key, chunk, work);
    vx_release(chunk);
    return code;
}
