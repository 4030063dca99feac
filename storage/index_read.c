#include <inttypes.h>

#include "storage/index.h"

/* The latest revision of the row of `docs` at hand. */
#define LAST_KEY_OF(table)                                                                         \
    "ifnull((SELECT max(key) FROM " table                                                          \
    " WHERE key BETWEEN number << 40 AND (number + 1 << 40) - 1) - (number << 40), 0)"
#define HEAD_REVISION "max(" LAST_KEY_OF("log") ", " LAST_KEY_OF("roots") ")"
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

enum vx_code vx_index_list(struct vx_db *db, vx_doc_visitor *visit, void *context,
                           struct vx_error *error)
{
    return vx_db_query(db, "SELECT name, " HEAD_REVISION " FROM docs ORDER BY name",
                       VX_NO_ARGUMENTS, list_doc, &(struct listing){visit, context}, error);
}

static enum vx_code add_epoch(void *epochs, sqlite3_stmt *row)
{
    struct vx_epoch epoch = {vx_column_number(row, 0), vx_column_number(row, 1)};
    vx_buf_append(epochs, &epoch, sizeof epoch);
    return VX_OK;
}

enum vx_code vx_index_head(struct vx_db *db, const char *name, uint64_t *doc, struct vx_head *head,
                           struct vx_error *error)
{
    uint64_t found[3] = {0};
    VX_TRY(vx_db_numbers(db,
                         "SELECT number, " HEAD_REVISION ","
                         " (SELECT max(peers.number) FROM peers WHERE doc = docs.number)"
                         " FROM docs WHERE name = ?",
                         VX_ARGUMENTS(vx_text(vx_str(name))), found, error));
    if (!found[0])
        return vx_fail(error, VX_NOT_FOUND, "there is no document \"%s\"", name);
    *doc = found[0];
    head->revision = found[1];
    head->last_peer = found[2];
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

enum vx_code vx_index_find_root(struct vx_db *db, uint64_t doc, struct vx_root_row *root,
                                struct vx_error *error)
{
    uint64_t found[5] = {0};
    VX_TRY(vx_db_numbers(
        db, "SELECT * FROM roots WHERE key BETWEEN ? AND ? ORDER BY key DESC LIMIT 1",
        VX_ARGUMENTS(vx_revision_key(doc, 0), vx_revision_key(doc, root->revision)), found, error));
    *root = (struct vx_root_row){
        found[0] & VX_MAX_REVISION,
        {(uint32_t)found[1], (uint32_t)found[2], (uint32_t)found[3], (uint32_t)found[4]}};
    return VX_OK;
}
