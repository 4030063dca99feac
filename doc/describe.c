/* A `state` and the result of `info`. */
#include "doc/describe.h"

#include "doc/pack.h"
#include "doc/query.h"
#include "doc/summary.h"

/* The lists that no command fills. */
static const char *const other_lists[] = {"objectLayers", "templates",      "blocks",
                                          "blocksets",    "materialGroups", "blendGroups"};

enum {
    OTHER_LISTS = sizeof other_lists / sizeof *other_lists
};

static void put_other_lists(struct vx_buf *out)
{
    for (size_t i = 0; i < OTHER_LISTS; i++)
        vx_put_array(vx_key(out, other_lists[i]), 0);
}

void vx_describe(const struct vx_doc *doc, struct vx_describing *at, size_t bytes,
                 struct vx_buf *out)
{
    vx_put_map(out, 2 + OTHER_LISTS);
    vx_put_uint(vx_key(out, "nextHandle"), doc->next_handle);
    size_t mark = vx_open_array(vx_key(out, "layers"));
    uint32_t first = at->layer;
    while (at->layer < doc->layer_count && out->size - mark < bytes) {
        vx_put_map(out, VX_LAYER_PAIRS);
        vx_put_layer_pairs(out, &doc->layers[at->layer++]);
    }
    vx_close_array(out, mark, at->layer - first);
    put_other_lists(out);
    at->done = at->layer == doc->layer_count;
}

static void put_bounds(struct vx_buf *out, struct vx_box box)
{
    if (vx_box_is_empty(box)) {
        vx_put_nil(out);
    } else {
        vx_put_map(out, 2);
        vx_put_corners(out, box);
    }
}

static void put_middle(struct vx_buf *out, const char *axis, int32_t min, int32_t max)
{
    struct vx_value middle = vx_value_number((min + max) / 2.0);
    vx_put_value(vx_key(out, axis), &middle);
}

static enum vx_code put_layer_info(struct vx_query *query, uint32_t order)
{
    const struct vx_layer *layer = &query->doc->layers[order];
    struct vx_buf *out = query->out;
    struct vx_summary content;
    VX_TRY(vx_spend(query->work, VX_COST_PART + layer->record->size));
    VX_TRY(vx_summarize(layer->chunks, query->work, &content));
    struct vx_box local = content.voxels ? content.bounds : (struct vx_box){0};
    struct vx_box world = vx_box_moved(local, layer->fields.position);
    vx_put_map(out, VX_LAYER_PAIRS + 5);
    vx_put_layer_pairs(out, layer);
    vx_put_uint(vx_key(out, "order"), order);
    vx_put_uint(vx_key(out, "voxelCount"), content.voxels);
    put_bounds(vx_key(out, "localBounds"), local);
    put_bounds(vx_key(out, "worldBounds"), world);
    vx_put_map(vx_key(out, "worldCenter"), 3);
    put_middle(out, "x", world.min.x, world.max.x);
    put_middle(out, "y", world.min.y, world.max.y);
    put_middle(out, "z", world.min.z, world.max.z);
    return VX_OK;
}

enum vx_code vx_query_info(struct vx_query *query)
{
    struct vx_buf *out = query->out;
    vx_put_map(out, 3 + OTHER_LISTS);
    vx_put_text(vx_key(out, "name"), query->name);
    vx_put_uint(vx_key(out, "revision"), query->revision);
    vx_put_array(vx_key(out, "layers"), query->doc->layer_count);
    for (uint32_t order = 0; order < query->doc->layer_count; order++)
        VX_TRY(put_layer_info(query, order));
    put_other_lists(out);
    return VX_OK;
}
