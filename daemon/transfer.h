/* An import or an export over HTTP. Its file lies in a folder of its own under DATA/transfers,
 * where `voxsync` reads or writes it. All that waits for the disk or for that program is on a
 * thread. */
#pragma once

#include "daemon/workers.h"
#include "storage/files.h"

#define VX_MAX_IMPORT_BYTES (1U << 30)

struct vx_connection;

struct vx_transfers {
    struct vx_path folder;
    const char *url; /* Of this server. */
    struct vx_workers workers;
    struct vx_transfer *all; /* Until each has cleaned up. */
};

/* Removes what an earlier run has left. End them with vx_workers_stop, after a failure too. */
enum vx_code vx_transfers_start(struct vx_transfers *transfers, uv_loop_t *loop, const char *data,
                                const char *url, struct vx_error *error);

/* Sets the connection's `transfer`. Any failure, now or later, ends its session instead. */
void vx_transfer_begin(struct vx_connection *connection, bool is_import, struct vx_str document,
                       struct vx_str token);

/* Takes a piece of the request's body. The last starts the program. */
void vx_transfer_receive(struct vx_transfer *transfer, struct vx_str piece, bool is_last);

bool vx_transfer_wants_input(const struct vx_transfer *transfer);

struct vx_transfer_output {
    const char *summary; /* Of an import that is done: JSON. */
    /* Of an export: */
    const char *name, *type;
    uint64_t offset, total;
    struct vx_str piece; /* With LWS_PRE bytes in front. Its `bytes` is NULL until there is one. */
};

struct vx_transfer_output vx_transfer_output(const struct vx_transfer *transfer);

/* The piece has been sent. The connection is woken when there is another. */
void vx_transfer_advance(struct vx_transfer *transfer);

/* Stops the program if it runs, and frees the transfer in time. It may be NULL. */
void vx_transfer_end(struct vx_transfer *transfer);

unsigned vx_transfers_count(const struct vx_transfers *transfers);

/* Whether a transfer's program may be calling back with this token. */
bool vx_transfers_use(const struct vx_transfers *transfers, struct vx_str token);
