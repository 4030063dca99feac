/* Makes a box of one version of a document as it is in another. */
#pragma once

#include "doc/doc.h"

/* It covers the voxels of every layer in that box of the world, and the objects that lie in it in
 * either version. A layer that only `other` has comes back with what it has in the box. `doc` is
 * owned; after a failure, drop it. */
enum vx_code vx_splice(struct vx_doc *doc, const struct vx_doc *other, struct vx_box box,
                       struct vx_work *work);
