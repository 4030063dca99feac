/* Copies the records that some versions reach into new region files. Records that they share stay
 * shared. Compaction and forks are built on it. */
#pragma once

#include "storage/parts.h"

struct vx_copier {
    struct vx_parts *from;
    struct vx_regions target;
    struct vx_region_writer writer;
    struct vx_db *copied; /* As "storage/visited.h" has it. */
    struct vx_buf space;
};

/* Starts in `folder`, which it empties, with the file `first_file`. End it with vx_copier_free,
 * after a failure too. */
enum vx_code vx_copier_open(struct vx_copier *copier, struct vx_parts *from, const char *folder,
                            uint32_t first_file, struct vx_error *error);

/* Copies the version whose root record is at `*address`, and sets that to the copy's. */
enum vx_code vx_copy_root(struct vx_copier *copier, struct vx_address *address,
                          struct vx_work *work);

/* Copies a version that need not be saved. It must have no other owner, and then points into the
 * copy. A copier takes only one such version. */
enum vx_code vx_copy_version(struct vx_copier *copier, struct vx_doc *doc,
                             struct vx_address *address, struct vx_work *work);

/* Removes what is left in its folder. */
void vx_copier_free(struct vx_copier *copier);
