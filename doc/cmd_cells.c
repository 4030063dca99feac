/* The commands that list the cells which they write. */
#include <stdlib.h>

#include "doc/cell_notes.h"
#include "doc/txn.h"

/* Writes cells of the transaction's layer, and notes those that change as one command. */
struct writer {
    struct vx_txn *txn;
    struct vx_cell_notes notes;
};

static struct writer begin(struct vx_txn *txn)
{
    return (struct writer){txn, vx_notes_begin(&txn->change->commands, txn->layer, txn->change)};
}

static enum vx_code write_cell(struct writer *writer, struct vx_point position, vx_cell cell,
                               bool merges)
{
    struct vx_txn *txn = writer->txn;
    if (txn->area && !vx_boxes_meet(vx_cells_of(vx_txn_keys(txn)),
                                    vx_layer_local(txn->layer, vx_cube(position, 1))))
        return VX_OK;
    if (txn->layer->fields.generator.size)
        VX_TRY(vx_txn_observe(txn, txn->layer, vx_cube(position, 1)));
    struct vx_cell_write write = {.cell = cell, .merges = merges};
    VX_TRY(vx_layer_set(txn->layer, position, &write, txn->work));
    if (write.cell != write.old)
        vx_notes_add(&writer->notes, position, &write);
    return VX_OK;
}

/* In the order of vx_plain_actions. */
enum plain {
    PATCHED,
    SET_ONE,
    REMOVED_ONE,
    SET_EACH,
    REMOVED_EACH,
};

static enum vx_code end(struct writer *writer, enum plain action, enum vx_code code)
{
    if (vx_notes_end(&writer->notes)) {
        writer->txn->change->command_count++;
        writer->txn->change->plain_actions |= 1U << action;
    }
    return code;
}

static enum vx_code check_count(const struct vx_txn *txn, uint32_t cells)
{
    int64_t limit = vx_txn_limits(txn)->cells;
    return cells > limit ? vx_fail(txn->error, VX_TOO_LARGE,
                                   "the command lists %u cells, and the limit is %lld", cells,
                                   (long long)limit)
                         : VX_OK;
}

typedef enum vx_code entry_writer(struct writer *writer, const struct vx_value *entry);

static enum vx_code set_entry(struct writer *writer, const struct vx_value *entry)
{
    struct vx_error *error = writer->txn->error;
    struct vx_point position = {0};
    int64_t block_id = 0;
    unsigned transform = 0;
    bool merge = false;
    VX_TRY(vx_get_position(entry, "position", VX_REQUIRED, &position, error));
    VX_TRY(vx_get_int(entry, "blockId", VX_REQUIRED, 1, VX_MAX_BLOCK_ID, &block_id, error));
    VX_TRY(vx_get_turn(entry, &transform, error));
    VX_TRY(vx_get_bool(entry, "merge", &merge, error));
    return write_cell(writer, position, vx_cell_of(vx_voxel_of(block_id, transform), 0), merge);
}

static enum vx_code remove_entry(struct writer *writer, const struct vx_value *entry)
{
    struct vx_point position = {0};
    VX_TRY(vx_get_position(entry, "position", VX_REQUIRED, &position, writer->txn->error));
    return write_cell(writer, position, VX_AIR, false);
}

static enum vx_code write_one(struct vx_txn *txn, const struct vx_value *entry, entry_writer *write)
{
    struct writer writer = begin(txn);
    return end(&writer, write == set_entry ? SET_ONE : REMOVED_ONE, write(&writer, entry));
}

static enum vx_code write_each(struct vx_txn *txn, const struct vx_value *metadata,
                               entry_writer *write)
{
    const struct vx_value *entries = NULL;
    VX_TRY(vx_get(metadata, "entries", VX_REQUIRED, VX_ARRAY, &entries, txn->error));
    VX_TRY(check_count(txn, entries->size));
    struct writer writer = begin(txn);
    enum vx_code code = VX_OK;
    for (unsigned i = 0; code == VX_OK && i < entries->size; i++) {
        code = vx_expect(&entries->items[i], VX_MAP, txn->error);
        if (code == VX_OK)
            code = write(&writer, &entries->items[i]);
        code = vx_within_item(code, txn->error, "entries", i);
    }
    return end(&writer, write == set_entry ? SET_EACH : REMOVED_EACH, code);
}

enum vx_code vx_cmd_voxel_set(struct vx_txn *txn, const struct vx_value *metadata)
{
    return write_one(txn, metadata, set_entry);
}

enum vx_code vx_cmd_voxel_removed(struct vx_txn *txn, const struct vx_value *metadata)
{
    return write_one(txn, metadata, remove_entry);
}

enum vx_code vx_cmd_voxels_set(struct vx_txn *txn, const struct vx_value *metadata)
{
    return write_each(txn, metadata, set_entry);
}

enum vx_code vx_cmd_voxels_removed(struct vx_txn *txn, const struct vx_value *metadata)
{
    return write_each(txn, metadata, remove_entry);
}

/* A flat array of records of integers, from item `first` on. */
struct flat {
    const char *name;
    const struct vx_value *array;
    unsigned first;
};

struct range {
    int64_t min, max;
};

static enum vx_code check_flat(struct vx_txn *txn, struct flat flat, const struct range *ranges,
                               unsigned width, const char *record)
{
    VX_TRY(vx_spend(txn->work, flat.array->size));
    if ((flat.array->size - flat.first) % width) {
        vx_error_set(txn->error, VX_INVALID, "expected %s, but %u numbers are left over", record,
                     (flat.array->size - flat.first) % width);
        return *flat.name ? vx_within(VX_INVALID, txn->error, flat.name) : VX_INVALID;
    }
    for (unsigned start = flat.first; start < flat.array->size; start += width)
        for (unsigned i = 0; i < width; i++)
            VX_TRY(vx_within_item(vx_expect_int(&flat.array->items[start + i], ranges[i].min,
                                                ranges[i].max, txn->error),
                                  txn->error, flat.name, start + i));
    return VX_OK;
}

static enum vx_code check_cells(struct vx_txn *txn, struct flat cells)
{
    static const struct range ranges[VX_CELL_ITEMS] = {
        {-VX_WORLD_LIMIT, VX_WORLD_LIMIT - 1},
        {-VX_WORLD_LIMIT, VX_WORLD_LIMIT - 1},
        {-VX_WORLD_LIMIT, VX_WORLD_LIMIT - 1},
        {0, VX_MAX_BLOCK_ID},
        {0, VX_MAX_TRANSFORM},
    };
    VX_TRY(check_count(txn, cells.array->size / VX_CELL_ITEMS));
    return check_flat(txn, cells, ranges, VX_CELL_ITEMS,
                      "x, y, z, blockId, transform for each cell");
}

/* `partners` has one for each cell, or is NULL. */
static enum vx_code write_cells(struct vx_txn *txn, struct flat cells, const vx_voxel *partners)
{
    struct writer writer = begin(txn);
    enum vx_code code = VX_OK;
    for (size_t i = 0; code == VX_OK && i < cells.array->size / VX_CELL_ITEMS; i++) {
        const struct vx_value *items = &cells.array->items[cells.first + i * VX_CELL_ITEMS];
        vx_cell cell = vx_cell_of(vx_voxel_of(items[3].integer, items[4].integer), 0);
        if (partners && partners[i])
            cell = vx_merge(cell, partners[i]);
        code = write_cell(&writer, vx_point_in(items), cell, false);
    }
    return end(&writer, PATCHED, code);
}

static enum vx_code read_partners(struct vx_txn *txn, const struct vx_value *list,
                                  const struct vx_value *cells, vx_voxel *partners)
{
    const struct range ranges[VX_PARTNER_ITEMS] = {
        {0, (int64_t)(cells->size / VX_CELL_ITEMS) - 1},
        {1, VX_MAX_BLOCK_ID},
        {0, VX_MAX_TRANSFORM},
    };
    VX_TRY(check_flat(txn, (struct flat){"partners", list, 0}, ranges, VX_PARTNER_ITEMS,
                      "the cell's number, blockId, transform for each partner"));
    for (unsigned i = 0; i < list->size; i += VX_PARTNER_ITEMS) {
        int64_t cell = list->items[i].integer;
        if (partners[cell] || !cells->items[cell * VX_CELL_ITEMS + 3].integer)
            return vx_within_item(vx_fail(txn->error, VX_INVALID, "that cell %s",
                                          partners[cell] ? "has a partner already" : "is removed"),
                                  txn->error, "partners", i);
        partners[cell] = vx_voxel_of(list->items[i + 1].integer, list->items[i + 2].integer);
    }
    return VX_OK;
}

enum vx_code vx_cmd_voxels_patched(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct flat cells = {.name = "cells"};
    const struct vx_value *list = NULL;
    VX_TRY(vx_get(metadata, "cells", VX_REQUIRED, VX_ARRAY, &cells.array, txn->error));
    VX_TRY(vx_get(metadata, "partners", VX_OPTIONAL, VX_ARRAY, &list, txn->error));
    VX_TRY(check_cells(txn, cells));
    if (!list)
        return write_cells(txn, cells, NULL);
    vx_voxel *partners = calloc(cells.array->size / VX_CELL_ITEMS + 1, sizeof *partners);
    if (!partners)
        return vx_out_of_memory(txn->error);
    enum vx_code code = read_partners(txn, list, cells.array, partners);
    if (code == VX_OK)
        code = write_cells(txn, cells, partners);
    free(partners);
    return code;
}

static enum vx_code find_layer(struct vx_txn *txn, const struct vx_value *name)
{
    if (name && name->type == VX_INT) {
        txn->layer = vx_doc_layer_by_handle(txn->doc, name->integer);
        if (!txn->layer || txn->layer->kind != VX_LAYER)
            return vx_fail(txn->error, VX_NOT_FOUND, "no layer has the handle %lld",
                           (long long)name->integer);
        return VX_OK;
    }
    if (!name || name->type != VX_STR)
        return vx_fail(txn->error, VX_INVALID, "expected a layer's id or handle");
    return vx_find_layer(txn->doc, VX_LAYER, vx_value_str(name), &txn->layer, txn->error);
}

enum vx_code vx_cmd_shorthand(struct vx_txn *txn, const struct vx_value *array)
{
    VX_TRY(vx_within_item(find_layer(txn, array->size ? array->items : NULL), txn->error, "", 0));
    struct flat cells = {"", array, 1};
    VX_TRY(check_cells(txn, cells));
    return write_cells(txn, cells, NULL);
}
