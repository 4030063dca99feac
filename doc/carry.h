/* Carries the difference between two versions of a document over to a third, later one.
 *
 * From the version after a step to the one before it, that undoes the step. It spares later work: a
 * cell, field or entry that no longer is as `from` has it is left alone, and so is a layer that
 * others have built in, or a block that they have built with. Cells are followed through moves and
 * rebases of their layer.
 */
#pragma once

#include "doc/change.h"
#include "doc/compare.h"

struct vx_carry {
    struct vx_doc *doc; /* Owned. After a failure, drop it. */
    struct vx_work *work;
    /* Overwrites later work. What cannot be carried over at all is then a VX_CONFLICT. */
    bool forces;
    /* As for a rollback, which may be repeated: a removed layer comes back even if its id is taken,
     * and a cell or a layer's field that is back already is not counted as left alone. */
    bool recovers;
    struct vx_buf claims; /* Of struct vx_claim. End them with vx_claims_free. */

    uint64_t left_alone;
    /* With a `present`: how many of those are cells in `box`, as their layer is placed there. */
    uint64_t left_in_box;
    const struct vx_doc *present;
    struct vx_box box;
};

enum vx_code vx_carry_change(struct vx_carry *carry, struct vx_doc *from, struct vx_doc *to);

/* carry_voxels.c: drops the chunks that two versions share, which changes nothing of what carrying
 * or claiming them does, unless by force. After a failure, release both. */
enum vx_code vx_carry_narrow(struct vx_doc **from, struct vx_doc **to, struct vx_work *work);

/* carry_cells.c: undoes a change that was not `beyond_cells`, from its commands and old cells. */
enum vx_code vx_carry_back_cells(struct vx_carry *carry, const struct vx_value *commands,
                                 size_t command_count, const struct vx_value *old_cells,
                                 size_t old_cell_count);

/* Claims: an edit that is not undone keeps the cells which hold what it wrote from the earlier
 * steps that are. Edits and steps must come newest first. */

/* carry_cells.c: for an edit that was not `beyond_cells`. */
enum vx_code vx_claim_cells(struct vx_carry *carry, const struct vx_value *commands,
                            size_t command_count, const struct vx_value *old_cells,
                            size_t old_cell_count);

/* carry_claims.c: for any edit, in one layer; quickest if narrowed. `spots` is a box of the world
 * less its shift. */
enum vx_code vx_claim_change(struct vx_carry *carry, const struct vx_doc *before,
                             const struct vx_doc *after, uint32_t handle, struct vx_box spots);
void vx_claims_free(struct vx_carry *carry);

/* The rest is for the files that share the work. */

/* Notes `count` things that cannot be carried over, as the `noun` called `id` has `fate`. */
enum vx_code vx_carry_clash(struct vx_carry *carry, uint64_t count, const char *noun,
                            struct vx_str id, const char *fate);

/* Counts spared cells towards `left_in_box`: of several, as many as may lie there. */
void vx_carry_locate(struct vx_carry *carry, struct vx_footprint where, uint64_t cells);

/* Finds and locates what is spared if none of a layer's change is carried over. */
enum vx_code vx_carry_lost(struct vx_carry *carry, const struct vx_layer *from,
                           const struct vx_layer *to, struct vx_difference *lost);

/* Whether a removed layer can come back although `holder` has its id. */
bool vx_carry_recovers(const struct vx_carry *carry, const struct vx_layer *layer,
                       const struct vx_layer *holder);

/* carry_voxels.c: takes a tree from the space of one anchor to that of another. */
enum vx_code vx_carry_align(struct vx_carry *carry, struct vx_part **tree, struct vx_point from,
                            struct vx_point to);

/* carry_voxels.c: the voxels of a layer, and `*position`, which is that of `layer` so far. */
enum vx_code vx_carry_voxels(struct vx_carry *carry, struct vx_layer *layer,
                             const struct vx_layer *from, const struct vx_layer *to,
                             struct vx_point *position);

/* carry_moves.c: takes the moves that could be carried over only by half out of two owned versions.
 */
enum vx_code vx_hold_moves(struct vx_carry *carry, struct vx_doc *from, struct vx_doc *to);

/* carry_uses.c: takes the entries that are to go, but have more uses than in `to`, out of the owned
 * `from`, so that they stay. */
enum vx_code vx_hold_used(struct vx_carry *carry, enum vx_list_kind kind, struct vx_doc *from,
                          const struct vx_doc *to);

/* carry_entries.c */
enum vx_code vx_carry_entries(struct vx_carry *carry, enum vx_list_kind kind,
                              struct vx_table *table, const struct vx_table *from,
                              const struct vx_table *to);

/* carry_claims.c */
struct vx_claim {
    struct vx_layer cells; /* Any voxel marks a claimed cell. Its shift is 0. */
    bool is_removed;       /* By an edit that stands. */
};

/* The claim on a layer, or NULL. It moves when another is opened. */
struct vx_claim *vx_claim_on(const struct vx_carry *carry, uint32_t handle);

/* Finds or adds it, and gives it the layer's anchor. */
enum vx_code vx_claim_open(struct vx_carry *carry, const struct vx_layer *layer,
                           struct vx_claim **claim);

/* `position` is in the world. */
enum vx_code vx_claim_cell(struct vx_carry *carry, const struct vx_layer *layer,
                           struct vx_point position);
enum vx_code vx_is_claimed(const struct vx_carry *carry, const struct vx_layer *layer,
                           struct vx_point position, bool *is_claimed);
