#include "formats/minecraft/state.h"

enum {
    MAX_WORD_BYTES = 256
};

struct vx_str vx_str_cut(struct vx_str *rest, char separator)
{
    const char *found = rest->size ? memchr(rest->bytes, separator, rest->size) : NULL;
    struct vx_str first = {rest->bytes, found ? (size_t)(found - rest->bytes) : rest->size};
    *rest = found ? (struct vx_str){found + 1, rest->size - first.size - 1} : vx_str("");
    return first;
}

bool vx_state_set(struct vx_state *state, struct vx_str key, struct vx_str value)
{
    struct vx_property *at = state->properties, *end = at + state->count;
    while (at < end && vx_str_compare(at->key, key) < 0)
        at++;
    if (at == end || !vx_str_equal(at->key, key)) {
        if (state->count == VX_MAX_PROPERTIES)
            return false;
        memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
        state->count++;
    }
    *at = (struct vx_property){key, value};
    return true;
}

struct vx_str vx_state_get(const struct vx_state *state, const char *key)
{
    for (size_t i = 0; i < state->count; i++)
        if (vx_str_is(state->properties[i].key, key))
            return state->properties[i].value;
    return vx_str("");
}

struct vx_str vx_state_path(const struct vx_state *state)
{
    struct vx_str path = state->name, first = vx_str_cut(&path, ':');
    return first.size == state->name.size ? first : path;
}

bool vx_state_ends_in(const struct vx_state *state, const char *words)
{
    struct vx_str path = vx_state_path(state);
    for (struct vx_str rest = vx_str(words); rest.size;) {
        struct vx_str word = vx_str_cut(&rest, ' ');
        if (word.size > path.size)
            continue;
        const char *tail = path.bytes + path.size - word.size;
        if (memcmp(tail, word.bytes, word.size) == 0 && (tail == path.bytes || tail[-1] == '_'))
            return true;
    }
    return false;
}

static bool has_namespace(const struct vx_state *state)
{
    return vx_state_path(state).size != state->name.size;
}

bool vx_state_is_air(const struct vx_state *state)
{
    struct vx_str path = vx_state_path(state);
    return (!has_namespace(state) || vx_str_starts(state->name, "minecraft:")) &&
           (vx_str_is(path, "air") || vx_str_is(path, "cave_air") || vx_str_is(path, "void_air"));
}

bool vx_state_is_legacy(const struct vx_state *state)
{
    return vx_str_starts(state->name, VX_LEGACY_PREFIX);
}

static bool is_word(struct vx_str word)
{
    for (size_t i = 0; i < word.size; i++) {
        uint8_t c = (uint8_t)word.bytes[i];
        if (c <= ' ' || c > '~' || c == '[' || c == ']' || c == ',' || c == '=')
            return false;
    }
    return word.size > 0 && word.size <= MAX_WORD_BYTES;
}

bool vx_state_is_spellable(const struct vx_state *state)
{
    for (size_t i = 0; i < state->count; i++)
        if (!is_word(state->properties[i].key) || !is_word(state->properties[i].value))
            return false;
    return is_word(state->name) && is_word(vx_state_path(state));
}

void vx_state_spell(const struct vx_state *state, struct vx_buf *out)
{
    if (!has_namespace(state))
        vx_buf_append_str(out, vx_str("minecraft:"));
    vx_buf_append_str(out, state->name);
    for (size_t i = 0; i < state->count; i++) {
        vx_buf_append(out, i ? "," : "[", 1);
        vx_buf_append_str(out, state->properties[i].key);
        vx_buf_append(out, "=", 1);
        vx_buf_append_str(out, state->properties[i].value);
    }
    vx_buf_append(out, "]", state->count ? 1 : 0);
}

bool vx_state_parse(struct vx_str text, struct vx_state *state)
{
    struct vx_str rest = text;
    state->name = vx_str_cut(&rest, '[');
    state->count = 0;
    if (state->name.size < text.size && (!rest.size || rest.bytes[--rest.size] != ']'))
        return false;
    while (rest.size) {
        struct vx_str value = vx_str_cut(&rest, ','), key = vx_str_cut(&value, '=');
        if (!vx_state_set(state, key, value))
            return false;
    }
    return vx_state_is_spellable(state);
}
