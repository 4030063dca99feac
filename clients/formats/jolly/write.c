/* Writes a world, with the blocks and groups that JollyPixel itself keeps elsewhere. */
#include <stdlib.h>

#include <openssl/evp.h>

#include "doc/maps.h"
#include "formats/jolly/write_chunks.h"
#include "sync/image.h"
#include "sync/json.h"

struct writing {
    struct vx_export *export;
    struct vx_buf text;
    struct vx_arena arena;
    struct vx_error *error;
};

static enum vx_code write_value(struct writing *writing, const char *before,
                                const struct vx_value *value)
{
    vx_buf_reset(&writing->text);
    vx_put_json(&writing->text, value);
    VX_TRY(vx_buf_check(&writing->text, writing->error));
    fputs(before, writing->export->stream);
    fwrite(writing->text.bytes, 1, writing->text.size, writing->export->stream);
    return VX_OK;
}

/* Opens an object with those fields of `map` that `names` lists, up to a NULL. */
static enum vx_code write_fields(struct writing *writing, const struct vx_value *map,
                                 const char *const *names)
{
    for (const char *const *name = names; *name; name++) {
        const struct vx_value *field = vx_field(map, *name);
        fprintf(writing->export->stream, "%s\"%s\":", name == names ? "{" : ",", *name);
        VX_TRY(write_value(writing, "", field ? field : &(struct vx_value){.type = VX_NIL}));
    }
    return VX_OK;
}

static enum vx_code write_layers(struct writing *writing, enum vx_layer_kind kind)
{
    static const char *const of_layer[] = {"id",          "name",     "rank",       "visible",
                                           "compositing", "position", "properties", NULL},
                             *const of_template[] = {"id", "name", "pivot", "properties", NULL};
    struct vx_export *export = writing->export;
    bool is_layer = kind == VX_LAYER;
    fprintf(export->stream, ",\n\"%s\":[", vx_layer_kinds[kind].list);
    for (size_t i = 0; i < (is_layer ? export->layer_count : export->template_count); i++) {
        const struct vx_export_layer *layer = &(is_layer ? export->layers : export->templates)[i];
        fputs(i ? ",\n" : "\n", export->stream);
        VX_TRY(write_fields(writing, layer->info, is_layer ? of_layer : of_template));
        if (!is_layer)
            fprintf(export->stream, ",\"chunkSize\":%d", VX_CHUNK_EDGE);
        VX_TRY(vx_jolly_write_chunks(export, layer, writing->error));
        fputs("}", export->stream);
    }
    fputs("]", export->stream);
    return VX_OK;
}

static bool lies_in(const struct vx_value *object, struct vx_box box)
{
    double at[3];
    for (int axis = 0; axis < 3; axis++) {
        const struct vx_value *field = vx_field(object, (const char *[]){"x", "y", "z"}[axis]);
        at[axis] = field ? vx_value_real(field) : 0;
    }
    return at[0] >= box.min.x && at[0] < box.max.x && at[1] >= box.min.y && at[1] < box.max.y &&
           at[2] >= box.min.z && at[2] < box.max.z;
}

static enum vx_code write_object_layers(struct writing *writing)
{
    struct vx_export *export = writing->export;
    const struct vx_value *layers = NULL, *objects = NULL;
    VX_TRY(vx_get(&export->info.value, "objectLayers", VX_REQUIRED, VX_ARRAY, &layers,
                  writing->error));
    fputs(",\n\"objectLayers\":[", export->stream);
    for (uint32_t i = 0; !export->job->options.layer && i < layers->size; i++) {
        fputs(i ? ",\n" : "\n", export->stream);
        VX_TRY(write_fields(writing, &layers->items[i], (const char *[]){"name", "visible", NULL}));
        VX_TRY(
            vx_get(&layers->items[i], "objects", VX_REQUIRED, VX_ARRAY, &objects, writing->error));
        fprintf(export->stream, ",\"id\":\"objects-%u\",\"order\":%u,\"objects\":[", i, i);
        for (uint32_t at = 0, written = 0; at < objects->size; at++)
            if (!export->job->options.has_box || lies_in(&objects->items[at], export->box))
                VX_TRY(write_value(writing, written++ ? "," : "", &objects->items[at]));
        fputs("]}", export->stream);
    }
    fputs("]", export->stream);
    return VX_OK;
}

/* Leaves `*url` as it is unless the blockset has an asset. */
static enum vx_code make_data_url(struct writing *writing, const struct vx_value *blockset,
                                  struct vx_value *url)
{
    void *image = NULL;
    size_t size = 0;
    if (vx_field(blockset, "asset"))
        VX_TRY(vx_export_asset(writing->export, vx_field_str(blockset, "asset"), &image, &size,
                               writing->error));
    if (!image)
        return VX_OK;
    const char *type = vx_image_type((struct vx_str){image, size});
    size_t room = 64 + size / 3 * 4;
    char *text = vx_arena_alloc(&writing->arena, room);
    if (text) {
        int start = snprintf(text, room, "data:%s;base64,", type ? type : "");
        EVP_EncodeBlock((unsigned char *)text + start, image, (int)size);
        *url = vx_value_text(text);
    }
    free(image);
    return text ? VX_OK : vx_out_of_memory(writing->error);
}

/* An asset goes into `src`, where JollyPixel looks for an image. */
static enum vx_code write_blockset(struct writing *writing, const char *before,
                                   const struct vx_value *blockset)
{
    struct vx_value url = {0},
                    pairs[4] = {vx_value_text("src"), {0}, vx_value_text(VX_JOLLY_FORMER_SRC)},
                    changed;
    vx_arena_reset(&writing->arena);
    VX_TRY(make_data_url(writing, blockset, &url));
    pairs[1] = url;
    if (url.type == VX_STR && vx_field(blockset, "src"))
        pairs[3] = *vx_field(blockset, "src");
    VX_TRY(vx_map_patched(blockset, &(struct vx_value){VX_MAP, 2, .items = pairs}, false,
                          &writing->arena, &changed, writing->error));
    if (url.type == VX_STR)
        vx_jolly_remove_field(&changed, "asset");
    vx_jolly_rename_field(&changed, VX_JOLLY_REFERENCE, "asset");
    return write_value(writing, before, &changed);
}

static enum vx_code write_world(struct writing *writing)
{
    FILE *stream = writing->export->stream;
    fprintf(stream, "{\"version\":%d,\"chunkSize\":%d", VX_JOLLY_VERSION, VX_CHUNK_EDGE);
    for (unsigned kind = 0; kind < VX_PROTECTIONS; kind++) {
        const struct vx_value *list = NULL;
        VX_TRY(vx_get(&writing->export->info.value, vx_lists[kind].name, VX_REQUIRED, VX_ARRAY,
                      &list, writing->error));
        fprintf(stream, ",\n\"%s\":[", vx_lists[kind].name);
        for (uint32_t i = 0; i < list->size; i++)
            VX_TRY((kind == VX_BLOCKSETS ? write_blockset : write_value)(writing, i ? ",\n" : "\n",
                                                                         &list->items[i]));
        fputs("]", stream);
    }
    VX_TRY(write_layers(writing, VX_LAYER));
    VX_TRY(write_object_layers(writing));
    VX_TRY(write_layers(writing, VX_TEMPLATE));
    fputs("}\n", stream);
    return VX_OK;
}

enum vx_code vx_jolly_write(struct vx_export *export, struct vx_error *error)
{
    struct writing writing = {export, .error = error};
    enum vx_code code = write_world(&writing);
    vx_buf_free(&writing.text);
    vx_arena_free(&writing.arena);
    return code;
}
