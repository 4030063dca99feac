#include "doc/terrain.h"

#include "doc/blit.h"
#include "doc/fuzzing.h"
#include "doc/generator.h"
#include "doc/summary.h"
#include "doc/tree.h"

enum {
    TILE_COLUMNS = 8,                       /* The edge of what an area generates at a time, */
    AREA_COLUMNS = VX_UNLESS_FUZZED(64, 4), /* and in all. */
    MAX_NEW_COLUMNS = VX_UNLESS_FUZZED(16384, 16),
};

struct vx_box vx_columns_of(const struct vx_layer *layer, struct vx_box box)
{
    struct vx_box world = vx_layer_local(layer, vx_world_box());
    struct vx_box room = {vx_key_of(vx_add(world.min, vx_point_all(VX_CHUNK_EDGE - 1))),
                          vx_key_of(world.max)};
    struct vx_box columns = vx_keys_of(vx_layer_local(layer, box));
    if (room.min.y > 0 || room.max.y < VX_TERRAIN_CHUNKS)
        return (struct vx_box){0};
    columns.min.y = 0;
    columns.max.y = 1;
    return vx_box_intersection(columns, room);
}

enum vx_code vx_count_unobserved(const struct vx_layer *layer, struct vx_box columns,
                                 struct vx_work *work, double *count)
{
    struct vx_summary observed;
    VX_TRY(vx_summarize_box(layer->observed, columns, work, &observed));
    *count = vx_box_volume(columns) - (double)observed.leaves;
    return VX_OK;
}

enum vx_code vx_check_new_columns(double count, struct vx_error *error)
{
    return count <= MAX_NEW_COLUMNS
               ? VX_OK
               : vx_fail(error, VX_TOO_LARGE,
                         "the submit would generate %.0f columns of terrain, and the limit is %d",
                         count, MAX_NEW_COLUMNS);
}

static enum vx_code has_leaf(struct vx_part *tree, struct vx_point key, struct vx_work *work,
                             bool *has)
{
    struct vx_part *leaf = NULL;
    VX_TRY(vx_tree_get(tree, key, work, &leaf));
    *has = leaf;
    vx_release(leaf);
    return VX_OK;
}

static enum vx_code fill_air(struct vx_layer *layer, struct vx_point key, struct vx_chunk *chunk,
                             struct vx_work *work)
{
    bool is_built_in = false;
    VX_TRY(has_leaf(layer->chunks, key, work, &is_built_in));
    if (!is_built_in)
        return vx_tree_store(&layer->chunks, key, chunk, work);
    struct vx_blit blit = {.box = vx_all_cells(), .room = vx_all_cells(), .yields = true};
    enum vx_code code = vx_tree_put(&blit.source, key, chunk, work);
    if (code == VX_OK)
        code = vx_blit(&blit, &layer->chunks, work);
    vx_release(blit.source);
    return code;
}

static enum vx_code observe_column(struct vx_layer *layer, struct vx_point column,
                                   struct vx_record *stamp, struct vx_work *work)
{
    struct vx_generator generator;
    VX_TRY(vx_parse_generator(vx_record_str(stamp), &generator, work->error));
    for (struct vx_point key = column; key.y < VX_TERRAIN_CHUNKS; key.y++) {
        struct vx_chunk *chunk = NULL;
        VX_TRY(vx_generate_chunk(generator, key, work, &chunk));
        enum vx_code code = chunk ? fill_air(layer, key, chunk, work) : VX_OK;
        vx_release(chunk);
        VX_TRY(code);
    }
    return vx_tree_put(&layer->observed, column, stamp, work);
}

static enum vx_code observe_all(struct vx_layer *layer, struct vx_box columns,
                                struct vx_record *stamp, struct vx_work *work, struct vx_box *fresh)
{
    VX_EACH_POINT(column, columns) {
        bool is_observed = false;
        VX_TRY(has_leaf(layer->observed, column, work, &is_observed));
        if (is_observed)
            continue;
        VX_TRY(observe_column(layer, column, stamp, work));
        *fresh = vx_box_union(*fresh, vx_cube(column, 1));
    }
    return VX_OK;
}

enum vx_code vx_observe(struct vx_layer *layer, struct vx_box columns, struct vx_work *work,
                        struct vx_box *fresh)
{
    struct vx_record *stamp = vx_record_new(layer->fields.generator);
    *fresh = (struct vx_box){0};
    enum vx_code code =
        stamp ? observe_all(layer, columns, stamp, work, fresh) : vx_out_of_memory(work->error);
    vx_release(stamp);
    return code;
}

struct following {
    struct vx_layer *layer;
    struct vx_box columns;
    struct vx_work *work;
};

static enum vx_code follow_column(void *context, struct vx_point column, struct vx_part *own,
                                  struct vx_part *other)
{
    const struct following *following = context;
    struct vx_part *stamp = NULL;
    if (own || !vx_boxes_meet(following->columns, vx_cube(column, 1)))
        return VX_OK;
    VX_TRY(vx_load_as(other, VX_RECORD, following->work, &stamp));
    enum vx_code code =
        observe_column(following->layer, column, (struct vx_record *)stamp, following->work);
    vx_release(stamp);
    return code;
}

enum vx_code vx_observe_as(struct vx_layer *layer, const struct vx_layer *other,
                           struct vx_box columns, struct vx_work *work)
{
    if (!other->observed || !vx_same_frame(layer, other))
        return VX_OK;
    struct vx_part *own = vx_retain(layer->observed);
    enum vx_code code = vx_tree_diff(own, other->observed, work, follow_column,
                                     &(struct following){layer, columns, work});
    vx_release(own);
    return code;
}

struct listing {
    struct vx_plot room;
    struct vx_buf *plots;
};

static enum vx_code list_column(void *context, struct vx_point column, struct vx_part *before,
                                struct vx_part *after)
{
    (void)after;
    const struct listing *listing = context;
    struct vx_plot plot = {listing->room.handle, vx_cube(column, 1)};
    if (!before && vx_box_contains(listing->room.columns, plot.columns))
        vx_buf_append(listing->plots, &plot, sizeof plot);
    return VX_COUNT(listing->plots, plot) > MAX_NEW_COLUMNS ? VX_STOP : VX_OK;
}

enum vx_code vx_list_new_plots(const struct vx_doc *before, const struct vx_doc *after,
                               struct vx_work *work, struct vx_buf *plots)
{
    enum vx_code code = VX_OK;
    for (uint32_t i = 0; code == VX_OK && i < after->layer_count; i++) {
        const struct vx_layer *layer = &after->layers[i];
        const struct vx_layer *was = vx_doc_twin(before, layer->handle, i);
        struct listing listing = {{layer->handle, vx_columns_of(layer, vx_world_box())}, plots};
        if (was && layer->fields.generator.size && vx_same_generation(was, layer))
            code = vx_tree_diff(was->observed, layer->observed, work, list_column, &listing);
    }
    if (code == VX_STOP)
        plots->size = 0;
    return code == VX_OK || code == VX_STOP ? vx_buf_check(plots, work->error) : code;
}

void vx_set_observed(struct vx_layer *layer, struct vx_part *observed)
{
    vx_retain(observed);
    vx_release(layer->observed);
    layer->observed = observed;
}

struct searching {
    struct vx_work *work;
    struct vx_plot *best;
    int32_t distance; /* Its square, in columns. */
};

static enum vx_code search_layer(struct searching *searching, const struct vx_layer *layer,
                                 struct vx_box box)
{
    struct vx_box all = vx_columns_of(layer, box);
    struct vx_point centre = {(all.min.x + all.max.x) >> 1, 0, (all.min.z + all.max.z) >> 1};
    all = vx_box_intersection(
        all, vx_cube(vx_sub(centre, vx_point_all(AREA_COLUMNS / 2)), AREA_COLUMNS));
    for (int32_t z = all.min.z & -TILE_COLUMNS; z < all.max.z; z += TILE_COLUMNS) {
        for (int32_t x = all.min.x & -TILE_COLUMNS; x < all.max.x; x += TILE_COLUMNS) {
            struct vx_box tile =
                vx_box_intersection(all, vx_cube((struct vx_point){x, 0, z}, TILE_COLUMNS));
            struct vx_point nearest =
                vx_point_max(tile.min, vx_point_min(centre, vx_sub(tile.max, vx_point_all(1))));
            struct vx_point way = vx_sub(nearest, centre);
            double unobserved = 0;
            if (!vx_box_is_empty(tile) && way.x * way.x + way.z * way.z < searching->distance)
                VX_TRY(vx_count_unobserved(layer, tile, searching->work, &unobserved));
            if (unobserved > 0) {
                *searching->best = (struct vx_plot){layer->handle, tile};
                searching->distance = way.x * way.x + way.z * way.z;
            }
        }
    }
    return VX_OK;
}

enum vx_code vx_find_unobserved(const struct vx_doc *doc, struct vx_box box, struct vx_work *work,
                                struct vx_plot *plot)
{
    struct searching searching = {work, plot, INT32_MAX};
    *plot = (struct vx_plot){0};
    for (uint32_t i = 0; i < doc->layer_count; i++)
        if (doc->layers[i].fields.generator.size)
            VX_TRY(search_layer(&searching, &doc->layers[i], box));
    return VX_OK;
}

bool vx_clips_terrain(const struct vx_doc *doc, struct vx_box box)
{
    for (uint32_t i = 0; i < doc->layer_count; i++) {
        if (!doc->layers[i].fields.generator.size)
            continue;
        struct vx_box all = vx_columns_of(&doc->layers[i], box);
        if (all.max.x - all.min.x > AREA_COLUMNS || all.max.z - all.min.z > AREA_COLUMNS)
            return true;
    }
    return false;
}

bool vx_has_new_terrain(const struct vx_doc *before, const struct vx_doc *after)
{
    for (uint32_t i = 0; i < after->layer_count; i++) {
        const struct vx_layer *layer = &after->layers[i];
        if (!layer->fields.generator.size)
            continue;
        const struct vx_layer *was = before ? vx_doc_twin(before, layer->handle, i) : NULL;
        if (!was || !vx_same_generation(was, layer))
            return true;
    }
    return false;
}
