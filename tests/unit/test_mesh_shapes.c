/* Each shape, alone in a cell, under each transform. */
#include <math.h>

#include "doc/transform.h"
#include "support/mesh_world.h"

enum {
    MARKS = 9, /* Corners lie on eighths of a cell. */
    MINUS_Y = 1,
    PLUS_Z = 2,
    PLUS_X = 4,
    PLUS_Y = 8,
    MINUS_Z = 16,
    MINUS_X = 32,
};

/* In the order of those flags. */
static const struct vx_point ways[] = {{0, -1, 0}, {0, 0, 1},  {1, 0, 0},
                                       {0, 1, 0},  {0, 0, -1}, {-1, 0, 0}};

static const struct {
    double volume;
    unsigned covers;
} shapes[] = {
    [STONE] = {1, 63},
    [SLAB] = {1.0 / 2, MINUS_Y},
    [TOP_SLAB] = {1.0 / 2, PLUS_Y},
    [POLE] = {1.0 / 16, 0},
    [UPRIGHT_POLE] = {1.0 / 16, 0},
    [RAMP] = {1.0 / 2, MINUS_Y | PLUS_Z},
    [INNER_RAMP] = {5.0 / 6, MINUS_Y | PLUS_Z | PLUS_X},
    [OUTER_RAMP] = {1.0 / 3, MINUS_Y},
    [STAIR] = {3.0 / 4, MINUS_Y | PLUS_Z},
    [INNER_STAIR] = {7.0 / 8, MINUS_Y | PLUS_Z | PLUS_X},
    [OUTER_STAIR] = {5.0 / 8, MINUS_Y},
    [STRANGE] = {1, 0},
};

typedef void shape_check(const struct picture *picture, unsigned block, unsigned transform);

/* The shape stands at the origin, `around` on its six sides. */
static void each_shape(unsigned around, shape_check *check)
{
    struct document world = world_new();
    for (size_t i = 0; around && i < COUNT_OF(ways); i++)
        put(&world, 'a', ways[i], around, 0);
    for (unsigned block = STONE; block <= STRANGE; block++)
        for (unsigned transform = 0; transform <= VX_MAX_TRANSFORM; transform++) {
            submit(&world, "['a',0,0,0,%u,%u]", block, transform);
            struct picture picture = picture_of(&world, (struct vx_mesh_options){0});
            check(&picture, block, transform);
            picture_free(&picture);
        }
    document_free(&world);
}

static struct vx_point in_eighths(const struct vx_vertex *vertex)
{
    const float *at = vertex->position;
    return (struct vx_point){(int32_t)(at[0] * 8), (int32_t)(at[1] * 8), (int32_t)(at[2] * 8)};
}

static int32_t sign(int32_t n)
{
    return (n > 0) - (n < 0);
}

static int *steps_from(int steps[][27], struct vx_point at, struct vx_point way)
{
    return &steps[(at.x * MARKS + at.y) * MARKS + at.z][way.x * 9 + way.y * 3 + way.z + 13];
}

/* Goes along an edge by the smallest steps that it has, as a long one may meet two short ones. */
static void count_steps(int steps[][27], struct vx_point at, struct vx_point end)
{
    while (!vx_point_equal(at, end)) {
        struct vx_point way = {sign(end.x - at.x), sign(end.y - at.y), sign(end.z - at.z)};
        ++*steps_from(steps, at, way);
        at = vx_add(at, way);
        --*steps_from(steps, at, vx_negate(way));
    }
}

static bool comes_before(struct vx_point a, struct vx_point b)
{
    return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
}

static void check_closed(const struct picture *picture, unsigned block, unsigned transform)
{
    static int steps[MARKS * MARKS * MARKS][27], back[MARKS * MARKS * MARKS][27];
    memset(steps, 0, sizeof steps);
    memset(back, 0, sizeof back);
    assert_true(picture->end - picture->triangles >= 6);
    for (const struct triangle *triangle = picture->triangles; triangle < picture->end; triangle++)
        for (unsigned i = 0; i < 3; i++) {
            struct vx_point from = in_eighths(&triangle->corners[i]);
            struct vx_point to = in_eighths(&triangle->corners[(i + 1) % 3]);
            if (comes_before(from, to))
                count_steps(steps, from, to);
            else
                count_steps(back, to, from);
        }
    require(memcmp(steps, back, sizeof steps) == 0, "block %u under %u has an open edge", block,
            transform);
}

TEST(every_edge_of_a_shape_is_met_by_one_that_runs_the_other_way)
{
    each_shape(0, check_closed);
}

static void check_outwards(const struct picture *picture, unsigned block, unsigned transform)
{
    double volume = 0;
    for (const struct triangle *triangle = picture->triangles; triangle < picture->end;
         triangle++) {
        double area[3];
        area_vector(triangle, area);
        double length = hypot(area[0], hypot(area[1], area[2]));
        for (unsigned axis = 0; axis < 3; axis++) {
            volume += area[axis] * triangle->corners[0].position[axis] / 3;
            for (unsigned i = 0; i < 3; i++)
                assert_int_equal(triangle->corners[i].normal[axis],
                                 lround(127 * area[axis] / length));
        }
    }
    require(fabs(volume - shapes[block].volume) < 1e-9, "block %u under %u encloses %g", block,
            transform, volume);
}

TEST(windings_and_normals_point_out_of_the_volume_of_the_shape)
{
    each_shape(0, check_outwards);
}

/* Whether the glass at `way` shows the face that it turns to the origin. */
static bool glass_faces_inwards(const struct picture *picture, struct vx_point way)
{
    for (const struct triangle *triangle = picture->triangles; triangle < picture->end;
         triangle++) {
        const int8_t *normal = triangle->corners[0].normal;
        struct vx_point at = vx_sub(in_eighths(triangle->corners), vx_point_all(4));
        if (block_in(triangle) == GLASS && at.x * way.x + at.y * way.y + at.z * way.z == 4 &&
            normal[0] * way.x + normal[1] * way.y + normal[2] * way.z < 0)
            return true;
    }
    return false;
}

static void check_cover(const struct picture *picture, unsigned block, unsigned transform)
{
    for (unsigned side = 0; side < COUNT_OF(ways); side++)
        require(glass_faces_inwards(picture, vx_turn(transform, ways[side])) !=
                    (bool)(shapes[block].covers >> side & 1),
                "block %u under %u is wrong about side %u", block, transform, side);
}

TEST(a_shape_covers_the_sides_that_the_model_lists_and_they_turn_with_it)
{
    each_shape(GLASS, check_cover);
}

TEST(a_blocks_own_transform_comes_before_the_voxels)
{
    struct document posed = world_new(), plain = world_new();
    submit(&posed, DEFINE(",'shapeId':'stairCornerInner','shapeTransform':20"), STONE);
    submit(&plain, DEFINE(",'shapeId':'stairCornerInner'"), STONE);
    put(&posed, 'a', vx_point_all(0), STONE, 1);
    put(&plain, 'a', vx_point_all(0), STONE, vx_compose(20, 1));
    struct picture a = picture_of(&posed, (struct vx_mesh_options){0});
    struct picture b = picture_of(&plain, (struct vx_mesh_options){0});
    assert_int_equal(a.end - a.triangles, b.end - b.triangles);
    for (ptrdiff_t i = 0; i < a.end - a.triangles; i++)
        assert_true(
            vx_point_equal(in_eighths(a.triangles[i].corners), in_eighths(b.triangles[i].corners)));
    picture_free(&a);
    picture_free(&b);
    document_free(&posed);
    document_free(&plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_edge_of_a_shape_is_met_by_one_that_runs_the_other_way),
        cmocka_unit_test(windings_and_normals_point_out_of_the_volume_of_the_shape),
        cmocka_unit_test(a_shape_covers_the_sides_that_the_model_lists_and_they_turn_with_it),
        cmocka_unit_test(a_blocks_own_transform_comes_before_the_voxels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
