#include "tags.h"

#include "formats/minecraft/nbt_write.h"

enum {
    LONGEST_ARRAY = 1 << 14
};

static enum vx_nbt_type type_of(const struct vx_value *value)
{
    static const enum vx_nbt_type types[] = {
        [VX_NIL] = VX_NBT_BYTE,    [VX_BOOL] = VX_NBT_BYTE,   [VX_INT] = VX_NBT_INT,
        [VX_REAL] = VX_NBT_DOUBLE, [VX_STR] = VX_NBT_STRING,  [VX_BIN] = VX_NBT_BYTES,
        [VX_ARRAY] = VX_NBT_LIST,  [VX_MAP] = VX_NBT_COMPOUND};
    const struct vx_value *named = vx_field(value, "$");
    if (named && named->type == VX_INT && named->integer > 0 && named->integer <= VX_NBT_LONGS &&
        (named->integer < VX_NBT_STRING || named->integer > VX_NBT_COMPOUND))
        return (enum vx_nbt_type)named->integer;
    if (value->type == VX_INT && value->integer != (int32_t)value->integer)
        return VX_NBT_LONG;
    return types[value->type];
}

static uint64_t number_in(const struct vx_value *value, size_t index)
{
    const struct vx_value *numbers = vx_field(value, "of");
    if (numbers && numbers->type == VX_ARRAY && numbers->size)
        value = &numbers->items[index % numbers->size];
    if (value->type == VX_BOOL)
        return value->boolean;
    return value->type == VX_INT || value->type == VX_REAL ? (uint64_t)value->integer : 0;
}

static void put_array(struct vx_buf *out, const struct vx_value *value, size_t item_bytes)
{
    const struct vx_value *numbers = vx_field(value, "of"), *wanted = vx_field(value, "n");
    size_t count = numbers && numbers->type == VX_ARRAY ? numbers->size : 0;
    if (wanted)
        count = number_in(wanted, 0) % (LONGEST_ARRAY + 1);
    vx_put_be(out, count, 4);
    for (size_t i = 0; i < count; i++)
        vx_put_be(out, number_in(value, i), item_bytes);
}

static void put_payload(struct vx_buf *out, const struct vx_value *value);

/* Items of another type than the first are left out. */
static void put_list(struct vx_buf *out, const struct vx_value *list)
{
    enum vx_nbt_type type = list->size ? type_of(list->items) : VX_NBT_NONE;
    size_t count = 0;
    for (size_t i = 0; i < list->size; i++)
        count += type_of(&list->items[i]) == type;
    vx_nbt_put_list(out, NULL, type, count);
    for (size_t i = 0; i < list->size; i++)
        if (type_of(&list->items[i]) == type)
            put_payload(out, &list->items[i]);
}

static void put_payload(struct vx_buf *out, const struct vx_value *value)
{
    static const uint8_t bytes[] = {0, 1, 2, 4, 8, 4, 8, 1, [VX_NBT_INTS] = 4, 8};
    enum vx_nbt_type type = type_of(value);
    if (type == VX_NBT_COMPOUND) {
        for (size_t i = 0; i < value->size; i++) {
            const struct vx_value *pair = &value->items[2 * i];
            vx_nbt_put_head(out, type_of(pair + 1), vx_value_str(pair));
            put_payload(out, pair + 1);
        }
        vx_nbt_close(out);
    } else if (type == VX_NBT_LIST) {
        put_list(out, value);
    } else if (value->type == VX_STR || value->type == VX_BIN) {
        vx_put_be(out, value->size, value->type == VX_STR ? 2 : 4);
        vx_buf_append_str(out, vx_value_str(value));
    } else if (type >= VX_NBT_BYTES) {
        put_array(out, value, bytes[type]);
    } else {
        vx_put_be(out, number_in(value, 0), bytes[type]);
    }
}

void put_tags(struct vx_buf *out, const struct vx_value *value)
{
    if (value->type == VX_BIN) {
        vx_buf_append_str(out, vx_value_str(value));
        return;
    }
    vx_nbt_put_head(out, type_of(value), vx_str(""));
    put_payload(out, value);
}
