/* What must hold when voxels are turned, rebased, copied and cloned, in memory and on disk. */
#include "doc/transform.h"
#include "support/check.h"
#include "support/chunks.h"
#include "support/saved.h"
#include "support/scene.h"
#include "support/script.h"

#define A LAYER("a", "1")
#define B LAYER("b", "2")
#define TURN COMMAND("layer-transformed", "a", "'rotation':%u,'flipX':%s,'flipZ':%s,'flipY':%s")
#define FLAG(bit) (bit) ? "true" : "false"
#define TURN_OF(transform)                                                                         \
    (transform) & 3, FLAG((transform)&4), FLAG((transform)&8), FLAG((transform)&16)

/* Leaves a layer "a" with some voxels, and no attachments, of which a move may drop some. */
static struct document some_document(struct scene *scene)
{
    struct document document = document_new();
    scene->omits = SCENE_DATA | SCENE_ENTRIES;
    scene_play(scene, &document, 60);
    try_submit(&document, A);
    struct vx_point point = scene_point(scene);
    submit(&document, "['a',%d,%d,%d,1,0]", XYZ(point));
    return document;
}

static void turn_and_turn_back(uint64_t seed)
{
    struct scene scene = scene_of(seed);
    struct document document = some_document(&scene);
    /* This turns nothing, but gives each voxel the smaller name of its orientation. */
    submit(&document, TURN, TURN_OF(14U));
    for (unsigned transform = 0; transform <= VX_MAX_TRANSFORM; transform++) {
        uint64_t digest = digest_of(&document);
        enum vx_code code = try_submit(&document, TURN, TURN_OF(transform));
        if (code == VX_OK)
            submit(&document, TURN, TURN_OF(vx_invert(transform)));
        else
            assert_fails(code, &document.error, VX_INVALID, "leave the world");
        assert_int_equal(digest_of(&document), digest);
    }
    document_free(&document);
}

TEST(a_transform_and_its_inverse_restore_every_voxel)
{
    each_seed(10, turn_and_turn_back);
}

/* The world's chunks do not depend on where the layers have theirs. */
static struct vx_buf read_world(struct document *document)
{
    struct vx_buf world = {0};
    ask(document, vx_query_chunks, " ");
    assert_null(vx_field(&document->answer, "cursor"));
    const struct vx_value *chunks = field(&document->answer, "chunks");
    assert_true(chunks->size > 0);
    vx_buf_append_str(&world, vx_buf_str(&document->result));
    return world;
}

static void rebase_about(uint64_t seed)
{
    struct scene scene = scene_of(seed);
    scene.far_moves = false;
    struct document document = some_document(&scene);
    submit(&document, OPTIONS("a", "'visible':true"));
    struct vx_buf before = read_world(&document);
    for (unsigned i = 0; i < 6; i++) {
        struct vx_point to = random_point(&scene.random, vx_world_box());
        to = i % 2 ? to : vx_origin_of(vx_key_of(to));
        submit(&document, COMMAND("position-rebased", "a", "'position':" POINT), XYZ(to));
        struct vx_buf after = read_world(&document);
        assert_same_bytes(vx_buf_str(&after), vx_buf_str(&before));
        vx_buf_free(&after);
    }
    vx_buf_free(&before);
    document_free(&document);
}

TEST(a_rebase_changes_no_read_of_the_world)
{
    each_seed(10, rebase_about);
}

static struct vx_part *tree_of(const struct document *document, const char *id)
{
    const struct vx_layer *layer = vx_doc_layer(document->doc, VX_LAYER, vx_str(id));
    require(layer, "there is no layer %s", id);
    return layer->chunks;
}

static void save_a_ball(void)
{
    submit(&saved.document,
           A "," COMMAND("box-filled", "a", BOX ",'blockId':1,'shape':'ellipsoid'"),
           CORNERS(vx_cube(vx_point_all(-99), 203)));
    saved_save();
    saved_reopen();
}

TEST(a_clone_shares_its_chunks_until_it_is_written)
{
    save_a_ball();
    size_t size = saved_region_size();
    submit(&saved.document, CLONE("a", "b"));
    assert_ptr_equal(tree_of(&saved.document, "a"), tree_of(&saved.document, "b"));
    submit(&saved.document, SET("b", 0, 2));
    saved_save();
    assert_in_range(saved_region_size() - size, 1, size / 8);
    saved_reopen();
    ask(&saved.document, vx_query_get, "'layerId':'a','position':" AT(0));
    assert_int_equal(number_at(&saved.document.answer, "blockId"), 1);
    ask(&saved.document, vx_query_get, "'layerId':'b','position':" AT(0));
    assert_int_equal(number_at(&saved.document.answer, "blockId"), 2);
}

TEST(moving_or_cloning_a_layer_touches_no_chunk)
{
    save_a_ball();
    struct vx_part *tree = tree_of(&saved.document, "a");
    saved.document.budget_ns = VX_COST_GRID; /* With a budget, the disk is out of reach. */
    submit(&saved.document, MOVE("a", 7) "," CLONE("a", "b"));
    assert_ptr_equal(tree_of(&saved.document, "a"), tree);
}

TEST(a_command_past_the_chunk_limit_is_refused_before_any_work)
{
    static const char *const commands[] = {
        COMMAND("box-filled", "b",
                "'min':" AT(0) ",'max':{'x':2048,'y':2048,'z':2049},'blockId':1"),
        MIRROR("a"),
        REBASE("a", 1),
        MERGE("a", "b"),
        COMMAND("template-captured", "a", "'templateId':'t','name':'t'"),
        COMMAND("box-copied", "a",
                "'min':" AT(0) ",'max':{'x':9999,'y':9999,'z':9999},'to':" AT(1)),
        COMMAND("box-filled", "a",
                "'min':" AT(0) ",'max':{'x':9999,'y':9999,'z':9999},'blockId':0"),
    };
    struct document document = document_new();
    submit(&document, A "," B "," SET("a", 2048, 1));
    submit(&document, COMMAND("box-filled", "a", BOX ",'blockId':1"),
           CORNERS(vx_cube(vx_point_all(0), 2048)));
    digest_of(&document);
    document.budget_ns = 100 * (int64_t)VX_COST_GRID;
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_fails(try_submit(&document, "%s", commands[i]), &document.error, VX_TOO_LARGE,
                     "the limit is 2097152");
    document_free(&document);
}

static char byte_of(struct document *document, const char *id, int32_t key_x, unsigned index)
{
    struct vx_work work = work_on(document);
    struct vx_chunk *chunk = NULL;
    assert_ok(vx_chunk_at(tree_of(document, id), (struct vx_point){key_x, 0, 0}, &work, &chunk),
              work.error);
    char byte = byte_at(chunk, index);
    vx_release(chunk);
    return byte;
}

TEST(an_attachment_follows_most_of_its_chunk_but_is_not_copied)
{
    struct vx_chunk *chunk =
        vx_chunk_new(&(vx_cell){vx_cell_of(256, 0)}, 1, (uint16_t[VX_CHUNK_CELLS]){0});
    give_bytes(chunk, (unsigned[]){0, VX_ATTACHMENT}, 2, 'x');
    struct vx_buf text = {0};
    print_chunk(&text, vx_point_all(0), chunk);
    struct document *document = &saved.document;
    submit(document, A "," B "," COMMAND("chunks-replaced", "a", "'chunks':[%s]"), text.bytes);
    vx_buf_free(&text);

    submit(document, COMMAND("box-copied", "a", BOX ",'to':" AT(64)), CORNERS(vx_whole_chunk()));
    assert_int_equal(byte_of(document, "a", 4, 0), 'x');
    assert_int_equal(byte_of(document, "a", 4, VX_ATTACHMENT), 0);
    submit(document, REBASE("a", -9));
    assert_int_equal(byte_of(document, "a", 0, 9), 'x');
    assert_int_equal(byte_of(document, "a", 0, VX_ATTACHMENT), 0);
    assert_int_equal(byte_of(document, "a", 1, VX_ATTACHMENT), 'x');
    submit(document, MERGE("a", "b"));
    assert_int_equal(byte_of(document, "b", 0, VX_ATTACHMENT), 'x');
    assert_int_equal(byte_of(document, "b", 1, VX_ATTACHMENT), 0);
}

TEST(a_merge_gives_the_target_only_the_properties_that_it_lacks)
{
    submit(&saved.document, A "," B "," OPTIONS("a", "'properties':{'p':1,'q':1}") "," OPTIONS(
                                "b", "'properties':{'q':2,'r':2}") "," MERGE("b", "a"));
    ask(&saved.document, vx_query_info, " ");
    assert_json(field(field(&saved.document.answer, "layers")->items, "properties"),
                "{'p':1,'q':1,'r':2}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAVED_TEST(a_transform_and_its_inverse_restore_every_voxel),
        SAVED_TEST(a_rebase_changes_no_read_of_the_world),
        SAVED_TEST(a_clone_shares_its_chunks_until_it_is_written),
        SAVED_TEST(moving_or_cloning_a_layer_touches_no_chunk),
        SAVED_TEST(a_command_past_the_chunk_limit_is_refused_before_any_work),
        SAVED_TEST(an_attachment_follows_most_of_its_chunk_but_is_not_copied),
        SAVED_TEST(a_merge_gives_the_target_only_the_properties_that_it_lacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
