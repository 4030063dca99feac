#include "doc/txn.h"

#include <inttypes.h>

#include "doc/summary.h"

enum {
    MAX_ALL_FIELDS_BYTES = 16 << 20,
};

struct vx_buf *vx_txn_emit(struct vx_txn *txn)
{
    txn->change->command_count++;
    txn->change->beyond_cells = true;
    return &txn->change->commands;
}

struct vx_buf *vx_txn_echo(struct vx_txn *txn, size_t pairs)
{
    bool is_derived = txn->action->traits & VX_DERIVED;
    struct vx_buf *out = is_derived ? &txn->change->commands : vx_txn_emit(txn);
    struct vx_layer named = {.kind = txn->action->kind, .fields.id = txn->layer_id};
    vx_put_command(out, txn->action->name, &named, pairs, is_derived);
    return out;
}

struct vx_buf *vx_txn_explain(struct vx_txn *txn, size_t count)
{
    struct vx_buf *out = &txn->change->effects;
    vx_put_array(out, 2);
    vx_put_uint(out, txn->change->command_count - 1);
    vx_put_array(out, count);
    return out;
}

enum vx_code vx_txn_touch(struct vx_txn *txn, double chunks)
{
    int64_t limit = vx_txn_limits(txn)->chunks;
    txn->chunks_touched += chunks;
    if (txn->chunks_touched > (double)limit)
        return vx_fail(txn->error, VX_TOO_LARGE,
                       "the submit would touch %.0f chunks, and the limit is %" PRId64,
                       txn->chunks_touched, limit);
    txn->work->touched_chunks += (uint64_t)chunks;
    return vx_spend(txn->work, (size_t)chunks * VX_COST_LOOKUP);
}

enum vx_code vx_txn_touch_content(struct vx_txn *txn, struct vx_part *tree, struct vx_box cells)
{
    struct vx_summary content;
    VX_TRY(vx_summarize_box(tree, vx_keys_of(cells), txn->work, &content));
    return vx_txn_touch(txn, (double)content.leaves);
}

enum vx_code vx_txn_check_map(const struct vx_txn *txn, struct vx_str map)
{
    int64_t limit = vx_txn_limits(txn)->property_bytes;
    return (int64_t)map.size > limit
               ? vx_fail(txn->error, VX_TOO_LARGE, "larger than %" PRId64 " bytes", limit)
               : VX_OK;
}

static enum vx_code check_size(struct vx_txn *txn)
{
    size_t bytes = 0;
    for (uint32_t i = 0; i < txn->doc->count; i++)
        bytes += txn->doc->layers[i].record->size;
    if (bytes > MAX_ALL_FIELDS_BYTES)
        return vx_fail(txn->error, VX_TOO_LARGE, "all layers' fields would take over %d bytes",
                       MAX_ALL_FIELDS_BYTES);
    return vx_spend(txn->work, (size_t)VX_COST_VALUE * txn->doc->count + VX_COST_PART);
}

/* Effects that swap two names have them clash on the way. */
static enum vx_code settle_name(struct vx_txn *txn, struct vx_layer *layer)
{
    return txn->is_mirror ? VX_OK : vx_make_name_unique(txn->doc, layer, txn->error);
}

enum vx_code vx_txn_add_layer(struct vx_txn *txn, struct vx_layer layer,
                              const struct vx_layer_fields *fields)
{
    VX_TRY(vx_within(vx_txn_check_map(txn, fields->properties), txn->error, "properties"));
    layer.handle = txn->is_mirror ? txn->handle : txn->doc->next_handle;
    if (layer.handle >= txn->doc->next_handle)
        txn->doc->next_handle = layer.handle + 1;
    layer.record = NULL;
    VX_TRY(vx_layer_write(&layer, fields, txn->error));
    enum vx_code code = settle_name(txn, &layer);
    if (code == VX_OK)
        code = vx_doc_insert(txn->doc, &layer, txn->error);
    vx_release(layer.record);
    txn->layer = vx_doc_layer_by_handle(txn->doc, layer.handle);
    return code == VX_OK && !txn->is_mirror ? check_size(txn) : code;
}

enum vx_code vx_txn_rewrite(struct vx_txn *txn, const struct vx_layer_fields *fields, bool *changed)
{
    if (!vx_str_equal(fields->properties, txn->layer->fields.properties))
        VX_TRY(vx_within(vx_txn_check_map(txn, fields->properties), txn->error, "properties"));
    struct vx_layer after = *txn->layer;
    after.fields = *fields;
    VX_TRY(vx_change_tread_view(txn->change, txn->layer, &after, txn->work));
    struct vx_record *old = vx_retain(txn->layer->record);
    enum vx_code code = vx_layer_write(txn->layer, fields, txn->error);
    if (code == VX_OK)
        code = settle_name(txn, txn->layer);
    *changed = !vx_str_equal(vx_record_str(old), vx_record_str(txn->layer->record));
    vx_release(old);
    txn->layer = vx_doc_restack(txn->doc, txn->layer);
    return code == VX_OK && !txn->is_mirror ? check_size(txn) : code;
}

enum vx_code vx_txn_update(struct vx_txn *txn, const struct vx_layer_fields *fields,
                           void (*announce)(struct vx_buf *out, const struct vx_layer *layer))
{
    bool changed = false;
    VX_TRY(vx_txn_rewrite(txn, fields, &changed));
    if (changed)
        announce(vx_txn_emit(txn), txn->layer);
    return VX_OK;
}
