/* The commands that move voxels within a layer or between layers. */
#include "doc/blit.h"
#include "doc/fill.h"
#include "doc/maps.h"
#include "doc/summary.h"
#include "doc/txn.h"

static struct vx_box room_of(const struct vx_layer *layer)
{
    return vx_layer_local(layer, vx_world_box());
}

/* A motion of the world, as it takes the cells of one layer to those of another. */
static struct vx_motion between(const struct vx_layer *from, struct vx_motion motion,
                                const struct vx_layer *to)
{
    return (struct vx_motion){motion.transform,
                              vx_sub(vx_move(motion, from->fields.position), to->fields.position)};
}

static enum vx_code merge_properties(struct vx_txn *txn, struct vx_str source,
                                     struct vx_str *target)
{
    struct vx_value base, own, merged;
    VX_TRY(vx_value_parse(source, &txn->arena, &base, txn->error));
    VX_TRY(vx_value_parse(*target, &txn->arena, &own, txn->error));
    VX_TRY(vx_map_patched(&base, &own, true, &txn->arena, &merged, txn->error));
    return vx_within(vx_map_bytes(&merged, &txn->arena, target, txn->error), txn->error,
                     "properties");
}

enum vx_code vx_cmd_merged(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct vx_layer *source = txn->layer, *target = NULL;
    VX_TRY(vx_get_layer(txn->doc, VX_LAYER, metadata, "targetLayerId", VX_REQUIRED, &target,
                        txn->error));
    if (target == source)
        return vx_fail_at(txn->error, "targetLayerId", VX_INVALID,
                          "a layer cannot merge into itself");
    struct vx_layer_fields fields = target->fields;
    VX_TRY(merge_properties(txn, source->fields.properties, &fields.properties));
    VX_TRY(vx_txn_touch_content(txn, source->chunks, vx_all_cells()));
    vx_put_str(vx_key(vx_txn_echo(txn, 1), "targetLayerId"), fields.id);
    struct vx_blit blit = {source->chunks,
                           vx_all_cells(),
                           between(source, (struct vx_motion){0}, target),
                           room_of(target),
                           .yields = target > source,
                           .with_attachments = true};
    VX_TRY(vx_blit(&blit, &target->chunks, txn->work));
    if (source->chunks)
        target->era = ++txn->doc->last_era;
    VX_TRY(vx_layer_write(target, &fields, txn->error));
    vx_doc_remove(txn->doc, source);
    return VX_OK;
}

enum vx_code vx_cmd_position_rebased(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct vx_layer *layer = txn->layer;
    struct vx_layer_fields fields = layer->fields;
    VX_TRY(vx_get_position(metadata, "position", VX_REQUIRED, &fields.position, txn->error));
    struct vx_point step = vx_sub(fields.position, layer->fields.position);
    VX_TRY(vx_txn_touch_content(txn, layer->chunks, vx_all_cells()));
    vx_put_point(vx_key(vx_txn_echo(txn, 1), "position"), fields.position);
    VX_TRY(vx_move_tree(&layer->chunks, (struct vx_motion){.offset = vx_negate(step)},
                        vx_all_cells(), txn->work));
    layer->anchor = vx_add(layer->anchor, step);
    /* Only an empty layer can drift this far, by moves and rebases in turn. */
    if (!vx_boxes_meet(vx_cube(vx_point_all(-4 * VX_WORLD_LIMIT), 8 * VX_WORLD_LIMIT),
                       vx_cube(layer->anchor, 1))) {
        layer->anchor = vx_point_all(0);
        layer->era = ++txn->doc->last_era;
    }
    return vx_layer_write(layer, &fields, txn->error);
}

/* Turns about the middle of `bounds`. If that is on a cell's edge along one of X and Z only, a
 * quarter turn would miss the grid, so it moves by half a cell: the same way for the inverse. */
static struct vx_motion about_middle(unsigned transform, struct vx_box bounds)
{
    struct vx_point sum = vx_add(bounds.min, bounds.max), one = vx_point_all(1);
    if ((sum.x + sum.z) & 1)
        *(sum.x & 1 ? &sum.x : &sum.z) += (sum.x + sum.z) & 2 ? 1 : -1;
    struct vx_point twice = vx_sub(vx_add(sum, vx_turn(transform, vx_sub(one, sum))), one);
    return (struct vx_motion){transform, {twice.x / 2, twice.y / 2, twice.z / 2}};
}

enum vx_code vx_cmd_layer_transformed(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct vx_layer *layer = txn->layer;
    unsigned transform = 0;
    struct vx_summary before, after;
    VX_TRY(vx_get_turn(metadata, &transform, txn->error));
    VX_TRY(vx_txn_touch_content(txn, layer->chunks, vx_all_cells()));
    struct vx_buf *out = vx_txn_echo(txn, 4);
    vx_put_uint(vx_key(out, "rotation"), transform & 3);
    vx_put_bool(vx_key(out, "flipX"), transform & 4);
    vx_put_bool(vx_key(out, "flipZ"), transform & 8);
    vx_put_bool(vx_key(out, "flipY"), transform & 16);
    VX_TRY(vx_summarize(layer->chunks, txn->work, &before));
    if (!before.voxels)
        return VX_OK;
    struct vx_motion turn =
        about_middle(transform, vx_box_moved(before.bounds, layer->fields.position));
    VX_TRY(vx_move_tree(&layer->chunks, between(layer, turn, layer), room_of(layer), txn->work));
    VX_TRY(vx_summarize(layer->chunks, txn->work, &after));
    if (after.hash != before.hash)
        layer->era = ++txn->doc->last_era;
    return VX_OK;
}

enum vx_code vx_cmd_box_copied(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct vx_layer *source = txn->layer, *target = source;
    struct vx_box box = {0};
    struct vx_point to = {0};
    int64_t transform = 0;
    bool moves = false, cleared = false;
    VX_TRY(vx_get_box(metadata, VX_REQUIRED, &box, txn->error));
    VX_TRY(vx_get_position(metadata, "to", VX_REQUIRED, &to, txn->error));
    VX_TRY(vx_get_int(metadata, "transform", VX_OPTIONAL, 0, VX_MAX_TRANSFORM, &transform,
                      txn->error));
    VX_TRY(vx_get_bool(metadata, "move", &moves, txn->error));
    VX_TRY(vx_get_layer(txn->doc, VX_LAYER, metadata, "targetLayerId", VX_OPTIONAL, &target,
                        txn->error));
    VX_TRY(vx_txn_touch_content(txn, source->chunks, vx_layer_local(source, box)));
    struct vx_buf *out = vx_txn_echo(txn, 6);
    vx_put_corners(out, box);
    vx_put_point(vx_key(out, "to"), to);
    vx_put_str(vx_key(out, "targetLayerId"), target->fields.id);
    vx_put_int(vx_key(out, "transform"), transform);
    vx_put_bool(vx_key(out, "move"), moves);

    struct vx_motion motion = {.transform = (unsigned)transform};
    motion.offset = vx_sub(to, vx_move_box(motion, box).min);
    if (moves)
        VX_TRY(vx_txn_observe(txn, source, box));
    VX_TRY(vx_txn_observe(txn, target, vx_move_box(motion, box)));
    struct vx_blit blit = {vx_retain(source->chunks), vx_layer_local(source, box),
                           between(source, motion, target), .room = room_of(target)};
    enum vx_code code =
        moves ? vx_fill(&(struct vx_fill){.solid.box = blit.box, .keys = vx_keys_of(blit.box)},
                        &source->chunks, txn->work, &cleared)
              : VX_OK;
    if (code == VX_OK)
        code = vx_blit(&blit, &target->chunks, txn->work);
    vx_release(blit.source);
    return code;
}
