#include "doc/cell_notes.h"

#include "doc/announce.h"

struct vx_cell_notes vx_notes_begin(struct vx_buf *out, const struct vx_layer *layer,
                                    struct vx_change *change)
{
    size_t mark = vx_open_array(out);
    vx_put_uint(out, layer->handle);
    return (struct vx_cell_notes){layer, change, mark, out->size, {.out = out}};
}

static void note_frame(struct vx_change *change, const struct vx_layer *layer)
{
    if (!layer->era && vx_point_equal(layer->fields.position, layer->anchor))
        return;
    vx_put_array(&change->old_cells, VX_FRAME_ITEMS);
    vx_put_coordinates(&change->old_cells, vx_layer_shift(layer));
    vx_put_uint(&change->old_cells, layer->era);
    change->old_cell_count++;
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

void vx_notes_add(struct vx_cell_notes *notes, struct vx_point position,
                  const struct vx_cell_write *write)
{
    if (notes->change) {
        if (!notes->list.count)
            note_frame(notes->change, notes->layer);
        note_old_cell(notes->change, write->old);
        notes->change->beyond_cells |= write->had_data || vx_partner(write->cell);
    }
    vx_cell_list_add(&notes->list, position, write->cell);
}

/* The shorthand has no room for partners. */
static void rewrite_as_patch(struct vx_cell_notes *notes)
{
    struct vx_buf *out = notes->list.out, cells = {0};
    if (!out->failed)
        vx_buf_append(&cells, out->bytes + notes->cells_start, out->size - notes->cells_start);
    out->size = notes->mark;
    vx_put_command(out, "voxels-patched", notes->layer, 2, 0);
    vx_put_array(vx_key(out, "cells"), notes->list.count * VX_CELL_ITEMS);
    vx_buf_append_str(out, vx_buf_str(&cells));
    out->failed |= cells.failed;
    vx_buf_free(&cells);
    vx_cell_list_end(&notes->list);
}

bool vx_notes_end(struct vx_cell_notes *notes)
{
    if (notes->list.partner_count)
        rewrite_as_patch(notes);
    else if (notes->list.count)
        vx_close_array(notes->list.out, notes->mark, 1 + notes->list.count * VX_CELL_ITEMS);
    else
        vx_notes_cancel(notes);
    return notes->list.count;
}

void vx_notes_cancel(struct vx_cell_notes *notes)
{
    vx_buf_free(&notes->list.partners);
    notes->list.out->size = notes->mark;
}
