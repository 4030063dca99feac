/* The rules of docs/undo.md, case by case. */
#include "desk.h"
#include "support/check.h"
#include "support/script.h"

#define A LAYER("a", "1")
#define B LAYER("b", "2")
#define O ON_OBJECTS("layer-added", "")

/* After `setting`, Ada takes a step. Bob submits `later`, and Ada undoes. */
struct story {
    const char *setting, *step, *later, *outcome;
    int64_t left_alone;
};

static void tell(const struct story *stories, size_t count)
{
    for (const struct story *story = stories; story < stories + count; story++) {
        print_message("story %td\n", story - stories);
        desk_clear();
        call("admin", "submit", COMMANDS("%s"), story->setting);
        call("ada", "submit", COMMANDS("%s"), story->step);
        call("bob", "submit", COMMANDS("%s"), story->later);
        uint64_t before = desk_digest();
        call("ada", "submit", COMMANDS(UNDO) ",'dryRun':true");
        assert_int_equal(optional_at(&desk.answer, "leftAlone"), story->left_alone);
        assert_int_equal(desk_digest(), before);
        desk_restart(true);
        call("ada", "submit", COMMANDS(UNDO));
        assert_int_equal(optional_at(&desk.answer, "leftAlone"), story->left_alone);
        assert_desk_holds(story->outcome);
        call("ada", "submit", COMMANDS(REDO));
        assert_int_equal(desk_digest(), before);
    }
}

#define TELL(...)                                                                                  \
    static const struct story stories[] = {__VA_ARGS__};                                           \
    tell(stories, COUNT_OF(stories))

TEST(what_has_changed_since_is_left_alone)
{
    TELL({A, SET("a", 0, 1) "," SET("a", 1, 1), SET("a", 1, 2), A "," SET("a", 1, 2), 1},
         {A, ROW("a", -20, 20, 1), ROW("a", -1, 2, 2), A "," ROW("a", -1, 2, 2), 3},
         {A "," ROW("a", 0, 3, 5), ROW("a", 0, 3, 1), SET("a", 1, 0),
          A "," SET("a", 0, 5) "," SET("a", 2, 5), 1},
         {A, OPTIONS("a", "'name':'Ada','visible':false"), OPTIONS("a", "'name':'Bob'"),
          A "," OPTIONS("a", "'name':'Bob'"), 1},
         {A, OPTIONS("a", "'properties':{'p':1}"), OPTIONS("a", "'properties':{'p':1,'q':2}"),
          A "," OPTIONS("a", "'properties':{'p':1,'q':2}"), 1},
         {A, MOVE("a", 5), MOVE("a", 2), A "," MOVE("a", 7), 1},
         {O "," OBJECT("p", 0, 0), ON_OBJECTS("updated", "'objectId':'p','patch':{'x':1,'y':1}"),
          ON_OBJECTS("updated", "'objectId':'p','patch':{'y':2}"), O "," OBJECT("p", 0, 2), 1},
         {"", BLOCK(1, "Ada") "," BLOCK(2, "Ada"), BLOCK(2, "Bob"), BLOCK(2, "Bob"), 1});
}

TEST(cells_are_followed_through_moves_and_rebases)
{
    TELL({A, SET("a", 0, 1), MOVE("a", 21) "," SET("a", 0, 1),
          A "," MOVE("a", 21) "," SET("a", 0, 1), 0},
         {A, SET("a", 0, 1), REBASE("a", -7), A "," REBASE("a", -7), 0},
         {A "," SET("a", 3, 2), ROW("a", -20, 20, 1), REBASE("a", 5) "," MOVE("a", 100),
          A "," SET("a", 3, 2) "," REBASE("a", 5) "," MOVE("a", 100), 0},
         {A "," SET("a", 0, 1), REBASE("a", 5), SET("a", 1, 2),
          A "," SET("a", 0, 1) "," SET("a", 1, 2), 0},
         {A, MOVE("a", 5), SET("a", 5, 2), A "," SET("a", 0, 2), 0});
}

TEST(a_transform_or_a_merge_shields_the_cells)
{
    TELL({A, SET("a", 0, 1) "," SET("a", 1, 2), MIRROR("a"),
          A "," SET("a", 0, 1) "," SET("a", 1, 2) "," MIRROR("a"), 2},
         {A "," B "," SET("b", 9, 2), ROW("a", 0, 4, 1), MERGE("b", "a"),
          A "," ROW("a", 0, 4, 1) "," SET("a", 9, 2), 4},
         {A "," B, SET("b", 0, 1), MERGE("b", "a"), A "," SET("a", 0, 1), 1});
}

TEST(a_layer_that_others_have_built_in_stays)
{
    TELL({"", A "," ROW("a", 0, 4, 1), SET("a", 9, 2), A "," SET("a", 9, 2), 1},
         {A "," SET("a", 0, 1), CLONE("a", "b"), SET("b", 1, 2),
          A "," SET("a", 0, 1) "," LAYER("b", "z") "," SET("b", 1, 2), 1},
         {"", O "," OBJECT("p", 0, 0), OBJECT("q", 1, 1), O "," OBJECT("q", 1, 1), 1},
         {"", A "," SET("a", 0, 1), B, B, 0});
}

TEST(a_removed_layer_stays_removed)
{
    TELL({A, SET("a", 0, 1), REMOVE("a") "," A "," SET("a", 0, 1), A "," SET("a", 0, 1), 1},
         {A, ROW("a", 0, 4, 1), REMOVE("a"), "", 4});
}

TEST(what_was_removed_does_not_take_back_an_id_a_slot_or_a_name)
{
    TELL({A "," SET("a", 0, 1), REMOVE("a"), A, A, 1},
         {A, REMOVE("a"), B "," OPTIONS("b", "'name':'a'"), B "," OPTIONS("b", "'name':'a'") "," A,
          0},
         {BLOCKSET("p"), "{'action':'blockset-removed','blocksetId':'p'}", BLOCKSET("q"),
          BLOCKSET("q"), 1});
}

#define BLOCKS BLOCK(1, "p") "," BLOCK(2, "q") "," BLOCK(3, "r")

TEST(blocks_keep_a_later_order)
{
    TELL({BLOCKS, BLOCK_TO(3, 0), BLOCK_TO(2, 0), BLOCKS "," BLOCK_TO(3, 0) "," BLOCK_TO(2, 0), 1},
         {BLOCKS, BLOCK_TO(3, 0), BLOCK(4, "s"), BLOCKS "," BLOCK(4, "s"), 0},
         {BLOCKS, "{'action':'block-removed','blockId':2}", BLOCK(4, "s"), BLOCKS "," BLOCK(4, "s"),
          0});
}

TEST(a_merge_is_taken_apart_around_later_work)
{
    TELL({A "," B "," SET("a", 0, 1) "," ROW("b", 0, 2, 2), MERGE("b", "a"), SET("a", 5, 3),
          A "," B "," SET("a", 0, 1) "," ROW("b", 0, 2, 2) "," SET("a", 5, 3), 0});
}

TEST(a_cell_that_someone_has_rewritten_with_the_same_value_is_theirs)
{
    TELL({A, SET("a", 0, 1) "," SET("a", 1, 1), SET("a", 1, 0) "," SET("a", 1, 1),
          A "," SET("a", 1, 1), 1},
         {A, ROW("a", 0, 40, 1), SET("a", 20, 2) "," SET("a", 20, 1), A "," SET("a", 20, 1), 1},
         {A, SET("a", 0, 1) "," SET("a", 0, 2), SET("a", 0, 1), A "," SET("a", 0, 1), 2});
}

#define TRIO SET("a", 0, 1) "," SET("a", 1, 2) "," SET("a", 4, 3)

TEST(a_transform_or_a_rebase_is_undone_around_later_work)
{
    TELL({A "," TRIO, MIRROR("a"), SET("a", 9, 5), A "," TRIO "," SET("a", 9, 5), 0},
         {A "," TRIO, MIRROR("a"), SET("a", 1, 5), A "," TRIO "," SET("a", 1, 5), 1},
         {A "," TRIO, MIRROR("a"), REBASE("a", 3) "," MOVE("a", 20),
          A "," TRIO "," REBASE("a", 3) "," MOVE("a", 20), 0},
         {A "," TRIO, MIRROR("a"), MIRROR("a"), A "," TRIO "," MIRROR("a") "," MIRROR("a"), 4},
         {A "," TRIO, REBASE("a", 5), REBASE("a", 7), A "," TRIO "," REBASE("a", 7), 1},
         {A "," TRIO, REBASE("a", 5), MOVE("a", 20) "," SET("a", 21, 5),
          A "," TRIO "," SET("a", 1, 5) "," MOVE("a", 20), 0});
}

#define PAIR A "," B "," SET("a", 0, 1) "," ROW("b", 2, 4, 2)

TEST(a_merge_that_cannot_be_taken_apart_loses_nothing)
{
    TELL({PAIR, MERGE("b", "a"), B, PAIR "," MERGE("b", "a") "," B, 1},
         {PAIR, MERGE("b", "a"), REMOVE("a"), B "," ROW("b", 2, 4, 2), 2},
         {PAIR, MERGE("b", "a"), MIRROR("a"),
          PAIR "," MERGE("b", "a") "," MIRROR("a") "," B "," ROW("b", 2, 4, 2), 2});
}

TEST(a_merge_is_not_redone_into_a_layer_that_is_gone_or_shielded)
{
    static const char *const stories[][2] = {
        {REMOVE("a"), PAIR "," REMOVE("a")},
        {MIRROR("a"), PAIR "," MIRROR("a")},
    };
    for (size_t i = 0; i < COUNT_OF(stories); i++) {
        desk_clear();
        call("admin", "submit", COMMANDS(PAIR));
        call("ada", "submit", COMMANDS(MERGE("b", "a")));
        call("ada", "submit", COMMANDS(UNDO));
        call("bob", "submit", COMMANDS("%s"), stories[i][0]);
        call("ada", "submit", COMMANDS(REDO));
        assert_int_equal(optional_at(&desk.answer, "leftAlone"), 3);
        assert_desk_holds(stories[i][1]);
    }
}

#define ON_FAR(action, metadata)                                                                   \
    "{'action':'object-" action "','layerName':'far','metadata':{" metadata "}}"
#define PLACES O "," ON_FAR("layer-added", "") "," OBJECT("p", 0, 0)
#define SEND ON_OBJECTS("moved", "'objectId':'p','fromLayerName':'o','toLayerName':'far'")
#define NUDGE ON_FAR("updated", "'objectId':'p','patch':{'x':7}")

TEST(a_moved_object_goes_back_whole_or_not_at_all)
{
    TELL({PLACES, SEND, A, PLACES "," A, 0}, {PLACES, SEND, NUDGE, PLACES "," SEND "," NUDGE, 1},
         {PLACES, SEND, OBJECT("p", 1, 1), PLACES "," SEND "," OBJECT("p", 1, 1), 1},
         {PLACES, SEND, ON_OBJECTS("layer-removed", ""),
          PLACES "," SEND "," ON_OBJECTS("layer-removed", ""), 1});
}

TEST(a_shield_falls_when_it_is_undone)
{
    call("admin", "submit", COMMANDS(A));
    call("ada", "submit", COMMANDS(SET("a", 0, 1) "," SET("a", 1, 2)));
    call("bob", "submit", COMMANDS(MIRROR("a")));
    call("bob", "submit", COMMANDS(UNDO));
    call("ada", "submit", COMMANDS(UNDO));
    assert_desk_holds(A);
}

TEST(a_step_that_comes_full_circle_does_not_shield_those_before_it)
{
    static const char *const circles[] = {
        MIRROR("a") "," MIRROR("a"),
        ROW("a", 0, 2, 0) "," MOVE("a", 5) "," REBASE("a", 0) "," SET("a", 0, 1) "," SET("a", 1, 2),
        B "," SET("b", 0, 1) "," MERGE("b", "a"),
    };
    for (size_t i = 0; i < COUNT_OF(circles); i++) {
        desk_clear();
        call("admin", "submit", COMMANDS(A));
        call("ada", "submit", COMMANDS(SET("a", 0, 1) "," SET("a", 1, 2)));
        call("ada", "submit", COMMANDS("%s"), circles[i]);
        call("ada", "submit", COMMANDS(UNDO));
        desk_restart(true);
        call("ada", "submit", COMMANDS(UNDO));
        assert_desk_holds(A);
    }
}

TEST(a_new_edit_clears_only_its_own_peers_redo)
{
    call("ada", "submit", COMMANDS(A));
    call("ada", "submit", COMMANDS(SET("a", 0, 1)));
    call("ada", "submit", COMMANDS(SET("a", 1, 1)) ",'clientId':'tablet'");
    call("ada", "submit", COMMANDS(UNDO));
    call("ada", "submit", COMMANDS(UNDO) ",'clientId':'tablet'");
    call("ada", "submit", COMMANDS(SET("a", 2, 1)));
    call("ada", "submit", COMMANDS(REDO));
    call("ada", "submit", COMMANDS(REDO) ",'clientId':'tablet'");
    assert_desk_holds(A "," ROW("a", 1, 3, 1));
}

TEST(a_stroke_of_many_submits_is_one_step)
{
    call("ada", "submit", COMMANDS(A));
    for (int i = 0; i < 600; i++) {
        call("ada", "submit", COMMANDS("['a',%d,0,0,%d,0]%s") ",'group':'stroke'", i % 50, 1 + i,
             i % 100 ? "" : "," ROW("a", 0, 40, 7));
        if (i == 300)
            desk_restart(true);
    }
    uint64_t drawn = desk_digest();
    call("ada", "submit", COMMANDS(UNDO));
    assert_desk_holds(A);
    call("ada", "submit", COMMANDS(REDO));
    assert_int_equal(desk_digest(), drawn);
}

#define HILL                                                                                       \
    COMMAND("box-filled", "a",                                                                     \
            "'min':{'x':-30,'y':-30,'z':-30},'max':"                                               \
            "{'x':30,'y':30,'z':30},'blockId':2,'shape':'ellipsoid'")

TEST(a_fill_of_millions_of_cells_is_undone_exactly)
{
    call("admin", "submit", COMMANDS(A "," HILL));
    call("ada", "submit", COMMANDS(COMMAND("box-filled", "a", BOX ",'blockId':1")),
         CORNERS(vx_cube(vx_point_all(-101), 203)));
    call("bob", "submit", COMMANDS(ROW("a", 0, 50, 3)));
    uint64_t filled = desk_digest();
    desk_restart(true);
    call("ada", "submit", COMMANDS(UNDO));
    assert_int_equal(optional_at(&desk.answer, "leftAlone"), 50);
    assert_desk_holds(A "," HILL "," ROW("a", 0, 50, 3));
    desk_restart(false);
    call("ada", "submit", COMMANDS(REDO));
    assert_int_equal(desk_digest(), filled);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DESK_TEST(what_has_changed_since_is_left_alone),
        DESK_TEST(cells_are_followed_through_moves_and_rebases),
        DESK_TEST(a_transform_or_a_merge_shields_the_cells),
        DESK_TEST(a_layer_that_others_have_built_in_stays),
        DESK_TEST(a_removed_layer_stays_removed),
        DESK_TEST(what_was_removed_does_not_take_back_an_id_a_slot_or_a_name),
        DESK_TEST(blocks_keep_a_later_order),
        DESK_TEST(a_merge_is_taken_apart_around_later_work),
        DESK_TEST(a_cell_that_someone_has_rewritten_with_the_same_value_is_theirs),
        DESK_TEST(a_transform_or_a_rebase_is_undone_around_later_work),
        DESK_TEST(a_merge_that_cannot_be_taken_apart_loses_nothing),
        DESK_TEST(a_merge_is_not_redone_into_a_layer_that_is_gone_or_shielded),
        DESK_TEST(a_moved_object_goes_back_whole_or_not_at_all),
        DESK_TEST(a_shield_falls_when_it_is_undone),
        DESK_TEST(a_step_that_comes_full_circle_does_not_shield_those_before_it),
        DESK_TEST(a_new_edit_clears_only_its_own_peers_redo),
        DESK_TEST(a_stroke_of_many_submits_is_one_step),
        DESK_TEST(a_fill_of_millions_of_cells_is_undone_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
