/* A script is a run of values: lines of JSON if it starts with { or [, and else MessagePack. From
 * where MessagePack is malformed, the rest counts as one. */
#pragma once

#include "sync/spelling.h"

struct script {
    struct vx_str rest;
    enum vx_spelling spelling;
    struct vx_arena arena; /* Holds all of its values. The caller frees it. */
};

struct cue {
    struct vx_str bytes;
    bool is_malformed; /* Its value is then nil. */
    struct vx_value value;
};

struct script script_of(struct vx_str input);
bool script_next(struct script *script, struct cue *cue);

/* Appends a value. Unlike vx_put_value, it keeps the order of keys, and their repeats. */
void script_put(struct vx_buf *out, enum vx_spelling spelling, const struct vx_value *value);

/* Appends the values of a script in that spelling. */
void script_respell(struct vx_buf *out, enum vx_spelling spelling, struct vx_str input);

/* Whether a cue's value has the form of a command, and not that of a frame. */
static inline bool is_command(const struct vx_value *value)
{
    return vx_field(value, "action") ||
           (value->type == VX_ARRAY && value->size && value->items->type != VX_MAP);
}

/* The field if it is an integer, and else 0. */
static inline int64_t script_number(const struct vx_value *map, const char *name)
{
    const struct vx_value *value = vx_field(map, name);
    return value && value->type == VX_INT ? value->integer : 0;
}
