#include "mirror.h"

#include "doc/pack.h"
#include "doc/tree.h"
#include "support/check.h"
#include "support/chunks.h"
#include "sync/entry.h"

static struct vx_layer *find_layer(struct document *document, enum vx_layer_kind kind,
                                   struct vx_str id)
{
    struct vx_layer *layer = NULL;
    assert_ok(vx_find_layer(document->doc, kind, id, &layer, &document->error), &document->error);
    return layer;
}

static void take_text(struct vx_str *text, const struct vx_value *map, const char *name)
{
    if (vx_field(map, name))
        *text = str_at(map, name);
}

/* Takes whichever fields the map has. Unlike a command, it leaves a taken name as it is. */
static void take_fields(struct document *document, struct vx_layer *layer,
                        const struct vx_value *map)
{
    struct vx_layer_fields fields = layer->fields;
    struct vx_buf properties = {0};
    if (layer->kind != VX_OBJECT_LAYER)
        take_text(&fields.name, map, "name");
    take_text(&fields.rank, map, "rank");
    if (vx_field(map, "properties")) {
        vx_put_value(&properties, field(map, "properties"));
        fields.properties = vx_buf_str(&properties);
    }
    if (vx_field(map, "position"))
        fields.position = point_at(map, "position");
    if (vx_field(map, "pivot"))
        fields.pivot = point_at(map, "pivot");
    if (vx_field(map, "compositing"))
        fields.compositing = vx_field_is(map, "compositing", "replace") ? VX_REPLACE : VX_COMPOSITE;
    if (vx_field(map, "visible"))
        fields.visible = optional_at(map, "visible");
    assert_ok(vx_layer_write(layer, &fields, &document->error), &document->error);
    vx_buf_free(&properties);
}

/* Adds the layer, or sets the fields of the one that is there. */
static void put_layer(struct document *document, enum vx_layer_kind kind, struct vx_str id,
                      const struct vx_value *map)
{
    struct vx_layer *there = vx_doc_layer(document->doc, kind, id);
    struct vx_layer added = {
        .handle = (uint32_t)optional_at(map, "handle"),
        .kind = kind,
        .fields = {.id = id, .properties = vx_str(VX_EMPTY_MAP), .visible = true}};
    take_fields(document, there ? there : &added, map);
    take_fields(document, there ? there : &added, vx_field(map, "options"));
    if (there) {
        vx_doc_restack(document->doc, there);
        return;
    }
    assert_ok(vx_doc_insert(document->doc, &added, &document->error), &document->error);
    vx_release(added.record);
}

static void put_entry(struct document *document, enum vx_list_kind kind, struct vx_table *table,
                      const struct vx_value *entry, const struct vx_value *command)
{
    const struct vx_value *after = vx_field(command, "after");
    struct vx_arena arena = {0};
    struct vx_work work = work_on(document);
    struct vx_rows in = {&arena, &work};
    struct vx_row row = {0}, old, before = {0};
    assert_ok(vx_entry_row(kind, entry, &arena, &row, work.error), work.error);
    assert_ok(vx_table_get(table, row.id, in, &old), work.error);
    if (after && old.id.bytes)
        assert_ok(vx_table_remove(table, old, in), work.error);
    if (after && after->type != VX_BOOL) {
        assert_ok(vx_get_row_id(kind, command, "after", &arena, &before.id, work.error),
                  work.error);
        assert_ok(vx_table_get(table, before.id, in, &before), work.error);
        assert_non_null(before.id.bytes);
    }
    assert_ok(after          ? vx_table_insert(table, row, before, in)
              : old.id.bytes ? vx_table_replace(table, old, row.bytes, in)
                             : vx_table_append(table, row, in),
              work.error);
    vx_arena_free(&arena);
}

static void put_entries(struct document *document, enum vx_list_kind kind, struct vx_table *table,
                        const struct vx_value *holder)
{
    const struct vx_value *entries = field(holder, vx_lists[kind].name);
    for (size_t i = 0; i < entries->size; i++)
        put_entry(document, kind, table, &entries->items[i], NULL);
}

void mirror_state(struct mirror *mirror, const struct vx_value *message)
{
    struct document *document = &mirror->document;
    const struct vx_value *described = field(message, "document");
    if (!mirror->awaits_more) {
        document_free(document);
        *mirror =
            (struct mirror){.document = document_new(), .revision = number_at(message, "revision")};
    }
    mirror->awaits_more = optional_at(message, "more");
    for (unsigned kind = 0; kind < VX_LAYER_KINDS; kind++) {
        const struct vx_value *layers = field(described, vx_layer_kinds[kind].list);
        for (size_t i = 0; i < layers->size; i++) {
            const struct vx_value *layer = &layers->items[i];
            struct vx_str id = str_at(layer, kind == VX_OBJECT_LAYER ? "name" : "id");
            put_layer(document, kind, id, layer);
            if (kind == VX_OBJECT_LAYER)
                put_entries(document, VX_OBJECTS, &find_layer(document, kind, id)->objects, layer);
        }
    }
    for (unsigned kind = 0; kind < VX_DOC_LISTS; kind++)
        put_entries(document, kind, &document->doc->lists[kind], described);
}

void mirror_chunks(struct mirror *mirror, const struct vx_value *message)
{
    struct vx_work work = work_on(&mirror->document);
    if (mirror->awaits_state)
        return;
    enum vx_layer_kind kind = vx_field(message, "templateId") ? VX_TEMPLATE : VX_LAYER;
    struct vx_layer *layer =
        find_layer(&mirror->document, kind, str_at(message, vx_layer_kinds[kind].id_field));
    struct vx_box keys = box_at(message);
    assert_ok(vx_tree_clear(&layer->chunks, keys, &work), work.error);

    const struct vx_value *chunks = field(message, "chunks");
    for (size_t i = 0; i < chunks->size; i++) {
        struct vx_point key = vx_point_in(chunks->items[i].items);
        struct vx_chunk *chunk = unpack_chunk(&chunks->items[i].items[3]);
        assert_true(vx_box_contains(keys, vx_cube(key, 1)));
        assert_ok(vx_tree_put(&layer->chunks, key, chunk, &work), work.error);
        vx_release(chunk);
    }
}

static bool take_entry(struct document *document, const struct vx_value *command)
{
    for (unsigned kind = 0; kind <= VX_OBJECTS; kind++) {
        if (!vx_field_is(command, "action", vx_lists[kind].set_action))
            continue;
        const struct vx_value *fields = kind == VX_OBJECTS ? field(command, "metadata") : command;
        struct vx_table *table =
            kind == VX_OBJECTS
                ? &find_layer(document, VX_OBJECT_LAYER, str_at(command, "layerName"))->objects
                : &document->doc->lists[kind];
        put_entry(document, kind, table, field(fields, vx_lists[kind].field), fields);
        return true;
    }
    return false;
}

static bool take_layer(struct document *document, const struct vx_value *command)
{
    const struct vx_value *metadata = vx_field(command, "metadata");
    if (vx_field_is(command, "action", "added") || vx_field_is(command, "action", "updated") ||
        vx_field_is(command, "action", "position-updated")) {
        put_layer(document, VX_LAYER, str_at(command, "layerId"), metadata);
    } else if (vx_field_is(command, "action", "object-layer-added")) {
        put_layer(document, VX_OBJECT_LAYER, str_at(command, "layerName"), metadata);
    } else if (vx_field_is(command, "action", "template-defined")) {
        put_layer(document, VX_TEMPLATE, str_at(field(command, "template"), "id"),
                  field(command, "template"));
    } else {
        return false;
    }
    return true;
}

static void take_command(struct mirror *mirror, const struct vx_value *command)
{
    struct document *document = &mirror->document;
    const struct vx_value *effects = vx_field(command, "effects");
    mirror->awaits_state |= vx_field_is(command, "action", "reset");
    if (mirror->awaits_state || vx_field_is(command, "action", "stale")) {
        mirror->synced = false;
    } else if (effects) {
        for (size_t i = 0; i < effects->size; i++)
            take_command(mirror, &effects->items[i]);
    } else if (!take_entry(document, command) && !take_layer(document, command)) {
        if (vx_field_is(command, "action", "cloned"))
            document->doc->next_handle = (uint32_t)number_at(field(command, "metadata"), "handle");
        assert_ok(apply_values(document, command, 1), &document->error);
        vx_change_reset(&document->change);
    }
}

void mirror_revisions(struct mirror *mirror, const struct vx_value *message)
{
    const struct vx_value *entries = field(message, "entries");
    for (const struct vx_value *entry = entries->items; entry < entries->items + entries->size;
         entry++)
        for (size_t i = VX_ENTRY_HEAD_ITEMS; i < entry->size; i++)
            take_command(mirror, &entry->items[i]);
    mirror->revision = number_at(message, "last");
}
