#include "formats/minecraft/region_write.h"

#include <stdlib.h>
#include <unistd.h>

#include "formats/deflation.h"
#include "formats/files.h"
#include "formats/minecraft/nbt_write.h"

enum {
    STRIP_ROWS = 4, /* Of columns that are in memory together. */
    STRIP_SLOTS = STRIP_ROWS * VX_REGION_EDGE,
    MAX_SECTORS = 255,
    LEVEL = 4,
};

struct vx_column_worker {
    struct vx_column column;
    struct vx_column_reader reader;
    struct vx_buf before, nbt;
};

struct writing {
    struct vx_anvil_writer *writer;
    struct vx_place region;
    const struct vx_region_file *original;
    FILE *stream;
    struct vx_buf places, timestamps;
    uint64_t sectors;
    size_t made;
    struct vx_column_reader reader;

    unsigned first_slot; /* Of the strip at hand. */
    struct vx_part *tree;
    struct vx_buf streams[STRIP_SLOTS]; /* Empty where the document changes nothing. */
};

static bool has_original(const struct writing *writing, unsigned slot)
{
    return writing->original && vx_region_file_has(writing->original, slot);
}

static enum vx_code in_original(enum vx_code code, const struct writing *writing, unsigned slot,
                                struct vx_error *error)
{
    if (vx_is_refusal(vx_in_column(code, writing->original, slot, error)))
        vx_error_prefix(error, "%s", writing->original->path);
    return code;
}

static enum vx_code load_original(struct writing *writing, struct vx_column_worker *worker,
                                  unsigned slot, struct vx_error *error)
{
    struct vx_stored_column stored;
    VX_TRY(vx_region_file_read(writing->original, slot, &worker->reader, error));
    VX_TRY(vx_column_open(vx_buf_str(&worker->reader.nbt), &stored, error));
    if (!stored.is_finished)
        return VX_OK;
    VX_TRY(vx_column_load(&worker->column, &stored, &writing->writer->catalogue, error));
    vx_column_put_content(&worker->before, &worker->column, VX_NEW_VERSION);
    return vx_buf_check(&worker->before, error);
}

static bool is_unchanged(struct vx_column_worker *worker)
{
    if (worker->before.size == 0)
        return false;
    worker->nbt.size = 0;
    vx_column_put_content(&worker->nbt, &worker->column, VX_NEW_VERSION);
    return vx_str_equal(vx_buf_str(&worker->before), vx_buf_str(&worker->nbt));
}

static enum vx_code make_column(void *context, size_t piece, unsigned thread,
                                struct vx_error *error)
{
    struct writing *writing = context;
    struct vx_anvil_writer *writer = writing->writer;
    if (!writer->workers[thread] &&
        !(writer->workers[thread] = calloc(1, sizeof(struct vx_column_worker))))
        return vx_out_of_memory(error);
    struct vx_column_worker *worker = writer->workers[thread];
    struct vx_column *column = &worker->column;
    unsigned slot = writing->first_slot + (unsigned)piece;
    VX_TRY(vx_column_begin(column, writer->export, writer->dimension,
                           vx_column_in(writing->region, slot), writing->tree, error));
    if (!column->has_voxels && !column->is_of_world)
        return VX_OK;
    worker->before.size = 0;
    if (has_original(writing, slot))
        VX_TRY(in_original(load_original(writing, worker, slot, error), writing, slot, error));
    VX_TRY(vx_column_overlay(column, writer->export, &writer->catalogue, error));
    if (is_unchanged(worker))
        return VX_OK;

    int32_t version = column->version == VX_NO_VERSION ? writer->new_version : column->version;
    for (int32_t newest = writer->newest_version; newest < version;)
        if (atomic_compare_exchange_weak(&writer->newest_version, &newest, version))
            break;
    worker->nbt.size = 0;
    vx_column_put(&worker->nbt, column, version);
    VX_TRY(vx_buf_check(&worker->nbt, error));
    vx_compress(VX_ZLIB, LEVEL, vx_buf_str(&worker->nbt), &writing->streams[piece]);
    return vx_buf_check(&writing->streams[piece], error);
}

static uint64_t sectors_for(struct vx_str stream)
{
    return (VX_COLUMN_HEAD_BYTES + stream.size + VX_SECTOR_BYTES - 1) / VX_SECTOR_BYTES;
}

static void put_stored(struct writing *writing, unsigned compression, struct vx_str stream)
{
    static const char padding[VX_SECTOR_BYTES];
    uint64_t sectors = sectors_for(stream);
    vx_put_be(&writing->places, writing->sectors, 3);
    vx_put_be(&writing->places, sectors < MAX_SECTORS ? sectors : MAX_SECTORS, 1);
    writing->sectors += sectors;
    for (int shift = 24; shift >= 0; shift -= 8)
        putc((int)((stream.size + 1) >> shift & 0xff), writing->stream);
    putc((int)compression, writing->stream);
    fwrite(stream.bytes, 1, stream.size, writing->stream);
    fwrite(padding, 1, sectors * VX_SECTOR_BYTES - VX_COLUMN_HEAD_BYTES - stream.size,
           writing->stream);
}

static enum vx_code put_made(struct writing *writing, unsigned slot, struct vx_str stream,
                             struct vx_error *error)
{
    const char *folder = writing->writer->folder.text;
    struct vx_place place = vx_column_in(writing->region, slot);
    struct vx_pathname external = vx_pathname("c.%d.%d.mcc", place.x, place.z);
    writing->made++;
    if (sectors_for(stream) <= MAX_SECTORS) {
        if (has_original(writing, slot))
            unlink(vx_pathname("%s/%s", folder, external.text).text);
        put_stored(writing, VX_AS_ZLIB, stream);
        return VX_OK;
    }
    if (!*folder)
        return vx_fail(error, VX_TOO_LARGE,
                       "chunk %d,%d needs a file of its own: export a world's folder", place.x,
                       place.z);
    put_stored(writing, VX_AS_ZLIB | VX_EXTERNAL, vx_str(""));
    return vx_write_into(folder, external.text, stream, error);
}

static enum vx_code put_slot(struct writing *writing, unsigned slot, struct vx_str made,
                             struct vx_error *error)
{
    /* Map makers redraw a column whose timestamp has changed. */
    uint64_t timestamp =
        has_original(writing, slot)
            ? vx_read_be(writing->original->header + VX_SECTOR_BYTES + 4 * (size_t)slot, 4) +
                  (made.size > 0)
            : 0;
    vx_put_be(&writing->timestamps, timestamp, 4);
    if (made.size)
        return put_made(writing, slot, made, error);
    if (!has_original(writing, slot)) {
        vx_put_be(&writing->places, 0, 4);
        return VX_OK;
    }
    VX_TRY(in_original(vx_region_file_fetch(writing->original, slot, &writing->reader, error),
                       writing, slot, error));
    put_stored(writing, writing->reader.compression, vx_buf_str(&writing->reader.stored));
    return VX_OK;
}

static enum vx_code put_strip(struct writing *writing, struct vx_error *error)
{
    struct vx_anvil_writer *writer = writing->writer;
    struct vx_place first = vx_column_in(writing->region, writing->first_slot);
    struct vx_point key = {first.x, writer->dimension->min_section, first.z};
    struct vx_point size = {VX_REGION_EDGE, writer->dimension->sections, STRIP_ROWS};
    VX_TRY(vx_job_progress(writer->export->job,
                           writer->regions_done * VX_REGION_SLOTS + writing->first_slot,
                           writer->region_count * VX_REGION_SLOTS, error));
    VX_TRY(vx_export_world(writer->export, vx_cells_of((struct vx_box){key, vx_add(key, size)}),
                           &writing->tree, error));
    enum vx_code code =
        writing->tree ? vx_in_parallel(STRIP_SLOTS, make_column, writing, error) : VX_OK;
    vx_release(writing->tree);
    for (unsigned i = 0; code == VX_OK && i < STRIP_SLOTS; i++) {
        code = put_slot(writing, writing->first_slot + i, vx_buf_str(&writing->streams[i]), error);
        writing->streams[i].size = 0;
    }
    return code;
}

static enum vx_code put_region(struct writing *writing, struct vx_error *error)
{
    if (fseek(writing->stream, VX_REGION_HEADER_BYTES, SEEK_SET) != 0)
        return vx_fail_errno(error, "cannot write it");
    for (; writing->first_slot < VX_REGION_SLOTS; writing->first_slot += STRIP_SLOTS)
        VX_TRY(put_strip(writing, error));
    VX_TRY(vx_buf_check(&writing->timestamps, error));
    vx_buf_append_str(&writing->places, vx_buf_str(&writing->timestamps));
    VX_TRY(vx_buf_check(&writing->places, error));
    if (fseek(writing->stream, 0, SEEK_SET) != 0)
        return vx_fail_errno(error, "cannot write it");
    fwrite(writing->places.bytes, 1, writing->places.size, writing->stream);
    return VX_OK;
}

enum vx_code vx_region_put(struct vx_anvil_writer *writer, struct vx_place region,
                           const struct vx_region_file *original, FILE *stream, size_t *made,
                           struct vx_error *error)
{
    struct writing writing = {writer, region, original, stream,
                              .sectors = VX_REGION_HEADER_BYTES / VX_SECTOR_BYTES};
    enum vx_code code = put_region(&writing, error);
    *made = writing.made;
    writer->regions_done++;
    vx_buf_free(&writing.places);
    vx_buf_free(&writing.timestamps);
    vx_column_reader_free(&writing.reader);
    for (size_t i = 0; i < STRIP_SLOTS; i++)
        vx_buf_free(&writing.streams[i]);
    return code;
}

void vx_anvil_writer_free(struct vx_anvil_writer *writer)
{
    for (size_t i = 0; i < VX_MAX_THREADS; i++) {
        struct vx_column_worker *worker = writer->workers[i];
        if (!worker)
            continue;
        vx_column_free(&worker->column);
        vx_column_reader_free(&worker->reader);
        vx_buf_free(&worker->before);
        vx_buf_free(&worker->nbt);
        free(worker);
    }
    vx_catalogue_close(&writer->catalogue);
}
