#include "doc/maps.h"

#include <stdlib.h>

#include "doc/fields.h"
#include "doc/pack.h"

enum {
    MAX_MAP_DEPTH = 32,
};

enum vx_code vx_map_bytes(const struct vx_value *map, struct vx_arena *arena, struct vx_str *bytes,
                          struct vx_error *error)
{
    if (vx_value_depth(map) > MAX_MAP_DEPTH)
        return vx_fail(error, VX_TOO_LARGE, "nested more than %d deep", MAX_MAP_DEPTH);
    struct vx_buf out = {0};
    vx_put_value(&out, map);
    enum vx_code code = VX_OK;
    if (out.size > VX_MAX_MAP_BYTES)
        code = vx_fail(error, VX_TOO_LARGE, "larger than %d bytes", VX_MAX_MAP_BYTES);
    else if (out.failed || !(*bytes = vx_arena_copy(arena, vx_buf_str(&out))).bytes)
        code = vx_out_of_memory(error);
    vx_buf_free(&out);
    return code;
}

enum vx_code vx_get_properties(const struct vx_value *map, struct vx_arena *arena,
                               struct vx_str *bytes, struct vx_error *error)
{
    const struct vx_value *properties = NULL;
    VX_TRY(vx_get(map, "properties", VX_OPTIONAL, VX_MAP, &properties, error));
    return properties
               ? vx_within(vx_map_bytes(properties, arena, bytes, error), error, "properties")
               : VX_OK;
}

static int compare_keys(const void *a, const void *b)
{
    return vx_str_compare(vx_value_str(a), vx_value_str(b));
}

/* The value under `key` in pairs that are sorted, or NULL. */
static const struct vx_value *look_up(const struct vx_value *map, const struct vx_value *key)
{
    const struct vx_value *pair =
        map->size ? bsearch(key, map->items, map->size, 2 * sizeof *key, compare_keys) : NULL;
    return pair ? pair + 1 : NULL;
}

static enum vx_code new_map(size_t pairs, struct vx_arena *arena, struct vx_value *map,
                            struct vx_error *error)
{
    *map = (struct vx_value){VX_MAP, .items = vx_arena_alloc(arena, 2 * pairs * sizeof *map)};
    return map->items ? VX_OK : vx_out_of_memory(error);
}

static void add_pair(struct vx_value *map, const struct vx_value *key, const struct vx_value *value)
{
    if (!value)
        return;
    map->items[2 * (size_t)map->size] = *key;
    map->items[2 * (size_t)map->size++ + 1] = *value;
}

enum vx_code vx_map_patched(const struct vx_value *base, const struct vx_value *patch,
                            bool keeps_nil, struct vx_arena *arena, struct vx_value *patched,
                            struct vx_error *error)
{
    VX_TRY(new_map((size_t)base->size + patch->size, arena, patched, error));
    for (size_t i = 0; i < 2 * (size_t)patch->size; i += 2)
        if (keeps_nil || patch->items[i + 1].type != VX_NIL)
            add_pair(patched, &patch->items[i], &patch->items[i + 1]);
    qsort(patched->items, patched->size, 2 * sizeof *base, compare_keys);
    const struct vx_value given = *patched;
    for (size_t i = 0; i < 2 * (size_t)base->size; i += 2)
        if (!look_up(&given, &base->items[i]))
            add_pair(patched, &base->items[i], &base->items[i + 1]);
    return VX_OK;
}

/* Of values from stored maps, or NULLs. */
static bool equal(const struct vx_value *a, const struct vx_value *b)
{
    if (!a || !b || a->type != b->type)
        return a == b;
    if (a->type == VX_STR || a->type == VX_BIN)
        return vx_str_equal(vx_value_str(a), vx_value_str(b));
    if (a->type != VX_ARRAY && a->type != VX_MAP)
        return a->type == VX_NIL ||
               (a->type == VX_BOOL ? a->boolean == b->boolean : a->integer == b->integer);
    bool same = a->size == b->size;
    for (size_t i = 0; same && i < (a->type == VX_MAP ? 2U : 1U) * (size_t)a->size; i++)
        same = equal(&a->items[i], &b->items[i]);
    return same;
}

enum vx_code vx_map_carried(struct vx_str from, struct vx_str to, struct vx_str current,
                            bool forces, struct vx_arena *arena, struct vx_str *bytes,
                            uint64_t *left_alone, struct vx_error *error)
{
    enum {
        CURRENT,
        TO,
        FROM,
        MAPS
    };
    const struct vx_str stored[MAPS] = {current, to, from};
    struct vx_value maps[MAPS], result;
    for (unsigned i = 0; i < MAPS; i++) {
        VX_TRY(vx_value_parse(stored[i], arena, &maps[i], error));
        VX_TRY(vx_expect(&maps[i], VX_MAP, error));
    }
    VX_TRY(new_map((size_t)maps[CURRENT].size + maps[TO].size, arena, &result, error));
    for (unsigned side = 0; side < MAPS; side++) {
        for (size_t i = 0; i < 2 * (size_t)maps[side].size; i += 2) {
            const struct vx_value *key = &maps[side].items[i], *now = look_up(&maps[CURRENT], key);
            const struct vx_value *wanted = look_up(&maps[TO], key),
                                  *was = look_up(&maps[FROM], key);
            if ((side > CURRENT && now) || (side > TO && wanted))
                continue;
            bool changes = !equal(was, wanted), may = forces || equal(now, was);
            *left_alone += changes && !may;
            add_pair(&result, key, changes && may ? wanted : now);
        }
    }
    return vx_map_bytes(&result, arena, bytes, error);
}
