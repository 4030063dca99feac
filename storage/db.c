#include "storage/db.h"

#include <stdio.h>
#include <stdlib.h>

#include "doc/buf.h"

enum {
    BUSY_TIMEOUT_MS = 10000
};

enum vx_code vx_db_refused_page(const struct vx_db *db, struct vx_error *error)
{
    return vx_fail(error, VX_STORAGE, "%s is damaged: page %u fails its checksum", db->path,
                   db->seals.refused);
}

enum vx_code vx_db_error(struct vx_db *db, struct vx_error *error)
{
    int code = sqlite3_errcode(db->sqlite), cause = sqlite3_system_errno(db->sqlite);
    if (code == SQLITE_NOMEM)
        return vx_out_of_memory(error);
    if (sqlite3_extended_errcode(db->sqlite) == SQLITE_IOERR_DATA)
        return vx_db_refused_page(db, error);
    bool from_system = cause && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN);
    return vx_fail(error, VX_STORAGE, "%s: %s%s%s", db->path, sqlite3_errmsg(db->sqlite),
                   from_system ? ": " : "", from_system ? strerror(cause) : "");
}

static enum vx_code connect_to(struct vx_db *db, const char *name, int flags,
                               struct vx_error *error)
{
    if (sqlite3_open_v2(name, &db->sqlite, flags, NULL) != SQLITE_OK)
        return vx_db_error(db, error);
    sqlite3_busy_timeout(db->sqlite, BUSY_TIMEOUT_MS);
    vx_seals_attach(&db->seals, db->sqlite);
    return VX_OK;
}

enum vx_code vx_db_open(const char *path, bool create, struct vx_db **opened,
                        struct vx_error *error)
{
    struct vx_db *db = calloc(1, sizeof *db);
    if (!db)
        return vx_out_of_memory(error);
    db->path = path;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
    enum vx_code code = connect_to(db, path, flags, error);
    if (code == VX_OK)
        code = vx_db_script(db, "PRAGMA synchronous = FULL", error);
    if (code == VX_OK)
        *opened = db;
    else
        vx_db_close(db);
    return code;
}

enum vx_code vx_db_view(const char *path, enum vx_db_state state, struct vx_db **opened,
                        struct vx_error *error)
{
    /* Even a reader creates the write-ahead log and its index, unless the file is said to be
     * immutable, or it has the log to itself and so keeps that index in memory. */
    static const char *const queries[] = {
        [VX_DB_SHARED] = "", [VX_DB_ABANDONED] = "?vfs=unix-none", [VX_DB_CLOSED] = "?immutable=1"};
    struct vx_buf uri = {0};
    vx_buf_append_str(&uri, vx_str("file:"));
    for (const char *at = path; *at; at++) {
        char escaped[4];
        snprintf(escaped, sizeof escaped, "%%%02x", (unsigned char)*at);
        vx_buf_append(&uri, escaped, 3);
    }
    vx_buf_append(&uri, queries[state], strlen(queries[state]) + 1);
    struct vx_db *db = *opened = uri.failed ? NULL : calloc(1, sizeof *db);
    if (db)
        db->path = path;
    enum vx_code code =
        db ? connect_to(db, uri.bytes, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, error)
           : vx_out_of_memory(error);
    vx_buf_free(&uri);
    VX_TRY(code);
    sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return vx_db_script(
        db, state == VX_DB_ABANDONED ? "PRAGMA locking_mode = EXCLUSIVE; BEGIN" : "BEGIN", error);
}

void vx_db_close(struct vx_db *db)
{
    if (!db)
        return;
    for (size_t i = 0; i < VX_DB_STATEMENTS; i++)
        sqlite3_finalize(db->prepared[i].statement);
    sqlite3_close(db->sqlite);
    free(db);
}

enum vx_code vx_db_script(struct vx_db *db, const char *sql, struct vx_error *error)
{
    return sqlite3_exec(db->sqlite, sql, NULL, NULL, NULL) == SQLITE_OK ? VX_OK
                                                                        : vx_db_error(db, error);
}

/* NULL after a failure. */
static sqlite3_stmt *prepare(struct vx_db *db, const char *sql)
{
    size_t i = 0;
    while (i < VX_DB_STATEMENTS - 1 && db->prepared[i].sql && db->prepared[i].sql != sql)
        i++;
    if (db->prepared[i].sql != sql) {
        sqlite3_finalize(db->prepared[i].statement);
        bool ready = sqlite3_prepare_v3(db->sqlite, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                        &db->prepared[i].statement, NULL) == SQLITE_OK;
        db->prepared[i].sql = ready ? sql : NULL;
    }
    return db->prepared[i].statement;
}

static int bind_value(sqlite3_stmt *statement, int place, const struct vx_value *value)
{
    if (value->type == VX_INT)
        return sqlite3_bind_int64(statement, place, value->integer);
    if (value->type == VX_STR)
        return sqlite3_bind_text(statement, place, value->bytes, (int)value->size, SQLITE_STATIC);
    return sqlite3_bind_blob(statement, place, value->bytes, (int)value->size, SQLITE_STATIC);
}

enum vx_code vx_db_query(struct vx_db *db, const char *sql, struct vx_arguments arguments,
                         vx_row_visitor *visit, void *context, struct vx_error *error)
{
    sqlite3_stmt *statement = prepare(db, sql);
    if (!statement)
        return vx_db_error(db, error);
    int status = SQLITE_OK;
    for (size_t i = 0; status == SQLITE_OK && i < arguments.count; i++)
        status = bind_value(statement, (int)i + 1, &arguments.values[i]);
    enum vx_code code = status == SQLITE_OK ? VX_OK : vx_db_error(db, error);
    while (code == VX_OK && (status = sqlite3_step(statement)) != SQLITE_DONE) {
        if (status != SQLITE_ROW)
            code = vx_db_error(db, error);
        else if (visit)
            code = visit(context, statement);
    }
    sqlite3_reset(statement);
    return code;
}

static enum vx_code take_numbers(void *context, sqlite3_stmt *row)
{
    for (int column = 0; column < sqlite3_column_count(row); column++)
        ((uint64_t *)context)[column] = vx_column_number(row, column);
    return VX_OK;
}

enum vx_code vx_db_numbers(struct vx_db *db, const char *sql, struct vx_arguments arguments,
                           uint64_t *numbers, struct vx_error *error)
{
    return vx_db_query(db, sql, arguments, take_numbers, numbers, error);
}

struct checking {
    struct vx_db *db;
    struct vx_error *error;
};

static enum vx_code take_verdict(void *context, sqlite3_stmt *row)
{
    const struct checking *checking = context;
    struct vx_str verdict = vx_column_str(row, 0);
    return vx_str_is(verdict, "ok") ? VX_OK
                                    : vx_fail(checking->error, VX_STORAGE, "%s is damaged: %.*s",
                                              checking->db->path, (int)verdict.size, verdict.bytes);
}

enum vx_code vx_db_check(struct vx_db *db, struct vx_error *error)
{
    enum vx_code code = vx_db_query(db, "PRAGMA integrity_check(1)", VX_NO_ARGUMENTS, take_verdict,
                                    &(struct checking){db, error}, error);
    return db->seals.refused ? vx_db_refused_page(db, error) : code;
}
