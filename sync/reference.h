/* A change that does not fit a frame is logged by reference: the version after it is saved, and its
 * entry only says which boxes are stale. */
#pragma once

#include "doc/apply.h"
#include "doc/store.h"

/* Whether the change fits a frame in both spellings. It takes time for a large one. */
enum vx_code vx_change_fits(const struct vx_change *change, struct vx_work *work, bool *fits);

/* Replaces the change's voxel commands by stale boxes. `after` is the version that it made. */
enum vx_code vx_change_to_stale(struct vx_change *change, const struct vx_doc *after,
                                struct vx_work *work);
