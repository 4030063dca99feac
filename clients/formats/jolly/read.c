/* Reads a world: its lists, its layers from the bottom up, its objects and its templates. */
#include <stdlib.h>

#include "doc/doc.h"
#include "doc/rank.h"
#include "formats/files.h"
#include "formats/jolly/reading.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    MAX_FILE_BYTES = 1 << 30
};

enum {
    VOXELS,
    CHUNKS
};

struct listed_layer {
    unsigned place; /* In the file. */
    struct vx_value fields;
    struct vx_str content[2];
};

static double order_of(const struct listed_layer *layer)
{
    const struct vx_value *order = vx_field(&layer->fields, "order");
    return order && (order->type == VX_INT || order->type == VX_REAL) ? vx_value_real(order) : 0;
}

static int compare_layers(const void *first, const void *second)
{
    const struct listed_layer *a = first, *b = second;
    struct vx_str rank = vx_field_str(&a->fields, "rank");
    int order = vx_str_compare(rank, vx_field_str(&b->fields, "rank"));
    if (!order && rank.size)
        order = vx_str_compare(vx_field_str(&a->fields, "id"), vx_field_str(&b->fields, "id"));
    if (!order)
        order = (order_of(a) > order_of(b)) - (order_of(a) < order_of(b));
    return order ? order : (int)a->place - (int)b->place;
}

static enum vx_code read_layer(struct vx_jolly *jolly, const struct listed_layer *listed,
                               bool keeps_rank)
{
    const struct vx_value *fields = &listed->fields, *opacity = vx_field(fields, "opacity");
    struct vx_error *error = jolly->error;
    struct vx_layer_wish wish = {0};
    struct vx_import_layer *layer = NULL;
    bool visible = true, is_local = vx_field(fields, "position");
    unsigned compositing = VX_COMPOSITE;
    VX_TRY(vx_get_str(fields, "id", VX_OPTIONAL, &wish.id, error));
    VX_TRY(vx_get_str(fields, "name", VX_OPTIONAL, &wish.name, error));
    VX_TRY(vx_get_bool(fields, "visible", &visible, error));
    VX_TRY(vx_get_choice(fields, "compositing", vx_compositing_names, &compositing, error));
    VX_TRY(vx_get_position(fields, is_local ? "position" : "offset", VX_OPTIONAL, &wish.position,
                           error));
    VX_TRY(vx_get(fields, "properties", VX_OPTIONAL, VX_MAP, &wish.properties, error));
    if (!listed->content[VOXELS].size == !listed->content[CHUNKS].size)
        return vx_fail(error, VX_INVALID, "expected either voxels or chunks");
    wish.hidden = !visible;
    wish.replaces = compositing == VX_REPLACE;
    wish.rank = keeps_rank ? vx_field_str(fields, "rank") : wish.rank;
    vx_job_note(jolly->import->job, opacity && (opacity->type != VX_INT || opacity->integer != 1),
                "layers whose opacity was left out");
    VX_TRY(vx_import_layer(jolly->import, &wish, &layer, error));
    if (listed->content[CHUNKS].size)
        return vx_jolly_read_chunks(jolly, layer, fields, listed->content[CHUNKS]);
    return vx_jolly_read_voxels(jolly, layer, listed->content[VOXELS],
                                is_local ? vx_point_all(0) : wish.position);
}

static enum vx_code new_list(struct vx_jolly *jolly, size_t count, struct listed_layer **list)
{
    if (count > VX_MAX_LAYERS)
        return vx_fail(jolly->error, VX_TOO_LARGE, "it has more than %d layers", VX_MAX_LAYERS);
    *list = vx_arena_alloc(&jolly->arena, (count + 1) * sizeof **list);
    return *list ? VX_OK : vx_out_of_memory(jolly->error);
}

static enum vx_code read_layers(struct vx_jolly *jolly, const struct vx_str *texts, size_t count)
{
    static const char *const large[] = {[VOXELS] = "voxels", [CHUNKS] = "chunks", NULL};
    struct listed_layer *list = NULL;
    VX_TRY(new_list(jolly, count, &list));
    bool keeps_ranks =
        !jolly->import->job->layers && !vx_field(&jolly->import->info.value, "layers")->size;
    for (unsigned i = 0; i < count; i++) {
        struct vx_str rank = {0};
        list[i] = (struct listed_layer){.place = i};
        VX_TRY(vx_within_item(vx_skim_object(texts[i], large, list[i].content, &jolly->arena,
                                             &list[i].fields, jolly->error),
                              jolly->error, "layers", i));
        keeps_ranks &= vx_get_rank(&list[i].fields, VX_REQUIRED, &rank, jolly->error) == VX_OK;
    }
    qsort(list, count, sizeof *list, compare_layers);
    for (size_t i = 0; i < count; i++)
        VX_TRY(vx_within_item(read_layer(jolly, &list[i], keeps_ranks), jolly->error, "layers",
                              list[i].place));
    return VX_OK;
}

static enum vx_code read_object_layer(struct vx_jolly *jolly, const struct vx_value *fields)
{
    const struct vx_value *objects = NULL;
    struct vx_str name = {0};
    bool visible = true;
    VX_TRY(vx_get_str(fields, "name", VX_REQUIRED, &name, jolly->error));
    VX_TRY(vx_get_bool(fields, "visible", &visible, jolly->error));
    VX_TRY(vx_get(fields, "objects", VX_OPTIONAL, VX_ARRAY, &objects, jolly->error));
    return vx_import_objects(jolly->import, name, visible, objects ? objects->items : NULL,
                             objects ? objects->size : 0, jolly->error);
}

static enum vx_code read_object_layers(struct vx_jolly *jolly)
{
    const struct vx_value *layers = &(struct vx_value){.type = VX_ARRAY};
    struct listed_layer *list = NULL;
    VX_TRY(vx_get(&jolly->world, "objectLayers", VX_OPTIONAL, VX_ARRAY, &layers, jolly->error));
    VX_TRY(new_list(jolly, layers->size, &list));
    for (unsigned i = 0; i < layers->size; i++)
        list[i] = (struct listed_layer){i, .fields = layers->items[i]};
    qsort(list, layers->size, sizeof *list, compare_layers);
    for (size_t i = 0; i < layers->size; i++)
        VX_TRY(vx_within_item(read_object_layer(jolly, &list[i].fields), jolly->error,
                              "objectLayers", list[i].place));
    return VX_OK;
}

static enum vx_code read_template(struct vx_jolly *jolly, const struct vx_value *form)
{
    struct vx_work work = vx_blocking_work(NULL, jolly->error);
    VX_TRY(vx_jolly_renumber_palette(jolly, form));
    VX_TRY(vx_runs_check(form, &work, &(double){0}));
    return vx_import_template(jolly->import, form, jolly->error);
}

static struct vx_str without_mark(struct vx_str text)
{
    size_t mark = strlen(BYTE_ORDER_MARK);
    return text.size >= mark && memcmp(text.bytes, BYTE_ORDER_MARK, mark) == 0
               ? (struct vx_str){text.bytes + mark, text.size - mark}
               : text;
}

static enum vx_code read_world(struct vx_jolly *jolly, struct vx_str text, struct vx_buf *layers)
{
    static const char *const large[] = {"layers", NULL};
    struct vx_error *error = jolly->error;
    struct vx_str layers_text = {0};
    const struct vx_value *templates = NULL;
    int64_t version = 0;
    if (text.size && (memchr(text.bytes, 0, text.size < 4 ? text.size : 4)))
        return vx_fail(error, VX_INVALID, "expected JSON in UTF-8, not UTF-16 or binary data");
    if (vx_skim_open(&(struct vx_skim){0}, without_mark(text), '{', error) != VX_OK)
        return vx_fail(error, VX_INVALID, "it is no JollyPixel world, which starts with {");
    jolly->text = text;
    VX_TRY(vx_skim_object(without_mark(text), large, &layers_text, &jolly->arena, &jolly->world,
                          error));
    if (!layers_text.size || !vx_field(&jolly->world, "version") ||
        !vx_field(&jolly->world, "chunkSize"))
        return vx_fail(error, VX_INVALID,
                       "it is no JollyPixel world, which has version, chunkSize and layers");
    VX_TRY(vx_get_int(&jolly->world, "version", VX_REQUIRED, 1, VX_JOLLY_VERSION, &version, error));
    VX_TRY(vx_within(vx_skim_items(layers_text, layers, error), error, "layers"));
    VX_TRY(vx_jolly_read_lists(jolly));
    VX_TRY(read_layers(jolly, VX_ITEMS(layers, struct vx_str), VX_COUNT(layers, struct vx_str)));
    VX_TRY(read_object_layers(jolly));
    VX_TRY(vx_get(&jolly->world, "templates", VX_OPTIONAL, VX_ARRAY, &templates, error));
    for (unsigned i = 0; templates && i < templates->size; i++)
        VX_TRY(vx_within_item(read_template(jolly, &templates->items[i]), error, "templates", i));
    return VX_OK;
}

static enum vx_code read_file(struct vx_import *import, const char *path, struct vx_error *error)
{
    struct vx_jolly jolly = {import, .error = error};
    struct vx_buf text = {0}, layers = {0};
    enum vx_code code = vx_read_input(path, MAX_FILE_BYTES, &text, error);
    if (code == VX_OK)
        code = read_world(&jolly, vx_buf_str(&text), &layers);
    vx_buf_free(&jolly.block_ids);
    vx_arena_free(&jolly.arena);
    vx_buf_free(&layers);
    vx_buf_free(&text);
    return code;
}

static bool sniff(const struct vx_sample *sample)
{
    struct vx_error ignored;
    return vx_skim_open(&(struct vx_skim){0}, without_mark(sample->head), '{', &ignored) == VX_OK &&
           !memchr(sample->head.bytes, 0, sample->head.size);
}

const struct vx_format vx_jolly_format = {"jolly", ".json",   VX_HOLDS_HIDDEN | VX_HOLDS_OBJECTS,
                                          sniff,   read_file, vx_jolly_write};
