#include "formats/minecraft/slab.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    MAX_INDEX = 1 << 20,
    LAYER_CELLS = VX_CHUNK_EDGE * VX_CHUNK_EDGE,
    MORE = 0x80, /* In each byte of a varint but the last. */
};

static enum vx_code read_palette(struct vx_slab *slab, vx_entry_fn *number_of, void *context,
                                 struct vx_error *error)
{
    struct vx_nbt_cursor cursor = vx_nbt_inside(slab->cells.palette);
    for (struct vx_nbt entry; vx_nbt_next(&cursor, &entry);) {
        int64_t index = vx_nbt_integer(entry, -1);
        uint16_t number = 0;
        if (index < 0 || index >= MAX_INDEX)
            return vx_fail(error, VX_INVALID, "the palette gives %.*s an absurd index",
                           VX_QUOTE(entry.name));
        VX_TRY(number_of(context, entry.name, &number, error));
        while (VX_COUNT(&slab->numbers, int32_t) <= (size_t)index && !slab->numbers.failed)
            vx_buf_append(&slab->numbers, &(int32_t){-1}, sizeof(int32_t));
        VX_TRY(vx_buf_check(&slab->numbers, error));
        VX_ITEMS(&slab->numbers, int32_t)[index] = number;
    }
    for (size_t i = MIN(VX_COUNT(&slab->numbers, int32_t), MORE); i--;)
        if (VX_ITEMS(&slab->numbers, int32_t)[i] == 0) {
            memset(slab->blank, (int)i, sizeof slab->blank);
            slab->has_blank = true;
        }
    return VX_OK;
}

enum vx_code vx_slab_open(struct vx_slab *slab, const struct vx_schem *schem,
                          struct vx_schem_cells cells, vx_entry_fn *number, void *context,
                          struct vx_error *error)
{
    struct vx_point keys = vx_keys_of((struct vx_box){{0}, schem->size}).max;
    *slab = (struct vx_slab){schem->size, (size_t)keys.x, (size_t)keys.x * (size_t)keys.z,
                             .cells = cells};
    VX_TRY(vx_schem_check_floor(schem->size, error));
    if (!(slab->chunks = calloc(slab->count + 1, sizeof *slab->chunks)))
        return vx_out_of_memory(error);
    if (!cells.palette.type)
        return VX_OK;
    VX_TRY(read_palette(slab, number, context, error));
    VX_TRY(vx_inflow_reopen(&slab->file, &schem->file, error));
    return vx_inflow_take(&slab->file, cells.indices.offset, NULL, error);
}

static void drop_chunks(struct vx_slab *slab)
{
    for (size_t i = 0; i < slab->count; i++) {
        free(slab->chunks[i]);
        slab->chunks[i] = NULL;
    }
}

void vx_slab_close(struct vx_slab *slab)
{
    if (slab->chunks)
        drop_chunks(slab);
    free(slab->chunks);
    vx_inflow_close(&slab->file);
    vx_buf_free(&slab->numbers);
}

static inline enum vx_code read_number(struct vx_slab *slab, uint16_t *number,
                                       struct vx_error *error)
{
    uint64_t index = 0;
    for (unsigned shift = 0, byte = MORE; byte & MORE; shift += 7) {
        if (shift > 28)
            return vx_fail(error, VX_INVALID, "a varint is too long");
        if (slab->file.at == slab->file.end)
            VX_TRY(vx_inflow_refill(&slab->file, error));
        byte = *slab->file.at++;
        index |= (uint64_t)(byte & (MORE - 1)) << shift;
    }
    if (index >= VX_COUNT(&slab->numbers, int32_t) || VX_ITEMS(&slab->numbers, int32_t)[index] < 0)
        return vx_fail(error, VX_INVALID, "index %llu is not in the palette",
                       (unsigned long long)index);
    *number = (uint16_t)VX_ITEMS(&slab->numbers, int32_t)[index];
    return VX_OK;
}

/* Reads the cells of a row that lie in one chunk. */
static enum vx_code read_run(struct vx_slab *slab, uint16_t **chunk, size_t first, size_t count,
                             struct vx_error *error)
{
    struct vx_inflow *file = &slab->file;
    if (slab->has_blank && file->end - file->at >= VX_CHUNK_EDGE &&
        memcmp(file->at, slab->blank, VX_CHUNK_EDGE) == 0) {
        file->at += count;
        return VX_OK;
    }
    uint16_t run[VX_CHUNK_EDGE], any = 0;
    for (size_t i = 0; i < count; i++) {
        VX_TRY(read_number(slab, &run[i], error));
        any |= run[i];
    }
    if (!any)
        return VX_OK;
    if (!*chunk && !(*chunk = calloc(VX_CHUNK_CELLS, sizeof **chunk)))
        return vx_out_of_memory(error);
    memcpy(*chunk + first, run, count * sizeof *run);
    return VX_OK;
}

static int64_t bytes_left(const struct vx_slab *slab)
{
    return (int64_t)(slab->cells.indices.offset + slab->cells.indices.size -
                     vx_inflow_offset(&slab->file));
}

static enum vx_code read_layer(struct vx_slab *slab, int32_t y, struct vx_error *error)
{
    for (int32_t z = 0; z < slab->size.z; z++) {
        uint16_t **chunk = slab->chunks + (size_t)(z / VX_CHUNK_EDGE) * slab->across;
        size_t first = vx_index_of((struct vx_point){0, y, z});
        enum vx_code code = VX_OK;
        for (int32_t left = slab->size.x; code == VX_OK && left > 0; left -= VX_CHUNK_EDGE)
            code = read_run(slab, chunk++, first, (size_t)MIN(left, VX_CHUNK_EDGE), error);
        if (bytes_left(slab) < 0)
            return vx_fail(error, VX_INVALID, "there are fewer indices than cells");
        VX_TRY(code);
    }
    return VX_OK;
}

/* Repeats the first layer of each chunk up to `height`. */
static void raise_floor(struct vx_slab *slab, size_t height)
{
    for (size_t i = 0; i < slab->count; i++)
        for (size_t cell = LAYER_CELLS; slab->chunks[i] && cell < VX_CHUNK_CELLS; cell++)
            slab->chunks[i][cell] =
                cell < height * LAYER_CELLS ? slab->chunks[i][cell - LAYER_CELLS] : 0;
}

enum vx_code vx_slab_read(struct vx_slab *slab, int32_t y, struct vx_error *error)
{
    int32_t left = slab->size.y - y * VX_CHUNK_EDGE, height = MIN(left, VX_CHUNK_EDGE);
    if (!slab->cells.palette.type)
        return VX_OK;
    if (slab->cells.is_flat) {
        if (y == 0)
            VX_TRY(read_layer(slab, 0, error));
        if (y == 0 || height < VX_CHUNK_EDGE)
            raise_floor(slab, (size_t)height);
        return VX_OK;
    }
    drop_chunks(slab);
    for (int32_t layer = 0; layer < height; layer++)
        VX_TRY(read_layer(slab, layer, error));
    if (left == height && bytes_left(slab) > 0)
        return vx_fail(error, VX_INVALID, "there are more indices than cells");
    return VX_OK;
}
