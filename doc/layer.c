#include "doc/layer.h"

#include "doc/pack.h"

const struct vx_layer_words vx_layer_kinds[VX_LAYER_KINDS] = {
    [VX_LAYER] = {"layers", "layerId", "layer"},
    [VX_TEMPLATE] = {"templates", "templateId", "template"},
    [VX_OBJECT_LAYER] = {"objectLayers", "layerName", "object layer"},
};

const char *const vx_compositing_names[] = {"composite", "replace", NULL};

/* A layer's record is a MessagePack array of these. */
enum {
    ID,
    NAME,
    RANK,
    PROPERTIES,
    POSITION,
    PIVOT = POSITION + 3,
    COMPOSITING = PIVOT + 3,
    VISIBLE,
    GENERATOR,
    ITEMS,
};

struct vx_layer vx_layer_retain(const struct vx_layer *layer)
{
    vx_retain(layer->record);
    vx_retain(layer->chunks);
    vx_retain(layer->observed);
    vx_table_retain(&layer->objects);
    return *layer;
}

void vx_layer_release(struct vx_layer *layer)
{
    vx_release(layer->record);
    vx_release(layer->chunks);
    vx_release(layer->observed);
    vx_table_release(&layer->objects);
}

enum vx_code vx_layer_write(struct vx_layer *layer, const struct vx_layer_fields *fields,
                            struct vx_error *error)
{
    struct vx_buf out = {0};
    vx_put_array(&out, ITEMS);
    vx_put_str(&out, fields->id);
    vx_put_str(&out, fields->name);
    vx_put_str(&out, fields->rank);
    vx_put_bin(&out, fields->properties);
    vx_put_coordinates(&out, fields->position);
    vx_put_coordinates(&out, fields->pivot);
    vx_put_int(&out, fields->compositing);
    vx_put_bool(&out, fields->visible);
    vx_put_bin(&out, fields->generator);
    struct vx_record *record = out.failed ? NULL : vx_record_new(vx_buf_str(&out));
    vx_buf_free(&out);
    enum vx_code code = record ? vx_layer_read(layer, record, error) : vx_out_of_memory(error);
    vx_release(record);
    return code;
}

static bool is_layer(const struct vx_value *value)
{
    static const enum vx_type types[ITEMS] = {VX_STR, VX_STR,  VX_STR, VX_BIN, VX_INT,
                                              VX_INT, VX_INT,  VX_INT, VX_INT, VX_INT,
                                              VX_INT, VX_BOOL, VX_BIN};
    return vx_value_has_shape(value, types, ITEMS) &&
           (uint64_t)value->items[COMPOSITING].integer <= VX_REPLACE;
}

enum vx_code vx_layer_read(struct vx_layer *layer, struct vx_record *record, struct vx_error *error)
{
    struct vx_arena arena = {0};
    struct vx_value value;
    enum vx_code code = vx_value_parse(vx_record_str(record), &arena, &value, error);
    if (code == VX_OK && !is_layer(&value))
        code = vx_fail(error, VX_INVALID, "the record is no layer");
    if (code == VX_OK) {
        const struct vx_value *items = value.items;
        layer->fields = (struct vx_layer_fields){
            .id = vx_value_str(&items[ID]),
            .name = vx_value_str(&items[NAME]),
            .rank = vx_value_str(&items[RANK]),
            .properties = vx_value_str(&items[PROPERTIES]),
            .generator = vx_value_str(&items[GENERATOR]),
            .position = vx_point_in(&items[POSITION]),
            .pivot = vx_point_in(&items[PIVOT]),
            .compositing = (unsigned)items[COMPOSITING].integer,
            .visible = items[VISIBLE].boolean,
        };
        vx_retain(record);
        vx_release(layer->record);
        layer->record = record;
    }
    vx_arena_free(&arena);
    return code;
}

void vx_put_layer(struct vx_buf *out, const struct vx_layer *layer, size_t more)
{
    static const size_t pairs[] = {[VX_LAYER] = 8, [VX_TEMPLATE] = 5, [VX_OBJECT_LAYER] = 3};
    const struct vx_layer_fields *fields = &layer->fields;
    vx_put_map(out, pairs[layer->kind] + (fields->generator.size > 0) + more);
    vx_put_str(vx_key(out, layer->kind == VX_OBJECT_LAYER ? "name" : "id"), fields->id);
    vx_put_uint(vx_key(out, "handle"), layer->handle);
    if (layer->kind != VX_TEMPLATE)
        vx_put_bool(vx_key(out, "visible"), fields->visible);
    if (layer->kind == VX_OBJECT_LAYER)
        return;
    vx_put_str(vx_key(out, "name"), fields->name);
    if (layer->kind == VX_TEMPLATE) {
        vx_put_point(vx_key(out, "pivot"), fields->pivot);
    } else {
        vx_put_str(vx_key(out, "rank"), fields->rank);
        vx_put_text(vx_key(out, "compositing"), vx_compositing_names[fields->compositing]);
        vx_put_point(vx_key(out, "position"), fields->position);
    }
    if (fields->generator.size)
        vx_buf_append_str(vx_key(out, "generator"), fields->generator);
    vx_buf_append_str(vx_key(out, "properties"), fields->properties);
}
