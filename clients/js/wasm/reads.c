/* Reads of the view. Those that programs make in their inner loops give plain words, as
 * MessagePack and a tree of values would cost many times what the read does. */
#include "clients/js/wasm/binding.h"
#include "doc/describe.h"
#include "doc/pack.h"
#include "doc/query.h"

EXPORT("read")
const struct vx_value *read_view(const struct vx_value *method, const struct vx_value *params)
{
    return vx_js_result(vx_replica_read(vx_js.replica, vx_value_str(method), vx_js_optional(params),
                                        vx_js_out(), &vx_js.error));
}

/* Runs a reader that is not among the replica's. */
static enum vx_code run(vx_reader *reader, const struct vx_value *params)
{
    return vx_replica_run(vx_js.replica, reader, params, vx_js_out(), &vx_js.error);
}

static enum vx_code put_layers(struct vx_query *query)
{
    const struct vx_doc *doc = query->doc;
    vx_put_array(query->out, doc->layer_count);
    for (uint32_t i = 0; i < doc->layer_count; i++)
        VX_TRY(vx_describe_layer(doc, &doc->layers[i], query->out, query->work));
    return VX_OK;
}

EXPORT("layers") const struct vx_value *layers(void)
{
    return vx_js_result(run(put_layers, NULL));
}

static enum vx_code find(enum vx_layer_kind kind, const struct vx_value *id, struct vx_doc **view,
                         struct vx_layer **layer)
{
    struct vx_error *error = &vx_js.error;
    VX_TRY(vx_within(vx_expect(id, VX_STR, error), error, vx_layer_kinds[kind].id_field));
    VX_TRY(vx_replica_view(vx_js.replica, view, error));
    return vx_find_layer(*view, kind, vx_value_str(id), layer, error);
}

EXPORT("layer") const struct vx_value *describe(enum vx_layer_kind kind, const struct vx_value *id)
{
    struct vx_work work = vx_blocking_work(NULL, &vx_js.error);
    struct vx_doc *view = NULL;
    struct vx_layer *layer = NULL;
    enum vx_code code = find(kind, id, &view, &layer);
    return vx_js_result(code == VX_OK ? vx_describe_layer(view, layer, vx_js_out(), &work) : code);
}

EXPORT("layerPosition") const struct vx_point *layer_position(const struct vx_value *id)
{
    struct vx_doc *view = NULL;
    struct vx_layer *layer = NULL;
    return find(VX_LAYER, id, &view, &layer) == VX_OK ? &layer->fields.position : NULL;
}

struct voxel {
    uint32_t block_id, transform;
};

static struct voxel spread(vx_voxel voxel)
{
    return (struct voxel){vx_block_of(voxel), vx_transform_of(voxel)};
}

/* src/reads.ts reads these two as words. */
static struct found {
    struct voxel first, partner;
    enum vx_layer_kind kind;
    struct vx_str id;
} found;

static struct listed {
    struct vx_str cells, partners; /* Of words, flat as in `voxels-patched`. */
} listed;

static struct vx_point sought;

static enum vx_code find_cell(struct vx_query *query)
{
    struct vx_layer *named = NULL;
    const struct vx_layer *layer = NULL;
    vx_cell cell = VX_AIR;
    if (query->params)
        VX_TRY(vx_query_layer(query, &named));
    VX_TRY(vx_query_cell(query, named, sought, &layer, &cell));
    found = cell == VX_AIR ? (struct found){0}
                           : (struct found){spread(vx_first(cell)), spread(vx_partner(cell)),
                                            layer->kind, layer->fields.id};
    return VX_OK;
}

/* `source` may be NULL. It gives NULL for a cell outside the world too, without saying why. */
EXPORT("cellAt")
const struct found *cell_at(int32_t x, int32_t y, int32_t z, const struct vx_value *source)
{
    sought = (struct vx_point){x, y, z};
    struct vx_point nearest = vx_point_max(vx_point_min(sought, vx_point_all(VX_WORLD_LIMIT - 1)),
                                           vx_point_all(-VX_WORLD_LIMIT));
    return vx_point_equal(sought, nearest) && run(find_cell, source) == VX_OK ? &found : NULL;
}

static struct vx_buf partners;

static enum vx_code list_tile(void *context, const struct vx_tile *tile)
{
    struct vx_query *query = context;
    struct item {
        struct vx_point position;
        struct voxel voxel;
    };
    struct vx_buf *cells = query->out;
    if (!vx_buf_reserve(cells, VX_CHUNK_CELLS * sizeof(struct item)))
        return vx_out_of_memory(query->work->error);
    struct item *items = VX_ITEMS(cells, struct item);
    size_t count = VX_COUNT(cells, struct item);
    VX_EACH_POINT(at, tile->clip) {
        vx_cell cell = vx_tile_get(tile, vx_index_of(at));
        if (vx_partner(cell)) {
            struct voxel partner = spread(vx_partner(cell));
            vx_buf_append(&partners, &count, sizeof count);
            vx_buf_append(&partners, &partner, sizeof partner);
        }
        if (cell != VX_AIR)
            items[count++] = (struct item){vx_add(tile->origin, at), spread(vx_first(cell))};
    }
    cells->size = count * sizeof *items;
    return VX_OK;
}

static enum vx_code list_box(struct vx_query *query)
{
    struct vx_scan scan = {.work = query->work, .visit = list_tile, .context = query};
    struct vx_box box;
    vx_buf_reset(&partners);
    VX_TRY(vx_query_box(query, VX_REQUIRED, &box));
    VX_TRY(vx_query_scan(query, &scan, box));
    listed = (struct listed){vx_buf_str(query->out), vx_buf_str(&partners)};
    return vx_buf_check(&partners, query->work->error);
}

EXPORT("cellsIn") const struct listed *cells_in(const struct vx_value *params)
{
    return run(list_box, params) == VX_OK ? &listed : NULL;
}
