#include "storage/visited.h"

#include "storage/index.h"

enum vx_code vx_visited_open(struct vx_db **visited, struct vx_error *error)
{
    VX_TRY(vx_db_open("", true, visited, error));
    (*visited)->path = "SQLite's temporary file";
    return vx_db_script(*visited,
                        "PRAGMA journal_mode = OFF; PRAGMA cache_size = -8192; BEGIN;"
                        "CREATE TABLE visited (a, b, c, d, file, offset, size, checksum,"
                        " PRIMARY KEY (a, b, c, d)) WITHOUT ROWID",
                        error);
}

static enum vx_code take_address(void *copy, sqlite3_stmt *row)
{
    *(struct vx_address *)copy = vx_column_address(row, 4);
    return VX_OK;
}

enum vx_code vx_visited_find(struct vx_db *visited, struct vx_address address,
                             struct vx_address *copy, struct vx_error *error)
{
    *copy = (struct vx_address){0};
    return vx_db_query(visited, "SELECT * FROM visited WHERE (a, b, c, d) = (?, ?, ?, ?)",
                       VX_ARGUMENTS(VX_ADDRESS_ARGUMENTS(address)), take_address, copy, error);
}

enum vx_code vx_visited_add(struct vx_db *visited, struct vx_address address,
                            struct vx_address copy, struct vx_error *error)
{
    return vx_db_run(visited, "INSERT INTO visited VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                     VX_ARGUMENTS(VX_ADDRESS_ARGUMENTS(address), VX_ADDRESS_ARGUMENTS(copy)),
                     error);
}
