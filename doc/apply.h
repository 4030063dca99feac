/* Applies a submit's commands to a document, wholly or not at all. */
#pragma once

#include "doc/doc.h"

/* What a submit did. Zeroed, it is ready for use, and it may be used again after vx_change_reset.
 */
struct vx_change {
    struct vx_buf commands; /* As applied, one MessagePack value after the other. */
    uint32_t command_count; /* 0 if nothing changed. */

    /* Unless `beyond_cells`, the change only wrote plain cells, and these are the values that it
     * replaced, in the order of `commands`: each a voxel, or [voxel, partner]. */
    struct vx_buf old_cells;
    uint32_t old_cell_count;
    bool beyond_cells;

    struct vx_doc *before; /* The document as it was. NULL after a change to a single cell. */
};

/* `*doc` may be replaced by a copy. After a failure it has the content that it had before. Applying
 * `change->commands` to the earlier content gives the same result. */
enum vx_code vx_apply(struct vx_doc **doc, const struct vx_value *commands, size_t count,
                      struct vx_change *change, struct vx_work *work);

/* Takes back a change that has a `before`, and resets it. */
void vx_change_revert(struct vx_change *change, struct vx_doc **doc);

void vx_change_reset(struct vx_change *change);
void vx_change_free(struct vx_change *change);

/* Whether a command, as applied, concerns nothing but voxels. */
bool vx_is_voxel_command(const struct vx_value *command);
