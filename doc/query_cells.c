/* `get` and `read`. */
#include "doc/cell_list.h"
#include "doc/query.h"

/* A page ends with the tile that passes this. At its longest it then fits a frame as JSON. */
enum {
    PAGE_CELLS = 3 * VX_CHUNK_CELLS
};

static void put_voxel_pairs(struct vx_buf *out, vx_voxel voxel)
{
    vx_put_uint(vx_key(out, "blockId"), vx_block_of(voxel));
    vx_put_uint(vx_key(out, "transform"), vx_transform_of(voxel));
}

static void put_cell(struct vx_buf *out, const struct vx_layer *layer, vx_cell cell)
{
    vx_put_map(out, vx_partner(cell) ? 4 : 3);
    put_voxel_pairs(out, vx_first(cell));
    vx_put_str(vx_key(out, "layerId"), layer->fields.id);
    if (vx_partner(cell)) {
        vx_put_map(vx_key(out, "partner"), 2);
        put_voxel_pairs(out, vx_partner(cell));
    }
}

enum vx_code vx_query_get(struct vx_query *query)
{
    const struct vx_doc *doc = query->doc;
    struct vx_point position = {0};
    struct vx_layer *named = NULL;
    VX_TRY(vx_get_position(query->params, "position", VX_REQUIRED, &position, query->work->error));
    VX_TRY(vx_get_layer(doc, query->params, "layerId", VX_OPTIONAL, &named, query->work->error));
    for (uint32_t i = doc->layer_count; i-- > 0;) {
        const struct vx_layer *layer = &doc->layers[i];
        vx_cell cell = VX_AIR;
        if (named ? named == layer : layer->fields.visible)
            VX_TRY(vx_layer_get(layer, position, query->work, &cell));
        if (cell != VX_AIR) {
            put_cell(query->out, layer, cell);
            return VX_OK;
        }
    }
    vx_put_nil(query->out);
    return VX_OK;
}

struct page {
    struct vx_work *work;
    struct vx_cell_list list;
    struct vx_point next;
};

static enum vx_code list_tile(void *context, const struct vx_tile *tile)
{
    struct page *page = context;
    if (page->list.count >= PAGE_CELLS) {
        page->next = vx_add(tile->origin, tile->clip.min);
        return VX_STOP;
    }
    size_t before = page->list.count;
    VX_EACH_POINT(at, tile->clip) {
        vx_cell cell = vx_tile_get(tile, vx_index_of(at));
        if (cell != VX_AIR)
            vx_cell_list_add(&page->list, vx_add(tile->origin, at), cell);
    }
    return vx_spend(page->work, VX_COST_GRID + VX_COST_VALUE * (page->list.count - before));
}

enum vx_code vx_query_read(struct vx_query *query)
{
    struct vx_buf *out = query->out;
    struct page page = {query->work, {.out = out}, {0}};
    struct vx_scan scan = {.work = query->work, .visit = list_tile, .context = &page};
    struct vx_box box = {0};
    VX_TRY(vx_get_box(query->params, VX_REQUIRED, &box, query->work->error));
    VX_TRY(vx_query_cursor(query, &scan.resumes, &scan.from));

    size_t map = vx_open_map(out);
    vx_put_uint(vx_key(out, "revision"), query->revision);
    size_t cells = vx_open_array(vx_key(out, "cells"));
    enum vx_code code = vx_query_scan(query, &scan, box);
    vx_close_array(out, cells, page.list.count * VX_CELL_ITEMS);
    vx_cell_list_end(&page.list);
    if (code == VX_STOP)
        vx_query_put_cursor(query, page.next);
    vx_close_map(out, map, 2U + (page.list.partner_count > 0) + (code == VX_STOP));
    if (code == VX_OK && scan.resumes)
        return vx_fail_at(query->work->error, "cursor", VX_INVALID, "belongs to another request");
    return code == VX_STOP ? VX_OK : code;
}
