/* The store in a data folder: an SQLite index and region files. docs/storage.md has the formats. */
#pragma once

#include "doc/store.h"

/* The daemon's files that a backup carries. */
#define VX_SECRET_FILE "secret"
#define VX_RETIRED_FILE "retired.json"

/* Creates the folder if need be, and locks it against other servers. Parts that were read stay in
 * memory up to `cache_bytes`. */
enum vx_code vx_storage_open(const char *folder, size_t cache_bytes, struct vx_store **store,
                             struct vx_error *error);

/* Opens a folder for one thread that only reads, as it is at this moment. Unless a server has it,
 * which `is_served` tells, none can start until it is closed. */
enum vx_code vx_storage_view(const char *folder, size_t cache_bytes, struct vx_store **store,
                             bool *is_served, struct vx_error *error);

/* Why the opening could not remove what an earlier server has left behind, or NULL. */
const struct vx_error *vx_storage_trouble(const struct vx_store *store);

/* All its documents must be closed. */
void vx_storage_close(struct vx_store *store);
