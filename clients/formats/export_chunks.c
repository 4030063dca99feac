/* Fetches chunks. Layers are composited here, since the server's reads of the world leave out
 * attachments where layers meet. */
#include <stdlib.h>

#include "doc/blit.h"
#include "doc/chunk_codec.h"
#include "doc/fields.h"
#include "doc/pack.h"
#include "doc/tree.h"
#include "formats/deflation.h"
#include "formats/export.h"

struct fetching {
    struct vx_export *export;
    const struct vx_export_layer *layer;
    struct vx_work work;
    enum vx_code (*visit)(struct fetching *fetching, struct vx_point key, struct vx_str packed);
    struct vx_part *tree;
    struct vx_buf plain;
    /* For tiles, whose numbers are the keys of `tree`: */
    struct vx_point size, offset;
    struct vx_record *mark;
};

/* What is exported of a layer, in its own space. */
static struct vx_box reach_of(const struct vx_export *export, const struct vx_export_layer *layer)
{
    return layer->kind == VX_TEMPLATE ? vx_all_cells()
                                      : vx_box_moved(export->box, vx_negate(layer->position));
}

static enum vx_code visit_page(struct fetching *fetching, const struct vx_value *page,
                               struct vx_box keys)
{
    struct vx_error *error = fetching->work.error;
    const struct vx_value *chunks = NULL;
    VX_TRY(vx_get(page, "chunks", VX_REQUIRED, VX_ARRAY, &chunks, error));
    for (const struct vx_value *item = chunks->items; item < chunks->items + chunks->size; item++) {
        struct vx_point key;
        VX_TRY(vx_read_keyed_chunk(item, &key, error));
        VX_TRY(vx_expect(&item->items[3], VX_BIN, error));
        if (vx_boxes_meet(keys, vx_cube(key, 1)))
            VX_TRY(fetching->visit(fetching, key, vx_value_str(&item->items[3])));
    }
    return vx_job_check(fetching->export->job, error);
}

/* Visits the chunks that `box` touches, which is in the layer's space. */
static enum vx_code fetch(struct fetching *fetching, struct vx_box box)
{
    const struct vx_export_layer *layer = fetching->layer;
    struct vx_job *job = fetching->export->job;
    struct vx_box asked = vx_box_intersection(vx_box_moved(box, layer->position), vx_world_box());
    if (vx_box_is_empty(asked))
        return VX_OK;
    struct vx_buf params = {0};
    struct vx_answer page = {0};
    const struct vx_value *cursor = NULL;
    enum vx_code code = VX_OK;
    do {
        vx_buf_reset(&params);
        vx_put_map(&params, cursor ? 5 : 4);
        vx_put_str(vx_key(&params, vx_layer_kinds[layer->kind].id_field), layer->id);
        vx_put_uint(vx_key(&params, "revision"), job->revision);
        vx_put_corners(&params, asked);
        if (cursor)
            vx_put_value(vx_key(&params, "cursor"), cursor);
        code = vx_job_ask(job, "chunks", &params, &page, fetching->work.error);
        if (code == VX_OK)
            code = visit_page(fetching, &page.value, vx_keys_of(box));
    } while (code == VX_OK && (cursor = vx_field(&page.value, "cursor")));
    vx_answer_free(&page);
    vx_buf_free(&params);
    return code;
}

static enum vx_code keep_chunk(struct fetching *fetching, struct vx_point key, struct vx_str packed)
{
    struct vx_error *error = fetching->work.error;
    struct vx_chunk *chunk = NULL;
    vx_buf_reset(&fetching->plain);
    VX_TRY(vx_decompress(VX_ZLIB, packed, VX_MAX_CHUNK_BYTES, &fetching->plain, error));
    VX_TRY(vx_chunk_decode(vx_buf_str(&fetching->plain), &chunk, error));
    enum vx_code code = vx_tree_put(&fetching->tree, key, chunk, &fetching->work);
    vx_release(chunk);
    return code;
}

/* Lays the cells `box` of a layer over `*tree`, moved by `offset`. A failure releases the tree. */
static enum vx_code lay(struct vx_export *export, const struct vx_export_layer *layer,
                        struct vx_box box, struct vx_point offset, struct vx_part **tree,
                        struct vx_error *error)
{
    struct fetching fetching = {export, layer, vx_blocking_work(NULL, error), .visit = keep_chunk};
    box = vx_box_intersection(box, reach_of(export, layer));
    enum vx_code code = fetch(&fetching, box);
    if (code == VX_OK && fetching.tree)
        code = vx_blit(
            &(struct vx_blit){
                fetching.tree, box, {.offset = offset}, vx_all_cells(), .with_attachments = true},
            tree, &fetching.work);
    vx_release(fetching.tree);
    vx_buf_free(&fetching.plain);
    if (code != VX_OK) {
        vx_release(*tree);
        *tree = NULL;
    }
    return code;
}

enum vx_code vx_export_chunks(struct vx_export *export, const struct vx_export_layer *layer,
                              struct vx_box box, struct vx_part **tree, struct vx_error *error)
{
    *tree = NULL;
    return lay(export, layer, box, vx_point_all(0), tree, error);
}

enum vx_code vx_export_world(struct vx_export *export, struct vx_box box, struct vx_part **tree,
                             struct vx_error *error)
{
    *tree = NULL;
    for (size_t i = 0; i < export->layer_count; i++) {
        const struct vx_export_layer *layer = &export->layers[i];
        if (layer->visible)
            VX_TRY(lay(export, layer, vx_box_moved(box, vx_negate(layer->position)),
                       layer->position, tree, error));
    }
    return VX_OK;
}

static int32_t tile_at(int32_t cell, int32_t size)
{
    return size ? cell / size - (cell % size < 0) : 0;
}

static struct vx_point tile_of(struct vx_point cell, struct vx_point size)
{
    return (struct vx_point){tile_at(cell.x, size.x), tile_at(cell.y, size.y),
                             tile_at(cell.z, size.z)};
}

static enum vx_code mark_tiles(struct fetching *fetching, struct vx_point key, struct vx_str packed)
{
    (void)packed;
    struct vx_box cells =
        vx_box_moved(vx_box_intersection(vx_cells_of(vx_cube(key, 1)),
                                         reach_of(fetching->export, fetching->layer)),
                     fetching->offset);
    struct vx_point last = tile_of(vx_sub(cells.max, vx_point_all(1)), fetching->size);
    struct vx_box tiles = {tile_of(cells.min, fetching->size), vx_add(last, vx_point_all(1))};
    VX_EACH_POINT(tile, tiles)
        VX_TRY(vx_tree_put(&fetching->tree, tile, fetching->mark, &fetching->work));
    return VX_OK;
}

static void span_of(int32_t tile, int32_t size, int32_t *min, int32_t *max)
{
    *min = size ? tile * size : vx_all_cells().min.x;
    *max = size ? *min + size : vx_all_cells().max.x;
}

static enum vx_code list_tile(void *context, struct vx_point tile, struct vx_part *mark)
{
    (void)mark;
    struct fetching *fetching = context;
    struct vx_box box;
    span_of(tile.x, fetching->size.x, &box.min.x, &box.max.x);
    span_of(tile.y, fetching->size.y, &box.min.y, &box.max.y);
    span_of(tile.z, fetching->size.z, &box.min.z, &box.max.z);
    vx_buf_append(&fetching->plain, &box, sizeof box);
    return vx_buf_check(&fetching->plain, fetching->work.error);
}

static int compare_tiles(const void *a, const void *b)
{
    struct vx_point step = vx_sub(((const struct vx_box *)a)->min, ((const struct vx_box *)b)->min);
    return step.y ? step.y : step.z ? step.z : step.x;
}

enum vx_code vx_export_tiles(struct vx_export *export, const struct vx_export_layer *layer,
                             struct vx_point size, struct vx_buf *tiles, struct vx_error *error)
{
    struct fetching fetching = {export, .work = vx_blocking_work(NULL, error), mark_tiles,
                                .size = size, .mark = vx_record_new(vx_str(""))};
    enum vx_code code = fetching.mark ? VX_OK : vx_out_of_memory(error);
    for (size_t i = 0; code == VX_OK && i < (layer ? 1 : export->layer_count); i++) {
        fetching.layer = layer ? layer : &export->layers[i];
        fetching.offset = layer ? vx_point_all(0) : fetching.layer->position;
        if (layer || fetching.layer->visible)
            code = fetch(&fetching, reach_of(export, fetching.layer));
    }
    if (code == VX_OK)
        code = vx_tree_walk(fetching.tree, vx_all_keys(), &fetching.work, list_tile, &fetching);
    if (code == VX_OK && fetching.plain.size) {
        qsort(fetching.plain.bytes, VX_COUNT(&fetching.plain, struct vx_box), sizeof(struct vx_box),
              compare_tiles);
        vx_buf_append_str(tiles, vx_buf_str(&fetching.plain));
        code = vx_buf_check(tiles, error);
    }
    vx_release(fetching.tree);
    vx_release(fetching.mark);
    vx_buf_free(&fetching.plain);
    return code;
}
