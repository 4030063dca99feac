/* When terrain is generated makes no difference: the same seeded edits and deeds give the same
 * world in a document that generates it all at the start, and in one that does so bit by bit. */
#include "desk.h"
#include "support/check.h"

enum {
    SEEDS = 20,
    STEPS = 40,
    EDGE = 48, /* Of the land, in which all edits lie however the layer has moved. */
    DRIFT = 8,
};

#define ADD_TERRAIN COMMAND("added", "a", "'name':'a','options':{'generator':{'name':'flat'}}")
#define GENERATE COMMAND("terrain-generated", "a", BOX)

static const char *const users[] = {"ada", "eve"};

struct run {
    struct random script, visits;
    bool is_lazy;
    uint64_t revisions[STEPS + 1]; /* After each step. */
    uint64_t left_alone;
};

static struct vx_box some_box(struct random *random)
{
    struct vx_box room = {{DRIFT, 0, DRIFT}, {EDGE - 12, 5, EDGE - 12}};
    return vx_cube(random_point(random, room), random_between(random, 1, 12));
}

static void print_edit(struct random *random, struct vx_buf *out)
{
    struct vx_box box = some_box(random);
    unsigned choice = random_below(random, 8), block = random_below(random, 4);
    if (choice < 3)
        print(out, "['a',%d,%d,%d,%u,0]", XYZ(box.min), block);
    else if (choice < 6)
        print(out, COMMAND("box-filled", "a", BOX ",'blockId':%u%s"), CORNERS(box), block,
              choice == 5 ? ",'only':[2,3]" : "");
    else if (choice == 6)
        print(out, COMMAND("box-copied", "a", BOX ",'move':true,'to':{'x':%d,'y':2,'z':%d}"),
              CORNERS(box), box.min.z, box.min.x);
    else
        print(out, COMMAND("position-updated", "a", "'position':{'x':%u,'y':0,'z':0}"),
              block * DRIFT / 3);
}

static void print_deed(struct run *run, unsigned step, struct vx_buf *out)
{
    struct random *random = &run->script;
    struct vx_box box = some_box(random);
    unsigned long long past = run->revisions[random_below(random, step + 1)];
    unsigned choice = random_below(random, 6);
    if (choice < 3)
        print(out, "{'action':'%s'", choice < 2 ? "undo" : "redo");
    else if (choice == 3)
        print(out, "{'action':'rolled-back','users':['eve'],'since':%llu", past + 1);
    else
        print(out, "{'action':'restored','revision':%llu", past);
    if (choice >= 3 && one_in(random, 2))
        print(out, "," BOX, CORNERS(box));
    print(out, "}");
}

static void visit(struct run *run)
{
    struct vx_box box = some_box(&run->visits);
    if (run->is_lazy && one_in(&run->visits, 6))
        call("ada", "submit", COMMANDS(GENERATE), CORNERS(box));
}

static void take_step(struct run *run, unsigned step)
{
    const char *user = users[random_below(&run->script, 2)];
    struct vx_buf text = {0};
    char stage[32];
    unsigned choice = random_below(&run->script, 8);
    if (choice < 3)
        print_deed(run, step, &text);
    else
        print_edit(&run->script, &text);
    if (choice == 3) {
        call(user, "stage.open", " ");
        COPY_TEXT(stage, str_at(&desk.answer, "stage"));
        call(user, "stage.put", "'stage':'%s'," COMMANDS("%s"), stage, text.bytes);
        visit(run);
        call(user, "stage.commit", "'stage':'%s'", stage);
    } else {
        call(user, "submit", COMMANDS("%s"), text.bytes);
    }
    run->revisions[step + 1] = number_at(&desk.answer, "revision");
    run->left_alone += (uint64_t)optional_at(&desk.answer, "leftAlone");
    vx_buf_free(&text);
}

static void generate_all(void)
{
    call("ada", "submit",
         COMMANDS(COMMAND("position-updated", "a", "'position':{'x':0,'y':0,'z':0}") "," GENERATE),
         0, 0, 0, EDGE, 1, EDGE);
}

/* Gives the digest, plus how much was spared on the way. */
static uint64_t play(uint64_t seed, bool is_lazy)
{
    struct run run = {{seed}, {~seed}, .is_lazy = is_lazy};
    desk_clear();
    call("eve", "submit", COMMANDS(ADD_TERRAIN));
    /* So that nobody can undo that. */
    call("ada", "fork", "'name':'land'");
    desk.doc = "land";
    call("eve", "submit", COMMANDS("")); /* A rollback must know her. */
    if (!is_lazy)
        generate_all();
    run.revisions[0] = number_at(&desk.answer, "revision");
    for (unsigned step = 0; step < STEPS; step++) {
        take_step(&run, step);
        visit(&run);
        if (is_lazy && one_in(&run.visits, 15))
            desk_restart(one_in(&run.visits, 2));
    }
    generate_all();
    return desk_digest() + run.left_alone;
}

static void compare(uint64_t seed)
{
    assert_int_equal(play(seed, true), play(seed, false));
}

TEST(the_time_of_generation_makes_no_difference)
{
    each_seed(SEEDS, compare);
}

/* Gives how many columns of flat terrain there are once the peer has been sent all it can be. */
static uint64_t columns_after_output(struct vx_session *session)
{
    struct vx_buf frame = {0};
    for (unsigned silent = 0; silent < 3; frame.size = 0) {
        host_drain(&desk.host, desk.hub);
        silent = vx_session_output(session, &frame).frame.size ? 0 : silent + 1;
    }
    vx_buf_free(&frame);
    call("ada", "info", " ");
    return number_at(field(&desk.answer, "layers")->items, "voxelCount") / 1024;
}

static uint64_t explore(struct vx_session *session, int32_t x)
{
    struct vx_buf message = {0};
    print(&message, "{'type':'area','area':{" BOX "}}", x, 0, 0, x + 1024, 1, 1024);
    vx_session_receive(session, VX_JSON, vx_buf_str(&message), true);
    vx_buf_free(&message);
    return columns_after_output(session);
}

TEST(a_connection_and_a_document_generate_at_their_rates)
{
    struct connection connection = {0};
    call("eve", "submit", COMMANDS(ADD_TERRAIN));
    struct vx_session *session = desk_greet(&connection, "none");
    assert_int_equal(explore(session, 0), 4096);
    assert_int_equal(explore(session, 1024), 4096);
    connection.woken = false;
    desk.host.now_ms += 1000;
    vx_hub_tick(desk.hub);
    assert_true(connection.woken);
    assert_int_equal(columns_after_output(session), 4096 + 512);
    vx_session_close(session);
    session = desk_greet(&connection, "none");
    assert_in_range(explore(session, 1024), 4096 + 2048, 4096 + 2048 + 64);
    vx_session_close(session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DESK_TEST(the_time_of_generation_makes_no_difference),
        DESK_TEST(a_connection_and_a_document_generate_at_their_rates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
