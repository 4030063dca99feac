/* Draws meshes without perspective, in any order. Each pixel keeps its nearest opaque face and its
 * nearest blended one. */
#pragma once

#include "formats/render/atlases.h"

enum {
    VX_MAX_PICTURE_EDGE = 2048
};

struct vx_canvas {
    bool is_top;  /* From above, with north up; else from above +X and +Z. */
    double scale; /* Pixels for a step along X. */
    struct vx_point origin;
    double left, top; /* Where the origin lies on the canvas. */
    int width, height;
    struct vx_pixel *pixels;
};

/* Fits `bounds` into the picture. False if memory ran out. Free `pixels` at the end. */
bool vx_canvas_init(struct vx_canvas *canvas, bool is_top, struct vx_box bounds);

struct vx_paint {
    const struct vx_material *material;
    const struct vx_atlas_image *atlas; /* Or NULL. */
    float opacity;
};

void vx_canvas_draw(struct vx_canvas *canvas, const struct vx_mesh *mesh,
                    const struct vx_batch *batch, struct vx_point origin,
                    const struct vx_paint *paint);

/* Fills in width × height colours, on a clear background. */
void vx_canvas_develop(const struct vx_canvas *canvas, struct vx_color *colors);
