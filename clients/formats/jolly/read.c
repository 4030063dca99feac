/* Reads a world: its lists, its layers from the bottom up, its objects and its templates. A first
 * pass decodes the small fields and notes where the large ones are, so their order is free. */
#include <stdlib.h>
#include <sys/param.h>

#include "doc/doc.h"
#include "doc/rank.h"
#include "formats/jolly/reading.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define FIRST_PASS_SHARE 0.15

enum {
    VOXELS,
    CHUNKS,
    PALETTE,
    LARGE_FIELDS,
};

struct listed_layer {
    unsigned place; /* In the file. */
    struct vx_value fields;
    struct vx_span content[LARGE_FIELDS];
};

enum vx_code vx_jolly_decode(struct vx_jolly *jolly, struct vx_arena *arena, struct vx_value *value)
{
    struct vx_str text = {0};
    VX_TRY(vx_skim_take(&jolly->skim, &text));
    return vx_skim_decode(text, arena, value, jolly->error);
}

void vx_jolly_step(struct vx_jolly *jolly, struct vx_span span, double share)
{
    vx_job_step(jolly->import->job, (1 - FIRST_PASS_SHARE) * share * (double)vx_span_size(span) /
                                        (double)jolly->skim.window.end);
}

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
    if (!vx_span_size(listed->content[VOXELS]) == !vx_span_size(listed->content[CHUNKS]))
        return vx_fail(error, VX_INVALID, "expected either voxels or chunks");
    wish.hidden = !visible;
    wish.replaces = compositing == VX_REPLACE;
    wish.rank = keeps_rank ? vx_field_str(fields, "rank") : wish.rank;
    vx_job_note(jolly->import->job, opacity && (opacity->type != VX_INT || opacity->integer != 1),
                "layers whose opacity was left out");
    VX_TRY(vx_import_layer(jolly->import, &wish, &layer, error));
    if (vx_span_size(listed->content[CHUNKS]))
        return vx_jolly_read_chunks(jolly, layer, listed->content[PALETTE],
                                    listed->content[CHUNKS]);
    return vx_jolly_read_voxels(jolly, layer, listed->content[VOXELS],
                                is_local ? vx_point_all(0) : wish.position);
}

static enum vx_code enlist(struct vx_jolly *jolly, const struct listed_layer *layer)
{
    if (layer->place == VX_MAX_LAYERS)
        return vx_fail(jolly->error, VX_TOO_LARGE, "it has more than %d layers", VX_MAX_LAYERS);
    vx_buf_append(&jolly->layers, layer, sizeof *layer);
    return vx_buf_check(&jolly->layers, jolly->error);
}

/* Gives the listed layers from the bottom up, and empties the list for the next. */
static const struct listed_layer *sort_list(struct vx_jolly *jolly, size_t *count)
{
    struct listed_layer *list = VX_ITEMS(&jolly->layers, struct listed_layer);
    if ((*count = VX_COUNT(&jolly->layers, struct listed_layer)))
        qsort(list, *count, sizeof *list, compare_layers);
    jolly->layers.size = 0;
    return list;
}

static enum vx_code list_layers(struct vx_skim *skim)
{
    static const struct vx_large_field large[] = {[VOXELS] = {"voxels", vx_skim_pass},
                                                  [CHUNKS] = {"chunks", vx_skim_pass},
                                                  [PALETTE] = {"palette", vx_skim_pass},
                                                  {0}};
    struct vx_jolly *jolly = (struct vx_jolly *)skim;
    struct vx_nest nest;
    enum vx_code code = vx_skim_enter(skim, '[', &nest);
    for (unsigned i = 0; code == VX_OK && (code = vx_skim_next(skim, &nest)) == VX_OK; i++) {
        struct listed_layer layer = {.place = i};
        VX_TRY(
            vx_within_item(vx_skim_object(skim, large, layer.content, &jolly->arena, &layer.fields),
                           jolly->error, "layers", i));
        VX_TRY(enlist(jolly, &layer));
    }
    return code == VX_STOP ? VX_OK : vx_within(code, jolly->error, "layers");
}

static enum vx_code read_layers(struct vx_jolly *jolly)
{
    size_t count = 0;
    const struct listed_layer *list = sort_list(jolly, &count);
    bool keeps_ranks =
        !jolly->import->job->layers && !vx_field(&jolly->import->info.value, "layers")->size;
    struct vx_str rank = {0};
    for (size_t i = 0; i < count; i++)
        keeps_ranks &= vx_get_rank(&list[i].fields, VX_REQUIRED, &rank, jolly->error) == VX_OK;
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
    VX_TRY(vx_get(&jolly->world, "objectLayers", VX_OPTIONAL, VX_ARRAY, &layers, jolly->error));
    for (unsigned i = 0; i < layers->size; i++)
        VX_TRY(enlist(jolly, &(struct listed_layer){i, .fields = layers->items[i]}));
    size_t count = 0;
    const struct listed_layer *list = sort_list(jolly, &count);
    for (size_t i = 0; i < count; i++)
        VX_TRY(vx_within_item(read_object_layer(jolly, &list[i].fields), jolly->error,
                              "objectLayers", list[i].place));
    return VX_OK;
}

static enum vx_code read_template(struct vx_jolly *jolly, struct vx_arena *arena)
{
    struct vx_work work = vx_blocking_work(NULL, jolly->error);
    struct vx_value form;
    vx_arena_reset(arena);
    VX_TRY(vx_jolly_decode(jolly, arena, &form));
    VX_TRY(vx_expect(&form, VX_MAP, jolly->error));
    VX_TRY(vx_jolly_renumber_palette(jolly, &form));
    VX_TRY(vx_runs_check(&form, &work, &(double){0}));
    return vx_import_template(jolly->import, &form, jolly->error);
}

static enum vx_code read_templates(struct vx_jolly *jolly, struct vx_span span)
{
    struct vx_arena arena = {0};
    struct vx_nest nest;
    vx_jolly_step(jolly, span, 1);
    vx_skim_seek(&jolly->skim, span);
    enum vx_code code = vx_skim_enter(&jolly->skim, '[', &nest);
    for (unsigned i = 0; code == VX_OK && (code = vx_skim_next(&jolly->skim, &nest)) == VX_OK; i++)
        code = vx_within_item(read_template(jolly, &arena), jolly->error, "", i);
    vx_arena_free(&arena);
    return code == VX_STOP ? VX_OK : vx_within(code, jolly->error, "templates");
}

static size_t size_of_mark(struct vx_str text)
{
    size_t mark = strlen(BYTE_ORDER_MARK);
    return text.size >= mark && memcmp(text.bytes, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
}

static enum vx_code find_start(struct vx_skim *skim)
{
    enum {
        WIDEST_CHARACTER = 4
    };
    struct vx_str head;
    VX_TRY(vx_window_view(&skim->window, 0, WIDEST_CHARACTER, &head, skim->error));
    if (memchr(head.bytes, 0, MIN(head.size, WIDEST_CHARACTER)))
        return vx_fail(skim->error, VX_INVALID,
                       "expected JSON in UTF-8, not UTF-16 or binary data");
    vx_skim_seek(skim, (struct vx_span){size_of_mark(head), skim->window.end});
    if (vx_skim_peek(skim) != '{' && skim->fault == VX_OK)
        return vx_fail(skim->error, VX_INVALID, "it is no JollyPixel world, which starts with {");
    return skim->fault;
}

static enum vx_code read_world(struct vx_jolly *jolly)
{
    enum {
        LAYERS,
        TEMPLATES
    };
    static const struct vx_large_field large[] = {
        [LAYERS] = {"layers", list_layers}, [TEMPLATES] = {"templates", vx_skim_pass}, {0}};
    struct vx_error *error = jolly->error;
    struct vx_span spans[TEMPLATES + 1] = {0};
    int64_t version = 0;
    vx_job_step(jolly->import->job, FIRST_PASS_SHARE);
    VX_TRY(find_start(&jolly->skim));
    VX_TRY(vx_skim_object(&jolly->skim, large, spans, &jolly->arena, &jolly->world));
    VX_TRY(vx_skim_end(&jolly->skim));
    if (!vx_span_size(spans[LAYERS]) || !vx_field(&jolly->world, "version") ||
        !vx_field(&jolly->world, "chunkSize"))
        return vx_fail(error, VX_INVALID,
                       "it is no JollyPixel world, which has version, chunkSize and layers");
    VX_TRY(vx_get_int(&jolly->world, "version", VX_REQUIRED, 1, VX_JOLLY_VERSION, &version, error));
    VX_TRY(vx_jolly_read_lists(jolly));
    VX_TRY(read_layers(jolly));
    VX_TRY(read_object_layers(jolly));
    return vx_span_size(spans[TEMPLATES]) ? read_templates(jolly, spans[TEMPLATES]) : VX_OK;
}

static enum vx_code read_file(struct vx_import *import, const char *path, struct vx_error *error)
{
    struct vx_jolly jolly = {.skim = {.job = import->job, .error = error}, import, .error = error};
    enum vx_code code = vx_window_open(&jolly.skim.window, path, error);
    if (code == VX_OK)
        code = read_world(&jolly);
    vx_skim_close(&jolly.skim);
    vx_loose_free(jolly.loose);
    vx_buf_free(&jolly.block_ids);
    vx_buf_free(&jolly.layers);
    vx_arena_free(&jolly.arena);
    return code;
}

static bool sniff(const struct vx_sample *sample)
{
    struct vx_str head = sample->head;
    size_t at = size_of_mark(head);
    while (at < head.size && strchr(" \t\r\n", head.bytes[at]))
        at++;
    return at < head.size && head.bytes[at] == '{' && !memchr(head.bytes, 0, head.size);
}

const struct vx_format vx_jolly_format = {"jolly", ".json",   VX_HOLDS_HIDDEN | VX_HOLDS_OBJECTS,
                                          sniff,   read_file, vx_jolly_write};
