/* A document's parts on disk: saving those that are new, and loading them on demand.
 *
 * A root record is [nextHandle, [[handle, pointer to its fields, pointer to its chunks], ...]].
 */
#pragma once

#include "doc/store.h"
#include "storage/cache.h"
#include "storage/region.h"

struct vx_parts {
    struct vx_stored stored;
    struct vx_regions regions;
    struct vx_cache *cache;
    struct vx_shelf shelf;
    pthread_mutex_t saving;
    /* After a failed save, parts may have stubs that lead nowhere, so no save may follow. */
    struct vx_error failure;
};

/* load.c */
enum vx_code vx_load_part(struct vx_source *source, struct vx_part *stub, struct vx_work *work,
                          struct vx_part **part);

/* Fills an empty document. */
enum vx_code vx_load_root(struct vx_parts *parts, struct vx_address address, struct vx_doc *doc,
                          struct vx_error *error);

/* save.c */
enum vx_code vx_save_root(struct vx_stored *stored, struct vx_doc *doc, struct vx_address *address,
                          struct vx_error *error);
