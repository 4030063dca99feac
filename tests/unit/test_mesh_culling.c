/* Which faces are drawn, judged by the area of each block's faces. */
#include <math.h>

#include "support/mesh_world.h"

enum {
    HALF_TURN = 2,
    FLIP_Y = 16,
};

/* These lie in different chunks. */
static const struct vx_point here = {15, 3, 3}, beside = {16, 3, 3};

static void assert_area(struct document *world, unsigned block, double expected)
{
    struct picture picture = picture_of(world, (struct vx_mesh_options){.greedy = true});
    double sum = 0, area[3];
    for (const struct triangle *triangle = picture.triangles; triangle < picture.end; triangle++) {
        area_vector(triangle, area);
        sum += block_in(triangle) == block ? hypot(area[0], hypot(area[1], area[2])) : 0;
    }
    picture_free(&picture);
    require(fabs(sum - expected) < 1e-9, "block %u shows %g, not %g", block, sum, expected);
}

/* The area of `block` with `other` beside it; that of both, if they are the same. Which layer the
 * other is in makes no difference. */
static void assert_beside(unsigned block, unsigned other, double area)
{
    for (const char *layer = "abc"; *layer; layer++) {
        struct document world = world_new();
        put(&world, 'b', here, block, 0);
        put(&world, *layer, beside, other, 0);
        assert_area(&world, block, area);
        document_free(&world);
    }
}

TEST(an_opaque_neighbour_drops_the_face_that_it_covers)
{
    assert_beside(STONE, STONE, 10);
    assert_beside(GLASS, STONE, 5);
    assert_beside(LEAVES, STONE, 5);
    assert_beside(SLAB, STONE, 3.5);
}

TEST(an_opaque_block_shows_its_face_to_glass_and_leaves)
{
    assert_beside(STONE, GLASS, 6);
    assert_beside(STONE, LEAVES, 6);
    assert_beside(STONE, WATER, 6);
}

TEST(faces_between_two_glass_or_two_leaf_blocks_are_drawn)
{
    assert_beside(GLASS, GLASS, 12);
    assert_beside(LEAVES, LEAVES, 12);
}

TEST(cull_covered_faces_drops_them_towards_the_same_block_only)
{
    assert_beside(WATER, WATER, 10);
    assert_beside(SHALLOWS, SHALLOWS, 7);
    assert_beside(WATER, GLASS, 6);
    assert_beside(GLASS, WATER, 6);
    assert_beside(SHALLOWS, WATER, 4);
}

TEST(a_face_is_dropped_only_if_all_of_it_is_covered)
{
    assert_beside(STONE, SLAB, 6);
    assert_beside(SLAB, TOP_SLAB, 4);
    assert_beside(SLAB, RAMP, 4);
    assert_beside(SLAB, SLAB, 7);
    assert_beside(SLAB, STAIR, 3.5);
    assert_beside(RAMP, STAIR, 2.5 + sqrt(2));
}

TEST(an_unknown_shape_is_a_cube_that_covers_nothing)
{
    assert_beside(STONE, STRANGE, 6);
    assert_beside(STRANGE, STRANGE, 12);
    assert_beside(STRANGE, STONE, 5);
}

TEST(an_undefined_block_is_an_opaque_cube)
{
    assert_beside(UNDEFINED, GLASS, 6);
    assert_beside(GLASS, UNDEFINED, 5);
}

/* A cell of two voxels, over stone in a lower layer and beside leaves. */
static struct document merged(unsigned first, unsigned second, unsigned second_transform)
{
    struct document world = world_new();
    put(&world, 'a', here, STONE, 0);
    put(&world, 'b', here, first, 0);
    put(&world, 'b', here, second, second_transform);
    put(&world, 'b', beside, LEAVES, 0);
    return world;
}

TEST(two_opaque_halves_of_a_merged_cell_act_as_one_cube)
{
    struct document slabs = merged(SLAB, TOP_SLAB, 0);
    struct document ramps = merged(RAMP, RAMP, HALF_TURN | FLIP_Y);
    assert_area(&slabs, SLAB, 3);
    assert_area(&slabs, TOP_SLAB, 3);
    assert_area(&slabs, LEAVES, 5);
    assert_area(&slabs, STONE, 0);
    assert_area(&ramps, RAMP, 6);
    assert_area(&ramps, LEAVES, 5);
    assert_area(&ramps, STONE, 0);
    document_free(&slabs);
    document_free(&ramps);
}

TEST(a_glass_half_of_a_merged_cell_covers_nothing)
{
    struct document world = merged(TOP_SLAB, GLASS_SLAB, 0);
    assert_area(&world, TOP_SLAB, 4);
    assert_area(&world, GLASS_SLAB, 3);
    assert_area(&world, STONE, 6);
    set_options(&world, 'a', "'visible':false");
    assert_area(&world, LEAVES, 6);
    document_free(&world);
}

/* The area of an undefined block, which is a cube, in the same cell as `upper`. */
static void assert_below(const char *options, unsigned upper, double area)
{
    struct document world = world_new();
    put(&world, 'a', here, UNDEFINED, 0);
    put(&world, 'c', here, upper, 0);
    set_options(&world, 'c', options);
    assert_area(&world, UNDEFINED, area);
    document_free(&world);
}

TEST(under_composite_only_an_opaque_cube_hides_the_layers_below)
{
    for (unsigned block = STONE; block <= SHALLOWS; block++)
        assert_below("'compositing':'composite'", block, block == STONE ? 0 : 6);
}

TEST(under_replace_any_voxel_hides_the_layers_below)
{
    for (unsigned block = STONE; block <= SHALLOWS; block++)
        assert_below("'compositing':'replace'", block, 0);
}

TEST(a_replaced_voxel_covers_no_neighbour)
{
    struct document world = world_new();
    put(&world, 'a', here, STONE, 0);
    put(&world, 'a', beside, UNDEFINED, 0);
    put(&world, 'b', here, POLE, 0);
    assert_area(&world, UNDEFINED, 5);
    set_options(&world, 'b', "'compositing':'replace'");
    assert_area(&world, UNDEFINED, 6);
    document_free(&world);
}

TEST(a_hidden_layer_is_not_drawn_and_neither_hides_nor_covers)
{
    struct document world = world_new();
    put(&world, 'a', here, GLASS, 0);
    put(&world, 'b', here, STONE, 0);
    put(&world, 'b', beside, STONE, 0);
    set_options(&world, 'b', "'visible':false");
    assert_area(&world, STONE, 0);
    assert_area(&world, GLASS, 6);
    document_free(&world);
}

TEST(layers_off_the_chunk_grid_meet_in_the_world)
{
    struct document world = world_new();
    put(&world, 'a', here, GLASS, 0);
    put(&world, 'b', vx_point_all(-1), STONE, 0);
    assert_area(&world, GLASS, 6);
    move(&world, 'b', vx_add(beside, vx_point_all(1)));
    assert_area(&world, GLASS, 5);
    move(&world, 'b', vx_add(here, vx_point_all(1)));
    assert_area(&world, GLASS, 0);
    document_free(&world);
}

TEST(a_greedy_mesh_of_a_full_chunk_has_one_quad_a_side)
{
    struct document world = world_new();
    fill(&world, 'a', vx_whole_chunk(), STONE);
    struct picture greedy = picture_of(&world, (struct vx_mesh_options){.greedy = true});
    struct picture plain = picture_of(&world, (struct vx_mesh_options){0});
    assert_int_equal(greedy.end - greedy.triangles, 2 * 6);
    assert_int_equal(plain.end - plain.triangles, 2 * 6 * 256);
    picture_free(&greedy);
    picture_free(&plain);
    document_free(&world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_opaque_neighbour_drops_the_face_that_it_covers),
        cmocka_unit_test(an_opaque_block_shows_its_face_to_glass_and_leaves),
        cmocka_unit_test(faces_between_two_glass_or_two_leaf_blocks_are_drawn),
        cmocka_unit_test(cull_covered_faces_drops_them_towards_the_same_block_only),
        cmocka_unit_test(a_face_is_dropped_only_if_all_of_it_is_covered),
        cmocka_unit_test(an_unknown_shape_is_a_cube_that_covers_nothing),
        cmocka_unit_test(an_undefined_block_is_an_opaque_cube),
        cmocka_unit_test(two_opaque_halves_of_a_merged_cell_act_as_one_cube),
        cmocka_unit_test(a_glass_half_of_a_merged_cell_covers_nothing),
        cmocka_unit_test(under_composite_only_an_opaque_cube_hides_the_layers_below),
        cmocka_unit_test(under_replace_any_voxel_hides_the_layers_below),
        cmocka_unit_test(a_replaced_voxel_covers_no_neighbour),
        cmocka_unit_test(a_hidden_layer_is_not_drawn_and_neither_hides_nor_covers),
        cmocka_unit_test(layers_off_the_chunk_grid_meet_in_the_world),
        cmocka_unit_test(a_greedy_mesh_of_a_full_chunk_has_one_quad_a_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
