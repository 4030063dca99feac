#include "formats/minecraft/report.h"

static struct vx_str str_of(const json_t *string)
{
    return (struct vx_str){json_string_value(string), json_string_length(string)};
}

/* Gives the properties of the default state, which borrow from `block`. */
static bool read_default(const json_t *block, struct vx_state *state)
{
    size_t i;
    json_t *candidate, *value;
    const char *key;
    json_array_foreach(json_object_get(block, "states"), i, candidate) {
        if (!json_is_true(json_object_get(candidate, "default")))
            continue;
        json_object_foreach(json_object_get(candidate, "properties"), key, value)
            if (!vx_state_set(state, vx_str(key), str_of(value)))
                return false;
        return vx_state_is_spellable(state);
    }
    return false;
}

static enum vx_code check(json_t *report, const char *path, struct vx_error *error)
{
    const char *name;
    json_t *block;
    if (json_object_size(report) == 0)
        return vx_fail(error, VX_INVALID, "%s: not a block report: it names no block", path);
    json_object_foreach(report, name, block) {
        struct vx_state state = {.name = vx_str(name)};
        if (!read_default(block, &state))
            return vx_fail(error, VX_INVALID, "%s: not a block report: %.*s has no default state",
                           path, VX_QUOTE(state.name));
    }
    return VX_OK;
}

enum vx_code vx_block_report_load(const char *path, json_t **report, struct vx_error *error)
{
    json_error_t why;
    if (!(*report = json_load_file(path, 0, &why)))
        return json_error_code(&why) == json_error_cannot_open_file
                   ? vx_fail(error, VX_INVALID, "%s", why.text)
                   : vx_fail(error, VX_INVALID, "%s: not a block report: line %d: %s", path,
                             why.line, why.text);
    return check(*report, path, error);
}

static bool allows(const json_t *values, struct vx_str wanted)
{
    size_t i;
    json_t *value;
    json_array_foreach(values, i, value)
        if (vx_str_equal(str_of(value), wanted))
            return true;
    return false;
}

bool vx_block_report_resolve(const json_t *report, struct vx_state *state,
                             struct vx_error *complaint)
{
    const json_t *block = json_object_getn(report, state->name.bytes, state->name.size);
    if (!block) {
        vx_error_set(complaint, VX_INVALID,
                     "%.*s is not in the block report, and was kept as it is",
                     VX_QUOTE(state->name));
        return false;
    }
    struct vx_state resolved = {.name = state->name};
    bool recognised = read_default(block, &resolved);
    for (size_t i = 0; i < state->count; i++) {
        struct vx_str key = state->properties[i].key, value = state->properties[i].value;
        const json_t *values =
            json_object_getn(json_object_get(block, "properties"), key.bytes, key.size);
        if (allows(values, value) && vx_state_set(&resolved, key, value))
            continue;
        if (recognised)
            vx_error_set(complaint, VX_INVALID, "%.*s", VX_QUOTE(state->name));
        recognised = false;
        struct vx_error so_far = *complaint;
        vx_error_set(complaint, VX_INVALID,
                     values ? "%s: %.*s cannot be %.*s, and keeps its default"
                            : "%s: the unknown property %.*s=%.*s was left out",
                     so_far.message, VX_QUOTE(key), VX_QUOTE(value));
    }
    *state = resolved;
    return recognised;
}
