/* The effects on a list of entries. */
#include "doc/announce.h"
#include "doc/effects.h"

struct comparison {
    struct vx_effects *effects;
    enum vx_list_kind kind;
    const struct vx_layer *layer;
    const struct vx_table *before, *after;
    struct vx_rows in;
    struct vx_buf changes, old_order, new_order;
};

/* Moves the entries that both versions have into their new order. */
static enum vx_code put_moves(struct comparison *comparison)
{
    VX_TRY(vx_table_list(comparison->before, comparison->in, &comparison->old_order));
    VX_TRY(vx_table_keep_shared(comparison->after, comparison->in, &comparison->old_order));
    VX_TRY(vx_table_list(comparison->after, comparison->in, &comparison->new_order));
    VX_TRY(vx_table_keep_shared(comparison->before, comparison->in, &comparison->new_order));
    const struct vx_row *olds = VX_ITEMS(&comparison->old_order, struct vx_row);
    const struct vx_row *news = VX_ITEMS(&comparison->new_order, struct vx_row);
    size_t count = VX_COUNT(&comparison->new_order, *news), next = 0;
    for (size_t i = 0; i < count; i++) {
        /* An old entry is passed over once it has moved, or if that lets the one behind it stay. */
        for (struct vx_row now; next < count; next++) {
            VX_TRY(vx_table_get(comparison->after, olds[next].id, comparison->in, &now));
            if (now.place >= news[i].place)
                break;
        }
        if (next + 1 < count && vx_str_equal(olds[next + 1].id, news[i].id))
            next++;
        if (next < count && vx_str_equal(olds[next].id, news[i].id))
            next++;
        else
            vx_announce_entry(vx_effect(comparison->effects), comparison->kind, comparison->layer,
                              news[i], i ? &news[i - 1] : &(struct vx_row){0});
    }
    return VX_OK;
}

static enum vx_code put_changes(struct comparison *comparison)
{
    struct vx_effects *effects = comparison->effects;
    bool shifted = false;
    VX_TRY(vx_table_diff(comparison->before, comparison->after, comparison->in,
                         &comparison->changes, &shifted));
    if (shifted)
        VX_TRY(put_moves(comparison));
    const struct vx_row_change *changes = VX_ITEMS(&comparison->changes, struct vx_row_change);
    for (size_t i = 0;
         i < VX_COUNT(&comparison->changes, *changes) && effects->out->size <= VX_MAX_EFFECTS_BYTES;
         i++) {
        struct vx_row old = changes[i].before, new = changes[i].after, previous;
        if (!new.id.bytes) {
            vx_announce_entry_removed(vx_effect(effects), comparison->kind, comparison->layer,
                                      old.id);
            continue;
        }
        if (!old.id.bytes)
            VX_TRY(vx_table_near(comparison->after, new.place, false, comparison->in, &previous));
        vx_announce_entry(vx_effect(effects), comparison->kind, comparison->layer, new,
                          old.id.bytes ? NULL : &previous);
    }
    return VX_OK;
}

enum vx_code vx_put_entry_effects(struct vx_effects *effects, enum vx_list_kind kind,
                                  const struct vx_layer *layer, const struct vx_table *before,
                                  const struct vx_table *after)
{
    if (vx_table_same(before, after))
        return VX_OK;
    struct vx_arena arena = {0};
    struct comparison comparison = {effects, kind,  layer,
                                    before,  after, .in = {&arena, effects->work}};
    enum vx_code code = put_changes(&comparison);
    vx_buf_free(&comparison.changes);
    vx_buf_free(&comparison.old_order);
    vx_buf_free(&comparison.new_order);
    vx_arena_free(&arena);
    return code;
}
