/* Describes everything in a document but its voxels, for a `state`. */
#pragma once

#include "doc/doc.h"

/* How far a description has come. Zeroed, it is at the start. */
struct vx_describing {
    uint32_t layer, list;
    uint32_t place; /* In the objects of that layer, or in that list. */
    bool done;
};

/* Appends the next `document` map. It ends with the item that takes it past `bytes`. After a
 * failure `at` is as it was. */
enum vx_code vx_describe(const struct vx_doc *doc, struct vx_describing *at, size_t bytes,
                         struct vx_buf *out, struct vx_work *work);

/* Appends one of the document's layers, of any kind, as `info` has it. */
enum vx_code vx_describe_layer(const struct vx_doc *doc, const struct vx_layer *layer,
                               struct vx_buf *out, struct vx_work *work);
