/* Stages, whose commands are published as one revision. */
#include "desk.h"
#include "support/check.h"
#include "support/scene.h"
#include "support/script.h"

#define A LAYER("a", "1")
#define B LAYER("b", "2")
#define STAGE "'stage':'%s'"

static char stage[32];

static void open_stage(void)
{
    call("ada", "stage.open", " ");
    COPY_TEXT(stage, str_at(&desk.answer, "stage"));
}

static void publish_a_scene(uint64_t seed)
{
    desk_clear();
    struct scene scene = scene_of(seed);
    struct document expected = document_new();
    struct vx_buf command = {0};
    uint64_t before = 0;
    for (unsigned i = 0; i < 120; i++) {
        if (i == 60) {
            before = desk_digest();
            open_stage();
        }
        command.size = 0;
        scene_command(&scene, &command);
        assert_int_equal(try_call("ada", before ? "stage.put" : "submit", STAGE "," COMMANDS("%s"),
                                  stage, command.bytes),
                         try_submit(&expected, "%s", command.bytes));
    }
    assert_int_equal(desk_digest(), before);
    call("ada", "stage.commit", STAGE, stage);
    desk_restart(true);
    assert_int_equal(desk_digest(), digest_of(&expected));
    call("ada", "submit", COMMANDS(UNDO));
    assert_int_equal(desk_digest(), before);
    call("ada", "submit", COMMANDS(REDO));
    assert_int_equal(desk_digest(), digest_of(&expected));
    vx_buf_free(&command);
    document_free(&expected);
}

TEST(a_stage_is_hidden_until_it_is_published_as_one_step)
{
    each_seed(5, publish_a_scene);
}

static enum vx_code commit_after(const char *staged, const char *meanwhile)
{
    desk_clear();
    call("admin", "submit", COMMANDS(A "," SET("a", 8, 4) "," SET("a", 9, 5)));
    open_stage();
    call("ada", "stage.put", STAGE "," COMMANDS("%s"), stage, staged);
    call("bob", "submit", COMMANDS("%s"), meanwhile);
    return try_call("ada", "stage.commit", STAGE, stage);
}

TEST(a_commit_overwrites_only_what_the_stage_has_changed)
{
    assert_ok(commit_after(ROW("a", 0, 3, 1) "," LAYER("c", "3"), ROW("a", 2, 10, 2) "," B),
              &desk.error);
    assert_desk_holds(A "," B "," LAYER("c", "3") "," ROW("a", 0, 3, 1) "," ROW("a", 3, 10, 2));
}

TEST(a_commit_conflicts_with_what_it_cannot_overwrite)
{
    assert_fails(commit_after(B, B), &desk.error, VX_CONFLICT, "added by someone else");
    assert_fails(commit_after(SET("a", 0, 1), REMOVE("a")), &desk.error, VX_CONFLICT, "removed");
    assert_fails(commit_after(SET("a", 0, 1), MIRROR("a")), &desk.error, VX_CONFLICT,
                 "transformed");
    assert_int_equal(try_call("bob", "stage.abort", STAGE, stage), VX_NOT_FOUND);
    call("ada", "stage.abort", STAGE, stage);
    assert_int_equal(try_call("ada", "stage.commit", STAGE, stage), VX_NOT_FOUND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DESK_TEST(a_stage_is_hidden_until_it_is_published_as_one_step),
        DESK_TEST(a_commit_overwrites_only_what_the_stage_has_changed),
        DESK_TEST(a_commit_conflicts_with_what_it_cannot_overwrite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
