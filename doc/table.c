#include "doc/table.h"

#include <xxhash.h>

enum {
    ROWS_PER_PAGE = 16,
    BUCKETS = 4096,
};

struct vx_table vx_table_retain(const struct vx_table *table)
{
    vx_retain(table->rows);
    vx_retain(table->places);
    return *table;
}

void vx_table_release(struct vx_table *table)
{
    vx_release(table->rows);
    vx_release(table->places);
    *table = (struct vx_table){0};
}

static uint64_t hash_of(struct vx_str bytes)
{
    return XXH3_64bits(bytes.bytes, bytes.size);
}

/* The order goes into a table's hash as the sum of these, for each row and the one before it. */
static uint64_t link_hash(struct vx_row first, struct vx_row second)
{
    return second.id.bytes
               ? XXH3_64bits_withSeed(second.id.bytes, second.id.size, hash_of(first.id))
               : 0;
}

static uint32_t bucket_of(struct vx_str id)
{
    return (uint32_t)(hash_of(id) % BUCKETS);
}

enum vx_code vx_row_keep(struct vx_row *row, struct vx_rows in)
{
    if (!row->id.bytes)
        return VX_OK;
    row->id = vx_arena_copy(in.arena, row->id);
    row->bytes = vx_arena_copy(in.arena, row->bytes);
    return row->id.bytes && row->bytes.bytes ? VX_OK : vx_out_of_memory(in.work->error);
}

static enum vx_code find_in_page(struct vx_part *tree, uint32_t number, struct vx_str id,
                                 struct vx_rows in, struct vx_row *found)
{
    struct vx_record *page = NULL;
    *found = (struct vx_row){0};
    VX_TRY(vx_page_get(tree, number, in.work, &page));
    struct vx_str rest = page ? vx_record_str(page) : (struct vx_str){0};
    for (struct vx_row row; !found->id.bytes && vx_page_next(&rest, &row);)
        if (vx_str_equal(row.id, id))
            *found = row;
    enum vx_code code = vx_row_keep(found, in);
    vx_release(page);
    return code;
}

enum vx_code vx_table_get(const struct vx_table *table, struct vx_str id, struct vx_rows in,
                          struct vx_row *row)
{
    VX_TRY(find_in_page(table->places, bucket_of(id), id, in, row));
    return row->id.bytes ? find_in_page(table->rows, row->place / ROWS_PER_PAGE, id, in, row)
                         : VX_OK;
}

enum vx_code vx_table_near(const struct vx_table *table, uint32_t place, bool upwards,
                           struct vx_rows in, struct vx_row *found)
{
    *found = (struct vx_row){0};
    uint32_t number = place / ROWS_PER_PAGE;
    /* The page of `place` may have no row on that side of it, but the next one does. */
    for (unsigned tries = upwards || number ? 2 : 1; tries && !found->id.bytes; tries--) {
        struct vx_record *page = NULL;
        VX_TRY(vx_page_seek(table->rows, number, upwards, in.work, &page));
        struct vx_str rest = page ? vx_record_str(page) : (struct vx_str){0};
        for (struct vx_row row; vx_page_next(&rest, &row);)
            if (upwards ? row.place >= place && !found->id.bytes : row.place < place)
                *found = row;
        enum vx_code code = vx_row_keep(found, in);
        vx_release(page);
        VX_TRY(code);
        number = upwards ? number + 1 : number - 1;
    }
    return VX_OK;
}

/* Only its rows tell a page's number. If they gave a lower one, a walk would find it again. */
static enum vx_code advance_to(struct vx_str page, uint32_t *number, struct vx_error *error)
{
    struct vx_row first;
    if (!vx_page_next(&page, &first) || first.place / ROWS_PER_PAGE < *number)
        return vx_fail(error, VX_STORAGE, "a region file has a page of a list in the wrong place");
    *number = first.place / ROWS_PER_PAGE;
    return VX_OK;
}

enum vx_code vx_table_walk(const struct vx_table *table, uint32_t from_place, struct vx_work *work,
                           vx_row_taker *visit, void *context)
{
    for (uint32_t number = from_place / ROWS_PER_PAGE;; number++) {
        struct vx_record *page = NULL;
        VX_TRY(vx_page_seek(table->rows, number, true, work, &page));
        if (!page)
            return VX_OK;
        struct vx_str rest = vx_record_str(page);
        enum vx_code code = vx_spend(work, VX_COST_LOOKUP + rest.size);
        if (code == VX_OK)
            code = advance_to(rest, &number, work->error);
        for (struct vx_row row; code == VX_OK && vx_page_next(&rest, &row);)
            if (row.place >= from_place)
                code = visit(context, &row);
        vx_release(page);
        VX_TRY(code);
    }
}

struct listing {
    struct vx_rows in;
    struct vx_buf *rows;
};

static enum vx_code list_row(void *context, const struct vx_row *borrowed)
{
    struct listing *listing = context;
    struct vx_row row = *borrowed;
    VX_TRY(vx_row_keep(&row, listing->in));
    vx_buf_append(listing->rows, &row, sizeof row);
    return vx_buf_check(listing->rows, listing->in.work->error);
}

enum vx_code vx_table_list(const struct vx_table *table, struct vx_rows in, struct vx_buf *rows)
{
    return vx_table_walk(table, 0, in.work, list_row, &(struct listing){in, rows});
}

static enum vx_code write_row(struct vx_table *table, struct vx_row row, bool removes,
                              struct vx_work *work)
{
    VX_TRY(vx_page_put(&table->rows, row.place / ROWS_PER_PAGE, row, false, removes, work));
    row.bytes = (struct vx_str){0};
    return vx_page_put(&table->places, bucket_of(row.id), row, true, removes, work);
}

enum vx_code vx_table_insert(struct vx_table *table, struct vx_row row, struct vx_row after,
                             struct vx_rows in)
{
    if (table->count >= VX_MAX_ROWS || after.place >= UINT32_MAX - 2 * VX_MAX_ROWS)
        return vx_fail(in.work->error, VX_TOO_LARGE, "a list has at most %d entries", VX_MAX_ROWS);
    struct vx_row next;
    row.place = after.id.bytes ? after.place + 1 : 0;
    VX_TRY(vx_table_near(table, row.place, true, in, &next));
    table->hash +=
        hash_of(row.bytes) + link_hash(after, row) + link_hash(row, next) - link_hash(after, next);
    table->count++;
    /* Each row that is in the way moves on by one place, up to the first gap. */
    while (next.id.bytes && next.place == row.place) {
        VX_TRY(write_row(table, row, false, in.work));
        row = next;
        VX_TRY(vx_table_near(table, ++row.place, true, in, &next));
    }
    return write_row(table, row, false, in.work);
}

enum vx_code vx_table_append(struct vx_table *table, struct vx_row row, struct vx_rows in)
{
    struct vx_row last;
    VX_TRY(vx_table_near(table, UINT32_MAX, false, in, &last));
    return vx_table_insert(table, row, last, in);
}

enum vx_code vx_table_replace(struct vx_table *table, struct vx_row row, struct vx_str bytes,
                              struct vx_rows in)
{
    table->hash += hash_of(bytes) - hash_of(row.bytes);
    row.bytes = bytes;
    return vx_page_put(&table->rows, row.place / ROWS_PER_PAGE, row, false, false, in.work);
}

enum vx_code vx_table_remove(struct vx_table *table, struct vx_row row, struct vx_rows in)
{
    struct vx_row previous, next;
    VX_TRY(vx_table_near(table, row.place, false, in, &previous));
    VX_TRY(vx_table_near(table, row.place + 1, true, in, &next));
    table->hash -= hash_of(row.bytes) + link_hash(previous, row) + link_hash(row, next) -
                   link_hash(previous, next);
    table->count--;
    return write_row(table, row, true, in.work);
}
