#include "doc/cell_writer.h"

#include "doc/tree.h"

struct vx_cell_writer vx_cells_begin(struct vx_txn *txn)
{
    struct vx_buf *out = &txn->change->commands;
    size_t mark = vx_open_array(out);
    vx_put_uint(out, txn->layer->handle);
    return (struct vx_cell_writer){txn, mark, out->size, {.out = out}};
}

static void note_old_cell(struct vx_change *change, vx_cell old)
{
    if (vx_partner(old))
        vx_put_array(&change->old_cells, 2);
    vx_put_uint(&change->old_cells, vx_first(old));
    if (vx_partner(old))
        vx_put_uint(&change->old_cells, vx_partner(old));
    change->old_cell_count++;
}

static bool would_vanish(const struct vx_chunk *chunk, vx_cell cell)
{
    return cell == VX_AIR && chunk->voxels == 1 && !vx_chunk_datum(chunk, VX_ATTACHMENT);
}

static enum vx_code set_in_copy(struct vx_txn *txn, const struct vx_chunk *chunk,
                                struct vx_point local, vx_cell cell)
{
    if (chunk && would_vanish(chunk, cell))
        return vx_tree_put(&txn->layer->chunks, vx_key_of(local), NULL, txn->work);
    VX_TRY(vx_spend(txn->work, VX_COST_PART + (chunk ? VX_COST_VALUE * chunk->data_count : 0U)));
    struct vx_chunk *copy = vx_chunk_copy(chunk);
    enum vx_code code = copy && vx_chunk_set(&copy, vx_index_of(local), cell)
                            ? vx_tree_put(&txn->layer->chunks, vx_key_of(local), copy, txn->work)
                            : vx_out_of_memory(txn->error);
    vx_release(copy);
    return code;
}

static enum vx_code set_in_place(struct vx_txn *txn, struct vx_part **place, unsigned index,
                                 vx_cell cell)
{
    struct vx_chunk *chunk = (struct vx_chunk *)*place;
    if (!vx_chunk_set(&chunk, index, cell))
        return vx_out_of_memory(txn->error);
    *place = &chunk->part;
    return VX_OK;
}

enum vx_code vx_cells_write(struct vx_cell_writer *writer, struct vx_point position, vx_cell cell,
                            bool merge)
{
    struct vx_txn *txn = writer->txn;
    struct vx_point local = vx_sub(position, txn->layer->fields.position);
    unsigned index = vx_index_of(local);
    VX_TRY(vx_spend(txn->work, VX_COST_LOOKUP));
    struct vx_part **place = vx_tree_owned(txn->layer->chunks, vx_key_of(local));
    struct vx_chunk *chunk = place ? (struct vx_chunk *)*place : NULL;
    if (!place)
        VX_TRY(vx_layer_chunk(txn->layer, vx_key_of(local), txn->work, &chunk));

    vx_cell old = vx_chunk_get(chunk, index);
    bool had_data = vx_chunk_datum(chunk, index);
    cell = merge ? vx_merge(old, vx_first(cell)) : cell;
    enum vx_code code = VX_OK;
    if (cell != old)
        code = place && !would_vanish(chunk, cell) ? set_in_place(txn, place, index, cell)
                                                   : set_in_copy(txn, chunk, local, cell);
    if (!place)
        vx_release(chunk);
    if (code == VX_OK && cell != old) {
        vx_cell_list_add(&writer->list, position, cell);
        note_old_cell(txn->change, old);
        txn->change->beyond_cells |= had_data;
    }
    return code;
}

/* The shorthand has no room for partners. */
static void rewrite_as_patch(struct vx_cell_writer *writer)
{
    struct vx_buf *out = writer->list.out, cells = {0};
    vx_buf_append(&cells, out->bytes + writer->cells_start, out->size - writer->cells_start);
    out->size = writer->mark;
    vx_txn_emit(writer->txn, "voxels-patched", 2);
    vx_put_array(vx_key(out, "cells"), writer->list.count * VX_CELL_ITEMS);
    vx_buf_append_str(out, vx_buf_str(&cells));
    out->failed |= cells.failed;
    vx_buf_free(&cells);
    vx_cell_list_end(&writer->list);
}

enum vx_code vx_cells_end(struct vx_cell_writer *writer, enum vx_code code)
{
    if (writer->list.partner_count) {
        rewrite_as_patch(writer);
    } else if (writer->list.count) {
        vx_close_array(writer->list.out, writer->mark, 1 + writer->list.count * VX_CELL_ITEMS);
        writer->txn->change->command_count++;
    } else {
        writer->list.out->size = writer->mark;
    }
    return code;
}
