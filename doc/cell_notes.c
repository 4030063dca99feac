#include "doc/cell_notes.h"

#include "doc/announce.h"

struct vx_cell_notes vx_notes_begin(struct vx_buf *out, const struct vx_layer *layer,
                                    struct vx_change *change)
{
    size_t mark = vx_open_array(out);
    vx_put_uint(out, layer->handle);
    return (struct vx_cell_notes){layer, change, mark, out->size, .list = {.out = out}};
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
    notes->bounds = vx_box_union(notes->bounds, vx_cube(position, 1));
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
    if (notes->change)
        vx_change_tread(notes->change, notes->layer, notes->bounds);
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

struct reading {
    const struct vx_value *old_cells;
    size_t left; /* They are used up from the end. */
    vx_noted_visitor *visit;
    void *context;
    struct vx_error *error;
};

static enum vx_code read_shorthand(struct reading *reading, const struct vx_value *command)
{
    static const enum vx_type frame[VX_FRAME_ITEMS] = {VX_INT, VX_INT, VX_INT, VX_INT};
    struct vx_noted noted = {.shorthand = command, .count = command->size / VX_CELL_ITEMS};
    if (command->type != VX_ARRAY || command->size % VX_CELL_ITEMS != 1 ||
        noted.count > reading->left)
        return vx_fail(reading->error, VX_STORAGE,
                       "the log's old values do not match their revision");
    reading->left -= noted.count;
    noted.old_cells = &reading->old_cells[reading->left];
    if (reading->left && vx_value_has_shape(noted.old_cells - 1, frame, VX_FRAME_ITEMS)) {
        noted.shift = vx_point_in(noted.old_cells[-1].items);
        noted.era = noted.old_cells[-1].items[3].integer;
        reading->left--;
    }
    return reading->visit(reading->context, &noted);
}

static enum vx_code read_all(struct reading *reading, const struct vx_value *commands, size_t count)
{
    while (count--) {
        const struct vx_value *effects = vx_field(&commands[count], "effects");
        VX_TRY(effects && effects->type == VX_ARRAY
                   ? read_all(reading, effects->items, effects->size)
                   : read_shorthand(reading, &commands[count]));
    }
    return VX_OK;
}

enum vx_code vx_notes_read(const struct vx_value *commands, size_t command_count,
                           const struct vx_value *old_cells, size_t old_cell_count,
                           vx_noted_visitor *visit, void *context, struct vx_error *error)
{
    return read_all(&(struct reading){old_cells, old_cell_count, visit, context, error}, commands,
                    command_count);
}
