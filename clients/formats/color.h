/* A block's `color`. */
#pragma once

#include "doc/value.h"

struct vx_color {
    uint8_t r, g, b, a;
};

/* Says whether the definition, which may be NULL, has one. If not, `*color` is white. */
bool vx_block_color(const struct vx_value *block, struct vx_color *color);

/* The same for any field. */
bool vx_read_color(const struct vx_value *field, struct vx_color *color);

/* Its colour, or else one that follows from its id, so that blocks can be told apart. */
struct vx_color vx_shown_color(const struct vx_value *block, uint32_t block_id);

struct vx_color_text {
    char text[sizeof "#rrggbbaa"];
};

/* In lower case, and without the alpha if that is full. */
struct vx_color_text vx_color_text(struct vx_color color);
