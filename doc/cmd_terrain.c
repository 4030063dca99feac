/* `terrain-generated`, and the terrain that other commands find where they write.
 *
 * A submit generates what it needs as it goes, and notes those plots. The authority then drops that
 * result, generates the plots as a revision of its own, and applies the submit again. So terrain
 * stays in a submit only if the submit itself adds, moves or changes the layer.
 */
#include "doc/effects.h"
#include "doc/generator.h"
#include "doc/txn.h"

/* The change's `effects` repeat the command's, as that is how the log marks a row whose readers
 * must be sent chunks. */
static enum vx_code generate(struct vx_txn *txn, struct vx_layer *layer, struct vx_box columns)
{
    struct vx_box keys;
    VX_TRY(vx_observe(layer, columns, txn->work, &keys));
    if (vx_box_is_empty(keys))
        return VX_OK;
    keys.max.y = VX_TERRAIN_CHUNKS;
    struct vx_box box = vx_box_moved(vx_cells_of(keys), layer->fields.position);
    struct vx_buf *out = vx_txn_emit(txn);
    vx_put_command(out, VX_GENERATION, layer, 2, 1);
    vx_put_corners(out, box);
    vx_put_array(vx_key(out, "effects"), 1);
    vx_announce_stale(out, layer, keys);
    vx_announce_stale(vx_txn_explain(txn, 1), layer, keys);
    vx_change_tread(txn->change, layer, box);
    return VX_OK;
}

enum vx_code vx_generate(struct vx_doc **doc, const struct vx_plot *plots, size_t count,
                         struct vx_change *change, struct vx_work *work)
{
    enum vx_code code = vx_change_begin(change, doc, work);
    struct vx_txn txn = {.doc = *doc, .change = change, .work = work};
    for (const struct vx_plot *plot = plots; code == VX_OK && plot < plots + count; plot++)
        code = generate(&txn, vx_doc_layer_by_handle(*doc, plot->handle), plot->columns);
    return vx_change_conclude(change, doc, code, work->error);
}

/* A write of one cell keeps no earlier version, as it expects not to need one. */
static enum vx_code keep_before(struct vx_txn *txn)
{
    if (txn->change->before)
        return VX_OK;
    struct vx_doc *before = vx_doc_retain(txn->doc);
    enum vx_code code = vx_doc_own(&before, txn->work);
    if (code == VX_OK)
        txn->change->before = before;
    else
        vx_doc_release(before);
    return code;
}

enum vx_code vx_txn_observe(struct vx_txn *txn, struct vx_layer *layer, struct vx_box box)
{
    if (!layer->fields.generator.size || !txn->generates)
        return VX_OK;
    struct vx_plot plot = {layer->handle, vx_columns_of(layer, box)};
    double count = 0;
    VX_TRY(vx_count_unobserved(layer, plot.columns, txn->work, &count));
    if (count == 0)
        return VX_OK;
    VX_TRY(vx_check_new_columns(txn->columns_generated += count, txn->error));
    if (!vx_may_block(txn->work))
        return VX_SLOW;
    VX_TRY(keep_before(txn));
    const struct vx_layer *was = vx_doc_layer_by_handle(txn->change->before, layer->handle);
    if (was && vx_same_generation(was, layer))
        vx_buf_append(&txn->change->plots, &plot, sizeof plot);
    VX_TRY(vx_buf_check(&txn->change->plots, txn->error));
    return vx_observe(layer, plot.columns, txn->work, &plot.columns);
}

enum vx_code vx_txn_spell_terrain(struct vx_txn *txn)
{
    struct vx_change *change = txn->change;
    vx_change_forget_commands(change);
    vx_put_action(&change->commands, VX_GENERATION, 1);
    vx_put_array(vx_key(&change->commands, "effects"), 0);
    change->command_count = 1;
    return vx_add_bare_effects(change, change->before, txn->doc, txn->work);
}

enum vx_code vx_txn_end_terrain(struct vx_txn *txn, const struct vx_doc *before)
{
    for (uint32_t i = 0; i < txn->doc->layer_count; i++) {
        struct vx_layer *layer = &txn->doc->layers[i];
        struct vx_layer_fields fields = layer->fields;
        const struct vx_layer *was = vx_doc_twin(before, layer->handle, i);
        if (!was || vx_same_frame(was, layer) || (!fields.generator.size && !layer->observed))
            continue;
        fields.generator = (struct vx_str){0};
        vx_set_observed(layer, NULL);
        VX_TRY(vx_layer_write(layer, &fields, txn->error));
    }
    return VX_OK;
}

enum vx_code vx_cmd_terrain_generated(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct vx_box box = {0};
    VX_TRY(vx_get_box(metadata, VX_REQUIRED, &box, txn->error));
    if (!txn->layer->fields.generator.size)
        return vx_fail(txn->error, VX_INVALID, "the layer \"%.*s\" has no generator",
                       VX_QUOTE(txn->layer_id));
    return txn->is_replay ? generate(txn, txn->layer, vx_columns_of(txn->layer, box))
                          : vx_txn_observe(txn, txn->layer, box);
}
