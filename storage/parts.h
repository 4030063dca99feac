/* A document's parts on disk: saving those that are new, and loading them on demand.
 *
 * "storage/root.h" has the record at the top.
 */
#pragma once

#include "doc/store.h"
#include "storage/cache.h"
#include "storage/region.h"

struct vx_parts {
    struct vx_stored stored;
    struct vx_regions regions;
    uint32_t first_file; /* Files before it are left over from a compaction. */
    struct vx_cache *cache;
    struct vx_shelf shelf;
    pthread_mutex_t saving;
    /* Where the running save began, as vx_place_of has it. It may not have written that yet. */
    _Atomic uint64_t unwritten_from;
    /* After a failed save, parts may have stubs that lead nowhere, so no save may follow. */
    struct vx_error failure;
};

static inline uint64_t vx_place_of(uint32_t file, uint64_t offset)
{
    return (uint64_t)file << 32 | offset;
}

/* load.c */
enum vx_code vx_load_part(struct vx_source *source, struct vx_part *stub, struct vx_work *work,
                          struct vx_part **part);

/* Fills an empty document. */
enum vx_code vx_load_root(struct vx_parts *parts, struct vx_address address, struct vx_doc *doc,
                          struct vx_error *error);

/* save.c */
enum vx_code vx_save_root(struct vx_stored *stored, struct vx_doc *doc, struct vx_address *address,
                          struct vx_error *error);
enum vx_code vx_append_leaf(struct vx_region_writer *writer, struct vx_part *leaf,
                            struct vx_address *address, struct vx_work *work);
enum vx_code vx_spill(struct vx_source *source, struct vx_part *tree, struct vx_error *error);
enum vx_code vx_probe_files(struct vx_stored *stored, struct vx_error *error);
