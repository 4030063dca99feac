/* Instantiates msgpack-c's packer on vx_buf, which spares a call through a pointer per value. */
#include "doc/pack.h"

#include <limits.h>
#include <stdlib.h>

#include <msgpack/pack_define.h>
#include <msgpack/timestamp.h>

#define msgpack_pack_inline_func(name) __attribute__((unused)) static inline int pack##name
#define msgpack_pack_inline_func_cint msgpack_pack_inline_func
#define msgpack_pack_inline_func_fixint(name) msgpack_pack_inline_func(_fix##name)
#define msgpack_pack_user struct vx_buf *
#define msgpack_pack_append_buffer(out, bytes, size) return vx_buf_append(out, bytes, size), 0
#include <msgpack/pack_template.h>

enum {
    ARRAY32_BYTES = 5
};

void vx_put_nil(struct vx_buf *out)
{
    pack_nil(out);
}

void vx_put_bool(struct vx_buf *out, bool boolean)
{
    if (boolean)
        pack_true(out);
    else
        pack_false(out);
}

void vx_put_int(struct vx_buf *out, int64_t integer)
{
    pack_int64(out, integer);
}

void vx_put_uint(struct vx_buf *out, uint64_t integer)
{
    pack_uint64(out, integer);
}

void vx_put_real(struct vx_buf *out, double real)
{
    pack_double(out, real);
}

void vx_put_str(struct vx_buf *out, struct vx_str str)
{
    pack_str(out, str.size);
    vx_buf_append_str(out, str);
}

void vx_put_bin(struct vx_buf *out, struct vx_str bytes)
{
    pack_bin(out, bytes.size);
    vx_buf_append_str(out, bytes);
}

void vx_put_array(struct vx_buf *out, size_t items)
{
    pack_array(out, items);
}

void vx_put_map(struct vx_buf *out, size_t pairs)
{
    pack_map(out, pairs);
}

void vx_put_point(struct vx_buf *out, struct vx_point point)
{
    vx_put_map(out, 3);
    vx_put_int(vx_key(out, "x"), point.x);
    vx_put_int(vx_key(out, "y"), point.y);
    vx_put_int(vx_key(out, "z"), point.z);
}

void vx_put_coordinates(struct vx_buf *out, struct vx_point point)
{
    vx_put_int(out, point.x);
    vx_put_int(out, point.y);
    vx_put_int(out, point.z);
}

void vx_put_box(struct vx_buf *out, struct vx_box box)
{
    vx_put_coordinates(out, box.min);
    vx_put_coordinates(out, box.max);
}

void vx_put_corners(struct vx_buf *out, struct vx_box box)
{
    vx_put_point(vx_key(out, "min"), box.min);
    vx_put_point(vx_key(out, "max"), box.max);
}

static void put_sorted_map(struct vx_buf *out, const struct vx_value *map)
{
    struct vx_value *pairs = vx_value_sorted_pairs(map);
    if (!pairs) {
        out->failed = true;
        return;
    }
    vx_put_map(out, map->size);
    for (size_t i = 0; i < 2 * (size_t)map->size; i++)
        vx_put_value(out, &pairs[i]);
    free(pairs);
}

void vx_put_value(struct vx_buf *out, const struct vx_value *value)
{
    switch (value->type) {
    case VX_NIL:
        vx_put_nil(out);
        break;
    case VX_BOOL:
        vx_put_bool(out, value->boolean);
        break;
    case VX_INT:
        vx_put_int(out, value->integer);
        break;
    case VX_REAL:
        vx_put_real(out, value->real);
        break;
    case VX_STR:
        vx_put_str(out, vx_value_str(value));
        break;
    case VX_BIN:
        vx_put_bin(out, vx_value_str(value));
        break;
    case VX_ARRAY:
        vx_put_array(out, value->size);
        for (size_t i = 0; i < value->size; i++)
            vx_put_value(out, &value->items[i]);
        break;
    case VX_MAP:
        put_sorted_map(out, value);
        break;
    }
}

size_t vx_open_array(struct vx_buf *out)
{
    size_t mark = out->size;
    vx_put_array(out, UINT32_MAX);
    return mark;
}

static void close_container(struct vx_buf *out, size_t mark, size_t count,
                            void (*put_count)(struct vx_buf *, size_t))
{
    if (out->failed)
        return;
    size_t body = mark + ARRAY32_BYTES;
    size_t body_size = out->size - body;
    out->size = mark;
    put_count(out, count);
    memmove(out->bytes + out->size, out->bytes + body, body_size);
    out->size += body_size;
}

void vx_close_array(struct vx_buf *out, size_t mark, size_t items)
{
    close_container(out, mark, items, vx_put_array);
}

void vx_close_map(struct vx_buf *out, size_t mark, size_t pairs)
{
    close_container(out, mark, pairs, vx_put_map);
}
