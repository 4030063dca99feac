/* Lays the voxels of one tree of chunks on another, moved and turned. Air is not copied.
 *
 * It costs by the chunks that it writes. Chunks that land whole on nothing are shared, not copied.
 */
#pragma once

#include "doc/transform.h"
#include "doc/work.h"

struct vx_blit {
    struct vx_part *source;
    struct vx_box box;       /* The cells to take, in the source's space. */
    struct vx_motion motion; /* Into the target's space, */
    struct vx_box room;      /* where a voxel outside this is VX_INVALID. */
    bool yields;             /* Voxels go only where the target has air. */
    bool with_attachments; /* Each goes to the chunk that gets most of its own, if that has none. */
};

/* All cells that a tree can hold. */
static inline struct vx_box vx_all_cells(void)
{
    return vx_cells_of(vx_all_keys());
}

/* The source may be the target. A failure may leave the target half done. */
enum vx_code vx_blit(const struct vx_blit *blit, struct vx_part **target, struct vx_work *work);

/* Replaces a tree by the same content under `motion`. A failure changes nothing. */
enum vx_code vx_move_tree(struct vx_part **tree, struct vx_motion motion, struct vx_box room,
                          struct vx_work *work);
