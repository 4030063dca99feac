/* `chunks`. */
#include "doc/chunk_codec.h"
#include "doc/pack.h"
#include "doc/query.h"

/* A page ends before the chunk that would pass these. One chunk alone always fits a frame. */
enum {
    PAGE_BYTES = 600 << 10,
    PAGE_CHUNKS = 4096,
};

struct page {
    struct vx_query *query;
    struct vx_point origin; /* Of the keys, in the world. */
    size_t count, bytes;
    struct vx_point next;
};

static enum vx_code put_chunk(struct page *page, const struct vx_tile *tile, struct vx_chunk *chunk)
{
    struct vx_buf *out = page->query->out;
    struct vx_str packed = {0};
    VX_TRY(vx_chunk_packed(chunk, page->query->work, &packed));
    page->bytes += packed.size;
    if (page->count == PAGE_CHUNKS || (page->count && page->bytes > PAGE_BYTES)) {
        page->next = vx_add(tile->origin, tile->clip.min);
        return VX_STOP;
    }
    page->count++;
    vx_put_keyed_chunk(out, vx_key_of(vx_sub(tile->origin, page->origin)), packed);
    return vx_spend(page->query->work, packed.size);
}

static enum vx_code put_tile(void *context, const struct vx_tile *tile)
{
    struct page *page = context;
    struct vx_chunk *chunk = vx_retain(tile->chunk);
    if (!chunk)
        VX_TRY(vx_grid_close(tile->grid, page->query->work, &chunk));
    enum vx_code code = chunk ? put_chunk(page, tile, chunk) : VX_OK;
    vx_release(chunk);
    return code;
}

enum vx_code vx_query_chunks(struct vx_query *query)
{
    struct vx_buf *out = query->out;
    struct vx_layer *named = NULL;
    struct page page = {.query = query};
    struct vx_scan scan = {
        .work = query->work, .visit = put_tile, .context = &page, .has_origin = true};
    struct vx_box box;
    VX_TRY(vx_query_layer(query, &named));
    VX_TRY(vx_query_box(query, VX_OPTIONAL, &box));
    VX_TRY(vx_query_cursor(query, &scan.resumes, &scan.from));
    page.origin = scan.origin = named ? named->fields.position : vx_point_all(0);
    box = vx_box_moved(vx_cells_of(vx_keys_of(vx_box_moved(box, vx_negate(page.origin)))),
                       page.origin);

    size_t map = vx_open_map(out);
    vx_put_uint(vx_key(out, "revision"), query->revision);
    vx_put_point(vx_key(out, "position"), page.origin);
    size_t chunks = vx_open_array(vx_key(out, "chunks"));
    enum vx_code code = vx_query_scan(query, &scan, box);
    vx_close_array(out, chunks, page.count);
    return vx_query_end_page(query, &scan, code, page.next, map, 3);
}
