#include "doc/fields.h"

#include <inttypes.h>
#include <stdio.h>

void vx_explain_type(enum vx_type type, struct vx_error *error)
{
    static const char *const names[] = {
        [VX_NIL] = "null",       [VX_BOOL] = "true or false", [VX_INT] = "an integer",
        [VX_REAL] = "a number",  [VX_STR] = "a string",       [VX_BIN] = "bytes",
        [VX_ARRAY] = "an array", [VX_MAP] = "an object",
    };
    vx_error_set(error, VX_INVALID, "expected %s", names[type]);
}

void vx_explain_int(const struct vx_value *value, int64_t min, int64_t max, struct vx_error *error)
{
    if (value && value->type == VX_INT)
        vx_error_set(error, VX_INVALID,
                     "expected an integer from %" PRId64 " to %" PRId64 ", not %" PRId64, min, max,
                     value->integer);
    else
        vx_explain_type(VX_INT, error);
}

enum vx_code vx_get_bool(const struct vx_value *map, const char *name, bool *out,
                         struct vx_error *error)
{
    const struct vx_value *field = NULL;
    VX_TRY(vx_get(map, name, VX_OPTIONAL, VX_BOOL, &field, error));
    if (field)
        *out = field->boolean;
    return VX_OK;
}

enum vx_code vx_get_str(const struct vx_value *map, const char *name, enum vx_presence presence,
                        struct vx_str *out, struct vx_error *error)
{
    const struct vx_value *field = NULL;
    VX_TRY(vx_get(map, name, presence, VX_STR, &field, error));
    if (field)
        *out = vx_value_str(field);
    return VX_OK;
}

enum vx_code vx_get_name(const struct vx_value *map, const char *name, enum vx_presence presence,
                         struct vx_str *out, struct vx_error *error)
{
    struct vx_str text = {0};
    VX_TRY(vx_get_str(map, name, presence, &text, error));
    if (!text.bytes)
        return VX_OK;
    if (text.size == 0 || text.size > VX_MAX_NAME_BYTES || memchr(text.bytes, 0, text.size))
        return vx_fail_at(error, name, VX_INVALID, "expected 1 to %d bytes without a NUL",
                          VX_MAX_NAME_BYTES);
    *out = text;
    return VX_OK;
}

enum vx_code vx_expect_choice(const struct vx_value *value, const char *const *choices,
                              unsigned *out, struct vx_error *error)
{
    for (unsigned i = 0; value->type == VX_STR && choices[i]; i++) {
        if (vx_str_is(vx_value_str(value), choices[i])) {
            *out = i;
            return VX_OK;
        }
    }
    char list[VX_MESSAGE_SIZE] = "";
    for (unsigned i = 0; choices[i]; i++) {
        size_t used = strlen(list);
        const char *joint = i == 0 ? "" : choices[i + 1] ? ", " : " or ";
        snprintf(list + used, sizeof list - used, "%s\"%s\"", joint, choices[i]);
    }
    return vx_fail(error, VX_INVALID, "expected %s", list);
}

enum vx_code vx_get_choice(const struct vx_value *map, const char *name, const char *const *choices,
                           unsigned *out, struct vx_error *error)
{
    const struct vx_value *field = vx_field(map, name);
    return field ? vx_within(vx_expect_choice(field, choices, out, error), error, name) : VX_OK;
}

static enum vx_code read_point(const struct vx_value *point, int32_t min, int32_t max,
                               struct vx_point *out, struct vx_error *error)
{
    int64_t x = 0, y = 0, z = 0;
    VX_TRY(vx_expect(point, VX_MAP, error));
    VX_TRY(vx_get_int(point, "x", VX_REQUIRED, min, max, &x, error));
    VX_TRY(vx_get_int(point, "y", VX_REQUIRED, min, max, &y, error));
    VX_TRY(vx_get_int(point, "z", VX_REQUIRED, min, max, &z, error));
    *out = (struct vx_point){(int32_t)x, (int32_t)y, (int32_t)z};
    return VX_OK;
}

enum vx_code vx_get_point(const struct vx_value *map, const char *name, enum vx_presence presence,
                          int32_t min, int32_t max, struct vx_point *out, struct vx_error *error)
{
    const struct vx_value *field = vx_field(map, name);
    if (!field && presence == VX_OPTIONAL)
        return VX_OK;
    return vx_within(read_point(field, min, max, out, error), error, name);
}

enum vx_code vx_get_box(const struct vx_value *map, enum vx_presence presence, struct vx_box *out,
                        struct vx_error *error)
{
    VX_TRY(vx_get_point(map, "min", presence, -VX_WORLD_LIMIT, VX_WORLD_LIMIT, &out->min, error));
    VX_TRY(vx_get_point(map, "max", presence, -VX_WORLD_LIMIT, VX_WORLD_LIMIT, &out->max, error));
    if (!vx_point_equal(vx_point_min(out->min, out->max), out->min))
        return vx_fail_at(error, "max", VX_INVALID, "lies below min");
    return VX_OK;
}

enum vx_code vx_get_turn(const struct vx_value *map, unsigned *transform, struct vx_error *error)
{
    int64_t rotation = 0;
    bool x = false, z = false, y = false;
    VX_TRY(vx_get_int(map, "rotation", VX_OPTIONAL, -VX_MAX_SAFE_INTEGER, VX_MAX_SAFE_INTEGER,
                      &rotation, error));
    VX_TRY(vx_get_bool(map, "flipX", &x, error));
    VX_TRY(vx_get_bool(map, "flipZ", &z, error));
    VX_TRY(vx_get_bool(map, "flipY", &y, error));
    *transform = (unsigned)(rotation & 3) | (x ? 4U : 0) | (z ? 8U : 0) | (y ? 16U : 0);
    return VX_OK;
}

enum vx_code vx_expect_number(const struct vx_value *value, double min, double max,
                              struct vx_error *error)
{
    if (!value || value->type != VX_INT)
        VX_TRY(vx_expect(value, VX_REAL, error));
    if (vx_value_real(value) < min || vx_value_real(value) > max)
        return vx_fail(error, VX_INVALID, "expected a number from %.0f to %.0f, not %g", min, max,
                       vx_value_real(value));
    return VX_OK;
}

enum vx_code vx_get_vector(const struct vx_value *map, const char *name, double limit,
                           double out[3], struct vx_error *error)
{
    static const char *const axes[] = {"x", "y", "z"};
    const struct vx_value *vector = NULL;
    VX_TRY(vx_get(map, name, VX_REQUIRED, VX_MAP, &vector, error));
    for (unsigned axis = 0; axis < 3; axis++) {
        const struct vx_value *number = vx_field(vector, axes[axis]);
        VX_TRY(
            vx_within(vx_within(vx_expect_number(number, -limit, limit, error), error, axes[axis]),
                      error, name));
        out[axis] = vx_value_real(number);
    }
    return VX_OK;
}

enum vx_code vx_refuse_field(const struct vx_value *map, const char *name, struct vx_error *error)
{
    const struct vx_value *field = vx_field(map, name);
    if (!field || (field->type == VX_BOOL && !field->boolean))
        return VX_OK;
    return vx_fail_at(error, name, VX_INVALID, "this version of voxsync does not support it");
}
