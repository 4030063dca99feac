/* `box-filled`. */
#include <stdlib.h>

#include "doc/cell_notes.h"

#include "doc/effects.h"
#include "doc/fill.h"
#include "doc/txn.h"

/* A fill up to this size is quicker cell by cell, which also lists them for the peers that want
 * effects. Those get a larger one as its box. */
enum {
    FEW_CELLS = 512
};

static enum vx_code read_only(struct vx_txn *txn, const struct vx_value *metadata,
                              struct vx_fill *fill)
{
    const struct vx_value *only = NULL;
    VX_TRY(vx_get(metadata, "only", VX_OPTIONAL, VX_ARRAY, &only, txn->error));
    if (!only)
        return VX_OK;
    VX_TRY(vx_spend(txn->work, (size_t)VX_COST_LOOKUP * only->size));
    uint32_t *ids = vx_arena_alloc(&txn->arena, only->size * sizeof *ids);
    if (!ids)
        return vx_out_of_memory(txn->error);
    for (unsigned i = 0; i < only->size; i++) {
        VX_TRY(vx_within_item(vx_expect_int(&only->items[i], 0, VX_MAX_BLOCK_ID, txn->error),
                              txn->error, "only", i));
        ids[i] = (uint32_t)only->items[i].integer;
    }
    qsort(ids, only->size, sizeof *ids, vx_compare_block_ids);
    fill->only = ids;
    fill->only_count = only->size;
    return VX_OK;
}

static void echo(struct vx_txn *txn, const struct vx_fill *fill, struct vx_box box)
{
    const struct vx_solid *solid = &fill->solid;
    vx_change_tread(txn->change, txn->layer, box);
    struct vx_buf *out =
        vx_txn_echo(txn, 4U + (fill->only != NULL) + (solid->form != VX_BOX) + solid->hollow);
    vx_put_corners(out, box);
    vx_put_uint(vx_key(out, "blockId"), vx_block_of(vx_first(fill->cell)));
    vx_put_uint(vx_key(out, "transform"), vx_transform_of(vx_first(fill->cell)));
    if (solid->form != VX_BOX)
        vx_put_text(vx_key(out, "shape"), vx_form_names[solid->form]);
    if (solid->hollow)
        vx_put_bool(vx_key(out, "hollow"), true);
    if (fill->only)
        vx_put_array(vx_key(out, "only"), fill->only_count);
    for (size_t i = 0; fill->only && i < fill->only_count; i++)
        vx_put_uint(out, fill->only[i]);
}

static enum vx_code fill_cells_of(struct vx_txn *txn, const struct vx_fill *fill,
                                  struct vx_point key, struct vx_cell_notes *notes)
{
    struct vx_point origin = vx_add(vx_origin_of(key), txn->layer->fields.position);
    struct vx_box clip = vx_clip_to_chunk(fill->solid.box, key);
    struct vx_mask mask;
    VX_TRY(vx_spend(txn->work, VX_COST_PART));
    vx_solid_mask(&fill->solid, key, &mask);
    VX_EACH_POINT(at, clip) {
        if (!(mask.rows[vx_index_of(at) / VX_CHUNK_EDGE] >> at.x & 1))
            continue;
        struct vx_cell_write write = {.cell = fill->cell};
        if (fill->only)
            VX_TRY(vx_layer_get(txn->layer, vx_add(origin, at), txn->work, &write.old));
        if (fill->only && !vx_fill_replaces(fill, write.old))
            continue;
        VX_TRY(vx_layer_set(txn->layer, vx_add(origin, at), &write, txn->work));
        if (write.old != write.cell)
            vx_notes_add(notes, vx_add(origin, at), &write);
    }
    return VX_OK;
}

static enum vx_code fill_by_cell(struct vx_txn *txn, const struct vx_fill *fill, struct vx_box box)
{
    struct vx_buf cells = {0};
    struct vx_cell_notes notes = vx_notes_begin(&cells, txn->layer, NULL);

    enum vx_code code = VX_OK;
    VX_EACH_POINT(key, fill->keys)
        code = code == VX_OK ? fill_cells_of(txn, fill, key, &notes) : code;
    if (vx_notes_end(&notes) && code == VX_OK &&
        (code = vx_buf_check(&cells, txn->error)) == VX_OK) {
        echo(txn, fill, box);

        if (txn->change->listed_cells + notes.list.count > VX_FEW_CELLS) {
            vx_announce_stale(vx_txn_explain(txn, 1), txn->layer, fill->keys);
        } else {
            txn->change->listed_cells += notes.list.count;
            vx_buf_append_str(vx_txn_explain(txn, 1), vx_buf_str(&cells));
        }
    }
    vx_buf_free(&cells);
    return code;
}

static enum vx_code fill_by_chunk(struct vx_txn *txn, const struct vx_fill *fill, struct vx_box box)
{
    bool changed = false;
    VX_TRY(vx_fill(fill, &txn->layer->chunks, txn->work, &changed));
    if (changed) {
        echo(txn, fill, box);
        vx_announce_stale(vx_txn_explain(txn, 1), txn->layer, fill->keys);
    }
    return VX_OK;
}

enum vx_code vx_cmd_box_filled(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct vx_error *error = txn->error;
    struct vx_fill fill = {0};
    struct vx_box box = {0};
    int64_t block_id = 0, transform = 0;
    VX_TRY(vx_get_box(metadata, VX_REQUIRED, &box, error));
    VX_TRY(vx_get_int(metadata, "blockId", VX_REQUIRED, 0, VX_MAX_BLOCK_ID, &block_id, error));
    VX_TRY(vx_get_int(metadata, "transform", VX_OPTIONAL, 0, VX_MAX_TRANSFORM, &transform, error));
    VX_TRY(vx_get_choice(metadata, "shape", vx_form_names, &fill.solid.form, error));
    VX_TRY(vx_get_bool(metadata, "hollow", &fill.solid.hollow, error));
    VX_TRY(read_only(txn, metadata, &fill));
    VX_TRY(vx_txn_observe(txn, txn->layer, box));
    fill.solid.box = vx_layer_local(txn->layer, box);
    fill.keys = vx_box_intersection(vx_keys_of(fill.solid.box), vx_txn_keys(txn));
    fill.cell = vx_cell_of(vx_voxel_of(block_id, transform), 0);
    VX_TRY(vx_fill_replaces(&fill, VX_AIR) ? vx_txn_touch(txn, vx_box_volume(fill.keys))
           : txn->is_mirror                ? VX_OK
                            : vx_txn_touch_content(txn, txn->layer->chunks, fill.solid.box));
    return (vx_box_volume(box) <= FEW_CELLS ? fill_by_cell : fill_by_chunk)(txn, &fill, box);
}
