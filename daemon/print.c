#include "daemon/print.h"

#include <stdio.h>

#include "sync/json.h"

static bool holds_containers(const struct vx_value *value)
{
    if (value->type == VX_ARRAY)
        return value->size && value->items[0].type == VX_MAP;
    for (size_t i = 0; value->type == VX_MAP && i < value->size; i++)
        if (value->items[2 * i + 1].type >= VX_ARRAY)
            return true;
    return false;
}

static void start_line(struct vx_buf *out, unsigned depth)
{
    if (out->size)
        vx_buf_append(out, "\n", 1);
    for (unsigned i = 0; i < depth; i++)
        vx_buf_append(out, "  ", 2);
}

/* Scalars are spelled as JSON, so that no name can pass for a line or steer the terminal. */
static void put_lines(struct vx_buf *out, const struct vx_value *value, unsigned depth)
{
    bool is_nested = holds_containers(value);
    if (value->type != VX_MAP && !is_nested) {
        vx_buf_append(out, " ", 1);
        vx_put_json(out, value);
        return;
    }
    for (size_t i = 0; i < value->size; i++) {
        if (is_nested)
            start_line(out, depth);
        else
            vx_buf_append_str(out, vx_str(i ? ", " : " "));
        bool is_pair = value->type == VX_MAP;
        vx_buf_append_str(out, is_pair ? vx_value_str(&value->items[2 * i]) : vx_str("-"));
        if (is_pair && is_nested)
            vx_buf_append(out, ":", 1);
        put_lines(out, &value->items[is_pair ? 2 * i + 1 : i], depth + 1);
    }
}

enum vx_code vx_print_report(const struct vx_buf *report, bool as_json, struct vx_error *error)
{
    struct vx_arena arena = {0};
    struct vx_buf text = {0};
    struct vx_value value;
    VX_TRY(vx_buf_check(report, error));
    enum vx_code code = vx_value_parse(vx_buf_str(report), &arena, &value, error);
    if (code == VX_OK) {
        if (as_json)
            vx_put_json(&text, &value);
        else
            put_lines(&text, &value, 0);
        vx_buf_append(&text, "\n", 1);
        code = vx_buf_check(&text, error);
    }
    if (code == VX_OK &&
        (fwrite(text.bytes, 1, text.size, stdout) != text.size || fflush(stdout) != 0))
        code = vx_fail(error, VX_STORAGE, "cannot print the report");
    vx_buf_free(&text);
    vx_arena_free(&arena);
    return code;
}
