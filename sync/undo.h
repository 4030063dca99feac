/* Takes back one step of a peer, from what the log has of it. */
#pragma once

#include "doc/carry.h"
#include "doc/store.h"

/* The step ends with the revision `*top`, which must be durable. That becomes the revision below
 * the step. Blocks. */
enum vx_code vx_undo_step(struct vx_stored *stored, uint64_t *top, struct vx_carry *carry);
