/* Carries a change to a list of entries over. */
#include "doc/carry.h"
#include "doc/maps.h"

struct carrying {
    struct vx_carry *carry;
    enum vx_list_kind kind;
    struct vx_table *table;
    const struct vx_table *from, *to;
    struct vx_rows in;
    struct vx_buf changes, orders[3];
};

static enum vx_code clash(struct carrying *carrying, struct vx_str id, const char *fate)
{
    return vx_carry_clash(carrying->carry, 1, vx_lists[carrying->kind].noun, id, fate);
}

/* Whether `row`, in place of `now`, would share its slot with another blockset. */
static enum vx_code slot_is_taken(struct carrying *carrying, struct vx_row row, struct vx_row now,
                                  bool *taken)
{
    bool slots[VX_BLOCKSET_SLOTS];
    int64_t wanted = 0, held = -1;
    *taken = false;
    if (carrying->kind != VX_BLOCKSETS)
        return VX_OK;
    VX_TRY(vx_blockset_slots(carrying->table, carrying->in, slots));
    VX_TRY(vx_blockset_slot(row, carrying->in, &wanted));
    if (now.id.bytes)
        VX_TRY(vx_blockset_slot(now, carrying->in, &held));
    *taken = slots[wanted] && wanted != held;
    return VX_OK;
}

/* Behind the nearest entry before it in `to` that is still there. */
static enum vx_code put_back(struct carrying *carrying, struct vx_row row)
{
    struct vx_row before = row, after = {0};
    while (!after.id.bytes && before.id.bytes) {
        VX_TRY(vx_table_near(carrying->to, before.place, false, carrying->in, &before));
        if (before.id.bytes)
            VX_TRY(vx_table_get(carrying->table, before.id, carrying->in, &after));
    }
    return vx_table_insert(carrying->table, row, after, carrying->in);
}

static enum vx_code add(struct carrying *carrying, struct vx_row row, struct vx_row now)
{
    bool taken = false;
    if (now.id.bytes)
        return vx_str_equal(now.bytes, row.bytes)
                   ? VX_OK
                   : clash(carrying, row.id, "has been added by someone else");
    VX_TRY(slot_is_taken(carrying, row, now, &taken));
    if (taken || carrying->table->count == VX_MAX_ROWS)
        return clash(carrying, row.id, "has no room any more");
    return carrying->carry->forces ? vx_table_append(carrying->table, row, carrying->in)
                                   : put_back(carrying, row);
}

static enum vx_code update(struct carrying *carrying, const struct vx_row_change *change,
                           struct vx_row now)
{
    struct vx_carry *carry = carrying->carry;
    struct vx_row row = now;
    bool taken = false;
    if (!now.id.bytes)
        return clash(carrying, change->after.id, "has been removed");
    enum vx_code code =
        vx_map_carried(change->before.bytes, change->after.bytes, now.bytes, carry->forces,
                       carrying->in.arena, &row.bytes, &carry->left_alone, carry->work->error);
    if (code == VX_OK)
        code = slot_is_taken(carrying, row, now, &taken);
    if (code == VX_TOO_LARGE || taken)
        return clash(carrying, now.id, "has no room any more");
    return code == VX_OK ? vx_table_replace(carrying->table, now, row.bytes, carrying->in) : code;
}

static enum vx_code carry_row(struct carrying *carrying, const struct vx_row_change *change)
{
    struct vx_row now;
    VX_TRY(vx_table_get(carrying->table,
                        change->before.id.bytes ? change->before.id : change->after.id,
                        carrying->in, &now));
    if (!change->before.id.bytes)
        return add(carrying, change->after, now);
    if (change->after.id.bytes)
        return update(carrying, change, now);
    if (now.id.bytes && !carrying->carry->forces && !vx_str_equal(now.bytes, change->before.bytes))
        return clash(carrying, now.id, "has been changed");
    return now.id.bytes ? vx_table_remove(carrying->table, now, carrying->in) : VX_OK;
}

static bool same_order(const struct vx_buf *a, const struct vx_buf *b)
{
    for (size_t i = 0; i < VX_COUNT(a, struct vx_row); i++)
        if (!vx_str_equal(VX_ITEMS(a, struct vx_row)[i].id, VX_ITEMS(b, struct vx_row)[i].id))
            return false;
    return true;
}

/* Gives the entries that all three versions have the order of `to`, on the places that they hold.
 */
static enum vx_code carry_order(struct carrying *carrying)
{
    const struct vx_table *tables[] = {carrying->table, carrying->from, carrying->to};
    struct vx_buf *orders = carrying->orders;
    for (size_t i = 0; i < 3; i++) {
        VX_TRY(vx_table_list(tables[i], carrying->in, &orders[i]));
        VX_TRY(vx_table_keep_shared(tables[(i + 1) % 3], carrying->in, &orders[i]));
        VX_TRY(vx_table_keep_shared(tables[(i + 2) % 3], carrying->in, &orders[i]));
    }
    if (same_order(&orders[1], &orders[2]))
        return VX_OK;
    if (!carrying->carry->forces && !same_order(&orders[0], &orders[1])) {
        carrying->carry->left_alone++;
        return VX_OK;
    }
    const struct vx_row *held = VX_ITEMS(&orders[0], struct vx_row);
    struct vx_row *wanted = VX_ITEMS(&orders[2], struct vx_row), after;
    size_t count = VX_COUNT(&orders[0], *held);
    for (size_t i = 0; i < count; i++) {
        if (vx_str_equal(held[i].id, wanted[i].id))
            continue;
        VX_TRY(vx_table_get(carrying->table, wanted[i].id, carrying->in, &wanted[i]));
        VX_TRY(vx_table_remove(carrying->table, wanted[i], carrying->in));
    }
    for (size_t i = 0; i < count; i++) {
        if (vx_str_equal(held[i].id, wanted[i].id))
            continue;
        VX_TRY(vx_table_near(carrying->table, held[i].place, false, carrying->in, &after));
        VX_TRY(vx_table_insert(carrying->table, wanted[i], after, carrying->in));
    }
    return VX_OK;
}

static enum vx_code carry_rows(struct carrying *carrying)
{
    bool shifted = false;
    VX_TRY(vx_table_diff(carrying->from, carrying->to, carrying->in, &carrying->changes, &shifted));
    if (shifted)
        VX_TRY(carry_order(carrying));
    for (size_t i = 0; i < VX_COUNT(&carrying->changes, struct vx_row_change); i++)
        VX_TRY(carry_row(carrying, &VX_ITEMS(&carrying->changes, struct vx_row_change)[i]));
    return VX_OK;
}

enum vx_code vx_carry_entries(struct vx_carry *carry, enum vx_list_kind kind,
                              struct vx_table *table, const struct vx_table *from,
                              const struct vx_table *to)
{
    if (vx_table_same(from, to))
        return VX_OK;
    if (vx_table_same(table, from)) {
        vx_table_release(table);
        *table = vx_table_retain(to);
        return VX_OK;
    }
    struct vx_arena arena = {0};
    struct carrying carrying = {carry, kind, table, from, to, .in = {&arena, carry->work}};
    enum vx_code code = carry_rows(&carrying);
    vx_buf_free(&carrying.changes);
    for (size_t i = 0; i < 3; i++)
        vx_buf_free(&carrying.orders[i]);
    vx_arena_free(&arena);
    return code;
}
