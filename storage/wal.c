#include "storage/wal.h"

enum {
    PAGES_PER_COPY = 4096
};

/* A failure leaves the pages in the log, where they are safe, for the next try. */
static void copy_pages(sqlite3 *sqlite)
{
    sqlite3_wal_checkpoint_v2(sqlite, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
}

static void *copy_when_asked(void *context)
{
    struct vx_wal *wal = context;
    pthread_mutex_lock(&wal->mutex);
    while (wal->state != VX_WAL_STOPPING) {
        if (wal->state != VX_WAL_COPYING) {
            pthread_cond_wait(&wal->asked, &wal->mutex);
            continue;
        }
        pthread_mutex_unlock(&wal->mutex);
        copy_pages(wal->db->sqlite);
        copy_pages(wal->db->sqlite); /* Those that came during the first, longer pass. */
        pthread_mutex_lock(&wal->mutex);
        if (wal->state == VX_WAL_COPYING)
            wal->state = VX_WAL_COPIED;
    }
    pthread_mutex_unlock(&wal->mutex);
    return NULL;
}

static int on_commit(void *context, sqlite3 *writer, const char *database, int pages)
{
    (void)database;
    struct vx_wal *wal = context;
    pthread_mutex_lock(&wal->mutex);
    if (pages < wal->pages_copied)
        wal->pages_copied = 0;
    if (wal->state == VX_WAL_COPIED) {
        /* The log starts over only if a writer finds all of it copied. Under load that never
         * happens by itself, so the writer copies the last few pages. */
        if (pages >= PAGES_PER_COPY)
            copy_pages(writer);
        wal->pages_copied = pages;
        wal->state = VX_WAL_IDLE;
    } else if (wal->state == VX_WAL_IDLE && pages - wal->pages_copied >= PAGES_PER_COPY) {
        wal->state = VX_WAL_COPYING;
        pthread_cond_signal(&wal->asked);
    }
    pthread_mutex_unlock(&wal->mutex);
    return SQLITE_OK;
}

enum vx_code vx_wal_start(struct vx_wal *wal, struct vx_db *writer, struct vx_error *error)
{
    *wal = (struct vx_wal){.mutex = PTHREAD_MUTEX_INITIALIZER, .asked = PTHREAD_COND_INITIALIZER};
    VX_TRY(vx_db_open(writer->path, false, &wal->db, error));
    /* A connection learns of the log by reading. */
    enum vx_code code = vx_db_script(wal->db, "PRAGMA user_version", error);
    if (code == VX_OK && pthread_create(&wal->thread, NULL, copy_when_asked, wal) != 0)
        code = vx_fail(error, VX_BUSY, "cannot start a thread");
    if (code == VX_OK) {
        sqlite3_wal_hook(writer->sqlite, on_commit, wal);
    } else {
        vx_db_close(wal->db);
        wal->db = NULL;
    }
    return code;
}

void vx_wal_stop(struct vx_wal *wal)
{
    if (!wal->db)
        return;
    pthread_mutex_lock(&wal->mutex);
    wal->state = VX_WAL_STOPPING;
    pthread_cond_signal(&wal->asked);
    pthread_mutex_unlock(&wal->mutex);
    pthread_join(wal->thread, NULL);
    vx_db_close(wal->db);
}
