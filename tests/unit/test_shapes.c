/* Round fills that are far too large to draw, seen through a patch of cells on their surface. */
#include "support/check.h"
#include "support/twin.h"

enum {
    PATCH = 18,
};

#define REPAINT COMMAND("box-filled", "a", BOX ",'blockId':2,'only':[1],'shape':'%s','hollow':%s")

/* Gives whether the surface runs through the patch, which may miss the tip of a thin shape. */
static bool compare_around(struct vx_point middle, struct vx_box box, const char *shape,
                           bool is_hollow)
{
    struct vx_box patch = vx_box_intersection(
        vx_cube(vx_sub(middle, vx_point_all(PATCH / 2)), PATCH), vx_world_box());
    struct vx_buf text = {0};
    struct vx_arena arena = {0};
    print(&text, REPAINT, CORNERS(box), shape, is_hollow ? "true" : "false");
    struct vx_value command = parse_json(&arena, vx_buf_str(&text));
    struct document document = document_new();
    submit(&document, ADD_LAYER("a") "," COMMAND("box-filled", "a", BOX ",'blockId':1") ",%s",
           CORNERS(patch), text.bytes);
    struct twin twin = {.layers[0].visible = true, .layer_count = 1};
    VX_EACH_POINT(at, patch)
        twin_put(twin.layers, at, twin_fills(field(&command, "metadata"), at) ? 512 : 256, 0);
    assert_same_box(&twin, &document, NULL, vx_world_box());
    ask(&document, vx_query_count, " ");
    bool is_crossed = field(&document.answer, "blocks")->size == 2;
    twin_free(&twin);
    document_free(&document);
    vx_arena_free(&arena);
    vx_buf_free(&text);
    return is_crossed;
}

static int32_t halfway(int32_t min, int32_t max, double part)
{
    return (int32_t)((min + max + part * (max - min)) / 2);
}

static unsigned tries, misses;

static void cut_a_huge_shape(uint64_t seed)
{
    /* The squares of each row add up to 1. */
    static const double directions[][3] = {
        {2 / 7., -3 / 7., 6 / 7.}, {-8 / 9., 4 / 9., -1 / 9.}, {0, -1, 0}, {-.6, 0, .8}, {1, 0, 0}};
    struct random random = {seed};
    const double *toward = directions[seed % COUNT_OF(directions)];
    struct vx_point a = random_point(&random, vx_world_box());
    struct vx_point b = random_point(&random, seed % 3 ? vx_world_box() : vx_cube(a, 1 << 14));
    struct vx_box box = vx_box_intersection(
        (struct vx_box){vx_point_min(a, b), vx_add(vx_point_max(a, b), vx_point_all(1))},
        vx_world_box());
    struct vx_point middle = {halfway(box.min.x, box.max.x, toward[0]),
                              halfway(box.min.y, box.max.y, toward[1]),
                              halfway(box.min.z, box.max.z, toward[2])};
    tries++;
    bool is_level = seed % COUNT_OF(directions) >= 3;
    misses += !compare_around(middle, box,
                              is_level && one_in(&random, 2) ? "cylinder" : "ellipsoid", seed % 2);
}

TEST(huge_shapes_have_the_cells_that_exact_arithmetic_gives)
{
    each_seed(20, cut_a_huge_shape);
    assert_in_range(misses, 0, tries / 10);
}

/* With s = (16,383² - 1) / 2 and d = (s - 1, 0, 16,383), the sum is 1 + 2 / s². */
TEST(a_cell_that_misses_by_less_than_a_double_can_tell_is_outside)
{
    int32_t half = (16383 * 16383 - 1) / 4;
    struct vx_box box = {{-half, 0, -half}, {half, 1, half}};
    assert_true(compare_around((struct vx_point){half - 1, 0, 8191}, box, "cylinder", false));
    assert_true(compare_around((struct vx_point){-half, 0, -8192}, box, "ellipsoid", false));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(huge_shapes_have_the_cells_that_exact_arithmetic_gives),
        cmocka_unit_test(a_cell_that_misses_by_less_than_a_double_can_tell_is_outside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
