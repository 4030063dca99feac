/* Carries the difference between two versions of a document over to a third, later one.
 *
 * From the version after a step to the one before it, that undoes the step. It spares later work: a
 * cell, field or entry that no longer is as `from` has it is left alone, and so is a layer that
 * others have built in. Cells are followed through moves and rebases of their layer.
 */
#pragma once

#include "doc/doc.h"

struct vx_carry {
    struct vx_doc *doc; /* Owned. After a failure, drop it. */
    struct vx_work *work;
    /* Overwrites later work. What cannot be carried over at all is then a VX_CONFLICT. */
    bool forces;
    uint64_t left_alone;
};

enum vx_code vx_carry_change(struct vx_carry *carry, struct vx_doc *from, struct vx_doc *to);

/* carry_cells.c: undoes a change that was not `beyond_cells`, from its commands and old cells. */
enum vx_code vx_carry_back_cells(struct vx_carry *carry, const struct vx_value *commands,
                                 size_t command_count, const struct vx_value *old_cells,
                                 size_t old_cell_count);

/* The rest is for the files that share the work. */

/* Notes `count` things that cannot be carried over, as the `noun` called `id` has `fate`. */
enum vx_code vx_carry_clash(struct vx_carry *carry, uint64_t count, const char *noun,
                            struct vx_str id, const char *fate);

/* carry_voxels.c: the voxels of a layer, and `*position`, which is that of `layer` so far. */
enum vx_code vx_carry_voxels(struct vx_carry *carry, struct vx_layer *layer,
                             const struct vx_layer *from, const struct vx_layer *to,
                             struct vx_point *position);

/* carry_moves.c: takes the moves that could be carried over only by half out of two owned versions.
 */
enum vx_code vx_hold_moves(struct vx_carry *carry, struct vx_doc *from, struct vx_doc *to);

/* carry_entries.c */
enum vx_code vx_carry_entries(struct vx_carry *carry, enum vx_list_kind kind,
                              struct vx_table *table, const struct vx_table *from,
                              const struct vx_table *to);
