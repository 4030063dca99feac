/* The commands on lists of entries: blocks, blocksets, groups, and objects with their layers. */
#include "doc/maps.h"
#include "doc/txn.h"

static struct vx_table *table_of(struct vx_txn *txn)
{
    return txn->layer ? &txn->layer->objects : &txn->doc->lists[txn->action->list];
}

static const struct vx_list *list_of(const struct vx_txn *txn)
{
    return &vx_lists[txn->action->list];
}

static enum vx_code make_row(struct vx_txn *txn, const struct vx_value *entry, struct vx_row *row)
{
    VX_TRY(vx_entry_row(txn->action->list, entry, &txn->arena, row, txn->error));
    return vx_txn_check_map(txn, row->bytes);
}

static enum vx_code get_entry(struct vx_txn *txn, const struct vx_value *entry, struct vx_row *row)
{
    return vx_within(make_row(txn, entry, row), txn->error, list_of(txn)->field);
}

/* The entry whose id is in the field `name`. */
static enum vx_code find_by(struct vx_txn *txn, const struct vx_value *fields, const char *name,
                            struct vx_row *row)
{
    struct vx_str id = {0};
    VX_TRY(vx_get_row_id(txn->action->list, fields, name, &txn->arena, &id, txn->error));
    VX_TRY(vx_table_get(table_of(txn), id, vx_txn_rows(txn), row));
    return row->id.bytes ? VX_OK
                         : vx_fail_at(txn->error, name, VX_NOT_FOUND, "there is no %s \"%.*s\"",
                                      list_of(txn)->noun, VX_QUOTE(id));
}

static enum vx_code find(struct vx_txn *txn, const struct vx_value *fields, struct vx_row *row)
{
    return find_by(txn, fields, list_of(txn)->id_field, row);
}

static enum vx_code check_id_is_free(struct vx_txn *txn, struct vx_str id, const char *place)
{
    struct vx_row taken;
    VX_TRY(vx_table_get(table_of(txn), id, vx_txn_rows(txn), &taken));
    return taken.id.bytes ? vx_fail_at(txn->error, place, VX_EXISTS, "the %s id \"%.*s\" is taken",
                                       list_of(txn)->noun, VX_QUOTE(id))
                          : VX_OK;
}

static enum vx_code append(struct vx_txn *txn, struct vx_row row)
{
    vx_announce_entry(vx_txn_emit(txn), txn->action->list, txn->layer, row, NULL);
    return vx_table_append(table_of(txn), row, vx_txn_rows(txn));
}

enum vx_code vx_cmd_entry_put(struct vx_txn *txn, const struct vx_value *fields)
{
    const struct vx_value *place = vx_field(fields, "after");
    struct vx_table *table = table_of(txn);
    struct vx_row row = {0}, old, after = {0};
    if (!place)
        return vx_cmd_entry_defined(txn, fields);
    VX_TRY(get_entry(txn, vx_field(fields, list_of(txn)->field), &row));
    VX_TRY(vx_table_get(table, row.id, vx_txn_rows(txn), &old));
    if (old.id.bytes)
        VX_TRY(vx_table_remove(table, old, vx_txn_rows(txn)));
    if (place->type != VX_BOOL)
        VX_TRY(find_by(txn, fields, "after", &after));
    return vx_table_insert(table, row, after, vx_txn_rows(txn));
}

enum vx_code vx_cmd_entry_added(struct vx_txn *txn, const struct vx_value *fields)
{
    struct vx_row row = {0};
    VX_TRY(get_entry(txn, vx_field(fields, list_of(txn)->field), &row));
    VX_TRY(check_id_is_free(txn, row.id, list_of(txn)->field));
    return append(txn, row);
}

enum vx_code vx_cmd_entry_defined(struct vx_txn *txn, const struct vx_value *fields)
{
    struct vx_row row = {0}, old;
    VX_TRY(get_entry(txn, vx_field(fields, list_of(txn)->field), &row));
    VX_TRY(vx_table_get(table_of(txn), row.id, vx_txn_rows(txn), &old));
    if (!old.id.bytes)
        return append(txn, row);
    if (vx_str_equal(old.bytes, row.bytes))
        return VX_OK;
    vx_announce_entry(vx_txn_emit(txn), txn->action->list, txn->layer, row, NULL);
    return vx_table_replace(table_of(txn), old, row.bytes, vx_txn_rows(txn));
}

enum vx_code vx_cmd_entry_removed(struct vx_txn *txn, const struct vx_value *fields)
{
    struct vx_row row;
    VX_TRY(find(txn, fields, &row));
    vx_announce_entry_removed(vx_txn_emit(txn), txn->action->list, txn->layer, row.id);
    return vx_table_remove(table_of(txn), row, vx_txn_rows(txn));
}

struct counting {
    int64_t left;
    uint32_t place; /* Behind the last row that was counted. */
};

static enum vx_code count_row(void *context, const struct vx_row *row)
{
    struct counting *counting = context;
    if (counting->left-- == 0)
        return VX_STOP;
    counting->place = row->place + 1;
    return VX_OK;
}

enum vx_code vx_cmd_block_moved(struct vx_txn *txn, const struct vx_value *fields)
{
    struct vx_table *table = table_of(txn);
    struct vx_rows in = vx_txn_rows(txn);
    struct vx_row row, after;
    int64_t index = 0;
    VX_TRY(find(txn, fields, &row));
    VX_TRY(vx_get_int(fields, "toIndex", VX_REQUIRED, -VX_MAX_SAFE_INTEGER, VX_MAX_SAFE_INTEGER,
                      &index, txn->error));
    index = index < 0 ? 0 : index < table->count ? index : table->count - 1;
    uint64_t hash = table->hash;
    struct counting counting = {index, 0};
    VX_TRY(vx_table_remove(table, row, in));
    enum vx_code code = vx_table_walk(table, 0, txn->work, count_row, &counting);
    VX_TRY(code == VX_STOP ? VX_OK : code);
    VX_TRY(vx_table_near(table, counting.place, false, in, &after));
    VX_TRY(vx_table_insert(table, row, after, in));
    if (table->hash == hash)
        return VX_OK;
    struct vx_buf *out = vx_txn_emit(txn);
    vx_put_action(out, txn->action->name, 2);
    vx_put_row_id(vx_key(out, "blockId"), VX_BLOCKS, row.id);
    vx_put_int(vx_key(out, "toIndex"), index);
    return VX_OK;
}

enum vx_code vx_cmd_blockset_added(struct vx_txn *txn, const struct vx_value *fields)
{
    const struct vx_value *blockset = vx_field(fields, "blockset");
    struct vx_row row = {0};
    bool taken[VX_BLOCKSET_SLOTS];
    VX_TRY(get_entry(txn, blockset, &row));
    VX_TRY(check_id_is_free(txn, row.id, "blockset"));
    if (!vx_field(blockset, "src") && !vx_field(blockset, "asset"))
        return vx_fail_at(txn->error, "blockset", VX_INVALID, "expected src or asset");
    VX_TRY(vx_blockset_slots(table_of(txn), vx_txn_rows(txn), taken));
    const struct vx_value *given = vx_field(blockset, "slot");
    int64_t slot = given ? given->integer : 0;
    while (!given && slot < VX_BLOCKSET_SLOTS && taken[slot])
        slot++;
    if (slot == VX_BLOCKSET_SLOTS)
        return vx_fail_at(txn->error, "blockset", VX_TOO_LARGE, "all %d slots are taken",
                          VX_BLOCKSET_SLOTS);
    if (taken[slot])
        return vx_fail_at(txn->error, "blockset.slot", VX_EXISTS, "slot %d is taken", (int)slot);
    struct vx_value pair[] = {vx_value_text("slot"), {VX_INT, .integer = slot}}, slotted;
    VX_TRY(vx_map_patched(blockset, &(struct vx_value){VX_MAP, 1, .items = pair}, false,
                          &txn->arena, &slotted, txn->error));
    VX_TRY(get_entry(txn, &slotted, &row));
    return append(txn, row);
}

/* A mistyped layer would protect nothing. One that is removed later keeps its protection. */
enum vx_code vx_cmd_protection_defined(struct vx_txn *txn, const struct vx_value *fields)
{
    struct vx_layer *layer = NULL;
    if (!txn->is_replay)
        VX_TRY(vx_within(vx_get_layer(txn->doc, VX_LAYER, vx_field(fields, "protection"), "layerId",
                                      VX_OPTIONAL, &layer, txn->error),
                         txn->error, "protection"));
    return vx_cmd_entry_defined(txn, fields);
}

enum vx_code vx_cmd_object_updated(struct vx_txn *txn, const struct vx_value *metadata)
{
    const struct vx_value *patch = NULL;
    struct vx_row old, row = {0};
    struct vx_value object, patched, given;
    VX_TRY(find(txn, metadata, &old));
    VX_TRY(vx_get(metadata, "patch", VX_REQUIRED, VX_MAP, &patch, txn->error));
    VX_TRY(vx_value_parse(old.bytes, &txn->arena, &object, txn->error));
    VX_TRY(vx_map_patched(&object, patch, false, &txn->arena, &patched, txn->error));
    VX_TRY(vx_within(make_row(txn, &patched, &row), txn->error, "patch"));
    if (!vx_str_equal(row.id, old.id))
        return vx_fail_at(txn->error, "patch.id", VX_INVALID, "an object keeps its id");
    if (vx_str_equal(row.bytes, old.bytes))
        return VX_OK;
    VX_TRY(vx_map_patched(&(struct vx_value){.type = VX_MAP}, patch, false, &txn->arena, &given,
                          txn->error));
    struct vx_buf *out = vx_txn_echo(txn, 2);
    vx_put_str(vx_key(out, "objectId"), old.id);
    vx_put_value(vx_key(out, "patch"), &given);
    return vx_table_replace(table_of(txn), old, row.bytes, vx_txn_rows(txn));
}

enum vx_code vx_cmd_object_moved(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct vx_layer *from = NULL, *to = NULL;
    struct vx_row row;
    VX_TRY(vx_get_layer(txn->doc, VX_OBJECT_LAYER, metadata, "fromLayerName", VX_REQUIRED, &from,
                        txn->error));
    VX_TRY(vx_get_layer(txn->doc, VX_OBJECT_LAYER, metadata, "toLayerName", VX_REQUIRED, &to,
                        txn->error));
    txn->layer = from;
    txn->layer_id = from->fields.id;
    VX_TRY(find(txn, metadata, &row));
    if (from == to)
        return VX_OK;
    txn->layer = to;
    VX_TRY(check_id_is_free(txn, row.id, "toLayerName"));
    struct vx_buf *out = vx_txn_echo(txn, 3);
    vx_put_str(vx_key(out, "objectId"), row.id);
    vx_put_str(vx_key(out, "fromLayerName"), from->fields.id);
    vx_put_str(vx_key(out, "toLayerName"), to->fields.id);
    VX_TRY(vx_table_remove(&from->objects, row, vx_txn_rows(txn)));
    return vx_table_append(&to->objects, row, vx_txn_rows(txn));
}

enum vx_code vx_cmd_object_layer_added(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct vx_layer_fields fields = vx_txn_new_fields(txn);
    VX_TRY(vx_get_bool(metadata, "visible", &fields.visible, txn->error));
    VX_TRY(vx_txn_add_layer(txn, (struct vx_layer){.kind = VX_OBJECT_LAYER}, &fields));
    vx_announce_added(vx_txn_emit(txn), txn->layer);
    return VX_OK;
}

enum vx_code vx_cmd_object_layer_updated(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct vx_layer_fields fields = txn->layer->fields;
    const struct vx_value *patch = NULL;
    VX_TRY(vx_get(metadata, "patch", VX_REQUIRED, VX_MAP, &patch, txn->error));
    VX_TRY(
        vx_within(vx_get_bool(patch, "visible", &fields.visible, txn->error), txn->error, "patch"));
    return vx_txn_update(txn, &fields, vx_announce_updated);
}
