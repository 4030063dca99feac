/* Tables, against a plain list. */
#include <stdio.h>

#include "doc/table.h"
#include "support/check.h"
#include "support/random.h"

enum {
    IDS = 400,
    STEPS = 1500,
    STEPS_PER_COMPARISON = 50,
};

struct item {
    char id[8], bytes[8];
};

struct list {
    struct item items[IDS];
    size_t count;
    struct vx_table table;
};

static struct vx_arena arena;
static struct vx_error error;
static struct vx_work work = {.budget_ns = VX_UNLIMITED, .error = &error};
static const struct vx_rows in = {&arena, &work};

/* The list's count if it has no such id. */
static size_t place_of(const struct list *list, struct vx_str id)
{
    size_t place = 0;
    while (place < list->count && !vx_str_is(id, list->items[place].id))
        place++;
    return place;
}

static struct vx_row get(const struct list *list, const char *id)
{
    struct vx_row row;
    assert_ok(vx_table_get(&list->table, vx_str(id), in, &row), &error);
    return row;
}

static struct vx_row row_of(const struct item *item)
{
    return (struct vx_row){.id = vx_str(item->id), .bytes = vx_str(item->bytes)};
}

static void insert(struct list *list, size_t place, struct item item)
{
    struct vx_row after = place ? get(list, list->items[place - 1].id) : (struct vx_row){0};
    assert_ok(vx_table_insert(&list->table, row_of(&item), after, in), &error);
    memmove(&list->items[place + 1], &list->items[place], (list->count++ - place) * sizeof item);
    list->items[place] = item;
}

/* Many rows go in at the same few places, so that the gaps there run out. */
static size_t some_place(struct random *random, size_t count)
{
    const size_t places[] = {0, count > 0, count, random_below(random, count + 1)};
    return places[random_below(random, COUNT_OF(places))];
}

static void change(struct random *random, struct list *list)
{
    struct item item = {0};
    snprintf(item.id, sizeof item.id, "%u", random_below(random, IDS));
    snprintf(item.bytes, sizeof item.bytes, "%u", random_below(random, 3));
    size_t place = place_of(list, vx_str(item.id));
    struct vx_row row = get(list, item.id);
    assert_int_equal(row.id.bytes != NULL, place < list->count);
    if (place == list->count) {
        insert(list, some_place(random, list->count), item);
        return;
    }
    assert_same_bytes(row.bytes, vx_str(list->items[place].bytes));
    if (one_in(random, 2)) {
        assert_ok(vx_table_replace(&list->table, row, vx_str(item.bytes), in), &error);
        list->items[place] = item;
    } else {
        assert_ok(vx_table_remove(&list->table, row, in), &error);
        memmove(&list->items[place], &list->items[place + 1],
                (--list->count - place) * sizeof item);
    }
}

static void assert_listed(const struct list *list)
{
    struct vx_buf listed = {0};
    assert_ok(vx_table_list(&list->table, in, &listed), &error);
    assert_int_equal(VX_COUNT(&listed, struct vx_row), list->count);
    assert_int_equal(list->table.count, list->count);
    const struct vx_row *rows = VX_ITEMS(&listed, struct vx_row);
    for (size_t i = 0; i < list->count; i++) {
        struct vx_row before, behind;
        assert_same_bytes(rows[i].id, vx_str(list->items[i].id));
        assert_same_bytes(rows[i].bytes, vx_str(list->items[i].bytes));
        assert_ok(vx_table_near(&list->table, rows[i].place, false, in, &before), &error);
        assert_ok(vx_table_near(&list->table, rows[i].place + 1, true, in, &behind), &error);
        assert_same_bytes(before.id, vx_str(i ? list->items[i - 1].id : ""));
        assert_same_bytes(behind.id, vx_str(i + 1 < list->count ? list->items[i + 1].id : ""));
    }
    vx_buf_free(&listed);
}

/* Whether a table that is appended to has the same hash, with or without its ends swapped. */
static bool equals_rebuilt(const struct list *list, bool swaps_ends)
{
    struct vx_table table = {0};
    for (size_t i = 0, last = list->count - 1; i < list->count; i++) {
        size_t from = swaps_ends && (i == 0 || i == last) ? last - i : i;
        assert_ok(vx_table_append(&table, row_of(&list->items[from]), in), &error);
    }
    bool same = vx_table_same(&table, &list->table);
    vx_table_release(&table);
    return same;
}

static struct vx_str bytes_in(const struct list *list, struct vx_str id)
{
    size_t place = place_of(list, id);
    return vx_str(place < list->count ? list->items[place].bytes : "");
}

/* The change to the row `id` must be among these. */
static void assert_change(const struct vx_buf *changes, size_t first, size_t end, struct vx_str id,
                          const struct list *before, const struct list *after)
{
    require(end <= VX_COUNT(changes, struct vx_row_change), "changes are missing");
    const struct vx_row_change *all = VX_ITEMS(changes, struct vx_row_change);
    while (!vx_str_equal(all[first].before.id, id) && !vx_str_equal(all[first].after.id, id))
        require(++first < end, "the change to %.*s is missing", VX_QUOTE(id));
    assert_same_bytes(all[first].before.bytes, bytes_in(before, id));
    assert_same_bytes(all[first].after.bytes, bytes_in(after, id));
}

static void assert_diff(const struct list *before, const struct list *after)
{
    struct vx_buf changes = {0};
    bool shifted = false, moved = false;
    size_t count = 0;
    assert_ok(vx_table_diff(&before->table, &after->table, in, &changes, &shifted), &error);
    for (size_t i = 0; i < before->count; i++) {
        struct vx_row was = get(before, before->items[i].id), is = get(after, before->items[i].id);
        moved |= is.id.bytes && is.place != was.place;
        if (!is.id.bytes) {
            assert_change(&changes, 0, VX_COUNT(&changes, struct vx_row_change), was.id, before,
                          after);
            count++;
        }
    }
    for (size_t i = 0; i < after->count; i++) {
        struct vx_row is = row_of(&after->items[i]);
        if (!vx_str_equal(bytes_in(before, is.id), is.bytes)) {
            assert_change(&changes, count, count + 1, is.id, before, after);
            count++;
        }
    }
    assert_int_equal(VX_COUNT(&changes, struct vx_row_change), count);
    assert_int_equal(shifted, moved);
    vx_buf_free(&changes);
}

static void follow_a_list(uint64_t seed)
{
    struct random random = {seed};
    struct list list = {0}, frozen = {0};
    for (unsigned step = 1; step <= STEPS; step++) {
        change(&random, &list);
        if (step % STEPS_PER_COMPARISON)
            continue;
        assert_listed(&list);
        assert_listed(&frozen);
        assert_true(equals_rebuilt(&list, false));
        assert_false(equals_rebuilt(&list, true));
        assert_diff(&frozen, &list);
        assert_diff(&list, &frozen);
        vx_table_release(&frozen.table);
        frozen = list;
        frozen.table = vx_table_retain(&list.table);
        vx_arena_free(&arena);
    }
    vx_table_release(&frozen.table);
    vx_table_release(&list.table);
}

TEST(order_hash_and_differences_are_those_of_a_plain_list)
{
    each_seed(3, follow_a_list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(order_hash_and_differences_are_those_of_a_plain_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
