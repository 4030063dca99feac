#include "doc/doc.h"

#include <stdlib.h>

#include "doc/tree.h"

struct vx_doc *vx_doc_new(void)
{
    struct vx_doc *doc = calloc(1, sizeof *doc);
    if (doc) {
        atomic_init(&doc->refs, 1);
        doc->next_handle = 1;
    }
    return doc;
}

struct vx_doc *vx_doc_retain(struct vx_doc *doc)
{
    atomic_fetch_add_explicit(&doc->refs, 1, memory_order_relaxed);
    return doc;
}

void vx_doc_release(struct vx_doc *doc)
{
    if (!doc || atomic_fetch_sub_explicit(&doc->refs, 1, memory_order_acq_rel) != 1)
        return;
    for (uint32_t i = 0; i < doc->count; i++)
        vx_layer_release(&doc->layers[i]);
    for (unsigned kind = 0; kind < VX_DOC_LISTS; kind++)
        vx_table_release(&doc->lists[kind]);
    free(doc->layers);
    free(doc);
}

enum vx_code vx_doc_own(struct vx_doc **doc, struct vx_work *work)
{
    struct vx_doc *shared = *doc;
    if (atomic_load_explicit(&shared->refs, memory_order_acquire) == 1)
        return VX_OK;
    VX_TRY(vx_spend(work, (size_t)VX_COST_VALUE * shared->count));
    struct vx_doc *copy = vx_doc_new();
    if (!copy || !(copy->layers = malloc((shared->count + 1) * sizeof *copy->layers))) {
        free(copy);
        return vx_out_of_memory(work->error);
    }
    copy->next_handle = shared->next_handle;
    copy->last_era = shared->last_era;
    copy->layer_count = shared->layer_count;
    copy->count = shared->count;
    for (uint32_t i = 0; i < shared->count; i++)
        copy->layers[i] = vx_layer_retain(&shared->layers[i]);
    for (unsigned kind = 0; kind < VX_DOC_LISTS; kind++)
        copy->lists[kind] = vx_table_retain(&shared->lists[kind]);
    vx_doc_release(shared);
    *doc = copy;
    return VX_OK;
}

struct vx_layer *vx_doc_layer(const struct vx_doc *doc, enum vx_layer_kind kind, struct vx_str id)
{
    for (uint32_t i = 0; i < doc->count; i++)
        if (doc->layers[i].kind == kind && vx_str_equal(doc->layers[i].fields.id, id))
            return &doc->layers[i];
    return NULL;
}

struct vx_layer *vx_doc_twin(const struct vx_doc *doc, int64_t handle, uint32_t near)
{
    near = near < doc->count ? near : doc->count;
    for (uint32_t step = 0; step < near || near + step < doc->count; step++) {
        if (near + step < doc->count && doc->layers[near + step].handle == handle)
            return &doc->layers[near + step];
        if (step < near && doc->layers[near - step - 1].handle == handle)
            return &doc->layers[near - step - 1];
    }
    return NULL;
}

enum vx_code vx_find_layer(const struct vx_doc *doc, enum vx_layer_kind kind, struct vx_str id,
                           struct vx_layer **layer, struct vx_error *error)
{
    *layer = vx_doc_layer(doc, kind, id);
    return *layer ? VX_OK
                  : vx_fail(error, VX_NOT_FOUND, "there is no %s \"%.*s\"",
                            vx_layer_kinds[kind].noun, VX_QUOTE(id));
}

enum vx_code vx_get_layer(const struct vx_doc *doc, enum vx_layer_kind kind,
                          const struct vx_value *map, const char *name, enum vx_presence presence,
                          struct vx_layer **layer, struct vx_error *error)
{
    struct vx_str id = {0};
    VX_TRY(vx_get_name(map, name, presence, &id, error));
    if (!id.bytes)
        return VX_OK;
    return vx_within(vx_find_layer(doc, kind, id, layer, error), error, name);
}

static bool lies_below(const struct vx_layer *a, const struct vx_layer *b)
{
    if (a->kind != VX_LAYER || b->kind != VX_LAYER)
        return a->kind != b->kind ? a->kind < b->kind : a->handle < b->handle;
    int order = vx_str_compare(a->fields.rank, b->fields.rank);
    return (order ? order : vx_str_compare(a->fields.id, b->fields.id)) < 0;
}

struct vx_layer *vx_doc_restack(struct vx_doc *doc, struct vx_layer *layer)
{
    struct vx_layer moving = *layer;
    for (; layer > doc->layers && lies_below(&moving, layer - 1); layer--)
        *layer = layer[-1];
    for (; layer + 1 < doc->layers + doc->count && lies_below(layer + 1, &moving); layer++)
        *layer = layer[1];
    *layer = moving;
    return layer;
}

enum vx_code vx_doc_insert(struct vx_doc *doc, const struct vx_layer *layer, struct vx_error *error)
{
    uint32_t of_kind = 0;
    for (uint32_t i = 0; doc->count >= VX_MAX_LAYERS && i < doc->count; i++)
        of_kind += doc->layers[i].kind == layer->kind;
    if (of_kind == VX_MAX_LAYERS || layer->handle == UINT32_MAX)
        return vx_fail(error, VX_TOO_LARGE, "a document has at most %d %ss", VX_MAX_LAYERS,
                       vx_layer_kinds[layer->kind].noun);
    struct vx_layer *layers = realloc(doc->layers, (doc->count + 1) * sizeof *layers);
    if (!layers)
        return vx_out_of_memory(error);
    doc->layers = layers;
    layers[doc->count++] = vx_layer_retain(layer);
    doc->layer_count += layer->kind == VX_LAYER;
    vx_doc_restack(doc, &layers[doc->count - 1]);
    return VX_OK;
}

void vx_doc_remove(struct vx_doc *doc, struct vx_layer *layer)
{
    doc->layer_count -= layer->kind == VX_LAYER;
    doc->count--;
    vx_layer_release(layer);
    memmove(layer, layer + 1, (size_t)(doc->layers + doc->count - layer) * sizeof *layer);
}

static void settle_table(struct vx_table *table)
{
    vx_tree_settle(&table->rows);
    vx_tree_settle(&table->places);
}

void vx_doc_settle(struct vx_doc *doc)
{
    for (uint32_t i = 0; i < doc->count; i++) {
        vx_tree_settle(&doc->layers[i].chunks);
        vx_tree_settle(&doc->layers[i].observed);
        settle_table(&doc->layers[i].objects);
    }
    for (unsigned kind = 0; kind < VX_DOC_LISTS; kind++)
        settle_table(&doc->lists[kind]);
}
