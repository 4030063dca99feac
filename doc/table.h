/* An ordered, copy-on-write list of rows that are found by id: objects, blocks and the like.
 *
 * Rows are ordered by their place, which says nothing else: it may have gaps, and it changes when a
 * row is put in before. One tree has the rows by place, and a second their places by a hash of the
 * id, so that a lookup, a change and a save each cost a page or two. Zeroed, a table is empty.
 */
#pragma once

#include "doc/arena.h"
#include "doc/buf.h"
#include "doc/row_pages.h"

#define VX_MAX_ROWS (1 << 20)

struct vx_table {
    struct vx_part *rows, *places;
    uint64_t hash; /* Of the rows and their order. */
    uint32_t count;
};

/* Rows that these functions give live in `arena`. After a failure, drop the table. */
struct vx_rows {
    struct vx_arena *arena;
    struct vx_work *work;
};

struct vx_table vx_table_retain(const struct vx_table *table);
void vx_table_release(struct vx_table *table);

static inline bool vx_table_same(const struct vx_table *a, const struct vx_table *b)
{
    return a->hash == b->hash && a->count == b->count;
}

enum vx_code vx_table_get(const struct vx_table *table, struct vx_str id, struct vx_rows in,
                          struct vx_row *row);

/* The nearest row before `place`, or with `upwards` the nearest at or after it. */
enum vx_code vx_table_near(const struct vx_table *table, uint32_t place, bool upwards,
                           struct vx_rows in, struct vx_row *found);

/* The visitor's row is borrowed. Any code but VX_OK ends the walk and is passed on. */
typedef enum vx_code vx_row_taker(void *context, const struct vx_row *row);
enum vx_code vx_table_walk(const struct vx_table *table, uint32_t from_place, struct vx_work *work,
                           vx_row_taker *visit, void *context);

/* Appends all rows to `rows`, as struct vx_row. */
enum vx_code vx_table_list(const struct vx_table *table, struct vx_rows in, struct vx_buf *rows);

/* Adds a row with a new id behind `after`. If that has no id, it comes first. */
enum vx_code vx_table_insert(struct vx_table *table, struct vx_row row, struct vx_row after,
                             struct vx_rows in);

enum vx_code vx_table_append(struct vx_table *table, struct vx_row row, struct vx_rows in);

/* `row` must be as the table has it now. */
enum vx_code vx_table_replace(struct vx_table *table, struct vx_row row, struct vx_str bytes,
                              struct vx_rows in);
enum vx_code vx_table_remove(struct vx_table *table, struct vx_row row, struct vx_rows in);

/* The rest is table_diff.c. */

struct vx_row_change {
    struct vx_row before, after; /* One of them may have no id. */
};

/* Appends a struct vx_row_change for each id whose bytes differ: first those that are gone, then
 * the others in the order of `after`. `shifted` says whether a row of both has another place. */
enum vx_code vx_table_diff(const struct vx_table *before, const struct vx_table *after,
                           struct vx_rows in, struct vx_buf *changes, bool *shifted);

/* Drops the rows from a list whose id `other` does not have. */
enum vx_code vx_table_keep_shared(const struct vx_table *other, struct vx_rows in,
                                  struct vx_buf *rows);

/* For table_diff.c: copies a borrowed row to the arena. */
enum vx_code vx_row_keep(struct vx_row *row, struct vx_rows in);
