/* Spells the difference between two versions of a document as simple commands: what layers and
 * entries now are, the cells that changed if they are few, and else the boxes that are stale. */
#pragma once

#include "doc/change.h"

/* A submit's effects list at most this many cells. */
#define VX_FEW_CELLS 4096

/* Effects of more bytes than this are cut short, and of no use to the caller. */
#define VX_MAX_EFFECTS_BYTES (1 << 20)

struct vx_effects {
    struct vx_buf *out;
    struct vx_work *work;
    struct vx_change *change; /* Takes the footprints and the old values. May be NULL. */
    size_t cells_left;
    uint32_t count, stale_count; /* Of the commands written. */
    bool beyond_cells;
};

enum vx_code vx_put_effects(struct vx_effects *effects, const struct vx_doc *before,
                            const struct vx_doc *after);

/* Those of one layer. `before` is NULL if it is new. */
enum vx_code vx_put_layer_effects(struct vx_effects *effects, const struct vx_layer *before,
                                  const struct vx_layer *after);

/* Ends the command that starts at `mark` of the change's commands with the pair `effects`, or takes
 * it back if there are none. */
enum vx_code vx_end_with_effects(struct vx_change *change, size_t mark, const struct vx_doc *before,
                                 const struct vx_doc *after, struct vx_work *work);

/* Adds the effects to the change as commands of their own, without listing cells. */
enum vx_code vx_add_bare_effects(struct vx_change *change, const struct vx_doc *before,
                                 const struct vx_doc *after, struct vx_work *work);

/* effects_voxels.c: those of a layer whose chunks were `before`. */
enum vx_code vx_put_voxel_effects(struct vx_effects *effects, struct vx_part *before,
                                  const struct vx_layer *after);

/* effects_entries.c. `layer` is that of the objects, else NULL. */
enum vx_code vx_put_entry_effects(struct vx_effects *effects, enum vx_list_kind kind,
                                  const struct vx_layer *layer, const struct vx_table *before,
                                  const struct vx_table *after);

/* Counts a command that is not about cells, and gives the buffer for it. */
static inline struct vx_buf *vx_effect(struct vx_effects *effects)
{
    effects->count++;
    effects->beyond_cells = true;
    return effects->out;
}
