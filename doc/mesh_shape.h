/* The shapes of blocks, as polygons under each transform. */
#pragma once

#include <stdint.h>

#include "doc/str.h"

/* Twice the axis, plus 1 for its negative end; so `side ^ 1` is the opposite side. */
enum {
    VX_SIDE_RIGHT,
    VX_SIDE_LEFT,
    VX_SIDE_TOP,
    VX_SIDE_BOTTOM,
    VX_SIDE_FRONT,
    VX_SIDE_BACK,
    VX_SIDES,
};

enum {
    VX_MESH_SHAPES = 12,
    VX_MESH_MAX_POLYGONS = 12,
    /* A texture slot is a side, or VX_SIDES more for the step that lies behind that side. */
    VX_MESH_SLOTS = 2 * VX_SIDES,
};

/* An area of a cell's side: a bit for each of the patches into which the edges of all shapes cut
 * it. Opposite sides number them alike. */
typedef uint64_t vx_area;
#define VX_WHOLE_SIDE UINT64_MAX

struct vx_mesh_corner {
    float position[3];
    float uv[2];
};

struct vx_mesh_polygon {
    struct vx_mesh_corner corners[4]; /* Anticlockwise from outside. */
    unsigned corner_count;
    int8_t normal[3];
    unsigned side;       /* The one that it faces. A slope faces up or down. */
    vx_area area;        /* Seen from that side. */
    bool on_border;      /* It lies in that side, against the next cell. */
    bool is_square;      /* It is parallel to that side and as large, so it can be stretched. */
    unsigned uv_axes[2]; /* The axes along which u and v run. */
    unsigned slot;
};

/* A shape under a transform. */
struct vx_mesh_form {
    vx_area cover[VX_SIDES];
    unsigned polygon_count;
    struct vx_mesh_polygon polygons[VX_MESH_MAX_POLYGONS];
};

/* The number of the shape with this `shapeId`. All unknown ones share a number. */
unsigned vx_mesh_shape_named(struct vx_str name);

void vx_mesh_form_of(unsigned shape, unsigned transform, struct vx_mesh_form *form);

/* The area in which the faces of `form` lie flat against the outside of `polygon`. */
vx_area vx_mesh_form_against(const struct vx_mesh_form *form,
                             const struct vx_mesh_polygon *polygon);

/* The two axes that span a side. Cells along the first lie closer in a chunk. */
static inline unsigned vx_across(unsigned side)
{
    return side / 2 == 0 ? 2 : 0;
}

static inline unsigned vx_along(unsigned side)
{
    return side / 2 == 1 ? 2 : 1;
}
