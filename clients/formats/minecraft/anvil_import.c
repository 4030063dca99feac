/* Imports a region file or a world's folder: one region after another, its columns in parallel. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/files.h"
#include "formats/minecraft/column_read.h"
#include "formats/minecraft/formats.h"
#include "formats/minecraft/intake.h"
#include "formats/minecraft/world_folder.h"
#include "formats/parallel.h"

struct worker {
    struct vx_column_reader reader;
    struct vx_buf entities;
    struct vx_section section;
};

struct reading {
    struct vx_import *import;
    struct vx_catalogue *catalogue;
    const struct vx_dimension *dimension;
    _Atomic(struct vx_import_layer *) layers[2]; /* For finished columns, and for the others. */
    uint64_t regions_done, region_count;
    struct vx_region_file file;

    pthread_mutex_t lock;
    pthread_cond_t progressed;
    bool done[VX_REGION_SLOTS + 1];
    unsigned first_undone;

    struct worker workers[VX_MAX_THREADS];
};

/* A column in the making. */
struct piece {
    struct reading *reading;
    struct worker *worker;
    unsigned slot;
    struct vx_stored_column column;
    struct vx_place place;
};

/* Whatever adds a block or a layer waits for the columns before it, so that ids do not depend on
 * which thread was quicker. */
static void await_turn(const struct piece *piece)
{
    struct reading *reading = piece->reading;
    pthread_mutex_lock(&reading->lock);
    while (reading->first_undone < piece->slot)
        pthread_cond_wait(&reading->progressed, &reading->lock);
    pthread_mutex_unlock(&reading->lock);
}

static void end_turn(struct reading *reading, unsigned slot)
{
    pthread_mutex_lock(&reading->lock);
    reading->done[slot] = true;
    while (reading->done[reading->first_undone])
        reading->first_undone++;
    pthread_cond_broadcast(&reading->progressed);
    pthread_mutex_unlock(&reading->lock);
}

static enum vx_code add_layer(struct reading *reading, bool is_unfinished, struct vx_error *error)
{
    struct vx_import_layer *layer = NULL;
    struct vx_pathname name =
        vx_pathname("%s%s", reading->dimension->name, is_unfinished ? "-unfinished" : "");
    struct vx_place region = {0};
    bool is_region = vx_region_named(reading->import->job->path, &region);
    struct vx_point plot = {region.x, 0, region.z};
    struct vx_layer_wish wish = {
        .name = vx_str(name.text), .hidden = is_unfinished, .plot = is_region ? &plot : NULL};
    VX_TRY(vx_import_layer(reading->import, &wish, &layer, error));
    reading->layers[is_unfinished] = layer;
    return VX_OK;
}

static enum vx_code send_section(struct piece *piece, const struct vx_attachment *attachment,
                                 struct vx_error *error)
{
    struct reading *reading = piece->reading;
    const struct vx_section *section = &piece->worker->section;
    bool is_unfinished = !piece->column.is_finished;
    if (!reading->layers[is_unfinished])
        await_turn(piece);
    if (!reading->layers[is_unfinished]) /* A column before this may have added it. */
        VX_TRY(add_layer(reading, is_unfinished, error));
    for (size_t i = 0; i < section->palette_size; i++) {
        if (!section->palette[i] || section->palette[i]->number)
            continue;
        await_turn(piece);
        VX_TRY(vx_intake_block(reading->import, section->palette[i], attachment->version, error));
    }
    return vx_intake_section(reading->import, reading->layers[is_unfinished],
                             (struct vx_point){piece->place.x, attachment->y, piece->place.z},
                             section, attachment, &piece->worker->entities, error);
}

static enum vx_code send_sections(struct piece *piece, struct vx_error *error)
{
    const struct vx_stored_column *column = &piece->column;
    struct vx_section *section = &piece->worker->section;
    struct vx_attachment attachment = {.version = column->version,
                                       .is_of_world = column->is_finished};
    if (column->is_finished)
        attachment.column = column->tags;
    struct vx_stored_section stored, below = {0};
    struct vx_nbt_cursor cursor = vx_nbt_inside(column->sections);
    for (struct vx_nbt item; vx_nbt_next(&cursor, &item); below = stored) {
        VX_TRY(vx_column_section(column, item, piece->reading->catalogue, &stored, section, error));
        /* Most of a column is air in the biomes of the section below, which needs no chunk. */
        bool has_own_biomes =
            stored.biomes.type && column->is_finished &&
            (stored.y != below.y + 1 || !vx_str_equal(stored.biomes.payload, below.biomes.payload));
        if (vx_section_is_air(section) && !has_own_biomes)
            continue;
        attachment.biomes = stored.biomes;
        attachment.y = stored.y;
        VX_TRY(send_section(piece, &attachment, error));
        attachment.column = (struct vx_nbt){0};
    }
    if (!attachment.column.type)
        return VX_OK;
    vx_section_clear(section);
    return send_section(piece, &attachment, error);
}

/* As in the game, a file's name counts for more than what its columns say. */
static enum vx_code locate(struct piece *piece, struct vx_error *error)
{
    const struct vx_region_file *file = &piece->reading->file;
    struct vx_place place =
        vx_column_in(file->is_named ? file->place : (struct vx_place){0}, piece->slot);
    int64_t x = place.x, z = place.z, limit = VX_WORLD_LIMIT / VX_CHUNK_EDGE;
    if (!file->is_named) {
        x += vx_nbt_integer(piece->column.x, 0) & -VX_REGION_EDGE;
        z += vx_nbt_integer(piece->column.z, 0) & -VX_REGION_EDGE;
    }
    if (x < -limit || x >= limit || z < -limit || z >= limit)
        return vx_fail(error, VX_INVALID, "it lies outside the world");
    piece->place = (struct vx_place){(int32_t)x, (int32_t)z};
    return VX_OK;
}

static enum vx_code read_column(struct piece *piece, struct vx_error *error)
{
    struct vx_job *job = piece->reading->import->job;
    struct worker *worker = piece->worker;
    VX_TRY(vx_region_file_read(&piece->reading->file, piece->slot, &worker->reader, error));
    VX_TRY(vx_column_open(vx_buf_str(&worker->reader.nbt), &piece->column, error));
    if (!piece->column.is_terrain) {
        vx_job_note(job, 1, "chunks with no blocks, as in a file from entities/ or poi/");
        return VX_OK;
    }
    vx_job_note(job, !piece->column.is_finished,
                "unfinished chunks, whose blocks are in a hidden layer");
    VX_TRY(locate(piece, error));
    worker->entities.size = 0;
    VX_TRY(vx_column_entities(&piece->column, piece->place, &worker->entities, error));
    return send_sections(piece, error);
}

static enum vx_code read_slot(void *context, size_t slot, unsigned thread, struct vx_error *error)
{
    struct reading *reading = context;
    struct piece piece = {reading, &reading->workers[thread], .slot = (unsigned)slot};
    enum vx_code code =
        vx_job_progress(reading->import->job, reading->regions_done * VX_REGION_SLOTS + slot,
                        reading->region_count * VX_REGION_SLOTS, error);
    if (code == VX_OK && vx_region_file_has(&reading->file, piece.slot))
        code = vx_in_column(read_column(&piece, error), &reading->file, piece.slot, error);
    end_turn(reading, piece.slot);
    return code;
}

static enum vx_code read_region(struct reading *reading, const char *path, struct vx_error *error)
{
    memset(reading->done, 0, sizeof reading->done);
    reading->first_undone = 0;
    enum vx_code code = vx_region_file_open(&reading->file, path, error);
    if (code == VX_OK)
        code = vx_in_parallel(VX_REGION_SLOTS, read_slot, reading, error);
    vx_region_file_close(&reading->file);
    reading->regions_done++;
    return code;
}

static enum vx_code read_regions(struct reading *reading, const char *world, const char *folder,
                                 struct vx_error *error)
{
    struct vx_buf places = {0};
    enum vx_code code = vx_list_regions(vx_pathname("%s/%s", world, folder).text, &places, error);
    reading->region_count = VX_COUNT(&places, struct vx_place);
    for (size_t i = 0; code == VX_OK && i < reading->region_count; i++) {
        struct vx_place place = VX_ITEMS(&places, struct vx_place)[i];
        struct vx_pathname inner =
            vx_pathname("%s%sr.%d.%d.mca", folder, *folder ? "/" : "", place.x, place.z);
        code = read_region(reading, vx_pathname("%s/%s", world, inner.text).text, error);
        if (vx_is_refusal(code))
            vx_error_prefix(error, "%s", inner.text);
    }
    vx_buf_free(&places);
    return code;
}

static enum vx_code read_world(struct reading *reading, const char *world,
                               const struct vx_dimension *dimension, struct vx_error *error)
{
    struct vx_pathname folder;
    if (vx_find_regions(world, dimension, &folder)) {
        bool has_entities =
            access(vx_pathname("%s/%s/../entities", world, folder.text).text, F_OK) == 0;
        vx_job_note(reading->import->job, has_entities,
                    "folders of entities left out, which an export --onto the world keeps");
        VX_TRY(read_regions(reading, world, folder.text, error));
        vx_job_note(reading->import->job, reading->region_count == 0,
                    "worlds with no r.X.Z.mca in %s", folder.text);
        return VX_OK;
    }
    /* It may be a folder of regions itself. */
    VX_TRY(read_regions(reading, world, "", error));
    return reading->region_count
               ? VX_OK
               : vx_fail(error, VX_INVALID,
                         "no Minecraft Java world with that dimension: it has neither %s nor %s",
                         folder.text, vx_regions_in(dimension, VX_FOLDERS_VERSION).text);
}

static enum vx_code read_path(struct reading *reading, const char *path, struct vx_error *error)
{
    const struct vx_dimension *dimension = NULL;
    VX_TRY(vx_dimension_named(reading->import->job->options.dimension, &dimension, error));
    VX_TRY(vx_intake_catalogue(reading->import, &reading->catalogue, error));
    reading->dimension = dimension;
    VX_TRY(add_layer(reading, false, error));
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return read_world(reading, path, dimension, error);
    reading->region_count = 1;
    return read_region(reading, path, error);
}

enum vx_code vx_anvil_read(struct vx_import *import, const char *path, struct vx_error *error)
{
    struct reading *reading = calloc(1, sizeof *reading);
    if (!reading)
        return vx_out_of_memory(error);
    reading->import = import;
    reading->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    reading->progressed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    enum vx_code code = read_path(reading, path, error);
    for (size_t i = 0; i < VX_MAX_THREADS; i++) {
        vx_column_reader_free(&reading->workers[i].reader);
        vx_buf_free(&reading->workers[i].entities);
    }
    free(reading);
    return code;
}
