/* One SQLite connection, for one thread at a time. It prepares each statement once. */
#pragma once

#include "doc/value.h"
#include "storage/seals.h"

#define VX_DB_STATEMENTS 64

struct vx_db {
    struct vx_db *next; /* In a pool. */
    sqlite3 *sqlite;
    const char *path;
    struct vx_seals seals;
    struct {
        const char *sql;
        sqlite3_stmt *statement;
    } prepared[VX_DB_STATEMENTS];
};

/* `path` must outlive the connection. */
enum vx_code vx_db_open(const char *path, bool create, struct vx_db **opened,
                        struct vx_error *error);

enum vx_db_state {
    VX_DB_SHARED,    /* A server has it open. */
    VX_DB_ABANDONED, /* Nobody has, but its write-ahead log is there. */
    VX_DB_CLOSED,
};

/* Opens it for reading only, within one transaction. Close it after a failure too. */
enum vx_code vx_db_view(const char *path, enum vx_db_state state, struct vx_db **opened,
                        struct vx_error *error);

void vx_db_close(struct vx_db *db);

/* A VX_STORAGE error from the connection's last failure. */
enum vx_code vx_db_error(struct vx_db *db, struct vx_error *error);

/* The same for a failure with SQLITE_IOERR_DATA. */
enum vx_code vx_db_refused_page(const struct vx_db *db, struct vx_error *error);

/* Reads every page, and fails at the first fault in one or in how they hang together. */
enum vx_code vx_db_check(struct vx_db *db, struct vx_error *error);

/* Runs statements that take no arguments. */
enum vx_code vx_db_script(struct vx_db *db, const char *sql, struct vx_error *error);

/* Any code but VX_OK ends the query and is passed on. */
typedef enum vx_code vx_row_visitor(void *context, sqlite3_stmt *row);

struct vx_arguments {
    const struct vx_value *values;
    size_t count;
};

#define VX_ARGUMENTS(...)                                                                          \
    ((struct vx_arguments){(const struct vx_value[]){__VA_ARGS__},                                 \
                           sizeof((const struct vx_value[]){__VA_ARGS__}) /                        \
                               sizeof(struct vx_value)})
#define VX_NO_ARGUMENTS ((struct vx_arguments){0})

/* `sql` must be a string literal: its address names the prepared statement. */
enum vx_code vx_db_query(struct vx_db *db, const char *sql, struct vx_arguments arguments,
                         vx_row_visitor *visit, void *context, struct vx_error *error);

static inline enum vx_code vx_db_run(struct vx_db *db, const char *sql,
                                     struct vx_arguments arguments, struct vx_error *error)
{
    return vx_db_query(db, sql, arguments, NULL, NULL, error);
}

/* Fills `numbers` with the columns of the last row. Without a row they stay as they were. */
enum vx_code vx_db_numbers(struct vx_db *db, const char *sql, struct vx_arguments arguments,
                           uint64_t *numbers, struct vx_error *error);

static inline struct vx_value vx_number(uint64_t number)
{
    return (struct vx_value){VX_INT, .integer = (int64_t)number};
}

/* NULL if `text.bytes` is. */
static inline struct vx_value vx_text(struct vx_str text)
{
    return (struct vx_value){VX_STR, (uint32_t)text.size, .bytes = text.bytes};
}

static inline struct vx_value vx_blob(struct vx_str bytes)
{
    return (struct vx_value){VX_BIN, (uint32_t)bytes.size, .bytes = bytes.bytes};
}

static inline uint64_t vx_column_number(sqlite3_stmt *row, int column)
{
    return (uint64_t)sqlite3_column_int64(row, column);
}

static inline struct vx_str vx_column_str(sqlite3_stmt *row, int column)
{
    const char *bytes = sqlite3_column_blob(row, column);
    return (struct vx_str){bytes ? bytes : "", (size_t)sqlite3_column_bytes(row, column)};
}
