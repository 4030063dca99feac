/* Applies a submit's commands to a document, wholly or not at all. */
#pragma once

#include "doc/change.h"

/* `*doc` may be replaced by a copy. After a failure it has the content that it had before. */
enum vx_code vx_apply(struct vx_doc **doc, const struct vx_value *commands, size_t count,
                      struct vx_change *change, struct vx_work *work);

/* The same for commands as applied. Unless their change was `by_reference`, they make it again. */
enum vx_code vx_reapply(struct vx_doc **doc, const struct vx_value *commands, size_t count,
                        struct vx_change *change, struct vx_work *work);

/* Whether a command as applied, or one of its effects, concerns nothing but voxels. */
bool vx_is_voxel_command(const struct vx_value *command);
