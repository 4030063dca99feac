/* Writes JSON with printf, and reads decoded values with assertions. */
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "doc/buf.h"
#include "doc/value.h"

/* JSON in tests is written with ' for ". These are formats, with their arguments. */
#define POINT "{'x':%d,'y':%d,'z':%d}"
#define XYZ(point) (point).x, (point).y, (point).z
#define BOX "'min':" POINT ",'max':" POINT
#define CORNERS(box) XYZ((box).min), XYZ((box).max)

#define COPY_TEXT(array, str) snprintf(array, sizeof(array), "%.*s", VX_QUOTE(str))

#define PRINTS_AT(place) __attribute__((format(printf, place, (place) + 1)))

/* Appends the text with " for each ', and keeps a NUL behind the buffer's bytes. */
PRINTS_AT(2) void print(struct vx_buf *out, const char *format, ...);
void vprint(struct vx_buf *out, const char *format, va_list arguments);

/* The value lives in `arena`. */
struct vx_value parse_json(struct vx_arena *arena, struct vx_str text);
/* The value is spelled exactly so, with ' for ". */
void assert_json(const struct vx_value *value, const char *expected);

/* Each of these fails the test if the field is missing. */
const struct vx_value *field(const struct vx_value *map, const char *name);
uint64_t number_at(const struct vx_value *map, const char *name);
struct vx_str str_at(const struct vx_value *map, const char *name);
uint64_t hex_at(const struct vx_value *map, const char *name);
struct vx_point point_at(const struct vx_value *map, const char *name);
/* The fields `min` and `max`. */
struct vx_box box_at(const struct vx_value *map);

/* 0 if the field is missing, and 1 for true. */
int64_t optional_at(const struct vx_value *map, const char *name);
