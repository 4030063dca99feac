/* Seeded random commands, held against a naive twin and against their own rebroadcast. */
#include "support/check.h"
#include "support/scene.h"
#include "support/twin.h"

enum {
    SEEDS = 10, /* Each kind of scene once. */
    SUBMITS = 140,
    SUBMITS_PER_COMPARISON = 20,
};

static const struct twin_layer *some_layer(struct scene *scene, const struct twin *twin)
{
    size_t choice = random_below(&scene->random, twin->layer_count + 1);
    return choice < twin->layer_count ? &twin->layers[choice] : NULL;
}

static void compare_reads(uint64_t seed)
{
    struct scene scene = scene_of(seed);
    struct twin twin = {0};
    struct document document = document_new();
    for (unsigned i = 1; i <= SUBMITS; i++) {
        edit_both(&scene, &twin, &document);
        const struct twin_layer *layer = some_layer(&scene, &twin);
        assert_same_cell(&twin, &document, layer, scene_point(&scene));
        assert_same_cell(&twin, &document, NULL, scene_point(&scene));
        assert_same_rest(&twin, &document);
        if (i % SUBMITS_PER_COMPARISON)
            continue;
        assert_same_info(&twin, &document);
        assert_same_box(&twin, &document, layer, scene_box(&scene));
        if (twin.template_count)
            assert_same_box(&twin, &document, twin.templates, vx_world_box());
        assert_same_box(&twin, &document, NULL, i < SUBMITS ? scene_box(&scene) : vx_world_box());
    }
    document_free(&document);
    twin_free(&twin);
}

TEST(reads_agree_with_the_twin)
{
    each_seed(SEEDS, compare_reads);
}

static void compare_digests(uint64_t seed)
{
    struct scene scene = scene_of(seed);
    struct twin twin = {0};
    struct document document = document_new();
    scene.omits = SCENE_DATA | SCENE_TEMPLATES | SCENE_ENTRIES;
    for (unsigned i = 0; i < SUBMITS / 2; i++) {
        edit_both(&scene, &twin, &document);
        digest_of(&document); /* Leaves hashes behind that the next edit must throw away. */
    }
    struct document rebuilt = document_of(&twin);
    assert_int_equal(digest_of(&rebuilt), digest_of(&document));
    struct vx_box box = scene_box(&scene);
    ask(&document, vx_query_digest, BOX, CORNERS(box));
    ask(&rebuilt, vx_query_digest, BOX, CORNERS(box));
    assert_same_bytes(str_at(&rebuilt.answer, "digest"), str_at(&document.answer, "digest"));
    document_free(&rebuilt);
    document_free(&document);
    twin_free(&twin);
}

TEST(the_digest_depends_on_content_and_not_on_history)
{
    each_seed(SEEDS, compare_digests);
}

/* A change that its commands do not spell out is kept by its result, as in the log. */
static void follow(struct document *replica, struct document *document)
{
    if (document->change.by_reference) {
        document_free(replica);
        *replica = document_copy(document);
        return;
    }
    const struct vx_value *applied = as_applied(document);
    struct vx_work work = work_on(replica);
    vx_change_reset(&replica->change);
    assert_ok(vx_reapply(&replica->doc, applied->items, applied->size, &replica->change, &work),
              work.error);
    if (!memmem(document->result.bytes, document->result.size, "effects", strlen("effects")))
        assert_same_bytes(vx_buf_str(&replica->change.commands),
                          vx_buf_str(&document->change.commands));
}

static void replay(uint64_t seed)
{
    struct scene scene = scene_of(seed);
    struct document document = document_new(), replica = document_new();
    struct vx_buf commands = {0};
    for (unsigned i = 0; i < 2 * SUBMITS; i++) {
        commands.size = 0;
        scene_commands(&scene, 1 + i % 3, &commands);
        if (try_submit(&document, "%s", commands.bytes) == VX_OK)
            follow(&replica, &document);
        assert_int_equal(digest_of(&replica), digest_of(&document));
    }
    vx_buf_free(&commands);
    document_free(&replica);
    document_free(&document);
}

TEST(commands_as_applied_give_the_same_document)
{
    each_seed(SEEDS, replay);
}

static void outlive(uint64_t seed)
{
    struct scene scene = scene_of(seed);
    struct twin twin = {0};
    struct document document = document_new();
    for (unsigned i = 0; i < SUBMITS / 3; i++)
        edit_both(&scene, &twin, &document);
    struct document frozen = document_copy(&document);
    scene_play(&scene, &document, SUBMITS);
    assert_same_info(&twin, &frozen);
    assert_same_box(&twin, &frozen, NULL, vx_world_box());
    document_free(&frozen);
    document_free(&document);
    twin_free(&twin);
}

TEST(a_frozen_version_is_unchanged_by_later_edits)
{
    each_seed(SEEDS / 2, outlive);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_agree_with_the_twin),
        cmocka_unit_test(the_digest_depends_on_content_and_not_on_history),
        cmocka_unit_test(commands_as_applied_give_the_same_document),
        cmocka_unit_test(a_frozen_version_is_unchanged_by_later_edits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
