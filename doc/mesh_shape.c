#include "doc/mesh_shape.h"

#include "doc/transform.h"

enum {
    EDGE = 8, /* Of a cell, in the units of an outline. */
    RIGHT = VX_SIDE_RIGHT,
    LEFT = VX_SIDE_LEFT,
    TOP = VX_SIDE_TOP,
    BOTTOM = VX_SIDE_BOTTOM,
    FRONT = VX_SIDE_FRONT,
    BACK = VX_SIDE_BACK,
    STEP = VX_SIDES,
};

/* Each corner is 0xXYZ, in eighths of a cell. They go round the polygon either way; two are the
 * opposite corners of a rectangle that is parallel to its side. */
struct outline {
    uint8_t slot, corner_count;
    uint16_t corners[4];
};

struct shape {
    const char *name;
    struct outline outlines[VX_MESH_MAX_POLYGONS];
};

/* clang-format off */
#define RECT(slot, a, b) {slot, 2, {a, b}}
#define TRIANGLE(slot, a, b, c) {slot, 3, {a, b, c}}
#define FLOOR RECT(BOTTOM, 0x000, 0x808)
#define BOX(low, high)                                                                             \
    RECT(RIGHT, ((high) & 0xf00) | ((low) & 0x0ff), high),                                         \
    RECT(LEFT, low, ((low) & 0xf00) | ((high) & 0x0ff)),                                           \
    RECT(TOP, ((high) & 0x0f0) | ((low) & 0xf0f), high),                                           \
    RECT(BOTTOM, low, ((low) & 0x0f0) | ((high) & 0xf0f)),                                         \
    RECT(FRONT, ((high) & 0x00f) | ((low) & 0xff0), high),                                         \
    RECT(BACK, low, ((low) & 0x00f) | ((high) & 0xff0))

/* The last stands for all unknown shapes. */
static const struct shape shapes[VX_MESH_SHAPES] = {
    {"cube", {BOX(0x000, 0x888)}},
    {"slabBottom", {BOX(0x000, 0x848)}},
    {"slabTop", {BOX(0x040, 0x888)}},
    {"pole", {BOX(0x330, 0x558)}},
    {"poleY", {BOX(0x303, 0x585)}},
    {"ramp", {
        FLOOR, RECT(FRONT, 0x008, 0x888), {TOP, 4, {0x000, 0x800, 0x888, 0x088}},
        TRIANGLE(RIGHT, 0x800, 0x808, 0x888), TRIANGLE(LEFT, 0x000, 0x008, 0x088)}},
    {"rampCornerInner", {
        FLOOR, RECT(FRONT, 0x008, 0x888), RECT(RIGHT, 0x800, 0x888),
        TRIANGLE(LEFT, 0x000, 0x008, 0x088), TRIANGLE(BACK, 0x000, 0x800, 0x880),
        TRIANGLE(TOP, 0x000, 0x880, 0x088), TRIANGLE(TOP, 0x880, 0x888, 0x088)}},
    {"rampCornerOuter", {
        FLOOR,
        TRIANGLE(LEFT, 0x000, 0x008, 0x088), TRIANGLE(FRONT, 0x008, 0x808, 0x088),
        TRIANGLE(BACK, 0x000, 0x800, 0x088), TRIANGLE(RIGHT, 0x800, 0x808, 0x088)}},
    {"stair", {
        FLOOR, RECT(FRONT, 0x008, 0x888),
        RECT(RIGHT, 0x800, 0x848), RECT(RIGHT, 0x844, 0x888),
        RECT(LEFT, 0x000, 0x048), RECT(LEFT, 0x044, 0x088),
        RECT(TOP, 0x084, 0x888), RECT(TOP + STEP, 0x040, 0x844),
        RECT(BACK, 0x000, 0x840), RECT(BACK + STEP, 0x044, 0x884)}},
    {"stairCornerInner", {
        FLOOR, RECT(FRONT, 0x008, 0x888), RECT(RIGHT, 0x800, 0x888),
        RECT(LEFT, 0x000, 0x048), RECT(LEFT, 0x044, 0x088), RECT(LEFT + STEP, 0x440, 0x484),
        RECT(BACK, 0x000, 0x840), RECT(BACK, 0x440, 0x880), RECT(BACK + STEP, 0x044, 0x484),
        RECT(TOP, 0x084, 0x888), RECT(TOP, 0x480, 0x884), RECT(TOP + STEP, 0x040, 0x444)}},
    {"stairCornerOuter", {
        FLOOR,
        RECT(LEFT, 0x000, 0x048), RECT(LEFT, 0x040, 0x084),
        RECT(BACK, 0x000, 0x840), RECT(BACK, 0x040, 0x480),
        RECT(RIGHT, 0x800, 0x848), RECT(RIGHT + STEP, 0x440, 0x484),
        RECT(FRONT, 0x008, 0x848), RECT(FRONT + STEP, 0x044, 0x484),
        RECT(TOP, 0x080, 0x484), RECT(TOP + STEP, 0x044, 0x848), RECT(TOP + STEP, 0x440, 0x844)}},
    {NULL, {BOX(0x000, 0x888)}},
};
/* clang-format on */

/* For each side of an unturned voxel: the way out, and the ways right and down in its texture. */
static const struct frame {
    struct vx_point out, uv[2];
} frames[VX_SIDES] = {
    [RIGHT] = {{1, 0, 0}, {{0, 0, -1}, {0, -1, 0}}},
    [LEFT] = {{-1, 0, 0}, {{0, 0, 1}, {0, -1, 0}}},
    [TOP] = {{0, 1, 0}, {{-1, 0, 0}, {0, 0, -1}}},
    [BOTTOM] = {{0, -1, 0}, {{-1, 0, 0}, {0, 0, 1}}},
    [FRONT] = {{0, 0, 1}, {{1, 0, 0}, {0, -1, 0}}},
    [BACK] = {{0, 0, -1}, {{-1, 0, 0}, {0, -1, 0}}},
};

unsigned vx_mesh_shape_named(struct vx_str name)
{
    unsigned shape = 0;
    while (shapes[shape].name && !vx_str_is(name, shapes[shape].name))
        shape++;
    return shape;
}

static int32_t dot(struct vx_point a, struct vx_point b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static struct vx_point cross(struct vx_point a, struct vx_point b)
{
    return (struct vx_point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static int32_t coordinate(struct vx_point point, unsigned axis)
{
    return axis == 0 ? point.x : axis == 1 ? point.y : point.z;
}

static unsigned side_towards(struct vx_point way)
{
    unsigned axis = way.y ? 1 : way.x ? 0 : 2;
    return 2 * axis + (coordinate(way, axis) < 0);
}

static float in_cells(int32_t from_centre)
{
    return (float)from_centre / EDGE + 0.5F;
}

/* Gives the turned corners from the centre of the cell, and their number. */
static unsigned spell_out(struct outline outline, unsigned transform, struct vx_point corners[4])
{
    if (outline.corner_count == 2) {
        unsigned first = outline.corners[0], last = outline.corners[1];
        unsigned across = (first ^ last) & 0xf00U >> 4 * vx_across(outline.slot % VX_SIDES);
        outline = (struct outline){
            .corner_count = 4,
            .corners = {(uint16_t)first, (uint16_t)(first ^ across), (uint16_t)last,
                        (uint16_t)(last ^ across)},
        };
    }
    for (unsigned i = 0; i < outline.corner_count; i++) {
        int32_t digits = outline.corners[i];
        struct vx_point corner = {digits >> 8, digits >> 4 & 15, digits & 15};
        corners[i] = vx_turn(transform, vx_sub(corner, vx_point_all(EDGE / 2)));
    }
    return outline.corner_count;
}

/* Edges run along the diagonals and at 3, 4 and 5 eighths. Each patch between them holds one of
 * these points, in 64ths from the centre, and no point lies on an edge. */
static vx_area area_within(const struct vx_point *corners, unsigned count, unsigned side)
{
    static const int32_t marks[8] = {-26, -14, -6, -2, 2, 6, 14, 26};
    vx_area on_left = VX_WHOLE_SIDE, on_right = VX_WHOLE_SIDE;
    for (unsigned i = 0; i < count; i++) {
        struct vx_point edge = vx_sub(corners[(i + 1) % count], corners[i]);
        int32_t from_a = coordinate(corners[i], vx_across(side)) * (64 / EDGE);
        int32_t from_b = coordinate(corners[i], vx_along(side)) * (64 / EDGE);
        int32_t run_a = coordinate(edge, vx_across(side)), run_b = coordinate(edge, vx_along(side));
        vx_area left = 0;
        for (unsigned bit = 0; bit < 64; bit++) {
            int32_t a = marks[bit % 8] - from_a, b = marks[bit / 8] + 1 - from_b;
            left |= (vx_area)(run_a * b > run_b * a) << bit;
        }
        on_left &= left;
        on_right &= ~left;
    }
    return on_left | on_right;
}

/* Every slope is as steep along each of the axes that it crosses. */
static void set_normal(struct vx_mesh_polygon *polygon, struct vx_point normal)
{
    static const int share_of_127[] = {0, 127, 90, 73};
    int share = share_of_127[!!normal.x + !!normal.y + !!normal.z];
    for (unsigned axis = 0; axis < 3; axis++) {
        int32_t part = coordinate(normal, axis);
        polygon->normal[axis] = (int8_t)(part > 0 ? share : part < 0 ? -share : 0);
    }
}

static void make_polygon(struct outline outline, unsigned transform,
                         struct vx_mesh_polygon *polygon)
{
    const struct frame *frame = &frames[outline.slot % VX_SIDES];
    struct vx_point corners[4] = {{0}};
    unsigned count = spell_out(outline, transform, corners);
    struct vx_point normal = cross(vx_sub(corners[1], corners[0]), vx_sub(corners[2], corners[0]));
    bool clockwise = dot(normal, vx_turn(transform, frame->out)) < 0;
    normal = clockwise ? vx_negate(normal) : normal;

    unsigned side = side_towards(normal);
    bool is_parallel = vx_point_equal(cross(normal, frames[side].out), vx_point_all(0));
    *polygon = (struct vx_mesh_polygon){
        .corner_count = count,
        .side = side,
        .area = area_within(corners, count, side),
        .on_border = is_parallel && dot(corners[0], frames[side].out) == EDGE / 2,
        .slot = outline.slot,
    };
    polygon->is_square = is_parallel && polygon->area == VX_WHOLE_SIDE;
    set_normal(polygon, normal);

    struct vx_point u = vx_turn(transform, frame->uv[0]), v = vx_turn(transform, frame->uv[1]);
    polygon->uv_axes[0] = side_towards(u) / 2;
    polygon->uv_axes[1] = side_towards(v) / 2;
    for (unsigned i = 0; i < count; i++) {
        struct vx_point at = corners[clockwise ? count - 1 - i : i];
        polygon->corners[i] = (struct vx_mesh_corner){
            {in_cells(at.x), in_cells(at.y), in_cells(at.z)},
            {in_cells(dot(at, u)), in_cells(dot(at, v))},
        };
    }
}

void vx_mesh_form_of(unsigned shape, unsigned transform, struct vx_mesh_form *form)
{
    const struct outline *outlines = shapes[shape].outlines;
    *form = (struct vx_mesh_form){0};
    for (unsigned i = 0; i < VX_MESH_MAX_POLYGONS && outlines[i].corner_count; i++) {
        struct vx_mesh_polygon *polygon = &form->polygons[form->polygon_count++];
        make_polygon(outlines[i], transform, polygon);
        if (polygon->on_border && shapes[shape].name)
            form->cover[polygon->side] |= polygon->area;
    }
}

/* Eighths are exact as floats, and so are these sums. */
static bool face_each_other(const struct vx_mesh_polygon *a, const struct vx_mesh_polygon *b)
{
    float gap = 0;
    for (unsigned axis = 0; axis < 3; axis++) {
        if (a->normal[axis] != -b->normal[axis])
            return false;
        float offset = b->corners[0].position[axis] - a->corners[0].position[axis];
        gap += offset * (float)a->normal[axis];
    }
    return gap == 0;
}

vx_area vx_mesh_form_against(const struct vx_mesh_form *form, const struct vx_mesh_polygon *polygon)
{
    vx_area area = 0;
    for (unsigned i = 0; i < form->polygon_count; i++)
        if (face_each_other(&form->polygons[i], polygon))
            area |= form->polygons[i].area;
    return area;
}
