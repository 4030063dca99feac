#include "storage/root.h"

#include "doc/pack.h"
#include "storage/pointers.h"

enum {
    HANDLE,
    KIND,
    ERA,
    ANCHOR,
    FIELDS = ANCHOR + 3,
    CHUNKS,
    OBSERVED,
    OBJECTS,
    LAYER_ITEMS,
};

enum {
    COUNT,
    HASH,
    ROWS,
    PLACES,
    TABLE_ITEMS,
};

static void put_table(struct vx_buf *out, const struct vx_table *table)
{
    vx_put_array(out, TABLE_ITEMS);
    vx_put_uint(out, table->count);
    vx_put_int(out, (int64_t)table->hash);
    vx_put_pointer(out, vx_part_saved(table->rows));
    vx_put_pointer(out, vx_part_saved(table->places));
}

void vx_put_root(struct vx_buf *out, const struct vx_doc *doc)
{
    vx_put_array(out, 4);
    vx_put_uint(out, doc->next_handle);
    vx_put_uint(out, doc->last_era);
    vx_put_array(out, doc->count);
    for (uint32_t i = 0; i < doc->count; i++) {
        const struct vx_layer *layer = &doc->layers[i];
        vx_put_array(out, LAYER_ITEMS);
        vx_put_uint(out, layer->handle);
        vx_put_uint(out, layer->kind);
        vx_put_uint(out, layer->era);
        vx_put_coordinates(out, layer->anchor);
        vx_put_pointer(out, vx_part_saved(&layer->record->part));
        vx_put_pointer(out, vx_part_saved(layer->chunks));
        vx_put_pointer(out, vx_part_saved(layer->observed));
        put_table(out, &layer->objects);
    }
    vx_put_array(out, VX_DOC_LISTS);
    for (unsigned kind = 0; kind < VX_DOC_LISTS; kind++)
        put_table(out, &doc->lists[kind]);
}

/* Whether `value` is an array of `size` that starts with `numbers` integers. */
static bool starts_with_numbers(const struct vx_value *value, size_t size, size_t numbers)
{
    bool fits = value->type == VX_ARRAY && value->size == size;
    for (size_t i = 0; fits && i < numbers; i++)
        fits = value->items[i].type == VX_INT;
    return fits;
}

static enum vx_code read_tree(const struct vx_value *pointer, struct vx_part **tree,
                              struct vx_error *error)
{
    VX_TRY(vx_read_pointer(pointer, tree, error));
    return *tree && (*tree)->kind != VX_NODE
               ? vx_fail(error, VX_INVALID, "a tree starts with no node")
               : VX_OK;
}

static enum vx_code read_table(const struct vx_value *value, struct vx_table *table,
                               struct vx_error *error)
{
    if (!starts_with_numbers(value, TABLE_ITEMS, ROWS))
        return vx_fail(error, VX_INVALID, "it has a malformed table");
    table->count = (uint32_t)value->items[COUNT].integer;
    table->hash = (uint64_t)value->items[HASH].integer;
    VX_TRY(read_tree(&value->items[ROWS], &table->rows, error));
    return read_tree(&value->items[PLACES], &table->places, error);
}

/* Sums of a few such points do not overflow. */
static bool is_near(struct vx_point point)
{
    int32_t reach = 4 * VX_WORLD_LIMIT;
    return vx_point_equal(
        point, vx_point_max(vx_point_all(-reach), vx_point_min(point, vx_point_all(reach))));
}

static enum vx_code read_layer(const struct vx_value *value, struct vx_layer *layer,
                               struct vx_work *work)
{
    const struct vx_value *items = value->items;
    if (!starts_with_numbers(value, LAYER_ITEMS, FIELDS) ||
        (uint64_t)items[KIND].integer >= VX_LAYER_KINDS || items[FIELDS].type == VX_NIL)
        return vx_fail(work->error, VX_INVALID, "it has a malformed layer");
    layer->handle = (uint32_t)items[HANDLE].integer;
    layer->kind = (enum vx_layer_kind)items[KIND].integer;
    layer->era = (uint32_t)items[ERA].integer;
    layer->anchor = vx_point_in(&items[ANCHOR]);
    struct vx_part *stub = NULL, *fields = NULL;
    VX_TRY(read_tree(&items[CHUNKS], &layer->chunks, work->error));
    VX_TRY(read_tree(&items[OBSERVED], &layer->observed, work->error));
    VX_TRY(read_table(&items[OBJECTS], &layer->objects, work->error));
    VX_TRY(vx_read_pointer(&items[FIELDS], &stub, work->error));
    enum vx_code code = vx_load_as(stub, VX_RECORD, work, &fields);
    if (code == VX_OK)
        code = vx_layer_read(layer, (struct vx_record *)fields, work->error);
    vx_release(stub);
    vx_release(fields);
    if (code == VX_OK && !(is_near(layer->fields.position) && is_near(layer->fields.pivot) &&
                           is_near(layer->anchor)))
        return vx_fail(work->error, VX_INVALID, "a layer lies far outside the world");
    return code;
}

enum vx_code vx_read_root(const struct vx_value *root, struct vx_doc *doc, struct vx_work *work)
{
    static const enum vx_type shape[] = {VX_INT, VX_INT, VX_ARRAY, VX_ARRAY};
    if (!vx_value_has_shape(root, shape, 4) || root->items[3].size != VX_DOC_LISTS)
        return vx_fail(work->error, VX_INVALID, "it is no root");
    doc->next_handle = (uint32_t)root->items[0].integer;
    doc->last_era = (uint32_t)root->items[1].integer;
    for (uint32_t i = 0; i < root->items[2].size; i++) {
        struct vx_layer layer = {0};
        enum vx_code code = read_layer(&root->items[2].items[i], &layer, work);
        if (code == VX_OK && (!layer.handle || vx_doc_layer_by_handle(doc, layer.handle)))
            code = vx_fail(work->error, VX_INVALID, "a layer has no handle of its own");
        if (code == VX_OK)
            code = vx_doc_insert(doc, &layer, work->error);
        vx_layer_release(&layer);
        VX_TRY(code);
    }
    for (unsigned kind = 0; kind < VX_DOC_LISTS; kind++)
        VX_TRY(read_table(&root->items[3].items[kind], &doc->lists[kind], work->error));
    return VX_OK;
}
