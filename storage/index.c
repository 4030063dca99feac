#include "storage/index.h"

#include <inttypes.h>
#include <unistd.h>

#include <xxhash.h>

#define TEXT_OF(number) #number
#define TEXT(number) TEXT_OF(number)

#define APPLICATION_ID 0x56585359 /* "VXSY" */

/* clang-format off */
static const char schema[] =
    "BEGIN;"
    "PRAGMA application_id = " TEXT(APPLICATION_ID) ";"
    "PRAGMA user_version = " TEXT(VX_INDEX_VERSION) ";"
    "CREATE TABLE docs (number INTEGER PRIMARY KEY AUTOINCREMENT CHECK (number < 1 << 23),"
    "  name TEXT UNIQUE, deleted INTEGER NOT NULL DEFAULT 0, frozen INTEGER NOT NULL DEFAULT 0,"
    "  snapshot_seconds INTEGER NOT NULL DEFAULT 3600, snapshot_ms INTEGER NOT NULL DEFAULT 0,"
    "  retention_seconds INTEGER NOT NULL DEFAULT 0, floor INTEGER NOT NULL DEFAULT 0,"
    "  first_file INTEGER NOT NULL DEFAULT 1, live_bytes INTEGER NOT NULL DEFAULT 0,"
    "  unborn INTEGER NOT NULL DEFAULT 0);"
    "CREATE TABLE packs (key INTEGER PRIMARY KEY, count INTEGER NOT NULL, size INTEGER NOT NULL,"
    "  outline BLOB NOT NULL, chunks BLOB NOT NULL, cells BLOB NOT NULL, rows BLOB NOT NULL);"
    "CREATE TABLE snapshots (doc INTEGER NOT NULL, name TEXT NOT NULL, revision INTEGER NOT NULL,"
    "  time_ms INTEGER NOT NULL, UNIQUE (doc, name));"
    "CREATE TABLE probe (ballast BLOB);"
    "CREATE TABLE log (key INTEGER PRIMARY KEY, count INTEGER NOT NULL,"
    "  by_reference INTEGER NOT NULL, time_ms INTEGER NOT NULL, checksum INTEGER NOT NULL,"
    "  entries BLOB NOT NULL, details BLOB NOT NULL, effects BLOB);"
    "CREATE TABLE roots (key INTEGER PRIMARY KEY, file INTEGER NOT NULL, offset INTEGER NOT NULL,"
    "  size INTEGER NOT NULL, checksum INTEGER NOT NULL, by_reference INTEGER NOT NULL,"
    "  weight INTEGER NOT NULL, time_ms INTEGER NOT NULL);"
    "CREATE TABLE peers (doc INTEGER, number INTEGER, user TEXT NOT NULL, client_id TEXT,"
    "  seq INTEGER NOT NULL, revision INTEGER NOT NULL, hash INTEGER NOT NULL,"
    "  left_alone INTEGER NOT NULL, undo_top INTEGER NOT NULL, redo_top INTEGER NOT NULL,"
    "  undo_group INTEGER NOT NULL, PRIMARY KEY (doc, number)) WITHOUT ROWID;"
    "CREATE UNIQUE INDEX peers_by_client ON peers (doc, user, client_id)"
    "  WHERE client_id IS NOT NULL;"
    "CREATE TABLE rejections (doc INTEGER, peer INTEGER, seq INTEGER, code TEXT NOT NULL,"
    "  message TEXT NOT NULL, PRIMARY KEY (doc, peer, seq)) WITHOUT ROWID;"
    "CREATE TABLE epochs (doc INTEGER, number INTEGER, id INTEGER NOT NULL, start INTEGER NOT NULL,"
    "  PRIMARY KEY (doc, number)) WITHOUT ROWID;"
    "CREATE TABLE assets (doc INTEGER, hash TEXT, size INTEGER NOT NULL, PRIMARY KEY (doc, hash))"
    "  WITHOUT ROWID;"
    "CREATE TABLE pieces (hash TEXT NOT NULL, number INTEGER NOT NULL, bytes BLOB NOT NULL,"
    "  UNIQUE (hash, number));"
    "CREATE TABLE rules (key TEXT PRIMARY KEY, value BLOB NOT NULL, expires_ms INTEGER NOT NULL)"
    "  WITHOUT ROWID;"
    "CREATE TABLE actions (number INTEGER PRIMARY KEY, time_ms INTEGER NOT NULL,"
    "  user TEXT NOT NULL, doc TEXT NOT NULL, name TEXT NOT NULL, details BLOB, outcome TEXT);"
    "COMMIT;";
/* clang-format on */

uint64_t vx_log_checksum(uint64_t doc, const struct vx_log_row *row)
{
    uint64_t seed = (uint64_t)vx_revision_key(doc, row->last).integer;
    seed = XXH3_64bits_withSeed(row->entries.bytes, row->entries.size, seed);
    seed = XXH3_64bits_withSeed(row->effects.bytes, row->effects.size, seed);
    seed += (uint64_t)row->count << 1 | row->by_reference;
    return XXH3_64bits_withSeed(row->details.bytes, row->details.size, seed) +
           (uint64_t)row->time_ms;
}

static enum vx_code check_or_create(struct vx_db *db, bool may_create, struct vx_error *error)
{
    enum {
        ID,
        FORMAT,
        TABLES,
        NUMBERS
    };
    uint64_t found[NUMBERS] = {0};
    VX_TRY(vx_db_numbers(db,
                         "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
                         " FROM pragma_application_id, pragma_user_version",
                         VX_NO_ARGUMENTS, found, error));
    if (found[TABLES] == 0 && !may_create)
        return vx_fail(error, VX_STORAGE, "%s is missing or empty, but region files are there",
                       db->path);
    if (found[TABLES] && found[ID] != APPLICATION_ID)
        return vx_fail(error, VX_STORAGE, "%s is not a voxsync index", db->path);
    if (found[TABLES] && found[FORMAT] != VX_INDEX_VERSION)
        return vx_fail(error, VX_STORAGE,
                       "%s has format version %" PRIu64 ", and this voxsync reads %d", db->path,
                       found[FORMAT], VX_INDEX_VERSION);
    if (sqlite3_db_readonly(db->sqlite, "main") && !may_create)
        return VX_OK;
    VX_TRY(
        vx_db_script(db, "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 67108864", error));
    return found[TABLES] ? VX_OK : vx_db_script(db, schema, error);
}

enum vx_code vx_index_open(struct vx_index *index, const char *folder, bool may_create,
                           struct vx_error *error)
{
    *index = (struct vx_index){.path = vx_path(folder, "index.sqlite"),
                               .writing = PTHREAD_MUTEX_INITIALIZER,
                               .next_writer = PTHREAD_MUTEX_INITIALIZER,
                               .meter.mutex = PTHREAD_MUTEX_INITIALIZER,
                               .pooling = PTHREAD_MUTEX_INITIALIZER};
    VX_TRY(vx_db_open(index->path.text, true, &index->writer, error));
    VX_TRY(check_or_create(index->writer, may_create, error));
    /* A server that was killed may have left a commit that is written but not synced. This syncs
     * it, before anybody sees it. */
    VX_TRY(vx_db_script(index->writer, "PRAGMA wal_checkpoint(FULL)", error));
    VX_TRY(vx_sync_folder(folder, error));
    vx_meter_watch(&index->meter, index->writer);
    return vx_wal_start(&index->wal, index->writer, error);
}

enum vx_code vx_index_view(struct vx_index *index, const char *folder, bool is_served,
                           struct vx_error *error)
{
    *index = (struct vx_index){.path = vx_path(folder, "index.sqlite")};
    if (access(index->path.text, R_OK) != 0)
        return vx_file_error(error, "read", index->path.text);
    bool has_wal = access(vx_path(folder, "index.sqlite-wal").text, F_OK) == 0;
    VX_TRY(vx_db_view(index->path.text,
                      is_served ? VX_DB_SHARED
                      : has_wal ? VX_DB_ABANDONED
                                : VX_DB_CLOSED,
                      &index->view, error));
    return check_or_create(index->view, false, error);
}

void vx_index_close(struct vx_index *index)
{
    vx_db_close(index->view);
    vx_wal_stop(&index->wal);
    for (struct vx_db *db = index->readers, *next = NULL; db; db = next) {
        next = db->next;
        vx_db_close(db);
    }
    vx_db_close(index->writer);
    vx_buf_free(&index->meter.unsaved);
}

enum vx_code vx_index_borrow(struct vx_index *index, struct vx_db **db, struct vx_error *error)
{
    if ((*db = index->view))
        return VX_OK;
    pthread_mutex_lock(&index->pooling);
    if ((*db = index->readers))
        index->readers = (*db)->next;
    pthread_mutex_unlock(&index->pooling);
    if (!*db)
        VX_TRY(vx_db_open(index->path.text, false, db, error));
    enum vx_code code = vx_db_run(*db, "BEGIN", VX_NO_ARGUMENTS, error);
    return code == VX_OK ? code : vx_index_give_back(index, *db, code);
}

enum vx_code vx_index_give_back(struct vx_index *index, struct vx_db *db, enum vx_code code)
{
    if (db == index->view)
        return code;
    struct vx_error ignored;
    vx_db_run(db, "ROLLBACK", VX_NO_ARGUMENTS, &ignored);
    pthread_mutex_lock(&index->pooling);
    /* Only the next one to be borrowed keeps its pages. Else each that a burst has needed would
     * hold 2 MB for good. */
    if (index->readers)
        sqlite3_db_release_memory(index->readers->sqlite);
    db->next = index->readers;
    index->readers = db;
    pthread_mutex_unlock(&index->pooling);
    return code;
}
