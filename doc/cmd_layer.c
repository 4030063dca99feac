/* The commands that change the stack of layers and their fields. */
#include <stdio.h>
#include <stdlib.h>

#include "doc/rank.h"
#include "doc/summary.h"
#include "doc/txn.h"

enum {
    MAX_ALL_FIELDS_BYTES = 16 << 20
};

/* A layer's next fields, and the memory for those that a command makes up. */
struct draft {
    struct vx_layer_fields fields;
    struct vx_buf properties;
    char name[VX_MAX_NAME_BYTES + 1];
    char rank[VX_MAX_RANK_BYTES];
};

/* N if `name` is `stem (N)`, else 0. */
static unsigned suffix_of(struct vx_str name, struct vx_str stem)
{
    if (name.size < stem.size + 4 || memcmp(name.bytes, stem.bytes, stem.size) != 0 ||
        memcmp(name.bytes + stem.size, " (", 2) != 0 || name.bytes[stem.size + 2] == '0' ||
        name.bytes[name.size - 1] != ')')
        return 0;
    unsigned number = 0;
    for (size_t i = stem.size + 2; i < name.size - 1; i++) {
        if (name.bytes[i] < '0' || name.bytes[i] > '9' || number > VX_MAX_LAYERS)
            return 0;
        number = number * 10 + (unsigned)(name.bytes[i] - '0');
    }
    return number <= VX_MAX_LAYERS ? number : 0;
}

static enum vx_code make_name_unique(struct vx_txn *txn, struct draft *draft)
{
    struct vx_str stem = draft->fields.name;
    bool clash = false, taken[VX_MAX_LAYERS + 2] = {0};
    for (uint32_t i = 0; i < txn->doc->layer_count; i++) {
        const struct vx_layer_fields *other = &txn->doc->layers[i].fields;
        if (!vx_str_equal(other->id, draft->fields.id)) {
            clash |= vx_str_equal(other->name, stem);
            taken[suffix_of(other->name, stem)] = true;
        }
    }
    if (!clash)
        return VX_OK;
    unsigned number = 1;
    while (taken[number])
        number++;
    if (snprintf(draft->name, sizeof draft->name, "%.*s (%u)", (int)stem.size, stem.bytes,
                 number) >= (int)sizeof draft->name)
        return vx_fail(txn->error, VX_TOO_LARGE, "the name is taken, and too long for a suffix");
    draft->fields.name = vx_str(draft->name);
    return VX_OK;
}

static enum vx_code read_options(struct vx_txn *txn, const struct vx_value *options,
                                 struct draft *draft)
{
    struct vx_layer_fields *fields = &draft->fields;
    VX_TRY(vx_get_bool(options, "visible", &fields->visible, txn->error));
    VX_TRY(vx_get_choice(options, "compositing", vx_compositing_names, &fields->compositing,
                         txn->error));
    VX_TRY(vx_refuse_field(options, "generator", txn->error));
    VX_TRY(vx_get_properties(options, &draft->properties, txn->error));
    if (draft->properties.size)
        fields->properties = vx_buf_str(&draft->properties);
    return VX_OK;
}

static void put_options(struct vx_buf *out, const struct vx_layer_fields *fields, bool with_name)
{
    vx_put_map(vx_key(out, "options"), with_name ? 4 : 3);
    if (with_name)
        vx_put_str(vx_key(out, "name"), fields->name);
    vx_put_bool(vx_key(out, "visible"), fields->visible);
    vx_put_text(vx_key(out, "compositing"), vx_compositing_names[fields->compositing]);
    vx_buf_append_str(vx_key(out, "properties"), fields->properties);
}

static enum vx_code check_size(struct vx_txn *txn)
{
    size_t bytes = 0;
    for (uint32_t i = 0; i < txn->doc->layer_count; i++)
        bytes += txn->doc->layers[i].record->size;
    if (bytes > MAX_ALL_FIELDS_BYTES)
        return vx_fail(txn->error, VX_TOO_LARGE, "all layers' fields would take over %d bytes",
                       MAX_ALL_FIELDS_BYTES);
    return vx_spend(txn->work, (size_t)VX_COST_VALUE * txn->doc->layer_count + VX_COST_PART);
}

/* Gives the transaction's layer new fields, and says whether they differ. */
static enum vx_code rewrite(struct vx_txn *txn, const struct vx_layer_fields *fields, bool *changed)
{
    struct vx_record *old = vx_retain(txn->layer->record);
    enum vx_code code = vx_layer_write(txn->layer, fields, txn->error);
    *changed = !vx_str_equal(vx_record_str(old), vx_record_str(txn->layer->record));
    vx_release(old);
    txn->layer = vx_doc_restack(txn->doc, txn->layer);
    return code == VX_OK ? check_size(txn) : code;
}

static enum vx_code insert(struct vx_txn *txn, const struct vx_layer_fields *fields)
{
    if (txn->doc->layer_count == VX_MAX_LAYERS || txn->doc->next_handle == UINT32_MAX)
        return vx_fail(txn->error, VX_TOO_LARGE, "a document has at most %d layers", VX_MAX_LAYERS);
    struct vx_layer layer = {.handle = txn->doc->next_handle++};
    VX_TRY(vx_layer_write(&layer, fields, txn->error));
    enum vx_code code = vx_doc_insert(txn->doc, &layer, txn->error);
    vx_release(layer.record);
    return code == VX_OK ? check_size(txn) : code;
}

static enum vx_code add(struct vx_txn *txn, const struct vx_value *metadata, struct draft *draft)
{
    struct vx_doc *doc = txn->doc;
    struct vx_layer_fields *fields = &draft->fields;
    const struct vx_value *options = NULL;
    VX_TRY(vx_get_name(metadata, "name", VX_REQUIRED, &fields->name, txn->error));
    VX_TRY(vx_get_rank(metadata, VX_OPTIONAL, &fields->rank, txn->error));
    VX_TRY(vx_get(metadata, "options", VX_OPTIONAL, VX_MAP, &options, txn->error));
    VX_TRY(vx_within(read_options(txn, options, draft), txn->error, "options"));
    VX_TRY(make_name_unique(txn, draft));
    struct vx_str none = {0};
    if (!fields->rank.size)
        VX_TRY(
            vx_rank_between(doc->layer_count ? doc->layers[doc->layer_count - 1].fields.rank : none,
                            none, draft->rank, &fields->rank, txn->error));
    struct vx_buf *out = vx_txn_emit(txn, "added", 4);
    vx_put_str(vx_key(out, "name"), fields->name);
    vx_put_str(vx_key(out, "rank"), fields->rank);
    vx_put_uint(vx_key(out, "handle"), doc->next_handle);
    put_options(out, fields, false);
    return insert(txn, fields);
}

enum vx_code vx_cmd_added(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct draft draft = {
        .fields = {.id = txn->layer_id, .properties = vx_str(VX_EMPTY_MAP), .visible = true}};
    enum vx_code code = add(txn, metadata, &draft);
    vx_buf_free(&draft.properties);
    return code;
}

enum vx_code vx_cmd_removed(struct vx_txn *txn, const struct vx_value *metadata)
{
    (void)metadata;
    vx_doc_remove(txn->doc, txn->layer);
    vx_txn_emit(txn, "removed", 0);
    return VX_OK;
}

static enum vx_code update(struct vx_txn *txn, const struct vx_value *options, struct draft *draft)
{
    bool changed = false;
    VX_TRY(vx_get_name(options, "name", VX_OPTIONAL, &draft->fields.name, txn->error));
    VX_TRY(read_options(txn, options, draft));
    VX_TRY(make_name_unique(txn, draft));
    VX_TRY(rewrite(txn, &draft->fields, &changed));
    if (changed)
        put_options(vx_txn_emit(txn, "updated", 1), &txn->layer->fields, true);
    return VX_OK;
}

enum vx_code vx_cmd_updated(struct vx_txn *txn, const struct vx_value *metadata)
{
    const struct vx_value *options = NULL;
    VX_TRY(vx_get(metadata, "options", VX_REQUIRED, VX_MAP, &options, txn->error));
    struct draft draft = {.fields = txn->layer->fields};
    enum vx_code code = update(txn, options, &draft);
    vx_buf_free(&draft.properties);
    return vx_within(code, txn->error, "options");
}

enum vx_code vx_cmd_layer_moved(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct vx_layer_fields fields = txn->layer->fields;
    bool changed = false;
    VX_TRY(vx_get_rank(metadata, VX_REQUIRED, &fields.rank, txn->error));
    VX_TRY(rewrite(txn, &fields, &changed));
    if (changed)
        vx_put_str(vx_key(vx_txn_emit(txn, "layer-moved", 1), "rank"), fields.rank);
    return VX_OK;
}

enum vx_code vx_cmd_position_updated(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct vx_layer_fields fields = txn->layer->fields;
    struct vx_point delta = {0};
    if (!vx_field(metadata, "position") == !vx_field(metadata, "delta"))
        return vx_fail(txn->error, VX_INVALID, "expected either position or delta");
    VX_TRY(vx_get_position(metadata, "position", VX_OPTIONAL, &fields.position, txn->error));
    VX_TRY(vx_get_point(metadata, "delta", VX_OPTIONAL, -2 * VX_WORLD_LIMIT, 2 * VX_WORLD_LIMIT,
                        &delta, txn->error));
    fields.position = vx_add(fields.position, delta);

    struct vx_summary content;
    VX_TRY(vx_summarize(txn->layer->chunks, txn->work, &content));
    struct vx_box reach = vx_box_union(content.bounds, vx_cube(vx_point_all(0), 1));
    if (!vx_box_contains(vx_world_box(), vx_box_moved(reach, fields.position)))
        return vx_fail(txn->error, VX_INVALID, "the layer would leave the world");
    bool changed = false;
    VX_TRY(rewrite(txn, &fields, &changed));
    if (changed)
        vx_put_point(vx_key(vx_txn_emit(txn, "position-updated", 1), "position"), fields.position);
    return VX_OK;
}
