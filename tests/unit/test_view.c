/* When another peer's edit spares a replica the rebase of its open submits. */
#include "support/check.h"
#include "support/script.h"
#include "sync/replica/view.h"

#define ENTRY(x, more) "{'position':" AT(x) more "}"
#define PATCH(x) COMMAND("voxels-patched", "a", "'cells':[9,0,0,4,0," #x ",0,0,4,0]")

static const struct {
    const char *ours, *theirs;
    bool is_spared;
} cases[] = {
    {SET("a", 1, 2), SET("a", 2, 3), true},
    {SET("a", 1, 2), SET("a", 1, 3), false},
    {SET("a", 1, 1), SET("a", 1, 3), false}, /* Ours changed nothing at first. */
    {SET("a", 1, 2), SET("a", 2, 3) "," SET("a", 1, 3), false},
    {SET("a", 1, 2), PATCH(2), true},
    {SET("a", 1, 2), PATCH(1), false},
    {SET("a", 1, 2), ROW("a", 0, 4, 3), false},
    {SET("a", 1, 2), MOVE("a", 1), false},
    {COMMAND("voxel-set", "a", "'position':" AT(1) ",'blockId':2"), SET("a", 2, 3), true},
    {COMMAND("voxel-removed", "a", "'position':" AT(1)), SET("a", 1, 3), false},
    {COMMAND("voxels-set", "a", "'entries':[" ENTRY(1, ",'blockId':2") "]"), SET("a", 2, 3), true},
    {COMMAND("voxels-removed", "a", "'entries':[" ENTRY(0, "") "," ENTRY(1, "") "]"),
     SET("a", 1, 3), false},
    {PATCH(1), SET("a", 1, 3), false},
    {ROW("a", 0, 2, 2), SET("a", 2, 3), true},
    {ROW("a", 0, 2, 2), SET("a", 1, 3), false},
    {MIRROR("a"), SET("a", 0, 3), false},
    {"['a','x',0,0,1,0]", SET("a", 2, 3), false},
    {COMMAND("voxels-set", "a", "'entries':[7]"), SET("a", 2, 3), false},
};

static struct vx_value list_of(struct vx_arena *arena, const char *commands)
{
    struct vx_buf text = {0};
    print(&text, "[%s]", commands);
    struct vx_value list = parse_json(arena, vx_buf_str(&text));
    vx_buf_free(&text);
    return list;
}

static void enqueue(struct vx_queue *queue, struct vx_value commands)
{
    struct vx_error error;
    struct vx_buf bytes = {0};
    assert_ok(vx_queue_encode(queue, &commands, &bytes, &error), &error);
    assert_ok(vx_queue_submit(queue, vx_str(""), vx_buf_str(&bytes), 0, &error), &error);
    vx_buf_free(&bytes);
}

static void check(const char *ours, const char *theirs, bool is_spared)
{
    struct document expected = document_new();
    struct vx_error *error = &expected.error;
    struct vx_view_cache view = {0};
    struct vx_arena arena = {0};
    struct vx_queue queue;
    struct vx_doc *shown = NULL;
    submit(&expected, ADD_LAYER("a") "," ROW("a", 0, 4, 1));
    struct vx_mirror mirror = {vx_doc_retain(expected.doc), .is_whole = true};
    vx_queue_init(&queue, false);
    for (int i = 0; i < 10; i++)
        enqueue(&queue, list_of(&arena, SET("a", 3, 1)));
    enqueue(&queue, list_of(&arena, ours));
    assert_ok(vx_view_get(&view, &mirror, &queue, &shown, error), error);

    struct vx_value commands = list_of(&arena, theirs);
    assert_ok(vx_view_follow(&view, &mirror, &queue, &commands, error), error);
    require(!!view.doc == is_spared, "a wrong choice for %s under %s", theirs, ours);
    submit(&expected, "%s," SET("a", 3, 1), theirs);
    (void)try_submit(&expected, "%s", ours);
    assert_ok(vx_view_get(&view, &mirror, &queue, &shown, error), error);
    assert_int_equal(digest_in(shown, NULL), digest_of(&expected));

    vx_queue_free(&queue);
    vx_mirror_free(&mirror);
    vx_arena_free(&arena);
    vx_view_free(&view);
    document_free(&expected);
}

TEST(only_edits_that_miss_the_open_submits_spare_the_rebase)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check(cases[i].ours, cases[i].theirs, cases[i].is_spared);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_edits_that_miss_the_open_submits_spare_the_rebase),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
