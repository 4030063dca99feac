/* Seeded runs of edits and undos through the real log. */
#include "desk.h"
#include "support/check.h"
#include "support/scene.h"

enum {
    SUBMITS = 120,
    PEERS = 3,
    EDGE = 6, /* Of the cube that the peers share. */
    CELLS = EDGE * EDGE * EDGE,
};

/* Whatever happens to the server, its document stays the same. */
static void disturb(struct random *random)
{
    if (!one_in(random, 10))
        return;
    uint64_t digest = desk_digest();
    if (one_in(random, 4))
        call("admin", "checkpoint", " ");
    else
        desk_restart(!one_in(random, 4));
    assert_int_equal(desk_digest(), digest);
}

static void travel(struct random *random, const char *command, uint64_t digest)
{
    disturb(random);
    call("ada", "submit", COMMANDS("%s"), command);
    assert_int_equal(optional_at(&desk.answer, "leftAlone"), 0);
    assert_int_equal(desk_digest(), digest);
}

/* Notes the digest after each step, from index 1 on, and gives their number. */
static size_t take_steps(struct scene *scene, uint64_t *digests)
{
    struct vx_buf commands = {0};
    size_t steps = 0;
    uint64_t revision = 0;
    for (unsigned i = 0, group = 1, last_group = 0; i < SUBMITS; i++) {
        commands.size = 0;
        scene_commands(scene, one_in(&scene->random, 4) ? 2 : 1, &commands);
        group += !one_in(&scene->random, 3);
        if (try_call("ada", "submit", COMMANDS("%s") ",'group':%u", commands.bytes, group) !=
                VX_OK ||
            number_at(&desk.answer, "revision") == revision)
            continue;
        revision++;
        steps += group != last_group;
        last_group = group;
        digests[steps] = desk_digest();
        disturb(&scene->random);
    }
    vx_buf_free(&commands);
    return steps;
}

static void there_and_back(uint64_t seed)
{
    desk_clear();
    struct scene scene = scene_of(seed);
    uint64_t digests[SUBMITS + 1] = {desk_digest()};
    size_t steps = take_steps(&scene, digests), undos = 0;
    uint64_t redone[SUBMITS];
    for (; steps > 0; steps--) {
        desk_digest();
        uint64_t revision = number_at(&desk.answer, "revision");
        travel(&scene.random, UNDO, digests[steps - 1]);
        /* An undo that makes no revision leaves nothing to redo. */
        if (number_at(&desk.answer, "revision") > revision)
            redone[undos++] = digests[steps];
    }
    travel(&scene.random, UNDO, digests[0]);
    for (size_t i = undos; i-- > 0;)
        travel(&scene.random, REDO, redone[i]);
    for (size_t i = 1; i <= undos; i++)
        travel(&scene.random, UNDO, i < undos ? redone[i] : digests[0]);
}

TEST(undo_and_redo_pass_through_every_earlier_digest)
{
    each_seed(5, there_and_back);
}

/* The block ids in the shared cube, which goes wherever its layer is moved. */
struct picture {
    int64_t blocks[CELLS];
};

struct step {
    struct picture before, after;
    unsigned turn, peer;
};

struct stack {
    struct step steps[SUBMITS];
    size_t depth;
};

static struct picture look_at(struct vx_box cube)
{
    struct picture picture = {0};
    call("admin", "read", BOX, CORNERS(vx_world_box()));
    const struct vx_value *cells = field(&desk.answer, "cells");
    for (size_t i = 0; i < cells->size; i += 5) {
        struct vx_point at = vx_sub(vx_point_in(&cells->items[i]), cube.min);
        require(vx_box_contains(vx_cube(vx_point_all(0), EDGE), vx_cube(at, 1)), "a stray voxel");
        picture.blocks[at.x + EDGE * (at.y + EDGE * at.z)] = cells->items[i + 3].integer;
    }
    return picture;
}

static bool push(struct stack *stack, const struct step *step)
{
    stack->steps[stack->depth] = *step;
    bool differs = memcmp(&step->before, &step->after, sizeof step->before) != 0;
    stack->depth += differs;
    return differs;
}

/* Whether another peer has since written to a cell what the step did. */
static bool is_claimed(const struct stack *edits, const struct step *step, size_t cell)
{
    for (const struct step *edit = edits->steps; edit < edits->steps + edits->depth; edit++)
        if (edit->turn > step->turn && edit->peer != step->peer &&
            edit->before.blocks[cell] != edit->after.blocks[cell] &&
            edit->after.blocks[cell] == step->after.blocks[cell])
            return true;
    return false;
}

/* Gives the number of cells that it spares. */
static int64_t revert(struct stack *stack, const struct stack *edits, struct picture *now)
{
    if (!stack->depth)
        return 0;
    const struct step *step = &stack->steps[--stack->depth];
    const int64_t *before = step->before.blocks, *after = step->after.blocks;
    int64_t spared = 0;
    for (size_t i = 0; i < CELLS; i++) {
        if (now->blocks[i] == after[i] && !is_claimed(edits, step, i))
            now->blocks[i] = before[i];
        else
            spared += before[i] != after[i];
    }
    return spared;
}

static void draw(struct random *random, const char *user, struct vx_box cube)
{
    struct vx_point a = random_point(random, cube), b = random_point(random, cube);
    struct vx_box box = {vx_point_min(a, b), vx_add(vx_point_max(a, b), vx_point_all(1))};
    unsigned block = random_below(random, 4);
    if (one_in(random, 3))
        call(user, "submit", COMMANDS("['a',%d,%d,%d,%u,0]"), XYZ(a), block);
    else if (one_in(random, 3))
        call(user, "submit", COMMANDS(COMMAND("box-copied", "a", BOX ",'move':true,'to':" POINT)),
             CORNERS(box), XYZ(cube.min));
    else
        call(user, "submit", COMMANDS(COMMAND("box-filled", "a", BOX ",'blockId':%u")),
             CORNERS(box), block);
}

static struct vx_box shift_layer(struct random *random, struct vx_box cube)
{
    struct vx_point by = random_point(random, vx_cube(vx_point_all(-20), 41));
    if (one_in(random, 2)) {
        call("admin", "submit", COMMANDS(COMMAND("position-rebased", "a", "'position':" POINT)),
             XYZ(by));
        return cube;
    }
    call("admin", "submit", COMMANDS(COMMAND("position-updated", "a", "'delta':" POINT)), XYZ(by));
    return vx_box_moved(cube, by);
}

static void share_a_cube(uint64_t seed)
{
    static const char *const users[PEERS] = {"ada", "bob", "cy"};
    static struct stack all_stacks[PEERS][2]; /* To undo, and to redo. */
    static struct stack edits;
    memset(all_stacks, 0, sizeof all_stacks);
    edits.depth = 0;
    struct random random = {seed};
    struct vx_box cube = vx_cube(vx_point_all(-EDGE / 2), EDGE);
    desk_clear();
    call("admin", "submit", COMMANDS(ADD_LAYER("a")));
    for (unsigned i = 0; i < SUBMITS; i++) {
        disturb(&random);
        struct picture before = look_at(cube), expected = before;
        if (one_in(&random, 6))
            cube = shift_layer(&random, cube);
        unsigned peer = random_below(&random, PEERS);
        struct stack *stacks = all_stacks[peer];
        if (one_in(&random, 2)) {
            draw(&random, users[peer], cube);
            struct step edit = {before, look_at(cube), i, peer};
            if (push(&stacks[0], &edit) && push(&edits, &edit))
                stacks[1].depth = 0;
            continue;
        }
        bool redoes = one_in(&random, 3);
        call(users[peer], "submit", COMMANDS("%s"), redoes ? REDO : UNDO);
        assert_int_equal(optional_at(&desk.answer, "leftAlone"),
                         revert(&stacks[redoes], &edits, &expected));
        push(&stacks[!redoes], &(struct step){before, expected, i, peer});
        struct picture actual = look_at(cube);
        assert_memory_equal(&actual, &expected, sizeof actual);
    }
}

TEST(undo_spares_exactly_the_cells_that_others_have_written)
{
    each_seed(4, share_a_cube);
}

static void wreck_a_cube(uint64_t seed)
{
    struct random random = {seed};
    struct vx_box cube = vx_cube(vx_point_all(-EDGE / 2), EDGE);
    struct picture before = {0}, expected = {0};
    desk_clear();
    call("admin", "submit", COMMANDS(ADD_LAYER("a")));
    call("eve", "submit", COMMANDS(ADD_LAYER("lair")));
    for (unsigned i = 0; i < SUBMITS; i++) {
        disturb(&random);
        if (one_in(&random, 10))
            cube = shift_layer(&random, cube);
        bool is_vandal = !one_in(&random, 3);
        draw(&random, is_vandal ? "eve" : "bob", cube);
        struct picture after = look_at(cube);
        for (size_t cell = 0; !is_vandal && cell < CELLS; cell++)
            if (after.blocks[cell] != before.blocks[cell])
                expected.blocks[cell] = after.blocks[cell];
        before = after;
    }
    for (unsigned repeat = 0; repeat < 2; repeat++) {
        call("admin", "submit", COMMANDS("{'action':'rolled-back','users':['eve'],'since':0}"));
        struct picture actual = look_at(cube);
        assert_memory_equal(&actual, &expected, sizeof actual);
    }
}

TEST(a_rollback_leaves_each_cell_as_the_others_last_wrote_it)
{
    each_seed(6, wreck_a_cube);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DESK_TEST(undo_and_redo_pass_through_every_earlier_digest),
        DESK_TEST(undo_spares_exactly_the_cells_that_others_have_written),
        DESK_TEST(a_rollback_leaves_each_cell_as_the_others_last_wrote_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
