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

static struct vx_layer retain_layer(const struct vx_layer *layer)
{
    vx_retain(layer->record);
    vx_retain(layer->chunks);
    return *layer;
}

static void release_layer(struct vx_layer *layer)
{
    vx_release(layer->record);
    vx_release(layer->chunks);
}

void vx_doc_release(struct vx_doc *doc)
{
    if (!doc || atomic_fetch_sub_explicit(&doc->refs, 1, memory_order_acq_rel) != 1)
        return;
    for (uint32_t i = 0; i < doc->layer_count; i++)
        release_layer(&doc->layers[i]);
    free(doc->layers);
    free(doc);
}

enum vx_code vx_doc_own(struct vx_doc **doc, struct vx_work *work)
{
    struct vx_doc *shared = *doc;
    if (atomic_load_explicit(&shared->refs, memory_order_acquire) == 1)
        return VX_OK;
    VX_TRY(vx_spend(work, (size_t)VX_COST_VALUE * shared->layer_count));
    struct vx_doc *copy = vx_doc_new();
    if (!copy || !(copy->layers = malloc((shared->layer_count + 1) * sizeof *copy->layers))) {
        free(copy);
        return vx_out_of_memory(work->error);
    }
    copy->next_handle = shared->next_handle;
    copy->layer_count = shared->layer_count;
    for (uint32_t i = 0; i < shared->layer_count; i++)
        copy->layers[i] = retain_layer(&shared->layers[i]);
    vx_doc_release(shared);
    *doc = copy;
    return VX_OK;
}

struct vx_layer *vx_doc_layer(const struct vx_doc *doc, struct vx_str id)
{
    for (uint32_t i = 0; i < doc->layer_count; i++)
        if (vx_str_equal(doc->layers[i].fields.id, id))
            return &doc->layers[i];
    return NULL;
}

struct vx_layer *vx_doc_layer_by_handle(const struct vx_doc *doc, int64_t handle)
{
    for (uint32_t i = 0; i < doc->layer_count; i++)
        if (doc->layers[i].handle == handle)
            return &doc->layers[i];
    return NULL;
}

enum vx_code vx_find_layer(const struct vx_doc *doc, struct vx_str id, struct vx_layer **layer,
                           struct vx_error *error)
{
    *layer = vx_doc_layer(doc, id);
    return *layer ? VX_OK
                  : vx_fail(error, VX_NOT_FOUND, "there is no layer \"%.*s\"", VX_QUOTE(id));
}

enum vx_code vx_get_layer(const struct vx_doc *doc, const struct vx_value *map, const char *name,
                          enum vx_presence presence, struct vx_layer **layer,
                          struct vx_error *error)
{
    struct vx_str id = {0};
    VX_TRY(vx_get_name(map, name, presence, &id, error));
    return id.bytes ? vx_within(vx_find_layer(doc, id, layer, error), error, name) : VX_OK;
}

static bool lies_below(const struct vx_layer *a, const struct vx_layer *b)
{
    int order = vx_str_compare(a->fields.rank, b->fields.rank);
    return (order ? order : vx_str_compare(a->fields.id, b->fields.id)) < 0;
}

struct vx_layer *vx_doc_restack(struct vx_doc *doc, struct vx_layer *layer)
{
    struct vx_layer moving = *layer;
    for (; layer > doc->layers && lies_below(&moving, layer - 1); layer--)
        *layer = layer[-1];
    for (; layer + 1 < doc->layers + doc->layer_count && lies_below(layer + 1, &moving); layer++)
        *layer = layer[1];
    *layer = moving;
    return layer;
}

enum vx_code vx_doc_insert(struct vx_doc *doc, const struct vx_layer *layer, struct vx_error *error)
{
    struct vx_layer *layers = realloc(doc->layers, (doc->layer_count + 1) * sizeof *layers);
    if (!layers)
        return vx_out_of_memory(error);
    doc->layers = layers;
    layers[doc->layer_count++] = retain_layer(layer);
    vx_doc_restack(doc, &layers[doc->layer_count - 1]);
    return VX_OK;
}

void vx_doc_remove(struct vx_doc *doc, struct vx_layer *layer)
{
    release_layer(layer);
    doc->layer_count--;
    memmove(layer, layer + 1, (size_t)(doc->layers + doc->layer_count - layer) * sizeof *layer);
}

void vx_doc_settle(struct vx_doc *doc)
{
    for (uint32_t i = 0; i < doc->layer_count; i++)
        vx_tree_settle(&doc->layers[i].chunks);
}
