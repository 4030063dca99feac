/* Reads typed fields from a map, with errors that name the field.
 *
 * `map` may be NULL, which has no fields. An optional field that is absent leaves `out` as it was.
 */
#pragma once

#include "doc/geometry.h"
#include "doc/value.h"

/* The longest id or name, in bytes. */
#define VX_MAX_NAME_BYTES 256

enum vx_presence {
    VX_OPTIONAL,
    VX_REQUIRED,
};

/* Fills in the error for a value that is not of `type`, or not an integer from `min` to `max`. */
void vx_explain_type(enum vx_type type, struct vx_error *error);
void vx_explain_int(const struct vx_value *value, int64_t min, int64_t max, struct vx_error *error);

static inline enum vx_code vx_expect(const struct vx_value *value, enum vx_type type,
                                     struct vx_error *error)
{
    if (value && value->type == type)
        return VX_OK;
    vx_explain_type(type, error);
    return VX_INVALID;
}

static inline enum vx_code vx_expect_int(const struct vx_value *value, int64_t min, int64_t max,
                                         struct vx_error *error)
{
    if (value && value->type == VX_INT && value->integer >= min && value->integer <= max)
        return VX_OK;
    vx_explain_int(value, min, max, error);
    return VX_INVALID;
}

/* Whole or not. */
enum vx_code vx_expect_number(const struct vx_value *value, double min, double max,
                              struct vx_error *error);

/* One of the NULL-terminated `choices`, as its index. */
enum vx_code vx_expect_choice(const struct vx_value *value, const char *const *choices,
                              unsigned *out, struct vx_error *error);

static inline enum vx_code vx_get(const struct vx_value *map, const char *name,
                                  enum vx_presence presence, enum vx_type type,
                                  const struct vx_value **out, struct vx_error *error)
{
    const struct vx_value *field = vx_field(map, name);
    if (!field && presence == VX_OPTIONAL)
        return VX_OK;
    VX_TRY(vx_within(vx_expect(field, type, error), error, name));
    *out = field;
    return VX_OK;
}

static inline enum vx_code vx_get_int(const struct vx_value *map, const char *name,
                                      enum vx_presence presence, int64_t min, int64_t max,
                                      int64_t *out, struct vx_error *error)
{
    const struct vx_value *field = vx_field(map, name);
    if (!field && presence == VX_OPTIONAL)
        return VX_OK;
    VX_TRY(vx_within(vx_expect_int(field, min, max, error), error, name));
    *out = field->integer;
    return VX_OK;
}

/* A revision, a `seq` or another count from 0. */
static inline enum vx_code vx_get_count(const struct vx_value *map, const char *name,
                                        enum vx_presence presence, uint64_t *out,
                                        struct vx_error *error)
{
    return vx_get_int(map, name, presence, 0, VX_MAX_SAFE_INTEGER, (int64_t *)out, error);
}

/* Always optional. */
enum vx_code vx_get_bool(const struct vx_value *map, const char *name, bool *out,
                         struct vx_error *error);

enum vx_code vx_get_str(const struct vx_value *map, const char *name, enum vx_presence presence,
                        struct vx_str *out, struct vx_error *error);

/* An id or a name: 1 to VX_MAX_NAME_BYTES bytes, none of them NUL. */
enum vx_code vx_get_name(const struct vx_value *map, const char *name, enum vx_presence presence,
                         struct vx_str *out, struct vx_error *error);

/* One of the NULL-terminated `choices`, as its index. Always optional. */
enum vx_code vx_get_choice(const struct vx_value *map, const char *name, const char *const *choices,
                           unsigned *out, struct vx_error *error);

/* {x, y, z}, each from `min` to `max`. */
enum vx_code vx_get_point(const struct vx_value *map, const char *name, enum vx_presence presence,
                          int32_t min, int32_t max, struct vx_point *out, struct vx_error *error);

/* A cell of the world. */
static inline enum vx_code vx_get_position(const struct vx_value *map, const char *name,
                                           enum vx_presence presence, struct vx_point *out,
                                           struct vx_error *error)
{
    return vx_get_point(map, name, presence, -VX_WORLD_LIMIT, VX_WORLD_LIMIT - 1, out, error);
}

/* The fields `min` and `max`: a box in the world, which may be empty but not inside out. */
enum vx_code vx_get_box(const struct vx_value *map, enum vx_presence presence, struct vx_box *out,
                        struct vx_error *error);

/* The optional fields `rotation`, `flipX`, `flipZ` and `flipY`, as a packed transform. */
enum vx_code vx_get_turn(const struct vx_value *map, unsigned *transform, struct vx_error *error);

/* {x, y, z} of numbers that may be fractional. */
enum vx_code vx_get_vector(const struct vx_value *map, const char *name, double limit,
                           double out[3], struct vx_error *error);

/* Refuses a field that would change the meaning of its map, but that this version cannot honour.
 * `false` counts as absent. */
enum vx_code vx_refuse_field(const struct vx_value *map, const char *name, struct vx_error *error);
