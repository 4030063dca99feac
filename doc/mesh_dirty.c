/* A chunk's mesh depends on nothing but the cells of visible layers within one cell of it. */
#include "doc/mesh_dirty.h"

#include "doc/mesh_block.h"
#include "doc/summary.h"
#include "doc/tree.h"

/* A pass over the chunks of `layer`, whose neighbours are looked for in `doc`. */
struct pass {
    struct vx_mesh_dirty *dirty;
    struct vx_work *work;
    const struct vx_doc *doc;
    const struct vx_layer *layer;
    bool marks_all;                /* It marks each of the layer's chunks in any case. */
    struct vx_mesh_blocks *blocks; /* Of the earlier and of the later version. */
    bool has_marked;
};

static enum vx_code mark(struct pass *pass, struct vx_point key)
{
    struct vx_mesh_dirty *dirty = pass->dirty;
    struct vx_mesh_place place = {pass->layer->handle, key};
    VX_TRY(vx_spend(pass->work, VX_COST_LOOKUP));
    pass->has_marked = true;
    if (vx_mesh_table_find(&dirty->known, VX_BYTES_OF(place)))
        return VX_OK;
    if (!vx_buf_reserve(&dirty->places, sizeof place) ||
        !vx_mesh_table_add(&dirty->known, VX_BYTES_OF(place), &place, 0))
        return vx_out_of_memory(pass->work->error);
    vx_buf_append(&dirty->places, &place, sizeof place);
    return VX_OK;
}

static enum vx_code mark_leaf(void *context, struct vx_point key, struct vx_part *leaf)
{
    (void)leaf;
    return mark(context, key);
}

/* Marks the chunks within one cell of a box of the world. `found` is set if there are any. */
static enum vx_code mark_around(const struct pass *pass, struct vx_box cells, bool in_own_layer,
                                bool *found)
{
    if (vx_box_is_empty(cells))
        return VX_OK;
    struct vx_box reach = {vx_sub(cells.min, vx_point_all(1)), vx_add(cells.max, vx_point_all(1))};
    struct pass other = {.dirty = pass->dirty, .work = pass->work};
    VX_TRY(vx_spend(pass->work, (size_t)VX_COST_VALUE * pass->doc->layer_count));
    for (uint32_t i = 0; i < pass->doc->layer_count; i++) {
        const struct vx_layer *layer = other.layer = &pass->doc->layers[i];
        if (layer->fields.visible && (in_own_layer || layer->handle != pass->layer->handle))
            VX_TRY(vx_tree_walk(layer->chunks, vx_keys_of(vx_layer_local(layer, reach)), pass->work,
                                mark_leaf, &other));
    }
    if (found)
        *found = other.has_marked;
    return VX_OK;
}

static struct vx_box in_world(const struct pass *pass, struct vx_point key, struct vx_box cells)
{
    return vx_box_moved(cells, vx_add(pass->layer->fields.position, vx_origin_of(key)));
}

/* For a change to some cells of one chunk, from its origin. */
static enum vx_code mark_change(struct pass *pass, struct vx_point key, struct vx_box cells)
{
    if (vx_box_is_empty(cells))
        return VX_OK;
    VX_TRY(mark(pass, key));
    return mark_around(pass, in_world(pass, key, cells), !pass->marks_all, NULL);
}

enum vx_code vx_mesh_dirty_box(struct vx_mesh_dirty *dirty, const struct vx_doc *doc,
                               const struct vx_layer *layer, struct vx_box cells,
                               struct vx_work *work)
{
    struct pass pass = {.dirty = dirty, .work = work, .doc = doc, .layer = layer};
    struct vx_box keys = vx_keys_of(vx_layer_local(layer, cells));
    if (vx_box_volume(keys) > VX_MAX_DIRTY_BOX_CHUNKS)
        return vx_fail(work->error, VX_TOO_LARGE, "the box touches more than %d chunks",
                       VX_MAX_DIRTY_BOX_CHUNKS);
    if (!layer->fields.visible)
        return VX_OK;
    /* A chunk that the change has emptied is no longer in the tree. */
    VX_EACH_POINT(key, keys)
        VX_TRY(mark(&pass, key));
    return mark_around(&pass, cells, true, NULL);
}

static struct vx_box box_of_differences(const struct vx_chunk *a, const struct vx_chunk *b)
{
    struct vx_box box = {0};
    for (unsigned row = 0; row < VX_CHUNK_CELLS; row += VX_CHUNK_EDGE) {
        unsigned first = row, end = row + VX_CHUNK_EDGE;
        while (first < end && vx_chunk_get(a, first) == vx_chunk_get(b, first))
            first++;
        while (first < end && vx_chunk_get(a, end - 1) == vx_chunk_get(b, end - 1))
            end--;
        if (first < end)
            box = vx_box_union(box, (struct vx_box){vx_point_at(first),
                                                    vx_add(vx_point_at(end - 1), vx_point_all(1))});
    }
    return box;
}

static enum vx_code mark_difference(void *context, struct vx_point key, struct vx_part *before,
                                    struct vx_part *after)
{
    struct pass *pass = context;
    if (!before || !after) {
        struct vx_summary summary;
        VX_TRY(vx_summarize(before ? before : after, pass->work, &summary));
        return mark_change(pass, key, summary.bounds);
    }
    struct vx_chunk *was = NULL, *is = NULL;
    VX_TRY(vx_spend(pass->work, VX_COST_GRID));
    VX_TRY(vx_load_chunk(before, pass->work, &was));
    enum vx_code code = vx_load_chunk(after, pass->work, &is);
    if (code == VX_OK)
        code = mark_change(pass, key, box_of_differences(was, is));
    vx_release(was);
    vx_release(is);
    return code;
}

/* For a layer that keeps its cells but stands otherwise among the rest. That matters only to the
 * chunks that come near another layer. */
static enum vx_code mark_contact(void *context, struct vx_point key, struct vx_part *leaf)
{
    struct pass *pass = context;
    bool found = false;
    VX_TRY(mark_around(pass, in_world(pass, key, vx_whole_chunk()), false, &found));
    return found ? mark_leaf(pass, key, leaf) : VX_OK;
}

/* Gives VX_STOP if the voxel's block looks different in the two versions. */
static enum vx_code compare_looks(const struct pass *pass, vx_voxel voxel)
{
    const struct vx_mesh_block *was = NULL, *is = NULL;
    if (!voxel)
        return VX_OK;
    VX_TRY(vx_spend(pass->work, VX_COST_LOOKUP));
    VX_TRY(vx_mesh_block(&pass->blocks[0], vx_block_of(voxel), pass->work, &was));
    VX_TRY(vx_mesh_block(&pass->blocks[1], vx_block_of(voxel), pass->work, &is));
    return vx_mesh_blocks_alike(was, is) ? VX_OK : VX_STOP;
}

static enum vx_code mark_new_looks(void *context, struct vx_point key, struct vx_part *leaf)
{
    struct pass *pass = context;
    struct vx_chunk *chunk = NULL;
    enum vx_code code = vx_load_chunk(leaf, pass->work, &chunk);
    for (unsigned entry = 0; code == VX_OK && entry < chunk->palette_size; entry++) {
        vx_cell cell = chunk->uses[entry] ? chunk->palette[entry] : VX_AIR;
        if ((code = compare_looks(pass, vx_first(cell))) == VX_OK)
            code = compare_looks(pass, vx_partner(cell));
    }
    vx_release(chunk);
    return code == VX_STOP ? mark_change(pass, key, vx_whole_chunk()) : code;
}

static enum vx_code walk(struct pass pass, vx_leaf_visitor *visit)
{
    return vx_tree_walk(pass.layer->chunks, vx_all_keys(), pass.work, visit, &pass);
}

/* Marks the layers of `doc` that `other` does not show: they have come or gone as a whole. */
static enum vx_code mark_unmatched(struct pass pass, const struct vx_doc *doc,
                                   const struct vx_doc *other)
{
    pass.marks_all = true;
    for (uint32_t i = 0; doc && i < doc->layer_count; i++) {
        pass.layer = &doc->layers[i];
        if (pass.layer->fields.visible && !(other && vx_mesh_layer(other, pass.layer->handle)))
            VX_TRY(vx_tree_diff(NULL, pass.layer->chunks, pass.work, mark_difference, &pass));
    }
    return VX_OK;
}

static enum vx_code mark_matched(struct pass pass, const struct vx_doc *before)
{
    const struct vx_doc *after = pass.doc;
    const struct vx_layer *highest = before->layers;
    for (uint32_t i = 0; i < after->layer_count; i++) {
        const struct vx_layer *is = pass.layer = &after->layers[i];
        const struct vx_layer *was = vx_mesh_layer(before, is->handle);
        if (!was || !is->fields.visible)
            continue;
        VX_TRY(vx_tree_diff(was->chunks, is->chunks, pass.work, mark_difference, &pass));
        if (!vx_table_same(&before->lists[VX_BLOCKS], &after->lists[VX_BLOCKS]))
            VX_TRY(walk(pass, mark_new_looks));
        /* Of any two layers that have swapped, this catches the one that is now higher. */
        bool has_risen = was < highest;
        highest = has_risen ? highest : was;
        if (has_risen || was->fields.compositing != is->fields.compositing ||
            !vx_point_equal(was->fields.position, is->fields.position)) {
            struct pass earlier = pass;
            earlier.doc = before;
            earlier.layer = was;
            VX_TRY(walk(earlier, mark_contact));
            VX_TRY(walk(pass, mark_contact));
        }
    }
    return VX_OK;
}

enum vx_code vx_mesh_dirty_between(struct vx_mesh_dirty *dirty, const struct vx_doc *before,
                                   const struct vx_doc *after, struct vx_work *work)
{
    struct vx_mesh_blocks blocks[2] = {{.doc = before}, {.doc = after}};
    struct pass pass = {.dirty = dirty, .work = work, .doc = after, .blocks = blocks};
    VX_TRY(mark_unmatched(pass, before, after));
    VX_TRY(mark_unmatched(pass, after, before));
    enum vx_code code = before ? mark_matched(pass, before) : VX_OK;
    vx_mesh_blocks_free(&blocks[0]);
    vx_mesh_blocks_free(&blocks[1]);
    return code;
}

void vx_mesh_dirty_free(struct vx_mesh_dirty *dirty)
{
    vx_buf_free(&dirty->places);
    vx_mesh_table_free(&dirty->known);
}
