/* `raycast` and `collide`, against trying every cell of the twin. */
#include <math.h>

#include "support/check.h"
#include "support/scene.h"
#include "support/twin.h"

#define VECTOR "{'x':%.17g,'y':%.17g,'z':%.17g}"
#define AXES(vector) (vector)[0], (vector)[1], (vector)[2]

enum {
    WATER = 2,
    TRIES = 40,
};

static unsigned hits;

/* The cells of the world that have a collidable voxel, as struct vx_point. */
static struct vx_buf obstacles_of(const struct twin *twin)
{
    struct vx_buf obstacles = {0};
    for (size_t i = 0; i < twin->layer_count; i++) {
        for (const struct twin_cell *cell = twin->layers[i].cells; cell; cell = cell->hh.next) {
            bool is_solid = cell->voxel && (cell->voxel / 256 != WATER ||
                                            (cell->partner && cell->partner / 256 != WATER));
            if (is_solid && twin_seen_at(twin, cell->at) == &twin->layers[i])
                vx_buf_append(&obstacles, &cell->at, sizeof cell->at);
        }
    }
    return obstacles;
}

static void some_place(struct scene *scene, double place[3])
{
    struct vx_point cell = scene_point(scene);
    const int32_t axes[] = {XYZ(cell)};
    for (unsigned axis = 0; axis < 3; axis++)
        place[axis] = axes[axis] + random_between(&scene->random, 1, 65535) / 65536.;
}

struct hit {
    double distance;
    int32_t normal[3];
};

/* Its distance is infinite if the ray misses the cell. The direction has length 1. */
static struct hit enter(const double origin[3], const double direction[3], struct vx_point cell)
{
    const int32_t axes[] = {XYZ(cell)};
    struct hit hit = {0};
    double leaves = INFINITY;
    for (unsigned axis = 0; axis < 3; axis++) {
        double low = (axes[axis] - origin[axis]) / direction[axis];
        double high = (axes[axis] + 1 - origin[axis]) / direction[axis];
        leaves = fmin(leaves, fmax(low, high));
        if (fmin(low, high) > hit.distance) {
            hit = (struct hit){.distance = fmin(low, high)};
            hit.normal[axis] = direction[axis] > 0 ? -1 : 1;
        }
    }
    return hit.distance < leaves ? hit : (struct hit){.distance = INFINITY};
}

static void cast_a_ray(struct scene *scene, struct document *document,
                       const struct vx_buf *obstacles)
{
    double origin[3], step[3], direction[3], reach = one_in(&scene->random, 3) ? 9 : 1e9;
    some_place(scene, origin);
    some_place(scene, step);
    unsigned level_axis = random_below(&scene->random, 6);
    for (unsigned axis = 0; axis < 3; axis++)
        step[axis] = axis == level_axis ? 0 : step[axis] - origin[axis];
    for (unsigned axis = 0; axis < 3; axis++)
        direction[axis] = step[axis] / hypot(hypot(step[0], step[1]), step[2]);
    struct hit first = {.distance = INFINITY};
    struct vx_point position = {0};
    for (size_t i = 0; i < VX_COUNT(obstacles, struct vx_point); i++) {
        struct hit hit = enter(origin, direction, VX_ITEMS(obstacles, struct vx_point)[i]);
        if (hit.distance < first.distance) {
            first = hit;
            position = VX_ITEMS(obstacles, struct vx_point)[i];
        }
    }
    const struct vx_value *answer = &document->answer;
    ask(document, vx_query_raycast, "'origin':" VECTOR ",'direction':" VECTOR ",'maxDistance':%f",
        AXES(origin), AXES(step), reach);
    assert_int_equal(answer->type, first.distance <= reach ? VX_MAP : VX_NIL);
    if (answer->type == VX_NIL)
        return;
    hits++;
    assert_true(vx_point_equal(point_at(answer, "position"), position));
    assert_true(vx_point_equal(point_at(answer, "normal"), (struct vx_point){AXES(first.normal)}));
    assert_true(fabs(vx_value_real(field(answer, "distance")) - first.distance) < 1e-6);
}

static bool reaches_into(const double min[3], const double max[3], struct vx_point cell)
{
    const int32_t axes[] = {XYZ(cell)};
    bool reaches = true;
    for (unsigned axis = 0; axis < 3; axis++)
        reaches &= min[axis] < axes[axis] + 1 && max[axis] > axes[axis];
    return reaches;
}

static void collide_a_box(struct scene *scene, struct document *document,
                          const struct vx_buf *obstacles)
{
    double min[3], max[3];
    some_place(scene, min);
    for (unsigned axis = 0; axis < 3; axis++) {
        min[axis] = one_in(&scene->random, 2) ? floor(min[axis]) : min[axis];
        max[axis] = fmin(min[axis] + random_between(&scene->random, 1, 8) / 2., VX_WORLD_LIMIT);
    }
    ask(document, vx_query_collide, "'min':" VECTOR ",'max':" VECTOR, AXES(min), AXES(max));
    const struct vx_value *cells = field(&document->answer, "cells");
    size_t count = 0;
    for (size_t i = 0; i < VX_COUNT(obstacles, struct vx_point); i++) {
        struct vx_point cell = VX_ITEMS(obstacles, struct vx_point)[i];
        if (!reaches_into(min, max, cell))
            continue;
        size_t at = 0;
        while (at < cells->size && !vx_point_equal(vx_point_in(&cells->items[at]), cell))
            at += 5;
        require(at < cells->size, "%d %d %d is missing", XYZ(cell));
        count++;
    }
    assert_int_equal(cells->size, 5 * count);
    hits += count > 0;
}

typedef void prober(struct scene *scene, struct document *document, const struct vx_buf *obstacles);

static void probe_a_scene(uint64_t seed, prober *probe)
{
    struct scene scene = scene_of(seed);
    struct twin twin = {0};
    struct document document = document_new();
    scene.omits = SCENE_ENTRIES | SCENE_TEMPLATES;
    submit(&document, "{'action':'block-defined','block':{'id':%d,'name':'w','collidable':false}}",
           WATER);
    for (unsigned i = 0; i < 30; i++)
        edit_both(&scene, &twin, &document);
    struct vx_buf obstacles = obstacles_of(&twin);
    for (unsigned i = 0; i < TRIES; i++)
        probe(&scene, &document, &obstacles);
    vx_buf_free(&obstacles);
    document_free(&document);
    twin_free(&twin);
}

static void cast_rays(uint64_t seed)
{
    probe_a_scene(seed, cast_a_ray);
}

TEST(a_ray_stops_at_the_nearest_collidable_cell)
{
    hits = 0;
    each_seed(10, cast_rays);
    assert_true(hits > 0);
}

static void collide_boxes(uint64_t seed)
{
    probe_a_scene(seed, collide_a_box);
}

TEST(a_box_collides_with_the_collidable_cells_that_it_reaches_into)
{
    hits = 0;
    each_seed(10, collide_boxes);
    assert_true(hits > 0);
}

TEST(a_ray_crosses_the_empty_world_within_a_small_budget)
{
    struct document document = document_new();
    submit(&document, ADD_LAYER("a") ",['a',%d,5,5,1,0]", VX_WORLD_LIMIT - 1);
    document.budget_ns = 100 * (int64_t)VX_COST_GRID;
    ask(&document, vx_query_raycast,
        "'origin':{'x':%d,'y':5.5,'z':5.5},'direction':{'x':3,'y':0,'z':0},'maxDistance':1e9",
        -VX_WORLD_LIMIT);
    assert_int_equal(number_at(&document.answer, "distance"), 2 * VX_WORLD_LIMIT - 1);
    document_free(&document);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ray_stops_at_the_nearest_collidable_cell),
        cmocka_unit_test(a_box_collides_with_the_collidable_cells_that_it_reaches_into),
        cmocka_unit_test(a_ray_crosses_the_empty_world_within_a_small_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
