/* Each layer becomes a layer of models. The version is 150, where the last model wins an overlap.
 */
#include <stdlib.h>

#include "doc/bytes.h"
#include "doc/summary.h"
#include "doc/tree.h"
#include "formats/files.h"
#include "formats/vox/palette.h"

enum {
    VERSION = 150,
    MAIN_SIZE_AT = 16,
    HEAD_BYTES = 20,
    SHOWN_REACH = 1000, /* Of MagicaVoxel's own scenes, from the origin. */
};

struct placed_model {
    struct vx_point centre; /* In the file's coordinates. */
    size_t layer;
};

struct writing {
    struct vx_export *export;
    struct vx_vox_palette palette;
    struct vx_buf content; /* Of the chunk at hand. */
    struct vx_buf models;  /* struct placed_model */
    struct vx_box bounds;  /* Of the model at hand, in its layer. */
    uint64_t bytes, plainer;
    struct vx_error *error;
};

static void put_int(struct vx_buf *out, int64_t number)
{
    uint8_t bytes[4];
    vx_write_le(bytes, (uint64_t)number, sizeof bytes);
    vx_buf_append(out, bytes, sizeof bytes);
}

/* `pairs` are keys and values, up to a NULL. */
static void put_dictionary(struct vx_buf *out, const char *const *pairs)
{
    size_t count = 0;
    while (pairs && pairs[count])
        count++;
    put_int(out, (int64_t)count / 2);
    for (size_t i = 0; i < count; i++) {
        put_int(out, (int64_t)strlen(pairs[i]));
        vx_buf_append_str(out, vx_str(pairs[i]));
    }
}

static enum vx_code end_chunk(struct writing *writing, const char name[4])
{
    VX_TRY(vx_buf_check(&writing->content, writing->error));
    if ((writing->bytes += VX_VOX_CHUNK_HEAD_BYTES + writing->content.size) > INT32_MAX)
        return vx_fail(writing->error, VX_TOO_LARGE,
                       "a .vox file holds at most 2 GiB: export a part with --min and --max");
    uint8_t head[VX_VOX_CHUNK_HEAD_BYTES] = {0};
    memcpy(head, name, 4);
    vx_write_le(head + 4, writing->content.size, 4);
    fwrite(head, 1, sizeof head, writing->export->stream);
    fwrite(writing->content.bytes, 1, writing->content.size, writing->export->stream);
    writing->content.size = 0;
    return VX_OK;
}

static enum vx_code put_voxels(void *context, struct vx_point key, struct vx_part *leaf)
{
    struct writing *writing = context;
    const struct vx_chunk *chunk = (const struct vx_chunk *)leaf;
    uint8_t colors[VX_CHUNK_CELLS];
    uint16_t entries[VX_CHUNK_CELLS];
    for (unsigned i = 0; i < chunk->palette_size; i++) {
        vx_cell cell = chunk->palette[i];
        const struct vx_value *block =
            vx_export_block(writing->export, vx_block_of(vx_first(cell)));
        colors[i] = vx_vox_color_of(&writing->palette, vx_block_of(vx_first(cell)));
        if (vx_partner(cell) || (block && !vx_field_is(block, "shapeId", "cube")))
            writing->plainer += chunk->uses[i];
    }
    vx_export_note_data(writing->export, chunk);
    if (!vx_buf_reserve(&writing->content, (size_t)chunk->voxels * VX_VOX_VOXEL_BYTES))
        return vx_out_of_memory(writing->error);
    vx_unpack_entries(chunk->entries, chunk->bits, entries);
    struct vx_point from = vx_sub(vx_origin_of(key), writing->bounds.min);
    int32_t depth = writing->bounds.max.z - writing->bounds.min.z;
    char *out = writing->content.bytes + writing->content.size;
    for (unsigned index = 0; index < VX_CHUNK_CELLS; index++) {
        if (!colors[entries[index]])
            continue;
        struct vx_point at = vx_add(from, vx_point_at(index));
        const uint8_t voxel[VX_VOX_VOXEL_BYTES] = {(uint8_t)at.x, (uint8_t)(depth - 1 - at.z),
                                                   (uint8_t)at.y, colors[entries[index]]};
        memcpy(out, voxel, sizeof voxel);
        out += sizeof voxel;
    }
    writing->content.size = (size_t)(out - writing->content.bytes);
    return VX_OK;
}

/* `bounds` are in the layer's space. */
static enum vx_code write_model(struct writing *writing, size_t layer, struct vx_part *tree,
                                struct vx_box bounds, struct vx_point position)
{
    struct vx_work work = vx_blocking_work(NULL, writing->error);
    struct vx_point size = vx_sub(bounds.max, bounds.min);
    struct vx_box world = vx_box_moved(bounds, position);
    struct placed_model model = {
        {world.min.x + size.x / 2, -world.max.z + size.z / 2, world.min.y + size.y / 2}, layer};
    vx_buf_append(&writing->models, &model, sizeof model);
    vx_job_note(writing->export->job,
                !vx_box_contains(vx_cube(vx_point_all(-SHOWN_REACH), 2 * SHOWN_REACH), world),
                "models more than %d from the origin, which MagicaVoxel may not show", SHOWN_REACH);
    put_int(&writing->content, size.x);
    put_int(&writing->content, size.z);
    put_int(&writing->content, size.y);
    VX_TRY(end_chunk(writing, "SIZE"));
    writing->bounds = bounds;
    put_int(&writing->content, 0);
    VX_TRY(vx_tree_walk(tree, vx_all_keys(), &work, put_voxels, writing));
    size_t voxels = writing->content.size / VX_VOX_VOXEL_BYTES - 1;
    vx_write_le((uint8_t *)writing->content.bytes, voxels, 4);
    writing->export->job->voxels += voxels;
    return end_chunk(writing, "XYZI");
}

static enum vx_code write_tile(struct writing *writing, size_t number, struct vx_box tile)
{
    const struct vx_export_layer *layer = &writing->export->layers[number];
    struct vx_work work = vx_blocking_work(NULL, writing->error);
    struct vx_part *tree = NULL;
    struct vx_summary content;
    VX_TRY(vx_export_chunks(writing->export, layer, tile, &tree, writing->error));
    enum vx_code code = vx_summarize(tree, &work, &content);
    if (code == VX_OK && content.voxels)
        code = write_model(writing, number, tree, content.bounds, layer->position);
    vx_release(tree);
    return code;
}

static enum vx_code write_layer(struct writing *writing, size_t number)
{
    struct vx_export *export = writing->export;
    const struct vx_export_layer *layer = &export->layers[number];
    struct vx_box bounds = vx_box_moved(layer->bounds, vx_negate(layer->position));
    if (vx_box_contains(vx_cube(bounds.min, VX_VOX_EDGE), bounds))
        return write_tile(writing, number, bounds);
    struct vx_buf tiles = {0};
    enum vx_code code =
        vx_export_tiles(export, layer, vx_point_all(VX_VOX_EDGE), &tiles, writing->error);
    for (size_t i = 0, count = VX_COUNT(&tiles, struct vx_box); code == VX_OK && i < count; i++) {
        code = vx_export_progress(export, layer, i, count, writing->error);
        if (code == VX_OK)
            code = write_tile(writing, number, VX_ITEMS(&tiles, struct vx_box)[i]);
    }
    vx_buf_free(&tiles);
    return code;
}

static struct vx_buf *begin_node(struct writing *writing, int64_t id)
{
    put_int(&writing->content, id);
    put_dictionary(&writing->content, NULL);
    return &writing->content;
}

/* Its child is the next node. */
static enum vx_code write_transform(struct writing *writing, int64_t id, int64_t layer,
                                    struct vx_point offset)
{
    char text[48];
    snprintf(text, sizeof text, "%d %d %d", offset.x, offset.y, offset.z);
    struct vx_buf *out = begin_node(writing, id);
    put_int(out, id + 1);
    put_int(out, -1);
    put_int(out, layer);
    put_int(out, 1);
    put_dictionary(out, (const char *[]){"_t", text, NULL});
    return end_chunk(writing, "nTRN");
}

static enum vx_code write_scene(struct writing *writing)
{
    VX_TRY(vx_buf_check(&writing->models, writing->error));
    const struct placed_model *models = VX_ITEMS(&writing->models, struct placed_model);
    int64_t count = (int64_t)VX_COUNT(&writing->models, struct placed_model);
    VX_TRY(write_transform(writing, 0, -1, vx_point_all(0)));
    put_int(begin_node(writing, 1), count);
    for (int64_t i = 0; i < count; i++)
        put_int(&writing->content, 2 + 2 * i);
    VX_TRY(end_chunk(writing, "nGRP"));
    for (int64_t i = 0; i < count; i++) {
        VX_TRY(write_transform(writing, 2 + 2 * i, (int64_t)models[i].layer, models[i].centre));
        put_int(begin_node(writing, 3 + 2 * i), 1);
        put_int(&writing->content, i);
        put_dictionary(&writing->content, NULL);
        VX_TRY(end_chunk(writing, "nSHP"));
    }
    for (size_t i = 0; i < writing->export->layer_count; i++) {
        const struct vx_export_layer *layer = &writing->export->layers[i];
        struct vx_name name = vx_name_of(layer->name);
        put_int(&writing->content, (int64_t)i);
        put_dictionary(&writing->content, (const char *[]){"_name", name.text, "_hidden",
                                                           layer->visible ? "0" : "1", NULL});
        put_int(&writing->content, -1);
        VX_TRY(end_chunk(writing, "LAYR"));
    }
    return VX_OK;
}

static enum vx_code write_palette(struct writing *writing)
{
    static const char *const types[] = {NULL, "_metal", "_glass", "_emit"}, *const weights[] = {
                                                                                NULL, "_metal",
                                                                                "_trans", "_emit"};
    const struct vx_swatch *swatches = writing->palette.swatches;
    for (size_t i = 1; i <= VX_VOX_COLORS; i++)
        vx_buf_append(&writing->content, &swatches[i % VX_VOX_COLORS].color,
                      sizeof(struct vx_color));
    VX_TRY(end_chunk(writing, "RGBA"));
    for (int i = 1; i < VX_VOX_COLORS; i++) {
        struct vx_swatch swatch = swatches[i];
        if (swatch.matter == VX_VOX_DIFFUSE)
            continue;
        char weight[16], roughness[16];
        snprintf(weight, sizeof weight, "%.2f", swatch.weight / 100.0);
        snprintf(roughness, sizeof roughness, "%.2f", swatch.roughness / 100.0);
        put_int(&writing->content, i);
        put_dictionary(&writing->content,
                       (const char *[]){"_type", types[swatch.matter], weights[swatch.matter],
                                        weight, "_rough", roughness,
                                        swatch.matter == VX_VOX_GLASS ? "_alpha" : NULL, weight,
                                        NULL});
        VX_TRY(end_chunk(writing, "MATL"));
    }
    return VX_OK;
}

static enum vx_code write_head(struct writing *writing)
{
    uint8_t head[HEAD_BYTES] = VX_VOX_MAGIC "....MAIN";
    vx_write_le(head + 4, VERSION, 4);
    vx_write_le(head + MAIN_SIZE_AT, writing->bytes, 4);
    if (fseek(writing->export->stream, 0, SEEK_SET) != 0)
        return vx_fail_errno(writing->error, "cannot write it");
    fwrite(head, 1, sizeof head, writing->export->stream);
    return VX_OK;
}

static enum vx_code write_file(struct writing *writing)
{
    struct vx_export *export = writing->export;
    VX_TRY(vx_vox_palette_make(&writing->palette, export, writing->error));
    VX_TRY(write_head(writing));
    for (size_t i = 0; i < export->layer_count; i++)
        VX_TRY(write_layer(writing, i));
    /* Readers expect a model, if only an empty one. */
    if (!writing->models.size)
        VX_TRY(write_model(writing, 0, NULL, vx_cube(vx_point_all(0), 1), vx_point_all(0)));
    VX_TRY(write_scene(writing));
    VX_TRY(write_palette(writing));
    vx_job_note(export->job, writing->plainer, "shaped or merged voxels written as cubes");
    return write_head(writing);
}

enum vx_code vx_vox_write(struct vx_export *export, struct vx_error *error)
{
    struct writing writing = {export, .error = error};
    enum vx_code code = vx_buf_reserve(&writing.content, VX_CHUNK_CELLS) ? write_file(&writing)
                                                                         : vx_out_of_memory(error);
    vx_buf_free(&writing.palette.blocks);
    vx_buf_free(&writing.content);
    vx_buf_free(&writing.models);
    return code;
}
