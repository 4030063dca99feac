/* Goes through the records of a saved version, each before those that it points to. */
#pragma once

#include "doc/doc.h"

struct vx_walk {
    /* To go below a node, it sets `*loaded` to a reference, which the walk releases. */
    enum vx_code (*enter)(struct vx_walk *walk, struct vx_part *stub, struct vx_part **loaded);
    /* Follows once all below a record that `enter` has loaded is done. May be NULL. */
    void (*leave)(struct vx_walk *walk, struct vx_part *stub);
    struct vx_work work;
};

/* `doc` is as vx_load_root gives it. */
enum vx_code vx_walk_version(struct vx_walk *walk, const struct vx_doc *doc);
