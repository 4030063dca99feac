/* Exports a region file, a new world, or a copy of a world with the document in it. */
#include <unistd.h>

#include "formats/files.h"
#include "formats/minecraft/formats.h"
#include "formats/minecraft/level.h"
#include "formats/minecraft/region_write.h"

#define REGION_CELLS (VX_REGION_EDGE * VX_CHUNK_EDGE)

typedef enum vx_code writing_fn(struct vx_anvil_writer *writer, const struct vx_box *tiles,
                                struct vx_error *error);

static struct vx_place region_of(struct vx_box tile)
{
    return (struct vx_place){tile.min.x / REGION_CELLS, tile.min.z / REGION_CELLS};
}

static enum vx_code write_lone_region(struct vx_anvil_writer *writer, const struct vx_box *tiles,
                                      struct vx_error *error)
{
    struct vx_place named = {0};
    bool is_named = vx_region_named(writer->export->job->path, &named);
    struct vx_place region = writer->region_count ? region_of(*tiles) : named;
    if (writer->region_count > 1)
        return vx_fail(error, VX_INVALID,
                       "the content lies in %zu regions: export a world's folder, or a box",
                       (size_t)writer->region_count);
    if (is_named && (named.x != region.x || named.z != region.z))
        return vx_fail(error, VX_INVALID, "the content lies in the region r.%d.%d.mca", region.x,
                       region.z);
    size_t made = 0;
    return vx_region_put(writer, region, NULL, writer->export->stream, &made, error);
}

/* A region in which nothing changes is not replaced. */
static enum vx_code replace_region(struct vx_anvil_writer *writer, struct vx_place region,
                                   const struct vx_region_file *original, struct vx_error *error)
{
    struct vx_pathname path =
        vx_pathname("%s/r.%d.%d.mca", writer->folder.text, region.x, region.z);
    struct vx_pathname draft = vx_pathname("%s.new", path.text);
    FILE *stream = fopen(draft.text, "we");
    if (!stream)
        return vx_fail_errno(error, "cannot write it");
    size_t made = 0;
    VX_TRY(vx_close_written(stream, vx_region_put(writer, region, original, stream, &made, error),
                            error));
    if ((made ? rename(draft.text, path.text) : unlink(draft.text)) != 0)
        return vx_fail_errno(error, "cannot write it");
    return VX_OK;
}

/* `originals` is a folder, or NULL. */
static enum vx_code write_regions(struct vx_anvil_writer *writer, const struct vx_box *tiles,
                                  const char *originals, struct vx_error *error)
{
    VX_TRY(vx_make_folders(writer->folder.text, error));
    for (size_t i = 0; i < writer->region_count; i++) {
        struct vx_place region = region_of(tiles[i]);
        struct vx_pathname path =
            vx_pathname("%s/r.%d.%d.mca", originals ? originals : "", region.x, region.z);
        struct vx_region_file original = {0};
        bool exists = originals && access(path.text, F_OK) == 0;
        enum vx_code code = exists ? vx_region_file_open(&original, path.text, error) : VX_OK;
        if (code == VX_OK)
            code = replace_region(writer, region, exists ? &original : NULL, error);
        else
            vx_error_prefix(error, "%s", path.text);
        vx_region_file_close(&original);
        VX_TRY(code);
    }
    return VX_OK;
}

/* The newest column decides the world's version, and that where the regions belong. */
static enum vx_code write_new_world(struct vx_anvil_writer *writer, const struct vx_box *tiles,
                                    struct vx_error *error)
{
    const char *world = writer->export->folder;
    writer->folder = vx_pathname("%s/regions", world);
    VX_TRY(write_regions(writer, tiles, NULL, error));
    int32_t version = writer->newest_version ? writer->newest_version : VX_NEW_VERSION;
    struct vx_pathname folder =
        vx_pathname("%s/%s", world, vx_regions_in(writer->dimension, version).text);
    VX_TRY(vx_make_folders(folder.text, error));
    if (rename(writer->folder.text, folder.text) != 0)
        return vx_fail_errno(error, "cannot write it");
    struct vx_box bounds = writer->export->bounds;
    struct vx_point spawn = {(bounds.min.x + bounds.max.x) / 2, bounds.max.y,
                             (bounds.min.z + bounds.max.z) / 2};
    return vx_level_write(world, version, spawn, error);
}

static enum vx_code write_onto(struct vx_anvil_writer *writer, const struct vx_box *tiles,
                               struct vx_error *error)
{
    struct vx_job *job = writer->export->job;
    const char *world = job->options.onto;
    struct vx_pathname regions;
    int32_t version = vx_level_version(world, VX_NO_VERSION);
    if (!vx_find_regions(world, writer->dimension, &regions)) {
        if (version == VX_NO_VERSION)
            return vx_fail(error, VX_INVALID, "%s is no world: it has no level.dat and no regions",
                           world);
        regions = vx_regions_in(writer->dimension, version);
    }
    if (version < VX_1_18_VERSION)
        return vx_fail(error, VX_INVALID,
                       "%s is from before Minecraft 1.18: upgrade that world in the game first",
                       world);
    if (version != VX_NO_VERSION)
        writer->new_version = version;
    writer->folder = vx_pathname("%s/%s", writer->export->folder, regions.text);
    VX_TRY(vx_copy_world(job, world, writer->export->folder, error));
    VX_TRY(write_regions(writer, tiles, vx_pathname("%s/%s", world, regions.text).text, error));
    vx_job_note(job, writer->newest_version > version,
                "worlds older than the content, which needs a game of DataVersion %d",
                writer->newest_version);
    return VX_OK;
}

static enum vx_code prepare(struct vx_anvil_writer *writer, struct vx_buf *tiles,
                            struct vx_error *error)
{
    struct vx_export *export = writer->export;
    VX_TRY(vx_catalogue_open(&writer->catalogue, export->job, error));
    VX_TRY(vx_dimension_named(export->job->options.dimension, &writer->dimension, error));
    int32_t bottom = writer->dimension->min_section * VX_CHUNK_EDGE;
    int32_t top = bottom + writer->dimension->sections * VX_CHUNK_EDGE;
    if (export->bounds.min.y < bottom || export->bounds.max.y > top)
        return vx_fail(error, VX_INVALID,
                       "the content reaches from Y %d to %d, and the game only from %d to %d: move "
                       "it, or export a box",
                       export->bounds.min.y, export->bounds.max.y - 1, bottom, top - 1);
    VX_TRY(vx_export_tiles(export, NULL, (struct vx_point){REGION_CELLS, 0, REGION_CELLS}, tiles,
                           error));
    writer->region_count = VX_COUNT(tiles, struct vx_box);
    return VX_OK;
}

static enum vx_code run(struct vx_export *export, writing_fn *write, struct vx_error *error)
{
    struct vx_anvil_writer writer = {export, .new_version = VX_NEW_VERSION};
    struct vx_buf tiles = {0};
    enum vx_code code = prepare(&writer, &tiles, error);
    if (code == VX_OK)
        code = write(&writer, VX_ITEMS(&tiles, struct vx_box), error);
    vx_buf_free(&tiles);
    vx_anvil_writer_free(&writer);
    return code;
}

enum vx_code vx_region_write(struct vx_export *export, struct vx_error *error)
{
    return run(export, write_lone_region, error);
}

enum vx_code vx_world_write(struct vx_export *export, struct vx_error *error)
{
    return run(export, export->job->options.onto ? write_onto : write_new_world, error);
}
