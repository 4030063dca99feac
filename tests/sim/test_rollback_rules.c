/* The rules of docs/history.md, case by case. */
#include "desk.h"
#include "support/check.h"
#include "support/script.h"

#define A LAYER("a", "1")
#define B LAYER("b", "2")
#define O ON_OBJECTS("layer-added", "")
#define HIDE(layer) OPTIONS(layer, "'visible':false")
#define SHOW(layer) OPTIONS(layer, "'visible':true")
#define SPAN(from, to) "'min':" AT(from) ",'max':{'x':" #to ",'y':1,'z':1}"
#define EVE "{'action':'rolled-back','users':['eve'],'since':0}"
#define EVE_IN(from, to) "{'action':'rolled-back','users':['eve'],'since':0," SPAN(from, to) "}"

enum {
    MAX_TURNS = 6
};

/* Each turn is a submit, after the three letters of its user and a space. */
static void play(const char *const turns[MAX_TURNS])
{
    desk_clear();
    for (size_t i = 0; i < MAX_TURNS && turns[i]; i++)
        call((char[]){turns[i][0], turns[i][1], turns[i][2], 0}, "submit", COMMANDS("%s"),
             turns[i] + 4);
}

struct story {
    const char *turns[MAX_TURNS], *command, *outcome;
    int64_t left_alone;
};

static void tell(const struct story *stories, size_t count)
{
    for (const struct story *story = stories; story < stories + count; story++) {
        print_message("story %td\n", story - stories);
        play(story->turns);
        uint64_t before = desk_digest();
        call("admin", "submit", COMMANDS("%s") ",'dryRun':true", story->command);
        assert_int_equal(optional_at(&desk.answer, "leftAlone"), story->left_alone);
        call("admin", "submit", COMMANDS("%s"), story->command);
        assert_int_equal(optional_at(&desk.answer, "leftAlone"), story->left_alone);
        desk_restart(true);
        assert_desk_holds(story->outcome);
        call("admin", "submit", COMMANDS(UNDO));
        assert_int_equal(desk_digest(), before);
    }
}

#define TELL(...)                                                                                  \
    static const struct story stories[] = {__VA_ARGS__};                                           \
    tell(stories, COUNT_OF(stories))

TEST(a_cell_is_kept_for_whoever_has_since_written_the_same)
{
    TELL({{"ada " A, "eve " SET("a", 0, 6), "eve " SET("a", 0, 0), "bob " SET("a", 0, 6)},
          EVE,
          A "," SET("a", 0, 6),
          1},
         {{"ada " A "," ROW("a", 0, 9, 1), "eve " ROW("a", 0, 9, 0), "bob " ROW("a", 0, 3, 2),
           "bob " ROW("a", 1, 2, 0)},
          EVE,
          A "," ROW("a", 3, 9, 1) "," SET("a", 0, 2) "," SET("a", 2, 2),
          3},
         {{"ada " A, "eve " SET("a", 0, 6), "bob " SET("a", 0, 2), "ada " REBASE("a", 5),
           "bob " ROW("a", 0, 2, 6), "ada " MOVE("a", 20)},
          EVE,
          A "," ROW("a", 0, 2, 6) "," REBASE("a", 5) "," MOVE("a", 20),
          1},
         {{"ada " A, "eve " SET("a", 0, 6), "bob " SET("a", 0, 2), "bob " SET("a", 0, 6)},
          "{'action':'reverted','revision':2}",
          A "," SET("a", 0, 6),
          1},
         {{"ada " A, "eve " SET("a", 0, 6), "bob " SET("a", 0, 2), "bob " UNDO}, EVE, A, 0});
}

TEST(a_removed_layer_comes_back_under_what_was_built_in_its_successor)
{
    TELL({{"ada " A "," ROW("a", 0, 4, 1), "eve " SET("a", 0, 6), "eve " REMOVE("a"),
           "bob " A "," MOVE("a", 7), "bob " ROW("a", 3, 6, 2)},
          EVE,
          A "," ROW("a", 0, 3, 1) "," ROW("a", 3, 6, 2),
          0},
         {{"ada " A, "eve " SET("a", 0, 6), "eve " REMOVE("a") "," A, "bob " SET("a", 0, 6)},
          EVE,
          A "," SET("a", 0, 6),
          2},
         {{"ada " A "," SET("a", 0, 1), "eve " REMOVE("a"), "bob " A "," SET("a", 1, 2),
           "eve " REMOVE("a"), "bob " A "," SET("a", 2, 3)},
          EVE,
          A "," SET("a", 0, 1) "," SET("a", 1, 2) "," SET("a", 2, 3),
          0},
         {{"ada " A "," B "," SET("b", 0, 1), "eve " MERGE("b", "a"), "bob " B "," SET("b", 1, 2)},
          "{'action':'reverted','revision':2}",
          A "," B "," SET("b", 0, 1) "," SET("b", 1, 2),
          0},
         {{"ada " O "," OBJECT("p", 0, 0), "eve " ON_OBJECTS("layer-removed", ""),
           "bob " O "," OBJECT("q", 1, 1)},
          EVE,
          O "," OBJECT("p", 0, 0) "," OBJECT("q", 1, 1),
          0});
}

TEST(a_second_rollback_finishes_the_first_and_harms_nothing)
{
    TELL({{"ada " A, "eve " HIDE("a") "," MOVE("a", 5) "," OPTIONS("a", "'name':'e'"), "ada " EVE},
          EVE,
          A,
          0},
         {{"ada " A "," ROW("a", 0, 9, 1), "eve " REMOVE("a"), "ada " EVE_IN(0, 3)},
          EVE,
          A "," ROW("a", 0, 9, 1),
          0},
         {{"ada " A "," ROW("a", 0, 9, 1), "eve " REMOVE("a"), "ada " EVE, "bob " SET("a", 0, 0)},
          EVE,
          A "," ROW("a", 1, 9, 1),
          1},
         {{"ada " A "," ROW("a", 0, 9, 1), "eve " REMOVE("a"), "ada " EVE, "bob " REMOVE("a")},
          EVE,
          "",
          1},
         {{"ada " A "," ROW("a", 0, 9, 1), "eve " ROW("a", 0, 3, 6), "eve " SET("a", 5, 6),
           "ada " EVE},
          EVE,
          A "," ROW("a", 0, 9, 1),
          0});
}

TEST(only_what_is_spared_in_the_box_counts)
{
    TELL({{"ada " A, "eve " SET("a", 0, 6) "," SET("a", 1, 6) "," SET("a", 9, 6),
           "bob " SET("a", 1, 2) "," SET("a", 9, 2)},
          EVE_IN(0, 5),
          A "," SET("a", 1, 2) "," SET("a", 9, 2),
          1},
         {{"ada " A, "eve " ROW("a", 0, 9, 6), "bob " ROW("a", 3, 9, 2), "bob " MOVE("a", 20)},
          EVE_IN(20, 25),
          A "," ROW("a", 3, 9, 2) "," MOVE("a", 20),
          2},
         {{"ada " A, "eve " ROW("a", 0, 9, 6), "bob " REMOVE("a")}, EVE_IN(7, 30), "", 2},
         {{"ada " A, "eve " ROW("a", 0, 9, 6), "bob " REMOVE("a")}, EVE_IN(20, 30), "", 0},
         {{"ada " A "," B, "eve " SET("a", 0, 6) "," OPTIONS("b", "'name':'eve'") "," BLOCK(1, "e"),
           "bob " OPTIONS("b", "'name':'bob'") "," BLOCK(1, "b")},
          EVE_IN(0, 5),
          A "," B "," OPTIONS("b", "'name':'bob'") "," BLOCK(1, "b"),
          0});
}

TEST(a_box_moves_no_layer_and_doubles_nothing)
{
    TELL({{"ada " A "," ROW("a", 0, 3, 1), "eve " MOVE("a", 20)},
          EVE_IN(0, 5),
          A "," ROW("a", 0, 3, 1) "," MOVE("a", 20),
          1},
         {{"ada " A "," ROW("a", 0, 3, 1), "eve " MOVE("a", 20), "eve " SET("a", 21, 6)},
          EVE_IN(20, 25),
          A "," ROW("a", 0, 3, 1) "," MOVE("a", 20),
          1},
         {{"ada " A "," ROW("a", 0, 3, 1), "eve " MOVE("a", 20)},
          EVE_IN(50, 55),
          A "," ROW("a", 0, 3, 1) "," MOVE("a", 20),
          0});
}

static void assert_blamed(int x, int64_t revision)
{
    call("admin", "blame", "'position':{'x':%d,'y':0,'z':0}", x);
    assert_int_equal(desk.answer.type == VX_MAP ? number_at(&desk.answer, "revision") : 0,
                     revision);
}

static void assert_last_wrote(int x, int64_t revision)
{
    call("admin", "history", BOX, CORNERS(vx_cube((struct vx_point){x, 0, 0}, 1)));
    const struct vx_value *revisions = field(&desk.answer, "revisions");
    assert_int_equal(revisions->size ? number_at(revisions->items, "revision") : 0, revision);
}

TEST(a_layer_that_leaves_the_view_is_blamed_for_the_air)
{
    static const char *const deeds[] = {
        "eve " REMOVE("a"),
        "eve " HIDE("a"),
        "eve " MOVE("a", 20),
        "eve " MERGE("a", "b"),
    };
    for (size_t i = 0; i < COUNT_OF(deeds); i++) {
        play((const char *[MAX_TURNS]){"ada " A "," B "," HIDE("b"),
                                       "ada " SET("a", 0, 1) "," SET("a", 2, 1), deeds[i],
                                       "bob " SET("b", 50, 1)});
        assert_blamed(0, 3);
        assert_blamed(1, 0);
        assert_last_wrote(0, 3);
    }
}

TEST(a_layer_that_comes_into_view_is_in_the_history_there)
{
    play((const char *[MAX_TURNS]){"ada " A "," SET("a", 0, 1), "eve " MOVE("a", 20),
                                   "eve " HIDE("a") "," MOVE("a", 20), "eve " SHOW("a")});
    assert_last_wrote(0, 2);
    assert_last_wrote(20, 3);
    assert_last_wrote(40, 4);
    assert_last_wrote(60, 0);
    assert_blamed(40, 1);
}

static enum vx_code try_range(const char *range)
{
    return try_call("admin", "submit", COMMANDS("{'action':'rolled-back','users':['eve'],%s}"),
                    range);
}

TEST(a_range_that_cannot_be_meant_is_refused)
{
    play((const char *[MAX_TURNS]){"ada " A, "eve " SET("a", 0, 6), "eve " SET("a", 1, 6)});
    assert_fails(try_range("'since':1800000000"), &desk.error, VX_INVALID, "in milliseconds");
    assert_fails(try_range("'since':0,'until':1800000000"), &desk.error, VX_INVALID, "until");
    assert_fails(try_range("'since':3,'until':2"), &desk.error, VX_INVALID, "before since");
    assert_fails(try_range("'since':1800000000001,'until':1800000000000"), &desk.error, VX_INVALID,
                 "before since");
    assert_ok(try_range("'since':4"), &desk.error);
    assert_desk_holds(A "," ROW("a", 0, 2, 6));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DESK_TEST(a_cell_is_kept_for_whoever_has_since_written_the_same),
        DESK_TEST(a_removed_layer_comes_back_under_what_was_built_in_its_successor),
        DESK_TEST(a_second_rollback_finishes_the_first_and_harms_nothing),
        DESK_TEST(only_what_is_spared_in_the_box_counts),
        DESK_TEST(a_box_moves_no_layer_and_doubles_nothing),
        DESK_TEST(a_layer_that_leaves_the_view_is_blamed_for_the_air),
        DESK_TEST(a_layer_that_comes_into_view_is_in_the_history_there),
        DESK_TEST(a_range_that_cannot_be_meant_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
