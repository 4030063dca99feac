/* Seeded runs of the hub. What must hold in them is in ledger.c and client_checks.c. */
#include <inttypes.h>

#include "sim.h"
#include "support/check.h"

enum {
    STEPS = 4000,
    STALL_STEPS = 300,
};

/* One step in so many brings each of these; none if it is 0. */
struct weather {
    unsigned disconnects, faults, crashes, restarts;
};

static struct tally met;

static bool strikes(struct sim *sim, unsigned rarity)
{
    return rarity && one_in(&sim->scene.random, rarity);
}

/* Each submit sets a cell of its own, so that none can go missing behind a later one. */
static void queue_submit(struct sim *sim, struct client *client, bool in_bulk)
{
    struct vx_buf text = {0};
    print(&text, "['tally',%" PRIu64 ",%td,0,1,0]", last_seq(client->account),
          client - sim->clients);
    if (in_bulk) {
        print(&text, ",");
        print_bulk(&text, VX_MAX_BLOCK_ID - (int32_t)last_seq(client->account));
    }
    for (unsigned left = random_below(&sim->scene.random, in_bulk ? 1 : 3); left > 0; left--) {
        print(&text, ",");
        scene_command(&sim->scene, &text);
    }
    client_queue(client, text.bytes);
    vx_buf_free(&text);
}

static void act(struct sim *sim, struct client *client, const struct weather *weather)
{
    struct random *random = &sim->scene.random;
    if (strikes(sim, 25))
        queue_submit(sim, client, false);
    /* The first client has added the layers that all others write to. */
    if (client != sim->clients && strikes(sim, 60))
        client_queue(client, one_in(random, 3) ? REDO : UNDO)->may_idle = true;
    if (strikes(sim, 5))
        client_submit(client, 1 + random_below(random, 4));
    if (strikes(sim, 40))
        client_request(client, "digest", random_below(random, 2 * sim->ledger.revision));
    if (strikes(sim, 400))
        client_request(client, "checkpoint", UINT64_MAX);
    if (strikes(sim, 50))
        client_widen_area(client);
    if (strikes(sim, weather->disconnects))
        close_connection(&client->connections[random_below(random, 2)]);
    if (strikes(sim, client->connection->session ? 3 * weather->disconnects : 10))
        client_connect(client, sim->hub, !one_in(random, 5));
}

/* For a while, nothing is held back, or one client reads nothing, or no job gets on. */
static void advance(struct sim *sim, unsigned stall)
{
    struct random *random = &sim->scene.random;
    unsigned reader = random_below(random, CLIENTS);
    if (reader != stall)
        client_read(&sim->clients[reader]);
    if (one_in(random, stall == CLIENTS ? 30 : 2))
        host_step(&sim->host);
    if (one_in(random, 100)) {
        sim->host.now_ms += one_in(random, 10) ? 61000 : 1000;
        vx_hub_tick(sim->hub);
    }
    if (!one_in(random, 4))
        vx_hub_flush(sim->hub);
}

static void run(uint64_t seed, struct weather weather)
{
    struct sim sim;
    sim_start(&sim, seed);
    sim.tally = met;
    sim.disk.fault_rarity = weather.faults;
    unsigned stall = 0, bulk_step = random_below(&sim.scene.random, STEPS);
    for (unsigned step = 0; step < STEPS; step++) {
        struct client *client = &sim.clients[random_below(&sim.scene.random, CLIENTS)];
        if (step % STALL_STEPS == 0)
            stall = random_below(&sim.scene.random, 2 * (size_t)CLIENTS);
        if (step == bulk_step)
            queue_submit(&sim, sim.clients, true);
        act(&sim, client, &weather);
        advance(&sim, stall);
        if (strikes(&sim, weather.crashes))
            sim_crash(&sim);
        if (strikes(&sim, weather.restarts))
            sim_restart(&sim);
    }
    sim_settle(&sim);

    /* What the disk alone gives back is what everybody saw. */
    sim_crash(&sim);
    sim.clients[0].mirror.is_whole = false;
    sim_settle(&sim);
    met = sim.tally;
    sim_free(&sim);
}

static int forget_what_was_met(void **state)
{
    (void)state;
    met = (struct tally){0};
    return 0;
}

static void run_calm(uint64_t seed)
{
    run(seed, (struct weather){0});
}

TEST(mirrors_follow_the_authority_however_jobs_and_readers_stall)
{
    each_seed(3, run_calm);
    assert_true(met.mirror_checks && met.stale_revisions && met.rejections && met.responses &&
                met.reverts);
    assert_int_equal(met.errors, 0);
}

static void run_with_disconnects(uint64_t seed)
{
    run(seed, (struct weather){.disconnects = 50});
}

TEST(each_submit_is_settled_once_across_reconnects)
{
    each_seed(4, run_with_disconnects);
    assert_true(met.resumes && met.states);
}

static void run_with_faults(uint64_t seed)
{
    run(seed, (struct weather){.disconnects = 100, .faults = 40});
}

TEST(nothing_is_shown_that_a_failed_write_takes_back)
{
    each_seed(4, run_with_faults);
    assert_true(met.errors);
}

static void run_with_crashes(uint64_t seed)
{
    run(seed, (struct weather){.disconnects = 200, .faults = 200, .crashes = 500, .restarts = 900});
}

TEST(nothing_is_lost_or_doubled_across_crashes_and_restarts)
{
    each_seed(6, run_with_crashes);
    assert_true(met.resumes && met.mirror_checks);
}

static void run_twice(uint64_t seed)
{
    uint64_t traces[2];
    for (unsigned i = 0; i < 2; i++) {
        met.trace = 0;
        run_with_crashes(seed);
        traces[i] = met.trace;
    }
    assert_int_equal(traces[0], traces[1]);
}

TEST(a_seed_replays_frame_for_frame)
{
    each_seed(1, run_twice);
}

#define RUN_TEST(name) cmocka_unit_test_setup(name, forget_what_was_met)

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN_TEST(mirrors_follow_the_authority_however_jobs_and_readers_stall),
        RUN_TEST(each_submit_is_settled_once_across_reconnects),
        RUN_TEST(nothing_is_shown_that_a_failed_write_takes_back),
        RUN_TEST(nothing_is_lost_or_doubled_across_crashes_and_restarts),
        RUN_TEST(a_seed_replays_frame_for_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
