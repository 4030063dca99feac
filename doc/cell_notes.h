/* Notes cells that have changed in one layer: as a command for peers, and their old values for
 * undo. */
#pragma once

#include "doc/cell_list.h"
#include "doc/change.h"

struct vx_cell_notes {
    const struct vx_layer *layer;
    struct vx_change *change; /* Takes the old values. May be NULL. */
    size_t mark, cells_start;
    struct vx_box bounds;
    struct vx_cell_list list;
};

struct vx_cell_notes vx_notes_begin(struct vx_buf *out, const struct vx_layer *layer,
                                    struct vx_change *change);

/* `position` is in the world. */
void vx_notes_add(struct vx_cell_notes *notes, struct vx_point position,
                  const struct vx_cell_write *write);

/* Completes the command, and says whether there is one. */
bool vx_notes_end(struct vx_cell_notes *notes);

/* Takes the command back. Old values that were noted stay. */
void vx_notes_cancel(struct vx_cell_notes *notes);

/* Reads back what was noted of a change that was not `beyond_cells`: visits each shorthand, last
 * first, with the shift and era that its layer had, and its old values. */
struct vx_noted {
    const struct vx_value *shorthand, *old_cells;
    size_t count; /* Of its cells. */
    struct vx_point shift;
    int64_t era;
};

typedef enum vx_code vx_noted_visitor(void *context, const struct vx_noted *noted);

enum vx_code vx_notes_read(const struct vx_value *commands, size_t command_count,
                           const struct vx_value *old_cells, size_t old_cell_count,
                           vx_noted_visitor *visit, void *context, struct vx_error *error);

/* The five items of a cell of it. */
static inline const struct vx_value *vx_noted_cell(const struct vx_noted *noted, size_t cell)
{
    return &noted->shorthand->items[1 + cell * VX_CELL_ITEMS];
}

/* The old values have this many items for a layer that has moved or is in a later era: its shift,
 * and the era. They come before the values of its command. */
#define VX_FRAME_ITEMS 4
