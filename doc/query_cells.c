/* `get`, `read` and `collide`. */
#include <math.h>

#include "doc/blocks.h"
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

void vx_put_cell(struct vx_buf *out, const struct vx_layer *layer, vx_cell cell, size_t more)
{
    vx_put_map(out, (vx_partner(cell) ? 4 : 3) + more);
    put_voxel_pairs(out, vx_first(cell));
    vx_put_str(vx_key(out, vx_layer_kinds[layer->kind].id_field), layer->fields.id);
    if (vx_partner(cell)) {
        vx_put_map(vx_key(out, "partner"), 2);
        put_voxel_pairs(out, vx_partner(cell));
    }
}

enum vx_code vx_query_cell(const struct vx_query *query, const struct vx_layer *named,
                           struct vx_point position, const struct vx_layer **layer, vx_cell *cell)
{
    const struct vx_doc *doc = query->doc;
    *cell = VX_AIR;
    *layer = named;
    if (named)
        return vx_layer_get(named, position, query->work, cell);
    for (uint32_t i = doc->layer_count; *cell == VX_AIR && i-- > 0;) {
        *layer = &doc->layers[i];
        if ((*layer)->fields.visible)
            VX_TRY(vx_layer_get(*layer, position, query->work, cell));
    }
    return VX_OK;
}

enum vx_code vx_query_get(struct vx_query *query)
{
    struct vx_point position = {0};
    struct vx_layer *named = NULL;
    const struct vx_layer *layer = NULL;
    vx_cell cell = VX_AIR;
    VX_TRY(vx_get_position(query->params, "position", VX_REQUIRED, &position, query->work->error));
    VX_TRY(vx_query_layer(query, &named));
    VX_TRY(vx_query_cell(query, named, position, &layer, &cell));
    if (cell == VX_AIR)
        vx_put_nil(query->out);
    else
        vx_put_cell(query->out, layer, cell, 0);
    return VX_OK;
}

struct page {
    struct vx_work *work;
    struct vx_collision *collision; /* If only collidable cells count. */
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
        bool counts = cell != VX_AIR;
        if (counts && page->collision)
            VX_TRY(vx_collides(page->collision, cell, &counts));
        if (counts)
            vx_cell_list_add(&page->list, vx_add(tile->origin, at), cell);
    }
    return vx_spend(page->work, VX_COST_GRID + VX_COST_VALUE * (page->list.count - before));
}

static enum vx_code list_cells(struct vx_query *query, struct vx_box box,
                               struct vx_collision *collision)
{
    struct vx_buf *out = query->out;
    struct page page = {query->work, collision, {.out = out}, {0}};
    struct vx_scan scan = {.work = query->work, .visit = list_tile, .context = &page};
    VX_TRY(vx_query_cursor(query, &scan.resumes, &scan.from));
    size_t map = vx_open_map(out);
    vx_put_uint(vx_key(out, "revision"), query->revision);
    size_t cells = vx_open_array(vx_key(out, "cells"));
    enum vx_code code = vx_query_scan(query, &scan, box);
    vx_close_array(out, cells, page.list.count * VX_CELL_ITEMS);
    vx_cell_list_end(&page.list);
    return vx_query_end_page(query, &scan, code, page.next, map, page.list.partner_count ? 3 : 2);
}

enum vx_code vx_query_read(struct vx_query *query)
{
    struct vx_box box;
    VX_TRY(vx_query_box(query, VX_REQUIRED, &box));
    return list_cells(query, box, NULL);
}

enum vx_code vx_query_collide(struct vx_query *query)
{
    double min[3], max[3];
    VX_TRY(vx_get_vector(query->params, "min", VX_WORLD_LIMIT, min, query->work->error));
    VX_TRY(vx_get_vector(query->params, "max", VX_WORLD_LIMIT, max, query->work->error));
    if (max[0] < min[0] || max[1] < min[1] || max[2] < min[2])
        return vx_fail_at(query->work->error, "max", VX_INVALID, "lies below min");
    struct vx_box box = {{(int32_t)floor(min[0]), (int32_t)floor(min[1]), (int32_t)floor(min[2])},
                         {(int32_t)ceil(max[0]), (int32_t)ceil(max[1]), (int32_t)ceil(max[2])}};
    return list_cells(query, box, &(struct vx_collision){.doc = query->doc, .work = query->work});
}
