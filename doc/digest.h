/* A hash of a document's content, which costs only what has changed since it was last taken. */
#pragma once

#include "doc/doc.h"

/* Of everything but the voxels, and of the chunks that `box` touches; NULL stands for all. */
enum vx_code vx_digest(const struct vx_doc *doc, const struct vx_box *box, struct vx_work *work,
                       uint64_t *digest);
