/* The effects on a layer's voxels: the cells if they are few, and else stale boxes. */
#include "doc/announce.h"
#include "doc/cell_notes.h"
#include "doc/effects.h"
#include "doc/grid.h"
#include "doc/summary.h"
#include "doc/tree.h"

enum {
    MAX_BOXES = 64,     /* For all layers together, or one each if there are more layers. */
    NEARBY_CHUNKS = 64, /* A box may take in this many unchanged chunks to reach a changed one. */
};

struct listing {
    struct vx_effects *effects;
    struct vx_cell_notes notes;
};

/* Gives VX_STOP if the cells are too many, or if writing them would not make the new chunk. */
static enum vx_code list_grids(struct listing *listing, struct vx_point origin,
                               const struct vx_grid *old, const struct vx_grid *new)
{
    for (unsigned index = 0; (old->data || new->data) && index <= VX_ATTACHMENT; index++) {
        bool rewritten = index < VX_ATTACHMENT && old->cells[index] != new->cells[index];
        if (!vx_same_datum(rewritten ? NULL : vx_grid_datum(old, index), vx_grid_datum(new, index)))
            return VX_STOP;
    }
    for (unsigned index = 0; index < VX_CHUNK_CELLS; index++) {
        if (old->cells[index] == new->cells[index])
            continue;
        /* The layer has moved already, and may have carried an old cell out of the world. */
        struct vx_point position = vx_add(origin, vx_point_at(index));
        if (listing->notes.list.count == listing->effects->cells_left ||
            !vx_box_contains(vx_world_box(), vx_cube(position, 1)))
            return VX_STOP;
        struct vx_cell_write write = {.cell = new->cells[index],
                                      .old = old->cells[index],
                                      .had_data = vx_grid_datum(old, index)};
        vx_notes_add(&listing->notes, position, &write);
    }
    return VX_OK;
}

static enum vx_code list_chunk(void *context, struct vx_point key, struct vx_part *before,
                               struct vx_part *after)
{
    struct listing *listing = context;
    struct vx_grid grids[2];
    VX_TRY(vx_grids_load(grids, (struct vx_part *[]){before, after}, 2, listing->effects->work));
    enum vx_code code =
        list_grids(listing, vx_add(vx_origin_of(key), listing->notes.layer->fields.position),
                   &grids[0], &grids[1]);
    vx_grids_drop(grids, 2);
    return code;
}

static enum vx_code list_cells(struct vx_effects *effects, struct vx_part *before,
                               const struct vx_layer *after)
{
    struct listing listing = {effects, vx_notes_begin(effects->out, after, effects->change)};
    enum vx_code code = vx_tree_diff(before, after->chunks, effects->work, list_chunk, &listing);
    if (code != VX_OK) {
        vx_notes_cancel(&listing.notes);
        return code;
    }
    effects->cells_left -= listing.notes.list.count;
    effects->count += vx_notes_end(&listing.notes);
    return VX_OK;
}

struct cover {
    struct vx_box boxes[MAX_BOXES];
    size_t count, limit, last;
};

static enum vx_code cover_key(void *context, struct vx_point key, struct vx_part *before,
                              struct vx_part *after)
{
    (void)before;
    (void)after;
    struct cover *cover = context;
    struct vx_box chunk = vx_cube(key, 1), *best = NULL;
    if (cover->count && vx_box_contains(cover->boxes[cover->last], chunk))
        return VX_OK;
    double least = 0;
    for (struct vx_box *box = cover->boxes; box < cover->boxes + cover->count; box++) {
        double growth = vx_box_volume(vx_box_union(*box, chunk)) - vx_box_volume(*box);
        if (!best || growth < least) {
            best = box;
            least = growth;
        }
    }
    if (!best || (cover->count < cover->limit && least > NEARBY_CHUNKS + vx_box_volume(*best))) {
        best = &cover->boxes[cover->count++];
        *best = chunk;
    }
    *best = vx_box_union(*best, chunk);
    cover->last = (size_t)(best - cover->boxes);
    return VX_OK;
}

enum vx_code vx_put_voxel_effects(struct vx_effects *effects, struct vx_part *before,
                                  const struct vx_layer *after)
{
    if (before == after->chunks)
        return VX_OK;
    struct vx_summary old, new;
    VX_TRY(vx_summarize(before, effects->work, &old));
    VX_TRY(vx_summarize(after->chunks, effects->work, &new));
    uint64_t at_least = old.voxels > new.voxels ? old.voxels - new.voxels : new.voxels - old.voxels;
    if (after->kind == VX_LAYER && effects->cells_left && at_least <= effects->cells_left) {
        enum vx_code code = list_cells(effects, before, after);
        if (code != VX_STOP)
            return code;
    }
    struct cover cover = {
        .limit = effects->stale_count < MAX_BOXES ? MAX_BOXES - effects->stale_count : 1};
    if (before && after->chunks)
        VX_TRY(vx_tree_diff(before, after->chunks, effects->work, cover_key, &cover));
    else
        cover.boxes[cover.count++] = vx_box_union(old.keys, new.keys);
    for (size_t i = 0; i < cover.count; i++, effects->stale_count++) {
        struct vx_box cells =
            vx_box_intersection(vx_cells_of(cover.boxes[i]), vx_box_union(old.bounds, new.bounds));
        vx_announce_stale(vx_effect(effects), after, cover.boxes[i]);
        if (effects->change)
            vx_change_tread(effects->change, after, vx_box_moved(cells, after->fields.position));
    }
    return VX_OK;
}
