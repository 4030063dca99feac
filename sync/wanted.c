#include "sync/wanted.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_BOXES_PER_LAYER = 256
};

static void push(struct vx_buf *wanted, uint32_t handle, struct vx_box keys)
{
    vx_buf_append(wanted, &(struct vx_wanted){handle, keys, 0}, sizeof(struct vx_wanted));
}

void vx_want(struct vx_buf *wanted, uint32_t handle, struct vx_box keys)
{
    struct vx_wanted *all = VX_ITEMS(wanted, struct vx_wanted);
    size_t count = VX_COUNT(wanted, struct vx_wanted), kept = 0, of_layer = 0;
    for (size_t i = 0; i < count; i++) {
        if (all[i].handle == handle && vx_box_contains(all[i].keys, keys))
            return;
        of_layer += all[i].handle == handle;
    }
    if (of_layer >= MAX_BOXES_PER_LAYER)
        keys = vx_all_keys();
    for (size_t i = 0; i < count; i++)
        if ((handle != VX_EVERY_LAYER && all[i].handle != handle) ||
            !vx_box_contains(keys, all[i].keys))
            all[kept++] = all[i];
    wanted->size = kept * sizeof *all;
    push(wanted, handle, keys);
}

void vx_want_more(struct vx_buf *wanted, uint32_t handle, struct vx_box held, struct vx_box keys)
{
    struct vx_box more[VX_BOX_SIDES];
    for (size_t i = vx_box_minus(keys, held, more); i-- > 0;)
        vx_want(wanted, handle, more[i]);
}

/* Leaves each box of one layer and within the area, with its distance. */
static void clip(struct vx_buf *wanted, const struct vx_doc *doc, const struct vx_area *area)
{
    for (size_t i = 0; i < VX_COUNT(wanted, struct vx_wanted); i++) {
        struct vx_wanted box = VX_ITEMS(wanted, struct vx_wanted)[i];
        for (uint32_t at = 0; box.handle == VX_EVERY_LAYER && at < doc->count; at++)
            if (doc->layers[at].kind != VX_OBJECT_LAYER)
                push(wanted, doc->layers[at].handle, box.keys);
    }
    struct vx_wanted *all = VX_ITEMS(wanted, struct vx_wanted);
    size_t kept = 0;
    uint32_t near = 0;
    for (size_t i = 0; i < VX_COUNT(wanted, *all); i++) {
        const struct vx_layer *layer = vx_doc_twin(doc, all[i].handle, near);
        if (!layer)
            continue;
        near = (uint32_t)(layer - doc->layers);
        struct vx_box keys = vx_box_intersection(all[i].keys, vx_area_keys(area, layer));
        if (!vx_box_is_empty(keys))
            all[kept++] = (struct vx_wanted){layer->handle, keys, vx_distance(area, layer, keys)};
    }
    wanted->size = kept * sizeof *all;
}

void vx_want_area(struct vx_buf *wanted, const struct vx_doc *doc, const struct vx_area *from,
                  const struct vx_area *to)
{
    /* What is added then lies apart from all that is there. */
    clip(wanted, doc, from);
    for (uint32_t at = 0; at < doc->count && doc->layers[at].kind != VX_OBJECT_LAYER; at++) {
        const struct vx_layer *layer = &doc->layers[at];
        struct vx_box more[VX_BOX_SIDES];
        for (size_t i = vx_box_minus(vx_area_keys(to, layer), vx_area_keys(from, layer), more);
             i-- > 0;)
            push(wanted, layer->handle, more[i]);
    }
}

/* From `at` to the nearest middle of a chunk between two keys. */
static double gap(double at, int32_t min, int32_t max)
{
    return fmax(0, fmax((min + 0.5) * VX_CHUNK_EDGE - at, at - (max - 0.5) * VX_CHUNK_EDGE));
}

double vx_distance(const struct vx_area *area, const struct vx_layer *layer, struct vx_box keys)
{
    struct vx_box box =
        vx_layer_local(layer, area->kind == VX_AREA_BOX ? area->box : (struct vx_box){0});
    double x = gap((box.min.x + box.max.x) / 2.0, keys.min.x, keys.max.x);
    double y = gap((box.min.y + box.max.y) / 2.0, keys.min.y, keys.max.y);
    double z = gap((box.min.z + box.max.z) / 2.0, keys.min.z, keys.max.z);
    /* A template lies nowhere, and comes last. */
    return layer->kind == VX_LAYER ? x * x + y * y + z * z : INFINITY;
}

static int nearest_last(const void *a, const void *b)
{
    const struct vx_wanted *first = a, *second = b;
    if (first->distance != second->distance)
        return first->distance < second->distance ? 1 : -1;
    return (first->handle < second->handle) - (first->handle > second->handle);
}

enum vx_code vx_wanted_sort(struct vx_buf *wanted, const struct vx_doc *doc,
                            const struct vx_area *area, struct vx_work *work)
{
    VX_TRY(vx_spend(work, VX_COUNT(wanted, struct vx_wanted) * (VX_COST_LOOKUP + doc->count)));
    clip(wanted, doc, area);
    if (wanted->size)
        qsort(wanted->bytes, VX_COUNT(wanted, struct vx_wanted), sizeof(struct vx_wanted),
              nearest_last);
    return vx_buf_check(wanted, work->error);
}

void vx_wanted_insert(struct vx_buf *wanted, struct vx_wanted box)
{
    if (!vx_buf_reserve(wanted, sizeof box))
        return;
    struct vx_wanted *all = VX_ITEMS(wanted, struct vx_wanted);
    size_t at = VX_COUNT(wanted, box);
    for (; at > 0 && all[at - 1].distance < box.distance; at--)
        all[at] = all[at - 1];
    all[at] = box;
    wanted->size += sizeof box;
}
