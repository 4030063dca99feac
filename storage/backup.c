/* Backs up a data folder while it is served. */
#include "storage/backup.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

#include "storage/assets.h"

enum vx_code vx_backup_sync(int file, const char *path, struct vx_error *error)
{
    if (fdatasync(file) != 0)
        return vx_file_error(error, "sync", path);
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    return VX_OK;
}

struct copying {
    struct vx_backup_run *run;
    struct vx_db *db;
};

static enum vx_code copy_doc(void *context, sqlite3_stmt *row)
{
    const struct copying *copying = context;
    const char *name = (const char *)sqlite3_column_text(row, 1);
    if (!name)
        return vx_out_of_memory(copying->run->work->error);
    copying->run->backup->docs++;
    VX_TRY(vx_backup_check_history(copying->db, name, copying->run->work));
    VX_TRY(vx_check_assets(copying->db, vx_column_number(row, 0), copying->run->work));
    return vx_backup_copy_regions(copying->run, copying->db, vx_column_number(row, 0));
}

static enum vx_code copy_docs(struct vx_backup_run *run, struct vx_db *db)
{
    struct vx_error *error = run->work->error;
    VX_TRY(vx_db_check(db, error));
    VX_TRY(vx_backup_content(db, &run->content, error));
    /* A server on the backup purges those that are unborn or have lost their name. */
    return vx_db_query(
        db, "SELECT number, name FROM docs WHERE name IS NOT NULL AND NOT unborn ORDER BY number",
        VX_NO_ARGUMENTS, copy_doc, &(struct copying){run, db}, error);
}

static enum vx_code copy_all(struct vx_backup_run *run)
{
    struct vx_db *db = NULL;
    VX_TRY(vx_backup_copy_index(run));
    VX_TRY(vx_db_open(run->draft_index.text, false, &db, run->work->error));
    /* The draft is gone by the time that an admin reads of damage, and has it from the source. */
    db->path = run->source->index.path.text;
    enum vx_code code = copy_docs(run, db);
    vx_db_close(db);
    return code;
}

static enum vx_code remove_file(const struct vx_backup_run *run, const char *name)
{
    struct vx_path path = vx_path(run->backup->folder, "%s", name);
    return unlink(path.text) == 0 || errno == ENOENT
               ? VX_OK
               : vx_file_error(run->work->error, "remove", path.text);
}

static enum vx_code commit(const struct vx_backup_run *run)
{
    struct vx_error *error = run->work->error;
    VX_TRY(vx_backup_copy_secret(run));
    /* SQLite would apply what is left of the earlier index's WAL to the new one. */
    VX_TRY(remove_file(run, "index.sqlite-wal"));
    VX_TRY(remove_file(run, "index.sqlite-shm"));
    VX_TRY(vx_backup_mark(run));
    VX_TRY(vx_backup_move_drafts_in(run));
    if (rename(run->draft_index.text, run->index.text) != 0)
        return vx_file_error(error, "create", run->index.text);
    VX_TRY(vx_sync_folder(run->backup->folder, error));
    return remove_file(run, "client.json");
}

static enum vx_code back_up(struct vx_backup_run *run)
{
    VX_TRY(vx_remove_folder(run->drafts.text, run->work->error));
    VX_TRY(vx_make_folder(run->drafts.text, run->work->error));
    pthread_rwlock_rdlock(&run->source->removing);
    enum vx_code code = copy_all(run);
    pthread_rwlock_unlock(&run->source->removing);
    VX_TRY(code);
    VX_TRY(commit(run));
    return vx_backup_remove_unneeded(run);
}

enum vx_code vx_store_back_up(struct vx_store *store, struct vx_backup *backup,
                              struct vx_work *work)
{
    struct vx_folder *source = (struct vx_folder *)store;
    struct vx_backup_run run = {.source = source,
                                .backup = backup,
                                .work = work,
                                .regions = vx_path(backup->folder, "regions"),
                                .drafts = vx_path(backup->folder, "drafts"),
                                .index = vx_path(backup->folder, "index.sqlite"),
                                .draft_index = vx_path(backup->folder, "drafts/index.sqlite"),
                                .lock = -1};
    struct vx_path inner = source->regions;
    snprintf(run.data.text, sizeof run.data.text, "%s", dirname(inner.text));
    enum vx_code code = vx_backup_claim(&run);
    if (code == VX_OK) {
        struct vx_error ignored;
        code = back_up(&run);
        vx_remove_folder(run.drafts.text, &ignored);
    }
    if (run.lock >= 0)
        close(run.lock);
    vx_buf_free(&run.files);
    return code;
}
