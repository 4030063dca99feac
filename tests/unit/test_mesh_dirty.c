/* The chunks that a change makes dirty: all that it alters, and few others. */
#include "doc/tree.h"
#include "support/mesh_world.h"
#include "support/scene.h"

enum {
    SEEDS = 10,
    STEPS = 40,
};

/* What a renderer holds: the hash of each mesh that is not empty. */
struct shown {
    struct vx_mesh_place place;
    uint64_t hash;
};

struct screen {
    struct vx_buf meshes; /* struct shown */
    struct document *world;
    struct vx_mesher *mesher;
    struct vx_mesh mesh;
    uint32_t handle;
};

static struct shown *find(const struct screen *screen, struct vx_mesh_place place)
{
    for (size_t i = 0; i < VX_COUNT(&screen->meshes, struct shown); i++) {
        struct shown *shown = &VX_ITEMS(&screen->meshes, struct shown)[i];
        if (shown->place.handle == place.handle && vx_point_equal(shown->place.key, place.key))
            return shown;
    }
    return NULL;
}

static uint64_t mesh_hash(struct screen *screen, struct vx_mesh_place place)
{
    struct vx_work work = work_on(screen->world);
    assert_ok(vx_mesh_chunk(screen->mesher, place, &work, &screen->mesh), work.error);
    return hash_of(&screen->mesh);
}

static void remesh(struct screen *screen, struct vx_mesh_place place)
{
    struct shown *shown = find(screen, place), now = {place, mesh_hash(screen, place)};
    if (shown) {
        screen->meshes.size -= sizeof *shown;
        *shown = VX_ITEMS(&screen->meshes, struct shown)[VX_COUNT(&screen->meshes, struct shown)];
    }
    if (now.hash)
        vx_buf_append(&screen->meshes, &now, sizeof now);
}

static enum vx_code check_leaf(void *context, struct vx_point key, struct vx_part *leaf)
{
    (void)leaf;
    struct screen *screen = context;
    struct vx_mesh_place place = {screen->handle, key};
    const struct shown *shown = find(screen, place);
    require(mesh_hash(screen, place) == (shown ? shown->hash : 0),
            "chunk %d, %d, %d of layer %u is out of date", XYZ(key), place.handle);
    return VX_OK;
}

/* Remeshes the dirty chunks, empties the set, and compares the screen with meshes of all chunks. */
static void refresh(struct screen *screen, struct vx_mesh_dirty *dirty)
{
    const struct vx_doc *doc = screen->world->doc;
    struct vx_work work = work_on(screen->world);
    screen->mesher = vx_mesher_new(doc, (struct vx_mesh_options){true, true});
    for (size_t i = 0; i < VX_COUNT(&dirty->places, struct vx_mesh_place); i++)
        remesh(screen, VX_ITEMS(&dirty->places, struct vx_mesh_place)[i]);
    for (uint32_t i = 0; i < doc->layer_count; i++) {
        screen->handle = doc->layers[i].handle;
        assert_ok(vx_tree_walk(doc->layers[i].chunks, vx_all_keys(), &work, check_leaf, screen),
                  work.error);
    }
    for (size_t i = 0; i < VX_COUNT(&screen->meshes, struct shown); i++) {
        struct vx_mesh_place place = VX_ITEMS(&screen->meshes, struct shown)[i].place;
        const struct vx_layer *layer = vx_mesh_layer(doc, place.handle);
        struct vx_part *leaf = NULL;
        assert_ok(vx_tree_get(layer ? layer->chunks : NULL, place.key, &work, &leaf), work.error);
        require(leaf, "chunk %d, %d, %d is gone but still shown", XYZ(place.key));
        vx_release(leaf);
    }
    vx_mesher_free(screen->mesher);
    vx_mesh_dirty_free(dirty);
}

static void screen_free(struct screen *screen)
{
    vx_buf_free(&screen->meshes);
    vx_mesh_free(&screen->mesh);
}

static void change_somehow(struct document *world, struct scene *scene)
{
    static const char *const looks[] = {
        "'color':'#102030'",   "'alphaMode':'blend'", "'alphaMode':'blend','cullCoveredFaces':true",
        "'shapeId':'slabTop'", "'shapeId':'cube'",    "'defaultTexture':[1,2]",
    };
    struct random *random = &scene->random;
    struct vx_buf text = {0};
    int layer = 'a' + random_between(random, 0, 2), block = random_between(random, 1, 4);
    if (one_in(random, 8))
        print(&text, DEFINE(",%s"), block, looks[random_below(random, COUNT_OF(looks))]);
    else if (one_in(random, 8))
        print(&text, COMMAND("updated", "%c", "'options':{'compositing':'%s'}"), layer,
              vx_compositing_names[random_below(random, 2)]);
    else
        scene_command(scene, &text);
    enum vx_code code = try_submit(world, "%s", text.bytes);
    assert_true(code == VX_OK || vx_is_refusal(code));
    vx_buf_free(&text);
}

static struct document world_in(struct scene *scene)
{
    struct document world = world_new();
    for (unsigned i = 0; i < 6; i++) {
        struct vx_box box = scene_box(scene);
        fill(&world, "abc"[i % 3], box, 1 + random_below(&scene->random, 2));
    }
    return world;
}

static void follow_versions(uint64_t seed)
{
    struct scene scene = scene_of(seed);
    struct document world = world_in(&scene), before = {0};
    struct screen screen = {.world = &world};
    struct vx_mesh_dirty dirty = {0};
    struct vx_work work = work_on(&world);
    for (unsigned step = 0; step < STEPS; step++) {
        assert_ok(vx_mesh_dirty_between(&dirty, before.doc, world.doc, &work), work.error);
        refresh(&screen, &dirty);
        document_free(&before);
        before = document_copy(&world);
        for (unsigned left = 1 + random_below(&scene.random, 3); left; left--)
            change_somehow(&world, &scene);
    }
    screen_free(&screen);
    document_free(&before);
    document_free(&world);
}

TEST(remeshing_what_differs_between_versions_equals_remeshing_all)
{
    each_seed(SEEDS, follow_versions);
}

static void follow_boxes(uint64_t seed)
{
    struct scene scene = scene_of(seed * 5);
    struct document world = world_new();
    struct screen screen = {.world = &world};
    struct vx_mesh_dirty dirty = {0};
    struct vx_work work = work_on(&world);
    move(&world, 'b', random_point(&scene.random, vx_whole_chunk()));
    for (unsigned step = 0; step < STEPS; step++) {
        unsigned layer = random_below(&scene.random, 3);
        struct vx_box box = step % 2 ? vx_cube(scene_point(&scene), 1) : scene_box(&scene);
        fill(&world, "abc"[layer], box, random_below(&scene.random, 2));
        assert_ok(vx_mesh_dirty_box(&dirty, world.doc, &world.doc->layers[layer], box, &work),
                  work.error);
        refresh(&screen, &dirty);
    }
    screen_free(&screen);
    document_free(&world);
}

TEST(remeshing_around_a_changed_box_equals_remeshing_all)
{
    each_seed(SEEDS / 2, follow_boxes);
}

/* Layer a is 3 × 3 × 3 chunks of stone, and b one chunk of glass and water far from it. */
static void assert_dirties(const char *commands, size_t count)
{
    struct document world = world_new();
    fill(&world, 'a', vx_cube(vx_point_all(0), 48), STONE);
    fill(&world, 'b', vx_cube(vx_point_all(160), 16), GLASS);
    put(&world, 'b', vx_point_all(160), WATER, 0);
    struct document before = document_copy(&world);
    struct vx_mesh_dirty dirty = {0};
    struct vx_work work = work_on(&world);
    submit(&world, "%s", commands);
    assert_ok(vx_mesh_dirty_between(&dirty, before.doc, world.doc, &work), work.error);
    assert_int_equal(VX_COUNT(&dirty.places, struct vx_mesh_place), count);
    vx_mesh_dirty_free(&dirty);
    document_free(&before);
    document_free(&world);
}

TEST(an_edit_dirties_only_the_chunks_that_its_cells_touch)
{
    assert_dirties("['a',24,24,24,0,0]", 1);
    assert_dirties("['a',16,24,24,0,0]", 2);
    assert_dirties("['a',16,16,31,0,0]", 8);
    assert_dirties("['c',48,24,24,1,0]", 2);
}

TEST(moving_or_restacking_a_layer_dirties_only_where_it_meets_another)
{
    assert_dirties(COMMAND("position-updated", "a", "'delta':{'x':5,'y':0,'z':0}"), 0);
    assert_dirties(COMMAND("layer-moved", "b", "'rank':'01'"), 0);
    assert_dirties(COMMAND("updated", "b", "'options':{'compositing':'replace'}"), 0);
    assert_dirties(COMMAND("position-updated", "b", "'delta':{'x':-112,'y':-112,'z':-112}"), 2);
}

TEST(hiding_or_removing_a_layer_dirties_its_chunks)
{
    assert_dirties(COMMAND("updated", "a", "'options':{'visible':false}"), 27);
    assert_dirties(COMMAND("removed", "b", ""), 1);
}

TEST(a_definition_dirties_the_chunks_of_its_block_if_it_looks_different)
{
    assert_dirties("{'action':'block-defined','block':{'id':14,'name':'Ice'}}", 1);
    assert_dirties("{'action':'block-defined','block':{'id':16,'name':'A partner'}}", 1);
    assert_dirties("{'action':'block-defined','block':{'id':99,'name':'Unused'}}", 0);
    assert_dirties("{'action':'block-defined','block':{'id':1,'name':'Renamed','color':'#000001',"
                   "'defaultTexture':{'col':1,'row':0,'rotation':1}}}",
                   0);
}

TEST(a_box_of_too_many_chunks_is_refused)
{
    struct document world = world_new();
    struct vx_mesh_dirty dirty = {0};
    struct vx_work work = work_on(&world);
    assert_fails(vx_mesh_dirty_box(&dirty, world.doc, world.doc->layers, vx_world_box(), &work),
                 work.error, VX_TOO_LARGE, "chunks");
    document_free(&world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(remeshing_what_differs_between_versions_equals_remeshing_all),
        cmocka_unit_test(remeshing_around_a_changed_box_equals_remeshing_all),
        cmocka_unit_test(an_edit_dirties_only_the_chunks_that_its_cells_touch),
        cmocka_unit_test(moving_or_restacking_a_layer_dirties_only_where_it_meets_another),
        cmocka_unit_test(hiding_or_removing_a_layer_dirties_its_chunks),
        cmocka_unit_test(a_definition_dirties_the_chunks_of_its_block_if_it_looks_different),
        cmocka_unit_test(a_box_of_too_many_chunks_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
