/* With the chunk size S, a cell's index is x + y S + z S². `runs` are pairs of a length and a
 * value, which is 0 for air or the number of a palette entry from 1. They cover all cells, or those
 * in `cells`: the first index, and then each gap to the next. `partners` has the same form. */
#include "doc/runs.h"

#include "doc/fields.h"
#include "doc/fuzzing.h"
#include "doc/palette.h"
#include "doc/tree.h"

enum {
    MAX_CHUNK_SIZE = 1024,
    MAX_VOXELS = VX_UNLESS_FUZZED(1 << 28, 1 << 16),
};

/* A new, dense chunk of our own size is made in one piece, which is much quicker than cell by cell.
 */
struct draft {
    struct vx_palette palette;
    uint16_t entries[VX_CHUNK_CELLS];
};

struct reader {
    struct vx_runs runs;
    struct vx_layer *layer; /* NULL while it only checks. */
    struct vx_work *work;
    double voxels, chunks;
    /* Of the chunk at hand: */
    struct vx_point origin;
    bool is_partner;
    struct draft *draft; /* Or NULL. */
};

enum vx_code vx_runs_voxel(const struct vx_value *entry, vx_voxel *voxel, struct vx_error *error)
{
    int64_t block_id = 0, transform = 0;
    VX_TRY(vx_expect(entry, VX_MAP, error));
    VX_TRY(vx_get_int(entry, "block", VX_REQUIRED, 1, VX_MAX_BLOCK_ID, &block_id, error));
    VX_TRY(vx_get_int(entry, "transform", VX_OPTIONAL, 0, VX_MAX_TRANSFORM, &transform, error));
    *voxel = vx_voxel_of(block_id, transform);
    return VX_OK;
}

static inline struct vx_point cell_at(int64_t index, unsigned shift)
{
    int64_t mask = (1 << shift) - 1;
    return (struct vx_point){(int32_t)(index & mask), (int32_t)(index >> shift & mask),
                             (int32_t)(index >> 2 * shift)};
}

static enum vx_code write_voxel(struct reader *reader, int64_t index, vx_voxel voxel)
{
    struct vx_point at = cell_at(index, reader->runs.shift);
    struct vx_cell_write write = {.cell = vx_cell_of(voxel, 0), .merges = reader->is_partner};
    VX_TRY(vx_layer_set(reader->layer, vx_add(reader->origin, at), &write, reader->work));
    if (reader->is_partner && write.old == VX_AIR)
        return vx_fail(reader->work->error, VX_INVALID, "a partner lies on air");
    return VX_OK;
}

static enum vx_code check_cells(const struct vx_value *cells, int64_t volume,
                                struct vx_error *error)
{
    int64_t next = 0;
    for (unsigned i = 0; i < cells->size; i++) {
        VX_TRY(vx_within_item(vx_expect_int(&cells->items[i], 0, volume - 1, error), error, "cells",
                              i));
        if ((next += cells->items[i].integer + 1) > volume)
            return vx_fail_at(error, "cells", VX_INVALID, "they reach beyond the chunk");
    }
    return VX_OK;
}

static enum vx_code read_runs(struct reader *reader, const struct vx_value *part)
{
    struct vx_error *error = reader->work->error;
    const struct vx_value *runs = NULL, *cells = NULL;
    int64_t volume = INT64_C(1) << 3 * reader->runs.shift, done = 0, next = 0, voxels = 0;
    VX_TRY(vx_get(part, "runs", VX_REQUIRED, VX_ARRAY, &runs, error));
    VX_TRY(vx_get(part, "cells", VX_OPTIONAL, VX_ARRAY, &cells, error));
    if (cells)
        VX_TRY(check_cells(cells, volume, error));
    int64_t total = cells ? cells->size : volume;
    for (unsigned i = 0; i + 1 < runs->size; i += 2) {
        const struct vx_value *run = &runs->items[i];
        VX_TRY(vx_within_item(vx_expect_int(&run[0], 0, total - done, error), error, "runs", i));
        VX_TRY(
            vx_within_item(vx_expect_int(&run[1], cells != NULL, reader->runs.palette->size, error),
                           error, "runs", i + 1));
        vx_voxel voxel = 0;
        if (run[1].integer)
            VX_TRY(vx_runs_voxel(&reader->runs.palette->items[run[1].integer - 1], &voxel, error));
        struct draft *draft = run[0].integer ? reader->draft : NULL;
        uint16_t entry = draft ? vx_palette_entry(&draft->palette, vx_cell_of(voxel, 0)) : 0;
        for (int64_t at = done; (draft || (reader->layer && voxel)) && at < done + run[0].integer;
             at++) {
            next = cells ? next + cells->items[at].integer + 1 : at + 1;
            if (draft)
                draft->entries[vx_index_of(cell_at(next - 1, VX_CHUNK_SHIFT))] = entry;
            else
                VX_TRY(write_voxel(reader, next - 1, voxel));
        }
        done += run[0].integer;
        voxels += voxel ? run[0].integer : 0;
    }
    if (runs->size % 2 || done != total)
        return vx_fail_at(error, "runs", VX_INVALID,
                          "expected pairs that cover %lld cells, not %lld", (long long)total,
                          (long long)done);
    int64_t chunks = volume > VX_CHUNK_CELLS ? volume / VX_CHUNK_CELLS : 1;
    reader->voxels += (double)voxels;
    reader->chunks += reader->is_partner ? 0 : (double)(voxels < chunks ? voxels : chunks);
    return VX_OK;
}

static enum vx_code read_first_voxels(struct reader *reader, const struct vx_value *part)
{
    struct vx_point key = vx_key_of(reader->origin);
    struct vx_part *there = NULL;
    if (!reader->layer || reader->runs.shift != VX_CHUNK_SHIFT || vx_field(part, "cells"))
        return read_runs(reader, part);
    VX_TRY(vx_tree_get(reader->layer->chunks, key, reader->work, &there));
    vx_release(there);
    if (there)
        return read_runs(reader, part);
    VX_TRY(vx_spend(reader->work, VX_COST_GRID));
    struct draft draft;
    vx_palette_clear(&draft.palette);
    reader->draft = &draft;
    enum vx_code code = read_runs(reader, part);
    reader->draft = NULL;
    VX_TRY(code);
    struct vx_chunk *chunk = vx_chunk_new(draft.palette.cells, draft.palette.size, draft.entries);
    if (!chunk)
        return vx_out_of_memory(reader->work->error);
    code = chunk->voxels ? vx_tree_store(&reader->layer->chunks, key, chunk, reader->work) : VX_OK;
    vx_release(chunk);
    return code;
}

static enum vx_code read_chunk(struct reader *reader, const struct vx_value *chunk)
{
    struct vx_error *error = reader->work->error;
    const struct vx_value *at = NULL, *partners = NULL;
    int32_t size = 1 << reader->runs.shift, limit = 2 * VX_WORLD_LIMIT / size;
    VX_TRY(vx_expect(chunk, VX_MAP, error));
    VX_TRY(vx_get(chunk, "at", VX_REQUIRED, VX_ARRAY, &at, error));
    VX_TRY(vx_get(chunk, "partners", VX_OPTIONAL, VX_MAP, &partners, error));
    if (at->size != 3)
        return vx_fail_at(error, "at", VX_INVALID, "expected [x, y, z]");
    for (unsigned i = 0; i < 3; i++)
        VX_TRY(
            vx_within_item(vx_expect_int(&at->items[i], -limit, limit - 1, error), error, "at", i));
    struct vx_point place = vx_point_in(at->items);
    reader->origin = (struct vx_point){place.x * size, place.y * size, place.z * size};
    reader->is_partner = false;
    VX_TRY(read_first_voxels(reader, chunk));
    reader->is_partner = true;
    return partners ? vx_within(read_runs(reader, partners), error, "partners") : VX_OK;
}

enum vx_code vx_runs_begin(struct vx_runs *runs, const struct vx_value *sized,
                           const struct vx_value *owner, struct vx_error *error)
{
    int64_t size = VX_CHUNK_EDGE;
    VX_TRY(vx_get_int(sized, "chunkSize", VX_OPTIONAL, 1, MAX_CHUNK_SIZE, &size, error));
    if (size & (size - 1))
        return vx_fail_at(error, "chunkSize", VX_INVALID, "expected a power of two");
    runs->shift = (unsigned)__builtin_ctzll((uint64_t)size);
    VX_TRY(vx_get(owner, "palette", VX_REQUIRED, VX_ARRAY, &runs->palette, error));
    vx_voxel voxel = 0;
    for (unsigned i = 0; i < runs->palette->size; i++)
        VX_TRY(vx_within_item(vx_runs_voxel(&runs->palette->items[i], &voxel, error), error,
                              "palette", i));
    return VX_OK;
}

static enum vx_code read_form(struct reader *reader, const struct vx_value *form)
{
    struct vx_error *error = reader->work->error;
    const struct vx_value *chunks = NULL;
    VX_TRY(vx_runs_begin(&reader->runs, form, form, error));
    VX_TRY(vx_get(form, "chunks", VX_REQUIRED, VX_ARRAY, &chunks, error));
    for (unsigned i = 0; i < chunks->size; i++)
        VX_TRY(vx_within_item(read_chunk(reader, &chunks->items[i]), error, "chunks", i));
    return VX_OK;
}

enum vx_code vx_runs_check(const struct vx_value *form, struct vx_work *work, double *chunks)
{
    struct reader reader = {.work = work};
    VX_TRY(read_form(&reader, form));
    *chunks = reader.chunks;
    return reader.voxels > MAX_VOXELS ? vx_fail_at(work->error, "chunks", VX_TOO_LARGE,
                                                   "they hold more than %d voxels", MAX_VOXELS)
                                      : VX_OK;
}

enum vx_code vx_runs_check_chunk(const struct vx_runs *runs, const struct vx_value *chunk,
                                 struct vx_work *work)
{
    struct reader reader = {*runs, .work = work};
    VX_TRY(read_chunk(&reader, chunk));
    return reader.voxels > MAX_VOXELS
               ? vx_fail(work->error, VX_TOO_LARGE, "it holds more than %d voxels", MAX_VOXELS)
               : VX_OK;
}

enum vx_code vx_runs_write_chunk(const struct vx_runs *runs, const struct vx_value *chunk,
                                 struct vx_layer *layer, struct vx_work *work)
{
    VX_TRY(vx_runs_check_chunk(runs, chunk, work));
    return read_chunk(&(struct reader){*runs, .layer = layer, .work = work}, chunk);
}

enum vx_code vx_runs_write(const struct vx_value *form, struct vx_layer *layer,
                           struct vx_work *work)
{
    return read_form(&(struct reader){.layer = layer, .work = work}, form);
}
