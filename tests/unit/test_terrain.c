/* The generators, and terrain in a document. */
#include "doc/generator.h"
#include "doc/landscape.h"
#include "doc/summary.h"
#include "doc/tree.h"
#include "support/check.h"
#include "support/saved.h"

#define ADD_TERRAIN(generator)                                                                     \
    COMMAND("added", "a", "'name':'a','options':{'generator':" generator "}")
#define GENERATE                                                                                   \
    COMMAND("terrain-generated", "a", "'min':{'x':%d,'y':0,'z':%d},'max':{'x':%d,'y':1,'z':%d}")

static uint64_t hash_of(const char *generator, int32_t corner, int32_t edge)
{
    struct document document = document_new();
    struct vx_work work = work_on(&document);
    struct vx_summary summary;
    submit(&document, ADD_TERRAIN("%s") "," GENERATE, generator, corner, corner, corner + edge,
           corner + edge);
    assert_ok(vx_summarize(document.doc->layers[0].chunks, &work, &summary), &document.error);
    document_free(&document);
    return summary.hash;
}

/* Documents depend on these. To change the landscape, add a version. */
TEST(released_versions_never_change)
{
    static const struct {
        const char *generator;
        int32_t corner, edge;
        uint64_t hash;
    } golden[] = {
        {"{'name':'classic','version':1,'seed':7}", -256, 512, 0xc679d209e43b77f2},
        {"{'name':'classic','version':1,'seed':0}", -VX_WORLD_LIMIT, 128, 0xf357fdb36df7b30f},
        {"{'name':'classic','version':1,'seed':4294967295}", VX_WORLD_LIMIT - 128, 128,
         0x7d8939132e8be171},
        {"{'name':'flat','version':1,'seed':7}", -16, 32, 0x7dc2ac2a6b5e7509},
    };
    for (size_t i = 0; i < COUNT_OF(golden); i++)
        assert_int_equal(hash_of(golden[i].generator, golden[i].corner, golden[i].edge),
                         golden[i].hash);
}

enum {
    EDGE = 256,
    HEIGHT = VX_TERRAIN_CHUNKS * VX_CHUNK_EDGE,
};

static uint8_t land[EDGE][EDGE][HEIGHT];

static void paint_land(uint32_t seed, struct vx_box keys)
{
    memset(land, VX_NOTHING, sizeof land);
    VX_EACH_POINT(key, keys) {
        uint16_t cells[VX_CHUNK_CELLS];
        if (!vx_paint_classic(seed, key, cells))
            continue;
        for (unsigned index = 0; index < VX_CHUNK_CELLS; index++) {
            struct vx_point at = vx_add(vx_origin_of(vx_sub(key, keys.min)), vx_point_at(index));
            land[at.x][at.z][at.y] = (uint8_t)cells[index];
        }
    }
}

static void check_tree(int x, int z, int foot)
{
    int top = foot;
    while (land[x][z][top + 1] == VX_LOG)
        top++;
    assert_int_equal(land[x][z][foot - 1], VX_GRASS);
    assert_in_range(top - foot + 1, 3, 5);
    assert_int_equal(land[x][z][top + 2], VX_LEAVES);
    for (int step = -2; step <= 2; step++)
        assert_true(land[x + step][z][top] != VX_NOTHING && land[x][z + step][top] != VX_NOTHING);
}

static bool is_near_log(int x, int z, int y)
{
    VX_EACH_POINT(at, ((struct vx_box){{x - 3, y - 2, z - 3}, {x + 4, y + 1, z + 4}}))
        if (land[at.x][at.z][at.y] == VX_LOG)
            return true;
    return false;
}

TEST(trees_are_whole_across_chunks_and_ores_lie_deep)
{
    unsigned counts[VX_MATERIALS] = {0};
    paint_land(7, (struct vx_box){{-8, 0, -8}, {8, VX_TERRAIN_CHUNKS, 8}});
    VX_EACH_POINT(at, ((struct vx_box){{3, 0, 3}, {EDGE - 3, HEIGHT, EDGE - 3}})) {
        const uint8_t *cell = &land[at.x][at.z][at.y];
        counts[*cell]++;
        assert_true((*cell == VX_BEDROCK) == (at.y == 0));
        assert_true(*cell != VX_GOLD_ORE || at.y < 16);
        assert_true(*cell != VX_WATER || (at.y < 32 && cell[-1] != VX_GRASS));
        assert_true(*cell != VX_LEAVES || is_near_log(at.x, at.z, at.y));
        if (*cell == VX_LOG && cell[-1] != VX_LOG)
            check_tree(at.x, at.z, at.y);
    }
    for (unsigned material = 0; material < VX_MATERIALS; material++)
        assert_true(counts[material] > 100);
    assert_true(counts[VX_COAL_ORE] > counts[VX_IRON_ORE] &&
                counts[VX_IRON_ORE] > counts[VX_GOLD_ORE]);
}

TEST(the_origin_is_a_meadow_with_any_seed)
{
    for (uint32_t seed = 0; seed < 500; seed++) {
        uint16_t cells[VX_CHUNK_CELLS];
        int32_t y = 0;
        assert_true(vx_paint_classic(seed, (struct vx_point){0, 2, 0}, cells));
        while (y < 8 && cells[vx_index_of((struct vx_point){0, y, 0})] != VX_GRASS)
            y++;
        assert_in_range(y, 1, 7);
    }
}

TEST(a_prediction_generates_nothing)
{
    struct document document = document_new();
    struct vx_work work = work_on(&document);
    struct vx_summary summary;
    submit(&document, ADD_TERRAIN("{'name':'classic'}"));
    vx_change_reset(&document.change);
    struct vx_value write = parse_json(&document.arena, vx_str("[1,0,0,0,5,0]"));
    assert_ok(vx_predict(&document.doc, &write, 1, NULL, &document.change, &work), &document.error);
    assert_ok(vx_summarize(document.doc->layers[0].chunks, &work, &summary), &document.error);
    assert_int_equal(summary.voxels, 1);
    assert_null(document.doc->layers[0].observed);
    document_free(&document);
}

TEST(the_loop_generates_nothing)
{
    struct document document = document_new();
    submit(&document, ADD_TERRAIN("{'name':'flat'}"));
    uint64_t digest = digest_of(&document);
    document.budget_ns = INT32_MAX;
    assert_int_equal(try_submit(&document, "['a',0,0,0,5,0]"), VX_SLOW);
    assert_int_equal(digest_of(&document), digest);
    document_free(&document);
}

TEST(a_chunk_that_its_generator_does_not_give_again_is_refused)
{
    struct vx_part *leaf = NULL, *chunk = NULL;
    submit(&saved.document, ADD_TERRAIN("{'name':'classic'}") "," GENERATE, 0, 0, 1, 1);
    saved_save();
    saved_reopen();
    struct vx_work work = work_on(&saved.document);
    assert_ok(vx_tree_get(saved.document.doc->layers[0].chunks, vx_point_all(0), &work, &leaf),
              work.error);
    assert_true(vx_is_generated(leaf));
    ((struct vx_stub *)leaf)->address.offset++;
    assert_fails(vx_load(leaf, &work, &chunk), work.error, VX_STORAGE, "no longer gives");
    ((struct vx_stub *)leaf)->address.size = 99;
    assert_fails(vx_load(leaf, &work, &chunk), work.error, VX_STORAGE, "does not have");
    vx_release(leaf);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(released_versions_never_change),
        cmocka_unit_test(trees_are_whole_across_chunks_and_ores_lie_deep),
        cmocka_unit_test(the_origin_is_a_meadow_with_any_seed),
        cmocka_unit_test(a_prediction_generates_nothing),
        cmocka_unit_test(the_loop_generates_nothing),
        SAVED_TEST(a_chunk_that_its_generator_does_not_give_again_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
