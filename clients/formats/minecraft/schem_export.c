/* Exports a Sponge schematic of version 2 or 3. */
#include "doc/fields.h"
#include "formats/minecraft/formats.h"
#include "formats/minecraft/nbt_write.h"
#include "formats/minecraft/schem_content.h"
#include "formats/minecraft/schem_file.h"

struct writing {
    struct vx_schem_content content;
    struct vx_point pivot; /* In the world. */
    struct vx_gzip gzip;
};

static bool read_property(const struct vx_export_layer *layer, const char *name,
                          struct vx_point *point)
{
    struct vx_error unread;
    const struct vx_value *properties = vx_field(layer->info, "properties");
    if (!vx_field(properties, name) ||
        vx_get_position(properties, name, VX_REQUIRED, point, &unread) != VX_OK)
        return false;
    *point = vx_add(*point, layer->position);
    return true;
}

/* A schematic that was imported keeps the air around its blocks, and where it is pasted. */
static enum vx_code choose_box(struct writing *writing, struct vx_error *error)
{
    const struct vx_export *export = writing->content.export;
    struct vx_box box = export->bounds;
    bool has_pivot = false;
    for (size_t i = 0; i < export->layer_count; i++) {
        const struct vx_export_layer *layer = &export->layers[i];
        struct vx_point max;
        if (!layer->visible || !read_property(layer, VX_SCHEM_SIZE, &max))
            continue;
        box = vx_box_union(box, (struct vx_box){layer->position, max});
        has_pivot = has_pivot || read_property(layer, VX_SCHEM_PIVOT, &writing->pivot);
    }
    if (export->job->options.has_box)
        box = export->box;
    if (!has_pivot)
        writing->pivot = box.min;
    writing->content.box = box;
    struct vx_point size = vx_sub(box.max, box.min);
    if (vx_box_is_empty(box))
        return vx_fail(error, VX_INVALID, "there are no visible voxels to export");
    if (size.x > UINT16_MAX || size.y > UINT16_MAX || size.z > UINT16_MAX ||
        vx_box_volume(box) > INT32_MAX)
        return vx_fail(error, VX_TOO_LARGE,
                       "%d x %d x %d cells are more than a schematic holds: export a box", size.x,
                       size.y, size.z);
    return vx_schem_check_floor(size, error);
}

static void put_point(struct vx_buf *out, const char *name, struct vx_point point)
{
    vx_nbt_put_ints(out, name, (int32_t[]){point.x, point.y, point.z}, 3);
}

static void put_geometry(struct writing *writing)
{
    struct vx_buf *out = &writing->gzip.pending;
    struct vx_box box = writing->content.box;
    struct vx_point size = vx_sub(box.max, box.min), offset = vx_sub(box.min, writing->pivot);
    bool is_v3 = writing->content.format_version >= 3;
    vx_nbt_put_short(out, "Width", size.x);
    vx_nbt_put_short(out, "Height", size.y);
    vx_nbt_put_short(out, "Length", size.z);
    put_point(out, "Offset", is_v3 ? offset : box.min);
    vx_nbt_open(out, "Metadata");
    if (is_v3) {
        vx_nbt_open(out, "WorldEdit");
        put_point(out, "Origin", writing->pivot);
        vx_nbt_close(out);
    } else {
        vx_nbt_put_int(out, "WEOffsetX", offset.x);
        vx_nbt_put_int(out, "WEOffsetY", offset.y);
        vx_nbt_put_int(out, "WEOffsetZ", offset.z);
    }
    vx_nbt_close(out);
}

static void put_index(struct vx_buf *out, struct vx_str name, size_t index)
{
    vx_nbt_put_head(out, VX_NBT_INT, name);
    vx_nbt_put_int(out, NULL, (int64_t)index);
}

static enum vx_code put_indices(struct writing *writing, const char *name, struct vx_spool *spool,
                                struct vx_error *error)
{
    if (vx_spool_size(spool) > INT32_MAX)
        return vx_fail(error, VX_TOO_LARGE,
                       "a schematic holds 2 GiB of cells at most: export a box");
    vx_nbt_put_array(&writing->gzip.pending, VX_NBT_BYTES, name, vx_spool_size(spool));
    return vx_gzip_pour(&writing->gzip, spool, error);
}

static enum vx_code put_blocks(struct writing *writing, bool is_v3, struct vx_error *error)
{
    struct vx_schem_content *content = &writing->content;
    struct vx_buf *out = &writing->gzip.pending;
    size_t count = VX_COUNT(&content->palette, struct vx_game_block *);
    if (is_v3)
        vx_nbt_open(out, "Blocks");
    else
        vx_nbt_put_int(out, "PaletteMax", (int64_t)count + 1);
    vx_nbt_open(out, "Palette");
    put_index(out, vx_str("minecraft:air"), 0);
    for (size_t i = 0; i < count; i++)
        put_index(out, VX_ITEMS(&content->palette, struct vx_game_block *)[i]->text, i + 1);
    vx_nbt_close(out);
    VX_TRY(put_indices(writing, is_v3 ? "Data" : "BlockData", &content->blocks, error));
    vx_nbt_put_list(out, "BlockEntities", VX_NBT_COMPOUND, content->entity_count);
    VX_TRY(vx_gzip_pour(&writing->gzip, &content->entities, error));
    if (is_v3)
        vx_nbt_close(out);
    return VX_OK;
}

static enum vx_code put_biomes(struct writing *writing, bool is_v3, struct vx_error *error)
{
    struct vx_schem_content *content = &writing->content;
    struct vx_buf *out = &writing->gzip.pending;
    size_t count = VX_COUNT(&content->biome_names.names, struct vx_str);
    if (is_v3)
        vx_nbt_open(out, "Biomes");
    else
        vx_nbt_put_int(out, "BiomePaletteMax", (int64_t)count);
    vx_nbt_open(out, is_v3 ? "Palette" : "BiomePalette");
    for (size_t i = 0; i < count; i++)
        put_index(out, vx_biome_name(&content->biome_names, i + 1), i);
    vx_nbt_close(out);
    VX_TRY(put_indices(writing, is_v3 ? "Data" : "BiomeData", &content->biomes, error));
    if (is_v3)
        vx_nbt_close(out);
    return VX_OK;
}

static enum vx_code put_schem(struct writing *writing, struct vx_error *error)
{
    struct vx_schem_content *content = &writing->content;
    struct vx_buf *out = &writing->gzip.pending;
    bool is_v3 = content->format_version >= 3;
    VX_TRY(choose_box(writing, error));
    VX_TRY(vx_schem_gather(content, error));
    if (is_v3)
        vx_nbt_open(out, "");
    vx_nbt_open(out, "Schematic");
    vx_nbt_put_int(out, "Version", content->format_version);
    vx_nbt_put_int(out, "DataVersion", content->data_version);
    put_geometry(writing);
    VX_TRY(put_blocks(writing, is_v3, error));
    if (vx_spool_size(&content->biomes))
        VX_TRY(put_biomes(writing, is_v3, error));
    vx_nbt_put_list(out, "Entities", VX_NBT_COMPOUND, 0);
    vx_nbt_close(out);
    if (is_v3)
        vx_nbt_close(out);
    return vx_gzip_finish(&writing->gzip, error);
}

static enum vx_code run(struct vx_export *export, int format_version, struct vx_error *error)
{
    struct writing writing = {{.export = export, .format_version = format_version},
                              .gzip.out = export->stream};
    enum vx_code code = put_schem(&writing, error);
    vx_schem_content_free(&writing.content);
    vx_gzip_free(&writing.gzip);
    return code;
}

enum vx_code vx_schem_write(struct vx_export *export, struct vx_error *error)
{
    return run(export, 3, error);
}

enum vx_code vx_schem2_write(struct vx_export *export, struct vx_error *error)
{
    return run(export, 2, error);
}
