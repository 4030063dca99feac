/* Describes everything in a document but its voxels, for a `state`. */
#pragma once

#include "doc/doc.h"

/* How far a description has come. Zeroed, it is at the start. */
struct vx_describing {
    uint32_t layer;
    bool done;
};

/* Appends the next `document` map. It ends with the item that takes it past `bytes`. */
void vx_describe(const struct vx_doc *doc, struct vx_describing *at, size_t bytes,
                 struct vx_buf *out);
