#include "translate.h"

#include <unistr.h>

#include "doc/pack.h"
#include "failure.h"
#include "sync/json.h"

enum voxsync_code vxc_check_name(const char *text, const char *what, struct voxsync_error *error)
{
    size_t size = text ? strlen(text) : 0;
    if (size == 0 || size > VX_MAX_NAME_BYTES || u8_check((const uint8_t *)text, size))
        return vxc_fail(error, VOXSYNC_MISUSE, "bad %s: expected 1 to %d bytes of UTF-8", what,
                        VX_MAX_NAME_BYTES);
    return VOXSYNC_OK;
}

static enum voxsync_code parse(const char *json, struct vx_arena *arena, struct vx_value *value,
                               struct voxsync_error *error)
{
    struct vx_error fault;
    enum vx_code code = vx_json_parse(vx_str(json ? json : ""), arena, value, &fault);
    if (code == VX_OK)
        return VOXSYNC_OK;
    vxc_error_set(error, code == VX_INVALID ? VOXSYNC_MISUSE : (enum voxsync_code)code, "%s",
                  fault.message);
    return error->code;
}

static bool is_container(const struct vx_value *value)
{
    return value->type == VX_ARRAY || value->type == VX_MAP;
}

enum voxsync_code vxc_parse_commands(const char *json, struct vx_arena *arena,
                                     struct vx_value *commands, struct voxsync_error *error)
{
    struct vx_value *value = vx_arena_alloc(arena, sizeof *value);
    if (!value)
        return vxc_out_of_memory(error);
    VXC_TRY(parse(json, arena, value, error));
    if (!is_container(value))
        return vxc_fail(error, VOXSYNC_MISUSE, "expected a command or an array of commands");
    /* The shorthand is an array too, but it starts with a layer's id or handle. */
    bool single = value->type == VX_MAP || (value->size && !is_container(value->items));
    *commands = single ? (struct vx_value){VX_ARRAY, 1, .items = value} : *value;
    return VOXSYNC_OK;
}

enum voxsync_code vxc_parse_object(const char *json, const char *what, struct vx_arena *arena,
                                   struct vx_value *map, struct voxsync_error *error)
{
    VXC_TRY(parse(json ? json : "{}", arena, map, error));
    return map->type == VX_MAP
               ? VOXSYNC_OK
               : vxc_fail(error, VOXSYNC_MISUSE, "expected a JSON object as the %s", what);
}

enum voxsync_code vxc_put_params(struct vx_buf *out, const char *json, struct vx_arena *arena,
                                 struct voxsync_error *error)
{
    struct vx_value value;
    VXC_TRY(vxc_parse_object(json, "params", arena, &value, error));
    vx_put_value(out, &value);
    return out->failed ? vxc_out_of_memory(error) : VOXSYNC_OK;
}

enum vx_code vxc_spell(struct vx_buf *out, const struct vx_value *value, struct vx_error *fault)
{
    vx_buf_reset(out);
    vx_put_json(out, value ? value : &(struct vx_value){.type = VX_NIL});
    vx_buf_append(out, "", 1);
    return vx_buf_check(out, fault);
}
