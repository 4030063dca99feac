/* Compares two versions of a table by the pages that they do not share. */
#include <stdlib.h>

#include "doc/table.h"
#include "doc/tree.h"

struct diff {
    struct vx_rows in;
    struct vx_buf sides[2]; /* The rows of those pages, before and after. */
};

static enum vx_code take_page(struct diff *diff, struct vx_part *leaf, struct vx_buf *rows)
{
    struct vx_record *page = NULL;
    VX_TRY(vx_load_page(leaf, diff->in.work, &page));
    struct vx_str rest = page ? vx_record_str(page) : (struct vx_str){0};
    enum vx_code code = vx_spend(diff->in.work, VX_COST_PART + rest.size);
    for (struct vx_row row; code == VX_OK && vx_page_next(&rest, &row);) {
        code = vx_row_keep(&row, diff->in);
        vx_buf_append(rows, &row, sizeof row);
    }
    vx_release(page);
    return code == VX_OK ? vx_buf_check(rows, diff->in.work->error) : code;
}

static enum vx_code take_pages(void *context, struct vx_point key, struct vx_part *before,
                               struct vx_part *after)
{
    (void)key;
    struct diff *diff = context;
    VX_TRY(take_page(diff, before, &diff->sides[0]));
    return take_page(diff, after, &diff->sides[1]);
}

static int by_id(const void *a, const void *b)
{
    return vx_str_compare(((const struct vx_row *)a)->id, ((const struct vx_row *)b)->id);
}

static int64_t turn_of(const struct vx_row_change *change)
{
    return change->after.id.bytes ? (int64_t)change->after.place
                                  : -1 - (int64_t)change->before.place;
}

static int by_turn(const void *a, const void *b)
{
    return (turn_of(a) > turn_of(b)) - (turn_of(a) < turn_of(b));
}

static void sort(struct vx_buf *items, size_t size, int (*compare)(const void *, const void *))
{
    if (items->size)
        qsort(items->bytes, items->size / size, size, compare);
}

static void pair_up(struct diff *diff, struct vx_buf *changes, bool *shifted)
{
    sort(&diff->sides[0], sizeof(struct vx_row), by_id);
    sort(&diff->sides[1], sizeof(struct vx_row), by_id);
    const struct vx_row *olds = VX_ITEMS(&diff->sides[0], struct vx_row);
    const struct vx_row *news = VX_ITEMS(&diff->sides[1], struct vx_row);
    size_t old_count = VX_COUNT(&diff->sides[0], *olds),
           new_count = VX_COUNT(&diff->sides[1], *news);
    for (size_t i = 0, j = 0; i < old_count || j < new_count;) {
        int order = i == old_count ? 1 : j == new_count ? -1 : by_id(&olds[i], &news[j]);
        struct vx_row_change change = {0};
        if (order <= 0)
            change.before = olds[i++];
        if (order >= 0)
            change.after = news[j++];
        *shifted |= order == 0 && change.before.place != change.after.place;
        if (order != 0 || !vx_str_equal(change.before.bytes, change.after.bytes))
            vx_buf_append(changes, &change, sizeof change);
    }
    sort(changes, sizeof(struct vx_row_change), by_turn);
}

enum vx_code vx_table_diff(const struct vx_table *before, const struct vx_table *after,
                           struct vx_rows in, struct vx_buf *changes, bool *shifted)
{
    struct diff diff = {.in = in};
    *shifted = false;
    enum vx_code code = vx_tree_diff(before->rows, after->rows, in.work, take_pages, &diff);
    if (code == VX_OK)
        pair_up(&diff, changes, shifted);
    vx_buf_free(&diff.sides[0]);
    vx_buf_free(&diff.sides[1]);
    return code == VX_OK ? vx_buf_check(changes, in.work->error) : code;
}

enum vx_code vx_table_keep_shared(const struct vx_table *other, struct vx_rows in,
                                  struct vx_buf *rows)
{
    struct vx_row *all = VX_ITEMS(rows, struct vx_row), twin;
    size_t kept = 0;
    for (size_t i = 0; i < VX_COUNT(rows, *all); i++) {
        VX_TRY(vx_table_get(other, all[i].id, in, &twin));
        if (twin.id.bytes)
            all[kept++] = all[i];
    }
    rows->size = kept * sizeof *all;
    return VX_OK;
}
