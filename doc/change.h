/* What a submit did to a document. */
#pragma once

#include "doc/doc.h"

/* Where a change wrote cells of a layer. */
struct vx_footprint {
    uint32_t handle;
    struct vx_point shift; /* Of the layer, then. */
    struct vx_box box;     /* In the world, then. */
};

/* The handle of a footprint in which a whole layer came into view or left it. No layer has it. */
#define VX_VIEW 0

/* The commands that all go out as the shorthand, and NULL. */
extern const char *const vx_plain_actions[];

/* Zeroed, it is ready for use, and it may be used again after vx_change_reset. */
struct vx_change {
    struct vx_buf commands; /* As applied, one MessagePack value after the other. */
    uint32_t command_count; /* 0 if nothing changed. */

    /* For peers that work nothing out themselves: [the number of a command, its effects], for each
     * that writes voxels without listing them. */
    struct vx_buf effects;

    /* Unless `beyond_cells`, the change only wrote unmerged cells, and these are the values that
     * it replaced, in the order of `commands`: each a voxel or [voxel, partner] (cell_notes.h). */
    struct vx_buf old_cells;
    uint32_t old_cell_count;
    bool beyond_cells;

    struct vx_buf footprints; /* Of struct vx_footprint. */
    unsigned plain_actions;   /* A bit for each of vx_plain_actions that changed something. */

    bool by_reference;   /* `commands` do not suffice to make the change again. */
    size_t listed_cells; /* In effects. */

    /* Of struct vx_plot: what it generated that could have been generated before it. */
    struct vx_buf plots;

    struct vx_doc *before; /* The document as it was. NULL after a change to a single cell. */
};

/* Notes that cells were written in a box of the world. */
void vx_change_tread(struct vx_change *change, const struct vx_layer *layer, struct vx_box box);

/* The same for all that a layer has. */
enum vx_code vx_change_tread_all(struct vx_change *change, const struct vx_layer *layer,
                                 struct vx_work *work);

/* Notes where the world shows each version of a layer that was moved, hidden or shown. `after` is
 * NULL if it was removed. */
enum vx_code vx_change_tread_view(struct vx_change *change, const struct vx_layer *before,
                                  const struct vx_layer *after, struct vx_work *work);

/* Starts a change that the caller makes to `*doc`, which is then owned. vx_change_end follows,
 * after a failure too. */
enum vx_code vx_change_begin(struct vx_change *change, struct vx_doc **doc, struct vx_work *work);

/* Describes what the caller did as one command, {action, effects}, or takes it back if `code` is a
 * failure. Gives the outcome. */
enum vx_code vx_change_end(struct vx_change *change, struct vx_doc **doc, const char *action,
                           enum vx_code code, struct vx_work *work);

/* Takes the change back if `code` is a failure or memory ran out, or if it is empty. */
enum vx_code vx_change_conclude(struct vx_change *change, struct vx_doc **doc, enum vx_code code,
                                struct vx_error *error);

/* Makes room for another spelling of the same change, which is then by reference. */
void vx_change_forget_commands(struct vx_change *change);

void vx_change_reset(struct vx_change *change);
void vx_change_free(struct vx_change *change);
