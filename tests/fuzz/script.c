#include "script.h"

#include "doc/pack.h"
#include "sync/json.h"

struct script script_of(struct vx_str input)
{
    bool is_json = input.size && (input.bytes[0] == '{' || input.bytes[0] == '[');
    return (struct script){input, .spelling = is_json ? VX_JSON : VX_MSGPACK};
}

bool script_next(struct script *script, struct cue *cue)
{
    struct vx_error error;
    struct vx_str all = script->rest, after = all;
    if (!all.size)
        return false;
    size_t size = all.size;
    if (script->spelling == VX_JSON) {
        const char *end = memchr(all.bytes, '\n', all.size);
        size = end ? (size_t)(end - all.bytes) + 1 : size;
    } else if (vx_value_next(&after, &script->arena, &cue->value, &error) == VX_OK) {
        size -= after.size;
    }
    cue->bytes = (struct vx_str){all.bytes, size};
    cue->is_malformed =
        vx_decode(script->spelling, cue->bytes, &script->arena, &cue->value, &error) != VX_OK;
    if (cue->is_malformed)
        cue->value = (struct vx_value){.type = VX_NIL};
    script->rest = (struct vx_str){all.bytes + size, all.size - size};
    return true;
}

static void put_in_order(struct vx_buf *out, const struct vx_value *value)
{
    size_t count = value->type == VX_MAP ? 2 * (size_t)value->size : value->size;
    if (value->type == VX_MAP) {
        vx_put_map(out, value->size);
    } else if (value->type == VX_ARRAY) {
        vx_put_array(out, value->size);
    } else {
        vx_put_value(out, value);
        return;
    }
    for (size_t i = 0; i < count; i++)
        put_in_order(out, &value->items[i]);
}

void script_put(struct vx_buf *out, enum vx_spelling spelling, const struct vx_value *value)
{
    if (spelling == VX_MSGPACK) {
        put_in_order(out, value);
    } else {
        vx_put_json(out, value);
        vx_buf_append(out, "\n", 1);
    }
}

void script_respell(struct vx_buf *out, enum vx_spelling spelling, struct vx_str input)
{
    struct script script = script_of(input);
    for (struct cue cue; script_next(&script, &cue);)
        script_put(out, spelling, &cue.value);
    vx_arena_free(&script.arena);
}
