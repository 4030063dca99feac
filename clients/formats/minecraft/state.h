/* A block state: a name such as minecraft:oak_stairs, and properties such as facing=east. */
#pragma once

#include "doc/buf.h"

#define VX_MAX_PROPERTIES 32
#define VX_LEGACY_PREFIX "legacy:"

/* All strings are borrowed. */
struct vx_state {
    struct vx_str name;
    size_t count;
    struct vx_property {
        struct vx_str key, value;
    } properties[VX_MAX_PROPERTIES]; /* By ascending key. */
};

/* Adds or replaces a property. False if there is no room. */
bool vx_state_set(struct vx_state *state, struct vx_str key, struct vx_str value);

/* Empty if there is no such property. */
struct vx_str vx_state_get(const struct vx_state *state, const char *key);

static inline bool vx_state_has(const struct vx_state *state, const char *key, const char *value)
{
    return vx_str_is(vx_state_get(state, key), value);
}

/* The name without its namespace. */
struct vx_str vx_state_path(const struct vx_state *state);

/* Whether the path is one of `words`, or ends in one after an underscore. Spaces part them. */
bool vx_state_ends_in(const struct vx_state *state, const char *words);

bool vx_state_is_air(const struct vx_state *state);
bool vx_state_is_legacy(const struct vx_state *state);

/* Whether the text of the state would read back as the same. */
bool vx_state_is_spellable(const struct vx_state *state);

/* Appends `namespace:path[key=value,key=value]`. The default namespace is minecraft. */
void vx_state_spell(const struct vx_state *state, struct vx_buf *out);

/* The reverse. False if `text` is no block state. */
bool vx_state_parse(struct vx_str text, struct vx_state *state);

static inline bool vx_str_starts(struct vx_str str, const char *prefix)
{
    size_t size = strlen(prefix);
    return str.size >= size && memcmp(str.bytes, prefix, size) == 0;
}

/* Takes the text before the next `separator` off `rest`, and that separator. */
struct vx_str vx_str_cut(struct vx_str *rest, char separator);
