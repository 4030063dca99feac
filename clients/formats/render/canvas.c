#include "formats/render/canvas.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    MAX_SCALE = 32,
    MARGIN = 8,
};

/* Faces in one plane count as equally near, so that a higher layer's wins. */
#define SAME_PLANE 0.01F

struct vx_pixel {
    struct sample {
        float nearness;
        struct vx_color color; /* Its alpha is 0 where nothing is drawn. */
    } solid, clear;
};

struct corner {
    double x, y;
    float nearness;
    const struct vx_vertex *vertex;
};

static struct corner project(const struct vx_canvas *canvas, double x, double y, double z)
{
    double right = canvas->is_top ? x : x - z, down = canvas->is_top ? z : (x + z) / 2 - y;
    return (struct corner){canvas->left + canvas->scale * right, canvas->top + canvas->scale * down,
                           (float)(canvas->is_top ? y : x + y + z), NULL};
}

bool vx_canvas_init(struct vx_canvas *canvas, bool is_top, struct vx_box bounds)
{
    struct vx_point size = vx_point_max(vx_sub(bounds.max, bounds.min), vx_point_all(1));
    double across = is_top ? size.x : size.x + size.z, down = is_top ? size.z : across / 2 + size.y;
    double scale = fmin(VX_MAX_PICTURE_EDGE / fmax(across, down), MAX_SCALE);
    /* Whole pixels, so that all cells look alike. */
    scale = scale >= 2 && !is_top ? 2 * floor(scale / 2) : scale >= 1 ? floor(scale) : scale;
    *canvas = (struct vx_canvas){is_top,
                                 scale,
                                 bounds.min,
                                 .left = MARGIN + (is_top ? 0 : scale * size.z),
                                 .top = MARGIN + (is_top ? 0 : scale * size.y),
                                 .width = (int)ceil(scale * across) + 2 * MARGIN,
                                 .height = (int)ceil(scale * down) + 2 * MARGIN};
    canvas->pixels = calloc((size_t)canvas->width * (size_t)canvas->height, sizeof *canvas->pixels);
    return canvas->pixels;
}

static struct vx_color dimmed(struct vx_color color, float light)
{
    return (struct vx_color){(uint8_t)((float)color.r * light), (uint8_t)((float)color.g * light),
                             (uint8_t)((float)color.b * light), color.a};
}

static struct vx_color texel_at(const struct vx_paint *paint, const struct corner corners[3],
                                const float shares[3])
{
    const struct vx_atlas_image *atlas = paint->atlas;
    size_t at[2];
    for (int axis = 0; axis < 2; axis++) {
        float uv = 0;
        for (int i = 0; i < 3; i++)
            uv += shares[i] * corners[i].vertex->uv[axis];
        float texel = corners->vertex->tile[axis] * (float)atlas->tile_size +
                      fminf(uv - floorf(uv), 0.999F) * vx_tile_texels(atlas, paint->material);
        at[axis] = MIN((size_t)texel, (axis ? atlas->height : atlas->width) - 1);
    }
    return atlas->texels[at[1] * atlas->width + at[0]];
}

static void draw_pixel(struct vx_pixel *pixel, const struct vx_paint *paint,
                       const struct corner corners[3], const float shares[3], float light)
{
    unsigned mode = paint->material->alpha_mode;
    struct sample *sample = mode == VX_ALPHA_BLEND ? &pixel->clear : &pixel->solid;
    float nearness = 0, occlusion = 0;
    for (int i = 0; i < 3; i++) {
        nearness += shares[i] * corners[i].nearness;
        occlusion += shares[i] * (float)corners[i].vertex->occlusion;
    }
    if (sample->color.a && nearness < sample->nearness - SAME_PLANE)
        return;
    const uint8_t *own = corners->vertex->color;
    struct vx_color color = paint->atlas ? texel_at(paint, corners, shares)
                                         : (struct vx_color){own[0], own[1], own[2], own[3]};
    if (mode == VX_ALPHA_BLEND)
        color.a = (uint8_t)((float)color.a * paint->opacity);
    else
        color.a = mode == VX_ALPHA_OPAQUE || (float)color.a >= 255 * paint->material->alpha_cutoff
                      ? 255
                      : 0;
    if (color.a)
        *sample = (struct sample){nearness, dimmed(color, light * (1 - 0.45F * occlusion / 255))};
}

/* Twice the area of the triangle from a to b to the point. */
static double span(const struct corner *a, const struct corner *b, double x, double y)
{
    return (b->x - a->x) * (y - a->y) - (b->y - a->y) * (x - a->x);
}

static void draw_triangle(struct vx_canvas *canvas, const struct vx_paint *paint,
                          const struct corner corners[3])
{
    const struct corner *a = corners, *b = corners + 1, *c = corners + 2;
    const int8_t *normal = a->vertex->normal;
    /* The sun stands high, towards +Z. */
    float light = fminf(
        0.55F +
            (0.08F * (float)normal[0] + 0.45F * (float)normal[1] + 0.25F * (float)normal[2]) / 127,
        1);
    double area = span(a, b, c->x, c->y);
    int left = MAX((int)(MIN(MIN(a->x, b->x), c->x) + 0.499), 0),
        top = MAX((int)(MIN(MIN(a->y, b->y), c->y) + 0.499), 0);
    int right = MIN((int)(MAX(MAX(a->x, b->x), c->x) + 0.5), canvas->width);
    int bottom = MIN((int)(MAX(MAX(a->y, b->y), c->y) + 0.5), canvas->height);
    for (int y = top; y < bottom; y++) {
        for (int x = left; x < right; x++) {
            /* Just off the middle, where edges would pass. */
            double at_x = x + 0.5003, at_y = y + 0.5001;
            double first = span(b, c, at_x, at_y), second = span(c, a, at_x, at_y),
                   third = span(a, b, at_x, at_y);
            if (first * area >= 0 && second * area >= 0 && third * area >= 0 && area != 0)
                draw_pixel(
                    &canvas->pixels[y * canvas->width + x], paint, corners,
                    (float[]){(float)(first / area), (float)(second / area), (float)(third / area)},
                    light);
        }
    }
}

void vx_canvas_draw(struct vx_canvas *canvas, const struct vx_mesh *mesh,
                    const struct vx_batch *batch, struct vx_point origin,
                    const struct vx_paint *paint)
{
    const struct vx_vertex *vertices = VX_ITEMS(&mesh->vertices, struct vx_vertex);
    const uint32_t *index = VX_ITEMS(&mesh->indices, uint32_t) + batch->first_index;
    struct vx_point from = vx_sub(origin, canvas->origin);
    for (const uint32_t *end = index + batch->index_count; index < end; index += 3) {
        const int8_t *normal = vertices[*index].normal;
        if (normal[1] + (canvas->is_top ? 0 : normal[0] + normal[2]) <= 0)
            continue;
        struct corner corners[3];
        for (int i = 0; i < 3; i++) {
            const float *at = vertices[index[i]].position;
            corners[i] = project(canvas, from.x + (double)at[0], from.y + (double)at[1],
                                 from.z + (double)at[2]);
            corners[i].vertex = &vertices[index[i]];
        }
        draw_triangle(canvas, paint, corners);
    }
}

static struct vx_color over(struct vx_color upper, struct vx_color lower)
{
    if (!lower.a)
        return upper;
    int share = upper.a, rest = 255 - share;
    return (struct vx_color){(uint8_t)((upper.r * share + lower.r * rest) / 255),
                             (uint8_t)((upper.g * share + lower.g * rest) / 255),
                             (uint8_t)((upper.b * share + lower.b * rest) / 255), 255};
}

/* From above all faces have one light, so what lies just behind something higher gets a shadow. */
static float relief(const struct vx_canvas *canvas, int x, int y)
{
    int step = MAX((int)(canvas->scale / 4), 1);
    if (!canvas->is_top || x < step || y < step)
        return 1;
    const struct sample *here = &canvas->pixels[y * canvas->width + x].solid;
    const struct sample *before = &canvas->pixels[(y - step) * canvas->width + x - step].solid;
    return before->color.a ? 1 - fminf(fmaxf(0.15F * (before->nearness - here->nearness), 0), 0.4F)
                           : 1;
}

void vx_canvas_develop(const struct vx_canvas *canvas, struct vx_color *colors)
{
    const struct vx_pixel *pixel = canvas->pixels;
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width; x++, pixel++) {
            struct vx_color color = pixel->solid.color;
            color = color.a ? dimmed(color, relief(canvas, x, y)) : color;
            bool is_covered =
                pixel->clear.color.a &&
                (!color.a || pixel->clear.nearness >= pixel->solid.nearness - SAME_PLANE);
            *colors++ = is_covered ? over(pixel->clear.color, color) : color;
        }
    }
}
