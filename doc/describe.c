/* A `state` and the result of `info`. */
#include "doc/describe.h"

#include "doc/pack.h"
#include "doc/query.h"
#include "doc/summary.h"

struct writing {
    struct vx_buf *out;
    struct vx_work *work;
    size_t end; /* Of `out`, at which it stops. */
    struct vx_describing at;
    bool is_info;
    size_t rows;
};

static enum vx_code put_row(void *context, const struct vx_row *row)
{
    struct writing *writing = context;
    if (writing->out->size >= writing->end)
        return VX_STOP;
    vx_buf_append_str(writing->out, row->bytes);
    writing->at.place = row->place + 1;
    writing->rows++;
    return VX_OK;
}

/* Writes the rows from `at.place` on as an array. Gives VX_STOP if some are left. */
static enum vx_code put_table(struct writing *writing, const struct vx_table *table)
{
    size_t mark = vx_open_array(writing->out);
    writing->rows = 0;
    enum vx_code code = vx_table_walk(table, writing->at.place, writing->work, put_row, writing);
    vx_close_array(writing->out, mark, writing->rows);
    if (code == VX_OK)
        writing->at.place = 0;
    return code;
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

static enum vx_code put_volume_info(struct writing *writing, const struct vx_layer *layer)
{
    struct vx_buf *out = writing->out;
    struct vx_summary content;
    VX_TRY(vx_summarize(layer->chunks, writing->work, &content));
    struct vx_box local = content.voxels ? content.bounds : (struct vx_box){0};
    vx_put_layer(out, layer, layer->kind == VX_LAYER ? 5 : 2);
    vx_put_uint(vx_key(out, "voxelCount"), content.voxels);
    put_bounds(vx_key(out, "localBounds"), local);
    if (layer->kind != VX_LAYER)
        return VX_OK;
    struct vx_box world = vx_box_moved(local, layer->fields.position);
    vx_put_uint(vx_key(out, "order"), writing->at.layer);
    put_bounds(vx_key(out, "worldBounds"), world);
    vx_put_map(vx_key(out, "worldCenter"), 3);
    put_middle(out, "x", world.min.x, world.max.x);
    put_middle(out, "y", world.min.y, world.max.y);
    put_middle(out, "z", world.min.z, world.max.z);
    return VX_OK;
}

static enum vx_code put_layer(struct writing *writing, const struct vx_layer *layer)
{
    struct vx_buf *out = writing->out;
    bool has_objects = layer->kind == VX_OBJECT_LAYER;
    VX_TRY(vx_spend(writing->work, VX_COST_PART + layer->record->size));
    if (!writing->is_info) {
        vx_put_layer(out, layer, has_objects);
    } else if (has_objects) {
        vx_put_map(out, 3);
        vx_put_str(vx_key(out, "name"), layer->fields.id);
        vx_put_bool(vx_key(out, "visible"), layer->fields.visible);
    } else {
        return put_volume_info(writing, layer);
    }
    if (!has_objects)
        return VX_OK;
    vx_key(out, vx_lists[VX_OBJECTS].name);
    return put_table(writing, &layer->objects);
}

#define CONTENT_PAIRS (VX_LAYER_KINDS + VX_DOC_LISTS)

/* Every list is there in each part of a description, if only empty. */
static enum vx_code put_content(struct writing *writing, const struct vx_doc *doc)
{
    struct vx_buf *out = writing->out;
    struct vx_describing *at = &writing->at;
    enum vx_code code = VX_OK;
    for (unsigned kind = 0; kind < VX_LAYER_KINDS; kind++) {
        size_t mark = vx_open_array(vx_key(out, vx_layer_kinds[kind].list)), count = 0;
        while (code == VX_OK && at->layer < doc->count && doc->layers[at->layer].kind == kind) {
            code = put_layer(writing, &doc->layers[at->layer]);
            at->layer += code == VX_OK;
            count++;
            if (code == VX_OK && out->size >= writing->end)
                code = VX_STOP;
        }
        vx_close_array(out, mark, count);
    }
    for (unsigned kind = 0; kind < VX_DOC_LISTS; kind++) {
        vx_key(out, vx_lists[kind].name);
        if (code != VX_OK || kind != at->list)
            vx_put_array(out, 0);
        else if ((code = put_table(writing, &doc->lists[kind])) == VX_OK)
            at->list++;
    }
    at->done = code == VX_OK;
    return code == VX_STOP ? VX_OK : code;
}

enum vx_code vx_describe(const struct vx_doc *doc, struct vx_describing *at, size_t bytes,
                         struct vx_buf *out, struct vx_work *work)
{
    struct writing writing = {.out = out, .work = work, .end = out->size + bytes, .at = *at};
    vx_put_map(out, 1 + CONTENT_PAIRS);
    vx_put_uint(vx_key(out, "nextHandle"), doc->next_handle);
    VX_TRY(put_content(&writing, doc));
    *at = writing.at;
    return VX_OK;
}

enum vx_code vx_describe_layer(const struct vx_doc *doc, const struct vx_layer *layer,
                               struct vx_buf *out, struct vx_work *work)
{
    struct writing writing = {.out = out, .work = work, .end = SIZE_MAX, .is_info = true};
    writing.at.layer = (uint32_t)(layer - doc->layers);
    return put_layer(&writing, layer);
}

enum vx_code vx_query_info(struct vx_query *query)
{
    enum {
        MAX_INFO_BYTES = 256 << 20
    };
    struct writing writing = {
        .out = query->out, .work = query->work, .end = MAX_INFO_BYTES, .is_info = true};
    vx_put_map(query->out, 2 + CONTENT_PAIRS);
    vx_put_text(vx_key(query->out, "name"), query->name);
    vx_put_uint(vx_key(query->out, "revision"), query->revision);
    VX_TRY(put_content(&writing, query->doc));
    return writing.at.done ? VX_OK
                           : vx_fail(query->work->error, VX_TOO_LARGE,
                                     "the result would take over %d bytes: read the socket's state",
                                     MAX_INFO_BYTES);
}
