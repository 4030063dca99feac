/* A block's `color`. */
#pragma once

#include "doc/value.h"

struct vx_color {
    uint8_t r, g, b, a;
};

/* Says whether the definition, which may be NULL, has one. If not, `*color` is white. */
bool vx_block_color(const struct vx_value *block, struct vx_color *color);

struct vx_color_text {
    char text[sizeof "#rrggbbaa"];
};

/* In lower case, and without the alpha if that is full. */
struct vx_color_text vx_color_text(struct vx_color color);
