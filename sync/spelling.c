#include "sync/spelling.h"

#include <stdlib.h>

#include <unistr.h>

#include "sync/json.h"

/* Up to here, comparing each key with each is quicker than sorting. */
enum {
    FEW_KEYS = 16
};

/* Compares each key with the `reach` keys before it. */
static enum vx_code compare_keys(const struct vx_value *pairs, size_t count, size_t reach,
                                 struct vx_error *error)
{
    for (size_t i = 1; i < count; i++) {
        struct vx_str key = vx_value_str(&pairs[2 * i]);
        for (size_t back = 1; back <= i && back <= reach; back++)
            if (vx_str_equal(key, vx_value_str(&pairs[2 * (i - back)])))
                return vx_fail(error, VX_INVALID, "bad MessagePack: the key \"%.*s\" is repeated",
                               VX_QUOTE(key));
    }
    return VX_OK;
}

static enum vx_code check_keys(const struct vx_value *map, struct vx_error *error)
{
    if (map->size <= FEW_KEYS)
        return compare_keys(map->items, map->size, FEW_KEYS, error);
    struct vx_value *sorted = vx_value_sorted_pairs(map);
    if (!sorted)
        return vx_out_of_memory(error);
    enum vx_code code = compare_keys(sorted, map->size, 1, error);
    free(sorted);
    return code;
}

static enum vx_code check(const struct vx_value *values, size_t count, struct vx_error *error)
{
    for (const struct vx_value *value = values; value < values + count; value++) {
        if (value->type == VX_STR && u8_check((const uint8_t *)value->bytes, value->size))
            return vx_fail(error, VX_INVALID, "bad MessagePack: a string is not UTF-8");
        if (value->type == VX_ARRAY)
            VX_TRY(check(value->items, value->size, error));
        if (value->type == VX_MAP) {
            VX_TRY(check(value->items, 2 * (size_t)value->size, error));
            VX_TRY(check_keys(value, error));
        }
    }
    return VX_OK;
}

enum vx_code vx_decode(enum vx_spelling spelling, struct vx_str input, struct vx_arena *arena,
                       struct vx_value *value, struct vx_error *error)
{
    if (spelling == VX_JSON)
        return vx_json_parse(input, arena, value, error);
    VX_TRY(vx_value_parse(input, arena, value, error));
    return check(value, 1, error);
}

void vx_put_spelled(struct vx_buf *out, enum vx_spelling spelling, const struct vx_buf *msgpack)
{
    if (msgpack->failed)
        out->failed = true;
    else if (spelling == VX_JSON)
        vx_put_json_of(out, vx_buf_str(msgpack));
    else
        vx_buf_append_str(out, vx_buf_str(msgpack));
}
