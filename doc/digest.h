/* A hash of a document's content, which costs only what has changed since it was last taken. */
#pragma once

#include "doc/area.h"

/* Of everything but the voxels, and of the chunks that `area` holds; NULL stands for all. */
enum vx_code vx_digest(const struct vx_doc *doc, const struct vx_area *area, struct vx_work *work,
                       uint64_t *digest);

#define VX_DIGEST_DIGITS 16

/* As the protocol spells it. */
void vx_spell_digest(uint64_t digest, char text[VX_DIGEST_DIGITS + 1]);
