/* Notes cells that have changed in one layer: as a command for peers, and their old values for
 * undo. */
#pragma once

#include "doc/cell_list.h"
#include "doc/change.h"

struct vx_cell_notes {
    const struct vx_layer *layer;
    struct vx_change *change; /* Takes the old values. May be NULL. */
    size_t mark, cells_start;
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

/* The old values have this many items for a layer that has moved or is in a later era: its shift,
 * and the era. They come before the values of its command. */
#define VX_FRAME_ITEMS 4
