/* How the surfaces of a material group look. */
#pragma once

#include "doc/buf.h"
#include "formats/color.h"

/* Each number is from 0 to 1. */
struct vx_finish {
    double metalness, roughness;
    double opacity; /* Of blended blocks. It multiplies the alpha of their colour. */
    double glow;    /* `emissiveIntensity`, or 0 without an `emissive`. */
    struct vx_color emissive;
};

/* Of the group `id` in the result of `info`. Without one it is matt, and neither clear nor aglow.
 */
struct vx_finish vx_finish_of(const struct vx_value *info, struct vx_str id);
