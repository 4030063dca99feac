/* Which cells of a chunk a box, an ellipsoid or a cylinder holds, in exact arithmetic. */
#pragma once

#include "doc/geometry.h"

enum vx_form {
    VX_BOX,
    VX_ELLIPSOID,
    VX_CYLINDER,
};

/* The names of enum vx_form, and NULL. */
extern const char *const vx_form_names[];

struct vx_solid {
    struct vx_box box;
    unsigned form;
    bool hollow; /* Only the cells that have one of their six neighbours outside. */
};

/* A bit for each cell: x within the row z + 16 y. */
struct vx_mask {
    uint16_t rows[VX_CHUNK_EDGE * VX_CHUNK_EDGE];
};

enum vx_coverage {
    VX_COVERS_NOTHING,
    VX_COVERS_CLIP, /* Exactly the part of the chunk that lies in the solid's box. */
    VX_COVERS_SOME,
};

/* Quick, and may say "some" where it is nothing or all. */
enum vx_coverage vx_solid_coverage(const struct vx_solid *solid, struct vx_point key);

void vx_solid_mask(const struct vx_solid *solid, struct vx_point key, struct vx_mask *mask);
