#include "support/text.h"

#include <stdio.h>

#include "support/check.h"
#include "sync/json.h"

void vprint(struct vx_buf *out, const char *format, va_list arguments)
{
    char *text = NULL;
    int size = vasprintf(&text, format, arguments);
    require(size >= 0, "out of memory");
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    vx_buf_append(out, text, (size_t)size + 1);
    out->size--;
    free(text);
}

void print(struct vx_buf *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprint(out, format, arguments);
    va_end(arguments);
}

struct vx_value parse_json(struct vx_arena *arena, struct vx_str text)
{
    struct vx_value value;
    struct vx_error error;
    assert_ok(vx_json_parse(text, arena, &value, &error), &error);
    return value;
}

void assert_json(const struct vx_value *value, const char *expected)
{
    struct vx_buf actual = {0}, wanted = {0};
    vx_put_json(&actual, value);
    vx_buf_append(&actual, "", 1);
    print(&wanted, "%s", expected);
    assert_string_equal(actual.bytes, wanted.bytes);
    vx_buf_free(&actual);
    vx_buf_free(&wanted);
}

const struct vx_value *field(const struct vx_value *map, const char *name)
{
    const struct vx_value *value = vx_field(map, name);
    require(value, "the field %s is missing", name);
    return value;
}

uint64_t number_at(const struct vx_value *map, const char *name)
{
    assert_int_equal(field(map, name)->type, VX_INT);
    return (uint64_t)field(map, name)->integer;
}

struct vx_str str_at(const struct vx_value *map, const char *name)
{
    assert_int_equal(field(map, name)->type, VX_STR);
    return vx_value_str(field(map, name));
}

uint64_t hex_at(const struct vx_value *map, const char *name)
{
    char text[32];
    COPY_TEXT(text, str_at(map, name));
    return strtoull(text, NULL, 16);
}

struct vx_point point_at(const struct vx_value *map, const char *name)
{
    const struct vx_value *point = field(map, name);
    return (struct vx_point){(int32_t)number_at(point, "x"), (int32_t)number_at(point, "y"),
                             (int32_t)number_at(point, "z")};
}

struct vx_box box_at(const struct vx_value *map)
{
    return (struct vx_box){point_at(map, "min"), point_at(map, "max")};
}

int64_t optional_at(const struct vx_value *map, const char *name)
{
    const struct vx_value *value = vx_field(map, name);
    return !value ? 0 : value->type == VX_BOOL ? value->boolean : value->integer;
}
