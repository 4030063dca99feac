/* Each opening of a document is an epoch. They tell whether a returning peer's revision lies on
 * this history, or on one that was lost when a backup was put back. */
#pragma once

#include "sync/authority.h"

#define VX_EPOCH_TEXT_BYTES 17

/* Records this opening's epoch, once. It must precede a `welcome` or a revision. */
void vx_epoch_write(struct vx_authority *authority);

void vx_epoch_text(const struct vx_authority *authority, char text[VX_EPOCH_TEXT_BYTES]);

bool vx_can_resume(const struct vx_authority *authority, struct vx_str epoch, uint64_t revision);
