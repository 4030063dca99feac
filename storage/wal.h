/* Copies SQLite's write-ahead log into the database on a thread of its own. Left to SQLite, that
 * stalls a commit for milliseconds. */
#pragma once

#include <pthread.h>

#include "storage/db.h"

struct vx_wal {
    struct vx_db *db; /* The thread's own connection. */
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t asked;
    enum {
        VX_WAL_IDLE,
        VX_WAL_COPYING,
        VX_WAL_COPIED,
        VX_WAL_STOPPING,
    } state;
    int pages_copied;
};

/* Watches the commits of `writer`. */
enum vx_code vx_wal_start(struct vx_wal *wal, struct vx_db *writer, struct vx_error *error);

/* Also takes a zeroed one. */
void vx_wal_stop(struct vx_wal *wal);
