/* The file in which a client's open submits outlive it. */
#pragma once

#include <limits.h>

#include "sync/replica/replica.h"
#include "voxsync.h"

/* Zeroed, it keeps nothing. */
struct vxc_edits_file {
    bool is_open;
    char path[PATH_MAX];
    int lock, file;
    uint64_t size;
    bool is_unsynced;
    struct vx_buf bytes;
};

/* Takes the file for itself, and hands what it holds to a new replica. */
enum voxsync_code vxc_edits_open(struct vxc_edits_file *edits, const char *path,
                                 struct vx_replica *replica, struct voxsync_error *error);

void vxc_edits_close(struct vxc_edits_file *edits);

/* Writes what the replica has to store. With `syncs`, all of it then outlasts a power cut. */
enum voxsync_code vxc_edits_save(struct vxc_edits_file *edits, struct vx_replica *replica,
                                 bool syncs, struct voxsync_error *error);
