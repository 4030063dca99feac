#include "formats/minecraft/nbt_write.h"

void vx_put_be(struct vx_buf *out, uint64_t number, size_t size)
{
    if (!vx_buf_reserve(out, size))
        return;
    while (size--)
        out->bytes[out->size++] = (char)(number >> 8 * size);
}

static void put_string(struct vx_buf *out, struct vx_str text)
{
    vx_put_be(out, text.size, 2);
    vx_buf_append_str(out, text);
}

void vx_nbt_put_head(struct vx_buf *out, enum vx_nbt_type type, struct vx_str name)
{
    vx_put_be(out, type, 1);
    put_string(out, name);
}

static struct vx_buf *head(struct vx_buf *out, enum vx_nbt_type type, const char *name)
{
    if (name)
        vx_nbt_put_head(out, type, vx_str(name));
    return out;
}

void vx_nbt_put_byte(struct vx_buf *out, const char *name, int64_t number)
{
    vx_put_be(head(out, VX_NBT_BYTE, name), (uint64_t)number, 1);
}

void vx_nbt_put_short(struct vx_buf *out, const char *name, int64_t number)
{
    vx_put_be(head(out, VX_NBT_SHORT, name), (uint64_t)number, 2);
}

void vx_nbt_put_int(struct vx_buf *out, const char *name, int64_t number)
{
    vx_put_be(head(out, VX_NBT_INT, name), (uint64_t)number, 4);
}

void vx_nbt_put_long(struct vx_buf *out, const char *name, int64_t number)
{
    vx_put_be(head(out, VX_NBT_LONG, name), (uint64_t)number, 8);
}

void vx_nbt_put_str(struct vx_buf *out, const char *name, struct vx_str text)
{
    put_string(head(out, VX_NBT_STRING, name), text);
}

void vx_nbt_put_text(struct vx_buf *out, const char *name, const char *text)
{
    vx_nbt_put_str(out, name, vx_str(text));
}

void vx_nbt_put_array(struct vx_buf *out, enum vx_nbt_type type, const char *name, size_t count)
{
    vx_put_be(head(out, type, name), count, 4);
}

void vx_nbt_put_ints(struct vx_buf *out, const char *name, const int32_t *numbers, size_t count)
{
    vx_nbt_put_array(out, VX_NBT_INTS, name, count);
    for (size_t i = 0; i < count; i++)
        vx_nbt_put_int(out, NULL, numbers[i]);
}

void vx_nbt_put_list(struct vx_buf *out, const char *name, enum vx_nbt_type item_type, size_t count)
{
    vx_put_be(head(out, VX_NBT_LIST, name), count ? item_type : VX_NBT_NONE, 1);
    vx_put_be(out, count, 4);
}

void vx_nbt_open(struct vx_buf *out, const char *name)
{
    head(out, VX_NBT_COMPOUND, name);
}

void vx_nbt_close(struct vx_buf *out)
{
    vx_put_be(out, VX_NBT_NONE, 1);
}

void vx_nbt_copy(struct vx_buf *out, struct vx_nbt tag)
{
    vx_nbt_put_head(out, tag.type, tag.name);
    vx_buf_append_str(out, tag.payload);
}

void vx_nbt_copy_except(struct vx_buf *out, struct vx_nbt compound, const char *const *names)
{
    struct vx_nbt_cursor cursor = vx_nbt_inside(compound);
    for (struct vx_nbt tag; compound.type == VX_NBT_COMPOUND && vx_nbt_next(&cursor, &tag);) {
        const char *const *name = names;
        while (*name && !vx_str_is(tag.name, *name))
            name++;
        if (!*name)
            vx_nbt_copy(out, tag);
    }
}
