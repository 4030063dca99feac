/* `box-filled`. */
#include <stdlib.h>

#include "doc/fill.h"
#include "doc/txn.h"

/* A peer that wants effects gets a fill up to this size as cells, and a larger one as its box. */
enum {
    LISTED_CELLS = 512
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
    fill.solid.box = vx_layer_local(txn->layer, box);
    fill.cell = vx_cell_of(vx_voxel_of(block_id, transform), 0);
    struct vx_box keys = vx_keys_of(fill.solid.box);
    VX_TRY(vx_fill_replaces_air(&fill)
               ? vx_txn_touch(txn, vx_box_volume(keys))
               : vx_txn_touch_content(txn, txn->layer->chunks, fill.solid.box));

    struct vx_layer before = vx_layer_retain(txn->layer);
    bool changed = false;
    enum vx_code code = vx_fill(&fill, &txn->layer->chunks, txn->work, &changed);
    if (code == VX_OK && changed) {
        echo(txn, &fill, box);
        if (vx_box_volume(box) <= LISTED_CELLS)
            code = vx_txn_explain(txn, &before, txn->layer, true);
        else
            vx_txn_explain_as_stale(txn, keys);
    }
    vx_layer_release(&before);
    return code;
}
