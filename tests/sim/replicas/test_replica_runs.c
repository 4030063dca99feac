/* Seeded runs of the hub, the store and real replicas. What must hold in them is in ledger.c,
 * events.c, sight.c and picture.c. */
#include "player.h"
#include "support/script.h"

enum {
    SEEDS = 200,
    STEPS = 4000,
    STEPS_TO_SETTLE = 20000, /* Some minutes: less than a token lasts. */
    TICK_MS = 1000,
};

struct world {
    struct sim sim;
    struct weather weather;
    struct player players[PLAYERS];
};

/* Each kind of trouble stays away from some runs, so that the others get far in them. */
static struct weather some_weather(struct random *random)
{
    struct weather weather = {.edits = 60};
    const struct {
        unsigned *rarity, usually;
    } troubles[] = {
        {&weather.drops, 150},
        {&weather.outages, 1500},
        {&weather.pauses, 1000},
        {&weather.bad_tokens, 6},
        {&weather.failed_saves, 6},
        {&weather.restarts, 250},
        {&weather.disk_faults, 100},
        {&weather.server_crashes, 1500},
        {&weather.server_restarts, 3000},
        {&weather.quits, 200},
    };
    for (size_t i = 0; i < COUNT_OF(troubles); i++)
        *troubles[i].rarity = one_in(random, 2) ? troubles[i].usually : 0;
    return weather;
}

/* So many chunks that they take several pages, with revisions in between. */
static void print_posts(struct scene *scene, struct vx_buf *out)
{
    struct vx_box box =
        vx_box_intersection(vx_cube(vx_sub(scene->centre, vx_point_all(130)), 260), vx_world_box());
    print(out, ",['b'");
    for (unsigned i = 0; i < 300; i++) {
        struct vx_point cell = random_point(&scene->random, box);
        print(out, ",%d,%d,%d,1,0", XYZ(cell));
    }
    print(out, "]");
}

/* The scripted clients lay the ground, and leave. */
static void start(struct world *world, uint64_t seed)
{
    struct sim *sim = &world->sim;
    struct vx_buf text = {0};
    bool has_posts = seed % 8 == 0, has_terrain = !has_posts && seed % 3 == 0;
    sim_start(sim, seed);
    sim->ledger.trusts_deeds = true;
    sim->scene = scene_of(seed);
    struct vx_box ground = vx_box_intersection(
        vx_cube(vx_sub(sim->scene.centre, vx_point_all(32)), 64), vx_world_box());
    ground.max.y = ground.min.y + 2;
    print(&text,
          ADD_LAYER("a") "," ADD_LAYER("b") "," COMMAND("box-filled", "a", BOX ",'blockId':1"),
          CORNERS(ground));
    if (has_posts)
        print_posts(&sim->scene, &text);
    if (has_terrain)
        print(&text,
              "," COMMAND("position-updated", "b", "'position':{'x':0,'y':%d,'z':0}") "," COMMAND(
                  "updated", "b", "'options':{'generator':{'name':'flat'}}"),
              sim->scene.centre.y < VX_WORLD_LIMIT ? ground.min.y + 30 : VX_WORLD_LIMIT - 100);
    client_queue(sim->clients, text.bytes);
    vx_buf_free(&text);
    sim_settle(sim);
    for (unsigned i = 0; i < CLIENTS; i++)
        close_connection(sim->clients[i].connection);
    world->weather = some_weather(&sim->scene.random);
    world->weather.terrain = has_terrain ? 10 : 0;
    sim->disk.fault_rarity = world->weather.disk_faults;
    for (unsigned i = 0; i < PLAYERS; i++)
        player_start(&world->players[i], sim, &world->weather, i);
}

static void pass_time(struct sim *sim, int64_t ms)
{
    int64_t ticks = sim->host.now_ms / TICK_MS;
    sim->host.now_ms += ms;
    if (sim->host.now_ms / TICK_MS > ticks)
        vx_hub_tick(sim->hub);
}

/* For a while, nothing is held back, or one player is frozen, or jobs hardly get on. */
static void advance(struct world *world, unsigned stall)
{
    struct sim *sim = &world->sim;
    struct random *random = &sim->scene.random;
    unsigned index = random_below(random, PLAYERS);
    struct player *player = &world->players[index];
    if (index != stall)
        player_step(player);
    if (strikes(player, world->weather.edits))
        player_act(player);
    if (one_in(random, stall == PLAYERS ? 20 : 2))
        host_step(&sim->host);
    pass_time(sim, strikes(player, world->weather.pauses) ? 35000 : random_below(random, 12));
    if (!one_in(random, 4))
        vx_hub_flush(sim->hub);
    vx_hub_publish(sim->hub);
}

static void replace_server(struct world *world, bool crashes)
{
    if (!crashes)
        vx_hub_stop(world->sim.hub);
    for (unsigned steps = crashes ? 0 : 60; steps > 0; steps--)
        advance(world, UINT32_MAX);
    for (unsigned i = 0; i < PLAYERS; i++)
        links_sever(&world->players[i]);
    (crashes ? sim_crash : sim_restart)(&world->sim);
    ++*(crashes ? &met.server_crash : &met.server_restart);
}

static void settle(struct world *world)
{
    world->weather = (struct weather){0};
    world->sim.disk.fault_rarity = 0;
    for (unsigned step = 0, current = 0; current < PLAYERS; step++) {
        require(step < STEPS_TO_SETTLE, "a replica is stuck");
        advance(world, UINT32_MAX);
        pass_time(&world->sim, 20);
        for (current = 0; current < PLAYERS && player_is_current(&world->players[current]);)
            current++;
    }
    for (struct player *player = world->players; player < world->players + PLAYERS; player++) {
        for (size_t i = 0; i < intent_count(player); i++)
            require(!intent_at(player, i)->is_open, "a submit has no outcome");
        require(!player->asked.size, "a request has no answer");
        check_mirror(player);
        check_view(player);
    }
}

static void count_revisions(const struct ledger *ledger)
{
    uint64_t *const deeds[] = {
        [VX_EDIT] = &met.edit,       [VX_UNDO] = &met.undo,     [VX_REDO] = &met.redo,
        [VX_RESTORE] = &met.restore, [VX_REVERT] = &met.revert, [VX_ROLL_BACK] = &met.rollback,
        [VX_PUBLISH] = &met.stage,
    };
    for (size_t i = 0; i < COUNT_OF(deeds); i++)
        *deeds[i] += ledger->deeds[i];
    met.revision_past_a_frame += ledger->shrunk;
    met.generation += ledger->generations;
    met.generating_submit += ledger->generating_submits;
    met.reset += ledger->resets;
}

/* Gives a hash of all frames. */
static uint64_t play(uint64_t seed)
{
    static struct world world;
    struct random *random = &world.sim.scene.random;
    start(&world, seed);
    unsigned stall = 0, large_step = random_below(random, 12 * (size_t)STEPS);
    for (unsigned step = 0; step < STEPS; step++) {
        struct player *player = world.players;
        if (step % 200 == 0)
            stall = random_below(random, 3 * (size_t)PLAYERS);
        if (step == large_step && player->replica->status != VX_STOPPED) {
            submit_past_a_frame(player, one_in(random, 2));
            player_serve(player);
        }
        advance(&world, stall);
        if (strikes(player, world.weather.server_crashes))
            replace_server(&world, true);
        if (strikes(player, world.weather.server_restarts))
            replace_server(&world, false);
    }
    settle(&world);

    /* What the disk alone gives back is what everybody saw. */
    replace_server(&world, true);
    player_restart(world.players);
    settle(&world);

    uint64_t trace = world.sim.tally.trace;
    count_revisions(&world.sim.ledger);
    for (unsigned i = 0; i < PLAYERS; i++)
        player_free(&world.players[i]);
    sim_free(&world.sim);
    return trace;
}

static void run(uint64_t seed)
{
    uint64_t trace = play(seed);
    if (seed % 50 == 0)
        require(play(seed) == trace, "the seed does not replay frame for frame");
}

TEST(replicas_agree_with_the_authority_and_settle_each_submit_once)
{
    each_seed(SEEDS, run);
    print_cases();
    if (!getenv("VOXSYNC_SEEDS"))
        assert_all_met();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replicas_agree_with_the_authority_and_settle_each_submit_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
