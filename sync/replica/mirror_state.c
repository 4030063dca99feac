/* Reads what doc/describe.c writes. */
#include "doc/maps.h"
#include "sync/replica/mirror.h"

static enum vx_code take_entries(enum vx_list_kind kind, const struct vx_value *holder,
                                 struct vx_table *table, struct vx_rows in)
{
    struct vx_error *error = in.work->error;
    const struct vx_value *entries = NULL;
    VX_TRY(vx_get(holder, vx_lists[kind].name, VX_REQUIRED, VX_ARRAY, &entries, error));
    for (unsigned i = 0; i < entries->size; i++) {
        struct vx_row row = {0};
        vx_arena_reset(in.arena);
        VX_TRY(vx_within_item(vx_entry_row(kind, &entries->items[i], in.arena, &row, error), error,
                              vx_lists[kind].name, i));
        VX_TRY(vx_table_append(table, row, in));
    }
    return VX_OK;
}

static enum vx_code read_fields(const struct vx_value *map, struct vx_layer_fields *fields,
                                struct vx_arena *arena, struct vx_error *error)
{
    const struct vx_value *given = &(struct vx_value){.type = VX_MAP};
    VX_TRY(vx_get_str(map, "rank", VX_OPTIONAL, &fields->rank, error));
    VX_TRY(vx_get_bool(map, "visible", &fields->visible, error));
    VX_TRY(vx_get_choice(map, "compositing", vx_compositing_names, &fields->compositing, error));
    VX_TRY(vx_get_position(map, "position", VX_OPTIONAL, &fields->position, error));
    VX_TRY(vx_get_point(map, "pivot", VX_OPTIONAL, -2 * VX_WORLD_LIMIT, 2 * VX_WORLD_LIMIT,
                        &fields->pivot, error));
    VX_TRY(vx_get(map, "properties", VX_OPTIONAL, VX_MAP, &given, error));
    VX_TRY(vx_map_bytes(given, arena, &fields->properties, error));
    given = NULL;
    VX_TRY(vx_get(map, "generator", VX_OPTIONAL, VX_MAP, &given, error));
    return given ? vx_map_bytes(given, arena, &fields->generator, error) : VX_OK;
}

static enum vx_code add_layer(struct vx_doc *doc, struct vx_layer layer, const struct vx_value *map,
                              struct vx_error *error)
{
    struct vx_layer_fields fields = {.visible = true};
    struct vx_arena arena = {0};
    bool is_named = layer.kind == VX_OBJECT_LAYER;
    VX_TRY(vx_get_name(map, is_named ? "name" : "id", VX_REQUIRED, &fields.id, error));
    if (!is_named)
        VX_TRY(vx_get_str(map, "name", VX_REQUIRED, &fields.name, error));
    if (doc->count >= VX_LAYER_KINDS * VX_MAX_LAYERS || doc->layer_count > VX_MAX_LAYERS)
        return vx_fail(error, VX_INVALID, "there are too many");
    enum vx_code code = read_fields(map, &fields, &arena, error);
    if (code == VX_OK)
        code = vx_layer_write(&layer, &fields, error);
    if (code == VX_OK)
        code = vx_doc_insert(doc, &layer, error);
    vx_release(layer.record);
    vx_arena_free(&arena);
    return code;
}

static enum vx_code take_layer(struct vx_doc *doc, enum vx_layer_kind kind,
                               const struct vx_value *map, struct vx_rows in)
{
    struct vx_error *error = in.work->error;
    int64_t handle = 0;
    VX_TRY(vx_get_int(map, "handle", VX_REQUIRED, 1, UINT32_MAX, &handle, error));
    /* An object layer may go on from the last message. */
    if (kind != VX_OBJECT_LAYER || !doc->count || doc->layers[doc->count - 1].handle != handle)
        VX_TRY(add_layer(doc, (struct vx_layer){(uint32_t)handle, .kind = kind}, map, error));
    return kind == VX_OBJECT_LAYER
               ? take_entries(VX_OBJECTS, map, &doc->layers[doc->count - 1].objects, in)
               : VX_OK;
}

static enum vx_code take_document(struct vx_doc *doc, const struct vx_value *map, struct vx_rows in)
{
    struct vx_error *error = in.work->error;
    int64_t next_handle = 0;
    VX_TRY(vx_get_int(map, "nextHandle", VX_REQUIRED, 1, UINT32_MAX, &next_handle, error));
    doc->next_handle = (uint32_t)next_handle;
    for (unsigned kind = 0; kind < VX_LAYER_KINDS; kind++) {
        const char *list = vx_layer_kinds[kind].list;
        const struct vx_value *layers = NULL;
        VX_TRY(vx_get(map, list, VX_REQUIRED, VX_ARRAY, &layers, error));
        for (unsigned i = 0; i < layers->size; i++)
            VX_TRY(vx_within_item(take_layer(doc, kind, &layers->items[i], in), error, list, i));
    }
    for (unsigned kind = 0; kind < VX_DOC_LISTS; kind++)
        VX_TRY(take_entries(kind, map, &doc->lists[kind], in));
    return VX_OK;
}

enum vx_code vx_mirror_take_state(struct vx_mirror *mirror, const struct vx_value *message,
                                  struct vx_error *error)
{
    struct vx_work work = vx_blocking_work(NULL, error);
    struct vx_arena arena = {0};
    mirror->awaits_state = true;
    mirror->is_whole = false;
    if (!mirror->incoming && !(mirror->incoming = vx_doc_new()))
        return vx_out_of_memory(error);
    enum vx_code code = take_document(mirror->incoming, vx_field(message, "document"),
                                      (struct vx_rows){&arena, &work});
    vx_arena_free(&arena);
    return vx_within(code, error, "document");
}

const struct vx_layer *vx_namesake(const struct vx_doc *doc, const struct vx_layer *layer,
                                   uint32_t near)
{
    const struct vx_layer *twin = vx_doc_twin(doc, layer->handle, near);
    return twin && twin->kind == layer->kind && vx_str_equal(twin->fields.id, layer->fields.id)
               ? twin
               : vx_doc_layer(doc, layer->kind, layer->fields.id);
}

enum vx_code vx_mirror_begin(struct vx_mirror *mirror, const struct vx_doc *shown,
                             const struct vx_area *area, struct vx_error *error)
{
    struct vx_doc *doc = mirror->incoming;
    for (uint32_t i = 0; i < doc->count; i++) {
        struct vx_layer *layer = &doc->layers[i];
        const struct vx_layer *old = vx_namesake(shown, layer, i);
        if (old)
            layer->chunks = vx_retain(old->chunks);
    }
    vx_doc_release(mirror->doc);
    mirror->doc = doc;
    mirror->incoming = NULL;
    mirror->awaits_state = false;
    return vx_mirror_set_area(mirror, area, error);
}

void vx_mirror_drop_incoming(struct vx_mirror *mirror)
{
    vx_doc_release(mirror->incoming);
    mirror->incoming = NULL;
}
