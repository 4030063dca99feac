#include "formats/jolly/write_chunks.h"

#include <uthash.h>

#include "doc/tree.h"

enum {
    TILE_EDGE = 256,
    NUMBER_BYTES = 11, /* With its comma. */
    MAX_PART_BYTES = 3 * VX_CHUNK_CELLS * NUMBER_BYTES + 64,
};

struct numbered_voxel {
    UT_hash_handle hh;
    vx_voxel voxel;
    uint32_t number; /* From 1. */
};

struct writing {
    struct vx_export *export;
    struct numbered_voxel *palette;
    struct vx_arena arena;
    uint64_t chunks;
    struct vx_work work;
    char text[MAX_PART_BYTES];
};

static enum vx_code number_of(struct writing *writing, vx_voxel voxel, uint32_t *number)
{
    struct numbered_voxel *entry = NULL;
    HASH_FIND(hh, writing->palette, &voxel, sizeof voxel, entry);
    if (voxel && !entry) {
        if (!(entry = vx_arena_alloc(&writing->arena, sizeof *entry)))
            return vx_out_of_memory(writing->work.error);
        *entry = (struct numbered_voxel){.voxel = voxel, HASH_COUNT(writing->palette) + 1};
        HASH_ADD(hh, writing->palette, voxel, sizeof voxel, entry);
        if (!entry->hh.tbl)
            return vx_out_of_memory(writing->work.error);
    }
    *number = entry ? entry->number : 0;
    return VX_OK;
}

/* With a comma behind it. A world has millions, for which printf is ten times too slow. */
static char *put_number(char *out, uint32_t number)
{
    size_t size = 1;
    for (uint32_t rest = number; rest >= 10; rest /= 10)
        size++;
    for (size_t i = size; i-- > 0; number /= 10)
        out[i] = (char)('0' + number % 10);
    out[size] = ',';
    return out + size + 1;
}

/* Sparse, it lists the cells and packs `values` down to those that are not air. */
static void write_part(struct writing *writing, uint32_t values[VX_CHUNK_CELLS], bool is_sparse)
{
    char *out = writing->text;
    uint32_t count = is_sparse ? 0 : VX_CHUNK_CELLS;
    if (is_sparse) {
        out = stpcpy(out, "\"cells\":[");
        for (uint32_t index = 0, next = 0; index < VX_CHUNK_CELLS; index++) {
            if (values[index]) {
                out = put_number(out, index - next);
                next = index + 1;
                values[count++] = values[index];
            }
        }
        out = stpcpy(out - 1, "],");
    }
    out = stpcpy(out, "\"runs\":[");
    for (uint32_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && values[end] == values[start])
            end++;
        out = put_number(put_number(out, end - start), values[start]);
    }
    out[-1] = ']';
    fwrite(writing->text, 1, (size_t)(out - writing->text), writing->export->stream);
}

/* Spreads the first voxels, or the partners, out in the format's order. Says if there are any. */
static enum vx_code spread(struct writing *writing, const struct vx_chunk *chunk, bool of_partners,
                           uint32_t values[VX_CHUNK_CELLS], bool *has_any)
{
    uint32_t numbers[VX_CHUNK_CELLS] = {0};
    uint16_t entries[VX_CHUNK_CELLS];
    *has_any = false;
    for (unsigned i = 0; i < chunk->palette_size; i++) {
        vx_cell cell = chunk->uses[i] ? chunk->palette[i] : VX_AIR;
        VX_TRY(number_of(writing, of_partners ? vx_partner(cell) : vx_first(cell), &numbers[i]));
        *has_any |= numbers[i] != 0;
    }
    if (!*has_any)
        return VX_OK;
    vx_unpack_entries(chunk->entries, chunk->bits, entries);
    for (unsigned index = 0; index < VX_CHUNK_CELLS; index++)
        values[index] = numbers[entries[(index & 15) | (index >> 8) << 4 | (index >> 4 & 15) << 8]];
    return VX_OK;
}

static enum vx_code write_chunk(void *context, struct vx_point key, struct vx_part *leaf)
{
    struct writing *writing = context;
    struct vx_job *job = writing->export->job;
    FILE *stream = writing->export->stream;
    const struct vx_chunk *chunk = (const struct vx_chunk *)leaf;
    uint32_t values[VX_CHUNK_CELLS], runs = 1;
    bool has_any = false;
    vx_export_note_data(writing->export, chunk);
    VX_TRY(spread(writing, chunk, false, values, &has_any));
    if (!has_any)
        return VX_OK;
    for (unsigned index = 1; index < VX_CHUNK_CELLS; index++)
        runs += values[index] != values[index - 1];
    job->voxels += chunk->voxels;
    fprintf(stream, "%s\n{\"at\":[%d,%d,%d],", writing->chunks++ ? "," : "", key.x, key.y, key.z);
    write_part(writing, values, chunk->voxels < runs);
    VX_TRY(spread(writing, chunk, true, values, &has_any));
    if (has_any) {
        fputs(",\"partners\":{", stream);
        write_part(writing, values, true);
    }
    fputs(has_any ? "}}" : "}", stream);
    return VX_OK;
}

static enum vx_code write_tiles(struct writing *writing, const struct vx_export_layer *layer,
                                struct vx_buf *tiles)
{
    struct vx_export *export = writing->export;
    struct vx_error *error = writing->work.error;
    VX_TRY(vx_export_tiles(export, layer, vx_point_all(TILE_EDGE), tiles, error));
    fputs(",\"chunks\":[", export->stream);
    for (size_t i = 0, count = VX_COUNT(tiles, struct vx_box); i < count; i++) {
        struct vx_part *tree = NULL;
        VX_TRY(vx_export_progress(export, layer, i, count, error));
        VX_TRY(vx_export_chunks(export, layer, VX_ITEMS(tiles, struct vx_box)[i], &tree, error));
        enum vx_code code = vx_tree_walk(tree, vx_all_keys(), &writing->work, write_chunk, writing);
        vx_release(tree);
        VX_TRY(code);
    }
    fputs("],\n\"palette\":[", export->stream);
    for (const struct numbered_voxel *entry = writing->palette; entry; entry = entry->hh.next)
        fprintf(export->stream, "%s{\"block\":%u,\"transform\":%u}", entry->number > 1 ? "," : "",
                vx_block_of(entry->voxel), vx_transform_of(entry->voxel));
    fputs("]", export->stream);
    return VX_OK;
}

enum vx_code vx_jolly_write_chunks(struct vx_export *export, const struct vx_export_layer *layer,
                                   struct vx_error *error)
{
    struct writing writing = {export, .work = vx_blocking_work(NULL, error)};
    struct vx_buf tiles = {0};
    enum vx_code code = write_tiles(&writing, layer, &tiles);
    HASH_CLEAR(hh, writing.palette);
    vx_arena_free(&writing.arena);
    vx_buf_free(&tiles);
    return code;
}
