#include "doc/compare.h"

#include "doc/blit.h"
#include "doc/grid.h"
#include "doc/pack.h"
#include "doc/summary.h"
#include "doc/tree.h"

struct comparing {
    struct vx_work *work;
    struct vx_difference *difference;
    /* The last pair of chunks, which a large fill repeats. */
    struct vx_part *pair[2];
    uint64_t cells;
    struct vx_box bounds;
};

static enum vx_code compare_pair(struct comparing *comparing)
{
    if (!comparing->pair[0] || !comparing->pair[1]) {
        struct vx_summary only;
        VX_TRY(vx_summarize(comparing->pair[!comparing->pair[0]], comparing->work, &only));
        comparing->cells = only.voxels;
        comparing->bounds = only.bounds;
        return VX_OK;
    }
    struct vx_grid grids[2];
    VX_TRY(vx_grids_load(grids, comparing->pair, 2, comparing->work));
    comparing->cells = 0;
    comparing->bounds = (struct vx_box){0};
    for (unsigned index = 0; index < VX_CHUNK_CELLS; index++) {
        if (!vx_grids_agree(&grids[0], &grids[1], index)) {
            comparing->cells++;
            comparing->bounds = vx_box_union(comparing->bounds, vx_cube(vx_point_at(index), 1));
        }
    }
    vx_grids_drop(grids, 2);
    return VX_OK;
}

static enum vx_code compare_chunks(void *context, struct vx_point key, struct vx_part *before,
                                   struct vx_part *after)
{
    struct comparing *comparing = context;
    if (!vx_part_same(before, comparing->pair[0]) || !vx_part_same(after, comparing->pair[1])) {
        vx_release(comparing->pair[0]);
        vx_release(comparing->pair[1]);
        comparing->pair[0] = vx_retain(before);
        comparing->pair[1] = vx_retain(after);
        VX_TRY(compare_pair(comparing));
    }
    struct vx_difference *difference = comparing->difference;
    difference->cells += comparing->cells;
    difference->bounds =
        vx_box_union(difference->bounds, vx_box_moved(comparing->bounds, vx_origin_of(key)));
    return VX_OK;
}

static enum vx_code add_lone(void *context, struct vx_part *node)
{
    const struct comparing *comparing = context;
    struct vx_difference *difference = comparing->difference;
    struct vx_summary all;
    VX_TRY(vx_summarize(node, comparing->work, &all));
    difference->cells += all.voxels;
    difference->bounds = vx_box_union(difference->bounds, all.bounds);
    return VX_OK;
}

static enum vx_code compare_voxels(const struct vx_layer *before, const struct vx_layer *after,
                                   struct vx_work *work, struct vx_difference *difference)
{
    struct comparing comparing = {.work = work, .difference = difference};
    if (!before || !after)
        return add_lone(&comparing, (before ? before : after)->chunks);
    struct vx_part *old = vx_retain(before->chunks);
    enum vx_code code = VX_OK;
    if (before->era == after->era)
        code =
            vx_move_tree(&old, (struct vx_motion){.offset = vx_sub(before->anchor, after->anchor)},
                         vx_all_cells(), work);
    if (code == VX_OK || code == VX_INVALID)
        code =
            vx_tree_diff_coarsely(old, after->chunks, work, compare_chunks, add_lone, &comparing);
    vx_release(comparing.pair[0]);
    vx_release(comparing.pair[1]);
    vx_release(old);
    return code;
}

/* A change of order alone counts as one. */
static enum vx_code count_entries(const struct vx_table *before, const struct vx_table *after,
                                  struct vx_work *work, uint64_t *count)
{
    *count = before->count + after->count;
    if (!before->count || !after->count)
        return VX_OK;
    struct vx_arena arena = {0};
    struct vx_buf changes = {0};
    bool shifted = false;
    enum vx_code code =
        vx_table_diff(before, after, (struct vx_rows){&arena, work}, &changes, &shifted);
    *count =
        changes.size ? VX_COUNT(&changes, struct vx_row_change) : !vx_table_same(before, after);
    vx_buf_free(&changes);
    vx_arena_free(&arena);
    return code;
}

enum vx_code vx_compare_layers(const struct vx_layer *before, const struct vx_layer *after,
                               struct vx_work *work, struct vx_difference *difference)
{
    static const struct vx_table none;
    *difference = (struct vx_difference){0};
    VX_TRY(compare_voxels(before, after, work, difference));
    difference->bounds =
        vx_box_moved(difference->bounds, (after ? after : before)->fields.position);
    VX_TRY(count_entries(before ? &before->objects : &none, after ? &after->objects : &none, work,
                         &difference->others));
    difference->others +=
        !before || !after ||
        !vx_str_equal(vx_record_str(before->record), vx_record_str(after->record));
    return VX_OK;
}

static void put_fields(struct vx_buf *out, const struct vx_layer_fields *a,
                       const struct vx_layer_fields *b)
{
    const struct {
        const char *name;
        bool is_same;
    } fields[] = {
        {"name", vx_str_equal(a->name, b->name)},
        {"rank", vx_str_equal(a->rank, b->rank)},
        {"visible", a->visible == b->visible},
        {"compositing", a->compositing == b->compositing},
        {"position", vx_point_equal(a->position, b->position)},
        {"pivot", vx_point_equal(a->pivot, b->pivot)},
        {"generator", vx_str_equal(a->generator, b->generator)},
        {"properties", vx_str_equal(a->properties, b->properties)},
    };
    size_t mark = vx_open_array(out), count = 0;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (!fields[i].is_same) {
            vx_put_text(out, fields[i].name);
            count++;
        }
    }
    vx_close_array(out, mark, count);
}

static enum vx_code put_layer(struct vx_buf *out, const struct vx_layer *before,
                              const struct vx_layer *after, struct vx_work *work, size_t *count)
{
    const struct vx_layer *layer = after ? after : before;
    struct vx_difference difference;
    VX_TRY(vx_compare_layers(before, after, work, &difference));
    if (!difference.cells && !difference.others)
        return VX_OK;
    ++*count;
    bool lists_fields = before && after &&
                        !vx_str_equal(vx_record_str(before->record), vx_record_str(after->record));
    vx_put_map(out, (difference.cells ? 5 : 3) + (size_t)lists_fields);
    vx_put_str(vx_key(out, vx_layer_kinds[layer->kind].id_field), layer->fields.id);
    vx_put_text(vx_key(out, "change"), !before ? "added" : !after ? "removed" : "changed");
    if (layer->kind == VX_OBJECT_LAYER) {
        bool has_new_fields = !before || !after || lists_fields;
        vx_put_uint(vx_key(out, "entries"), difference.others - has_new_fields);
    } else {
        vx_put_uint(vx_key(out, "cells"), difference.cells);
    }
    if (difference.cells)
        vx_put_corners(out, difference.bounds);
    if (lists_fields)
        put_fields(vx_key(out, "fields"), &before->fields, &after->fields);
    return VX_OK;
}

enum vx_code vx_put_changes(struct vx_buf *out, const struct vx_doc *before,
                            const struct vx_doc *after, struct vx_work *work)
{
    size_t mark = vx_open_array(out), count = 0;
    for (uint32_t i = 0; i < before->count; i++)
        if (!vx_doc_twin(after, before->layers[i].handle, i))
            VX_TRY(put_layer(out, &before->layers[i], NULL, work, &count));
    for (uint32_t i = 0; i < after->count; i++)
        VX_TRY(put_layer(out, vx_doc_twin(before, after->layers[i].handle, i), &after->layers[i],
                         work, &count));
    for (unsigned kind = 0; kind < VX_DOC_LISTS; kind++) {
        uint64_t entries = 0;
        VX_TRY(count_entries(&before->lists[kind], &after->lists[kind], work, &entries));
        if (!entries)
            continue;
        count++;
        vx_put_map(out, 3);
        vx_put_text(vx_key(out, "list"), vx_lists[kind].name);
        vx_put_text(vx_key(out, "change"), "changed");
        vx_put_uint(vx_key(out, "entries"), entries);
    }
    vx_close_array(out, mark, count);
    return VX_OK;
}
