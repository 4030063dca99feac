/* Copies the index for a backup, and checks the copy. */
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include <xxhash.h>

#include "storage/backup.h"

enum {
    STEP_PAGES = 1024
};

static enum vx_code copy_pages(struct vx_backup_run *run, struct vx_db *from, struct vx_db *to)
{
    struct vx_error *error = run->work->error;
    /* This read fixes the view. Without one, each commit would make SQLite start over. */
    VX_TRY(vx_db_run(from, "SELECT 1 FROM docs LIMIT 1", VX_NO_ARGUMENTS, error));
    VX_TRY(vx_db_script(to, "PRAGMA journal_mode = OFF", error));
    sqlite3_backup *copy = sqlite3_backup_init(to->sqlite, "main", from->sqlite, "main");
    if (!copy)
        return vx_db_error(to, error);
    int status = SQLITE_OK;
    enum vx_code code = VX_OK;
    while (status == SQLITE_OK && (code = vx_spend(run->work, VX_COST_PART)) == VX_OK)
        status = sqlite3_backup_step(copy, STEP_PAGES);
    sqlite3_backup_finish(copy);
    VX_TRY(code);
    if (status == SQLITE_IOERR_DATA)
        return vx_db_refused_page(from, error);
    if (status != SQLITE_DONE)
        return vx_fail(error, VX_STORAGE, "cannot copy %s to %s: %s", from->path, to->path,
                       sqlite3_errstr(status));
    return VX_OK;
}

static enum vx_code copy_view(struct vx_backup_run *run)
{
    struct vx_index *index = &run->source->index;
    struct vx_db *from = NULL, *to = NULL;
    VX_TRY(vx_db_open(run->draft_index.text, false, &to, run->work->error));
    enum vx_code code = vx_index_borrow(index, &from, run->work->error);
    if (code == VX_OK)
        code = vx_index_give_back(index, from, copy_pages(run, from, to));
    vx_db_close(to);
    return code;
}

enum vx_code vx_backup_copy_index(struct vx_backup_run *run)
{
    const char *path = run->draft_index.text;
    int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return vx_file_error(run->work->error, "create", path);
    enum vx_code code = copy_view(run);
    if (code == VX_OK)
        code = vx_backup_sync(file, path, run->work->error);
    if (code == VX_OK)
        run->backup->copied_bytes += (uint64_t)lseek(file, 0, SEEK_END);
    close(file);
    return code;
}

struct checking {
    struct vx_db *db;
    struct vx_work *work;
    uint64_t reached; /* The last revision that the log has had. */
};

static enum vx_code lacks_next(const struct checking *checking)
{
    return vx_fail(checking->work->error, VX_STORAGE,
                   "%s is damaged: the log lacks revision %" PRIu64, checking->db->path,
                   checking->reached + 1);
}

static enum vx_code follow_row(void *context, const struct vx_log_row *row)
{
    struct checking *checking = context;
    if (row->last - row->count > checking->reached)
        return lacks_next(checking);
    checking->reached = row->last;
    return vx_spend(checking->work, VX_COST_PART);
}

static enum vx_code pass_over(void *context, const struct vx_pack *pack, bool *wanted)
{
    (void)pack;
    *wanted = false;
    return vx_spend(context, VX_COST_PART);
}

/* Reading a row, an outline or a filter is what tests its checksum. */
static enum vx_code check_log(struct vx_db *db, uint64_t doc, const struct vx_head *head,
                              struct vx_work *work)
{
    struct checking checking = {db, work, head->floor};
    VX_TRY(vx_index_read_log(db, doc, head->floor, follow_row, &checking, work->error));
    if (checking.reached != head->revision)
        return lacks_next(&checking);
    for (enum vx_filter filter = 0; filter < VX_NO_FILTER; filter++) {
        struct vx_backwards packs = {head->revision, pass_over, filter, .context = work};
        VX_TRY(vx_packs_read_back(db, doc, &packs, work->error));
    }
    return VX_OK;
}

static void free_head(struct vx_head *head)
{
    vx_buf_free(&head->epochs);
    vx_buf_free(&head->snapshots);
}

enum vx_code vx_backup_check_history(struct vx_db *db, const char *name, struct vx_work *work)
{
    struct vx_head head = {0};
    uint64_t doc = 0;
    enum vx_code code = vx_index_head(db, name, &doc, &(uint32_t){0}, &head, work->error);
    free_head(&head);
    return code == VX_OK ? check_log(db, doc, &head, work) : code;
}

struct hashing {
    struct vx_db *db;
    uint64_t hash;
    struct vx_error *error;
};

static void mix(struct hashing *hashing, const char *name, uint64_t number)
{
    hashing->hash = XXH3_64bits_withSeed(name, strlen(name), hashing->hash + number);
}

static enum vx_code hash_doc(void *context, sqlite3_stmt *row)
{
    struct hashing *hashing = context;
    struct vx_head head = {0};
    uint64_t doc = 0;
    const char *name = (const char *)sqlite3_column_text(row, 0);
    if (!name)
        return vx_out_of_memory(hashing->error);
    enum vx_code code =
        vx_index_head(hashing->db, name, &doc, &(uint32_t){0}, &head, hashing->error);
    const uint64_t facts[] = {doc,
                              head.revision,
                              head.settings.deleted,
                              head.settings.frozen,
                              (uint64_t)head.settings.snapshot_seconds,
                              (uint64_t)head.settings.retention_seconds};
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        mix(hashing, name, facts[i]);
    const struct vx_snapshot *snapshots = VX_ITEMS(&head.snapshots, struct vx_snapshot);
    for (size_t i = 0; i < VX_COUNT(&head.snapshots, *snapshots); i++)
        mix(hashing, snapshots[i].name, snapshots[i].revision);
    free_head(&head);
    return code;
}

/* A number and some bytes. */
static enum vx_code hash_row(void *context, sqlite3_stmt *row)
{
    struct hashing *hashing = context;
    struct vx_str bytes = vx_column_str(row, 1);
    hashing->hash =
        XXH3_64bits_withSeed(bytes.bytes, bytes.size, hashing->hash + vx_column_number(row, 0));
    return VX_OK;
}

enum vx_code vx_backup_content(struct vx_db *db, uint64_t *content, struct vx_error *error)
{
    struct hashing hashing = {db, 0, error};
    VX_TRY(vx_db_query(db, "SELECT name FROM docs WHERE name IS NOT NULL ORDER BY number",
                       VX_NO_ARGUMENTS, hash_doc, &hashing, error));
    VX_TRY(vx_db_query(db,
                       "SELECT doc, hash FROM assets JOIN docs ON doc = number"
                       " WHERE name IS NOT NULL ORDER BY doc, hash",
                       VX_NO_ARGUMENTS, hash_row, &hashing, error));
    VX_TRY(vx_db_query(db, "SELECT expires_ms, value FROM rules ORDER BY key", VX_NO_ARGUMENTS,
                       hash_row, &hashing, error));
    *content = hashing.hash;
    return VX_OK;
}
