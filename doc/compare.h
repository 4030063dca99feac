/* Measures how two versions of a document differ. It costs what differs. */
#pragma once

#include "doc/doc.h"

struct vx_difference {
    uint64_t cells;       /* By their places in the layer, which a move does not change. */
    struct vx_box bounds; /* Of those, in the world of the later version. */
    uint64_t others;      /* Entries, and 1 for the layer's fields. */
};

/* One of the two may be NULL. */
enum vx_code vx_compare_layers(const struct vx_layer *before, const struct vx_layer *after,
                               struct vx_work *work, struct vx_difference *difference);

/* Writes the array `changes` of docs/requests.md: an item for each layer and list that differs. */
enum vx_code vx_put_changes(struct vx_buf *out, const struct vx_doc *before,
                            const struct vx_doc *after, struct vx_work *work);
