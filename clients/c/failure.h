/* Fills in the library's public errors. */
#pragma once

#include "sync/replica/replica.h"
#include "voxsync.h"

/* Returns from the calling function unless `call` gives VOXSYNC_OK. */
#define VXC_TRY(call)                                                                              \
    do {                                                                                           \
        enum voxsync_code tried = (call);                                                          \
        if (tried != VOXSYNC_OK)                                                                   \
            return tried;                                                                          \
    } while (0)

/* Fills in `error` and gives `code`. */
#define vxc_fail(error, code, ...) (vxc_error_set(error, code, __VA_ARGS__), code)

#define vxc_out_of_memory(error) vxc_fail(error, VOXSYNC_BUSY, "out of memory")

__attribute__((format(printf, 3, 4))) void
vxc_error_set(struct voxsync_error *error, enum voxsync_code code, const char *format, ...);

/* Between the replica's terms and the library's. */
struct vx_cause vxc_cause_of(const struct voxsync_error *error);
enum voxsync_code vxc_tell_cause(const struct vx_cause *cause, struct voxsync_error *error);

/* Passes on what a call into doc/ or the replica gave. */
enum voxsync_code vxc_tell(enum vx_code code, const struct vx_error *fault,
                           struct voxsync_error *error);

/* Reports that what the server sent could not be read, for the reason in `fault`. */
void vxc_blame_server(struct voxsync_error *error, const struct vx_error *fault);

/* Takes over the `code` and `message` of a map from the server. */
enum vx_code vxc_read_error(const struct vx_value *map, struct voxsync_error *out,
                            struct vx_error *fault);
