/* A decoded MessagePack or JSON value: the one form in which all input is read. */
#pragma once

#include <stdint.h>

#include "doc/arena.h"
#include "doc/error.h"
#include "doc/geometry.h"
#include "doc/str.h"

#define VX_MAX_NESTING 64

/* The largest whole number that every JavaScript peer holds exactly. */
#define VX_MAX_SAFE_INTEGER ((INT64_C(1) << 53) - 1)

enum vx_type {
    VX_NIL,
    VX_BOOL,
    VX_INT, /* Whole floats too. */
    VX_REAL,
    VX_STR,
    VX_BIN,
    VX_ARRAY,
    VX_MAP,
};

struct vx_value {
    enum vx_type type;
    uint32_t size; /* Bytes of a string, items of an array, or pairs of a map. */
    union {
        bool boolean;
        int64_t integer;
        double real;
        const char *bytes;
        struct vx_value *items; /* In a map: key, value, key, value. Keys are strings. */
    };
};

/* Decodes the first MessagePack value of `input` and moves `input` past it. The value points into
 * the input and into `arena`. It is safe on any bytes and takes at most 16 bytes of memory for
 * each, but checks neither UTF-8 nor repeated keys: "sync/spelling.h" does, for peers' frames. */
enum vx_code vx_value_next(struct vx_str *input, struct vx_arena *arena, struct vx_value *value,
                           struct vx_error *error);

/* The same for input that must be exactly one value. */
enum vx_code vx_value_parse(struct vx_str input, struct vx_arena *arena, struct vx_value *value,
                            struct vx_error *error);

/* A VX_INT if `number` is whole and exact, else a VX_REAL. */
struct vx_value vx_value_number(double number);

/* How deep containers nest in the value: 0 for a scalar. */
unsigned vx_value_depth(const struct vx_value *value);

/* A copy of the map's pairs, sorted by key, for the caller to free; NULL if memory ran out. */
struct vx_value *vx_value_sorted_pairs(const struct vx_value *map);

/* Whether `value` is an array of exactly these types. */
bool vx_value_has_shape(const struct vx_value *value, const enum vx_type *types, size_t count);

/* The point in three integers that follow each other. */
static inline struct vx_point vx_point_in(const struct vx_value *items)
{
    return (struct vx_point){(int32_t)items[0].integer, (int32_t)items[1].integer,
                             (int32_t)items[2].integer};
}

/* The box in six. */
static inline struct vx_box vx_box_in(const struct vx_value *items)
{
    return (struct vx_box){vx_point_in(items), vx_point_in(items + 3)};
}

/* Of a VX_INT or a VX_REAL. */
static inline double vx_value_real(const struct vx_value *number)
{
    return number->type == VX_INT ? (double)number->integer : number->real;
}

static inline struct vx_value vx_value_text(const char *text)
{
    return (struct vx_value){VX_STR, (uint32_t)strlen(text), .bytes = text};
}

static inline struct vx_str vx_value_str(const struct vx_value *value)
{
    return (struct vx_str){value->bytes, value->size};
}

/* The field `name` of `map`; NULL if it is absent or nil, or if `map` is NULL or no map. */
static inline const struct vx_value *vx_field(const struct vx_value *map, const char *name)
{
    if (!map || map->type != VX_MAP)
        return NULL;
    for (size_t i = 0; i < map->size; i++) {
        const struct vx_value *pair = &map->items[2 * i];
        if (vx_str_is(vx_value_str(pair), name))
            return pair[1].type == VX_NIL ? NULL : &pair[1];
    }
    return NULL;
}

/* The field `name` of `map` if that is a string, else "". */
static inline struct vx_str vx_field_str(const struct vx_value *map, const char *name)
{
    const struct vx_value *field = vx_field(map, name);
    return field && field->type == VX_STR ? vx_value_str(field) : vx_str("");
}

/* Whether the field `name` of `map` is the string `text`. */
static inline bool vx_field_is(const struct vx_value *map, const char *name, const char *text)
{
    const struct vx_value *field = vx_field(map, name);
    return field && field->type == VX_STR && vx_str_is(vx_value_str(field), text);
}
