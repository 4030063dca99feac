#include <inttypes.h>
#include <stdio.h>

#include "storage/index.h"

/* The latest revision of the row of `docs` at hand. */
#define LAST_KEY_OF(table)                                                                         \
    "ifnull((SELECT max(key) FROM " table                                                          \
    " WHERE key BETWEEN number << 40 AND (number + 1 << 40) - 1) - (number << 40), 0)"
#define HEAD_REVISION                                                                              \
    "max(" LAST_KEY_OF("log") ", " LAST_KEY_OF("packs") ", " LAST_KEY_OF("roots") ")"
_Static_assert(VX_REVISION_BITS == 40, "as the SQL has it");

struct listing {
    vx_doc_visitor *visit;
    void *context;
};

static enum vx_code list_doc(void *context, sqlite3_stmt *row)
{
    const struct listing *listing = context;
    const char *name = (const char *)sqlite3_column_text(row, 0);
    return listing->visit(listing->context, name ? name : "", vx_column_number(row, 1));
}

enum vx_code vx_index_list(struct vx_db *db, bool deleted, vx_doc_visitor *visit, void *context,
                           struct vx_error *error)
{
    return vx_db_query(
        db,
        "SELECT name, " HEAD_REVISION " FROM docs WHERE deleted = ? AND name IS NOT NULL"
        " AND NOT unborn ORDER BY name",
        VX_ARGUMENTS(vx_number(deleted)), list_doc, &(struct listing){visit, context}, error);
}

enum vx_code vx_index_check_name(struct vx_db *db, const char *name, struct vx_error *error)
{
    enum {
        NUMBER,
        UNBORN,
        COLUMNS
    };
    uint64_t found[COLUMNS] = {0};
    VX_TRY(vx_db_numbers(db, "SELECT number, unborn FROM docs WHERE name = ?",
                         VX_ARGUMENTS(vx_text(vx_str(name))), found, error));
    if (found[UNBORN])
        return vx_fail(error, VX_CONFLICT, "an open stage holds the name \"%s\"", name);
    return found[NUMBER] ? vx_fail(error, VX_EXISTS, "there already is a document \"%s\"", name)
                         : VX_OK;
}

enum vx_code vx_index_floor(struct vx_db *db, uint64_t doc, uint64_t *floor, struct vx_error *error)
{
    return vx_db_numbers(db, "SELECT floor FROM docs WHERE number = ?",
                         VX_ARGUMENTS(vx_number(doc)), floor, error);
}

static enum vx_code add_epoch(void *epochs, sqlite3_stmt *row)
{
    struct vx_epoch epoch = {vx_column_number(row, 0), vx_column_number(row, 1)};
    vx_buf_append(epochs, &epoch, sizeof epoch);
    return VX_OK;
}

static enum vx_code add_snapshot(void *snapshots, sqlite3_stmt *row)
{
    struct vx_snapshot snapshot = {.revision = vx_column_number(row, 1),
                                   .time_ms = sqlite3_column_int64(row, 2)};
    struct vx_str name = vx_column_str(row, 0);
    snprintf(snapshot.name, sizeof snapshot.name, "%.*s", (int)name.size, name.bytes);
    vx_buf_append(snapshots, &snapshot, sizeof snapshot);
    return VX_OK;
}

enum vx_code vx_index_head(struct vx_db *db, const char *name, uint64_t *doc, uint32_t *first_file,
                           struct vx_head *head, struct vx_error *error)
{
    enum {
        NUMBER,
        REVISION,
        LAST_PEER,
        PACKED,
        FLOOR,
        FIRST_FILE,
        DELETED,
        FROZEN,
        SNAPSHOT_SECONDS,
        SNAPSHOT_MS,
        RETENTION_SECONDS,
        UNBORN,
        COLUMNS
    };
    uint64_t found[COLUMNS] = {0};
    VX_TRY(vx_db_numbers(
        db,
        "SELECT number, " HEAD_REVISION ","
        " (SELECT max(peers.number) FROM peers WHERE doc = docs.number)," LAST_KEY_OF(
            "packs") ", floor, first_file, deleted, frozen, snapshot_seconds,"
                     " snapshot_ms, retention_seconds, unborn FROM docs WHERE name = ?",
        VX_ARGUMENTS(vx_text(vx_str(name))), found, error));
    if (!found[NUMBER])
        return vx_fail(error, VX_NOT_FOUND, "there is no document \"%s\"", name);
    *doc = found[NUMBER];
    *first_file = (uint32_t)found[FIRST_FILE];
    head->revision = found[REVISION];
    struct vx_root_row latest = {.revision = head->revision};
    VX_TRY(vx_index_find_root(db, *doc, &latest, error));
    head->saved_ms = latest.time_ms;
    head->last_peer = found[LAST_PEER];
    head->packed_revision = found[PACKED];
    head->floor = found[FLOOR];
    head->settings = (struct vx_doc_settings){found[DELETED],
                                              found[FROZEN],
                                              (int64_t)found[SNAPSHOT_SECONDS],
                                              (int64_t)found[SNAPSHOT_MS],
                                              (int64_t)found[RETENTION_SECONDS],
                                              found[UNBORN]};
    VX_TRY(vx_db_query(db,
                       "SELECT name, revision, time_ms FROM snapshots WHERE doc = ? ORDER BY rowid",
                       VX_ARGUMENTS(vx_number(*doc)), add_snapshot, &head->snapshots, error));
    VX_TRY(vx_buf_check(&head->snapshots, error));
    VX_TRY(vx_db_query(db, "SELECT id, start FROM epochs WHERE doc = ? ORDER BY number",
                       VX_ARGUMENTS(vx_number(*doc)), add_epoch, &head->epochs, error));
    return vx_buf_check(&head->epochs, error);
}

struct log_reading {
    const char *path;
    uint64_t doc;
    vx_log_visitor *visit;
    void *context;
    struct vx_error *error;
};

static enum vx_code read_row(void *context, sqlite3_stmt *columns)
{
    const struct log_reading *reading = context;
    struct vx_log_row row = {.last = vx_column_number(columns, 0) & VX_MAX_REVISION,
                             .count = (uint32_t)vx_column_number(columns, 1),
                             .by_reference = vx_column_number(columns, 2),
                             .time_ms = sqlite3_column_int64(columns, 3),
                             .entries = vx_column_str(columns, 5),
                             .details = vx_column_str(columns, 6),
                             .effects = vx_column_str(columns, 7)};
    if (vx_log_checksum(reading->doc, &row) != vx_column_number(columns, 4))
        return vx_fail(reading->error, VX_STORAGE,
                       "%s is damaged: revision %" PRIu64 " of the log fails its checksum",
                       reading->path, row.last);
    return reading->visit(reading->context, &row);
}

enum vx_code vx_index_read_log(struct vx_db *db, uint64_t doc, uint64_t after,
                               vx_log_visitor *visit, void *context, struct vx_error *error)
{
    VX_TRY(vx_packs_read(db, doc, after, visit, context, error));
    return vx_db_query(
        db, "SELECT * FROM log WHERE key > ? AND key <= ? ORDER BY key",
        VX_ARGUMENTS(vx_revision_key(doc, after), vx_revision_key(doc, VX_MAX_REVISION)), read_row,
        &(struct log_reading){db->path, doc, visit, context, error}, error);
}

static enum vx_code add_rejection(void *rejections, sqlite3_stmt *row)
{
    struct vx_rejection rejection = {.peer = vx_column_number(row, 0),
                                     .seq = vx_column_number(row, 1)};
    enum vx_code code = VX_TOO_LARGE;
    while (code > VX_INVALID && !vx_str_is(vx_column_str(row, 2), vx_code_name(code)))
        code--;
    struct vx_str message = vx_column_str(row, 3);
    vx_error_set(&rejection.error, code, "%.*s", (int)message.size, message.bytes);
    vx_buf_append(rejections, &rejection, sizeof rejection);
    return VX_OK;
}

enum vx_code vx_index_find_peer(struct vx_db *db, uint64_t doc, struct vx_peer_row *peer,
                                struct vx_buf *rejections, struct vx_error *error)
{
    uint64_t found[8] = {0};
    VX_TRY(vx_db_numbers(
        db,
        "SELECT number, seq, revision, hash, left_alone, undo_top, redo_top, undo_group"
        " FROM peers INDEXED BY peers_by_client"
        " WHERE doc = ? AND user = ? AND client_id = ?",
        VX_ARGUMENTS(vx_number(doc), vx_text(peer->user), vx_text(peer->client_id)), found, error));
    peer->number = found[0];
    peer->seq = found[1];
    peer->revision = found[2];
    peer->hash = found[3];
    peer->left_alone = found[4];
    peer->undo_top = found[5];
    peer->redo_top = found[6];
    peer->group = found[7];
    if (!peer->number)
        return VX_OK;
    VX_TRY(vx_db_query(db,
                       "SELECT peer, seq, code, message FROM rejections WHERE doc = ? AND peer = ?"
                       " ORDER BY seq",
                       VX_ARGUMENTS(vx_number(doc), vx_number(peer->number)), add_rejection,
                       rejections, error));
    return vx_buf_check(rejections, error);
}

static enum vx_code take_root(void *root, sqlite3_stmt *row)
{
    *(struct vx_root_row *)root = vx_column_root(row);
    return VX_OK;
}

enum vx_code vx_index_find_root(struct vx_db *db, uint64_t doc, struct vx_root_row *root,
                                struct vx_error *error)
{
    struct vx_value last = vx_revision_key(doc, root->revision);
    *root = (struct vx_root_row){0};
    return vx_db_query(db,
                       "SELECT * FROM roots WHERE key BETWEEN ? AND ? ORDER BY key DESC LIMIT 1",
                       VX_ARGUMENTS(vx_revision_key(doc, 0), last), take_root, root, error);
}

static enum vx_code add_root(void *roots, sqlite3_stmt *row)
{
    struct vx_root_row root = vx_column_root(row);
    vx_buf_append(roots, &root, sizeof root);
    return VX_OK;
}

enum vx_code vx_index_roots(struct vx_db *db, uint64_t doc, struct vx_buf *roots,
                            struct vx_error *error)
{
    VX_TRY(vx_db_query(db, "SELECT * FROM roots WHERE key BETWEEN ? AND ? ORDER BY key",
                       VX_ARGUMENTS(vx_revision_key(doc, 0), vx_revision_key(doc, VX_MAX_REVISION)),
                       add_root, roots, error));
    return vx_buf_check(roots, error);
}

static enum vx_code add_number(void *numbers, sqlite3_stmt *row)
{
    uint64_t number = vx_column_number(row, 0);
    vx_buf_append(numbers, &number, sizeof number);
    return VX_OK;
}

enum vx_code vx_index_find_user(struct vx_db *db, uint64_t doc, struct vx_str user,
                                struct vx_buf *peers, struct vx_error *error)
{
    VX_TRY(vx_db_query(db, "SELECT number FROM peers WHERE doc = ? AND user = ?",
                       VX_ARGUMENTS(vx_number(doc), vx_text(user)), add_number, peers, error));
    return vx_buf_check(peers, error);
}

enum vx_code vx_index_read_back(struct vx_db *db, uint64_t doc, struct vx_backwards *backwards,
                                struct vx_error *error)
{
    VX_TRY(vx_index_floor(db, doc, &backwards->floor, error));
    VX_TRY(vx_db_query(
        db, "SELECT * FROM log WHERE " VX_KEY_DOWN_FROM("log"),
        VX_ARGUMENTS(vx_revision_key(doc, 0), vx_revision_key(doc, backwards->from),
                     vx_revision_key(doc, VX_MAX_REVISION)),
        read_row, &(struct log_reading){db->path, doc, backwards->visit, backwards->context, error},
        error));
    return vx_packs_read_back(db, doc, backwards, error);
}

static enum vx_code take_user(void *user, sqlite3_stmt *row)
{
    struct vx_str name = vx_column_str(row, 0);
    snprintf(user, VX_MAX_NAME_BYTES + 1, "%.*s", (int)name.size, name.bytes);
    return VX_OK;
}

enum vx_code vx_index_name_peer(struct vx_db *db, uint64_t doc, uint64_t peer,
                                char user[VX_MAX_NAME_BYTES + 1], struct vx_error *error)
{
    user[0] = '\0';
    return vx_db_query(db, "SELECT user FROM peers WHERE doc = ? AND number = ?",
                       VX_ARGUMENTS(vx_number(doc), vx_number(peer)), take_user, user, error);
}
