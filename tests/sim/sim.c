#include "sim.h"

#include "support/check.h"
#include "support/chunks.h"
#include "support/folder.h"

enum {
    STEPS_TO_SETTLE = 200000,
    /* With the longest coordinates and block ids, each takes 41 bytes of JSON. */
    BULK_CELLS = 26000,
};

static void start_hub(struct sim *sim)
{
    disk_open(&sim->disk);
    sim->hub = vx_hub_new(&sim->host.host, sim->disk.store, sim->policy);
}

void sim_start(struct sim *sim, uint64_t seed)
{
    struct random *random = &sim->scene.random;
    *sim = (struct sim){
        .scene = {.random = {seed}},
        .ledger = ledger_new(),
        .disk = {.folder = folder_new(),
                 .cache_bytes = seed % 2 ? 4096 : 64 << 20,
                 .random = random,
                 .ledger = &sim->ledger},
        .host = host_new(random),
        .policy = {.after_ms = 5000, .after_bytes = seed % 3 ? 64 << 10 : 64 << 20},
    };
    start_hub(sim);
    struct vx_error error;
    assert_ok(sim->disk.store->create(sim->disk.store, SIM_DOC, &(struct vx_log_row){0},
                                      (struct vx_str){0}, &error),
              &error);
    for (unsigned i = 0; i < CLIENTS; i++) {
        sim->clients[i] = (struct client){
            .ledger = &sim->ledger,
            .account = &sim->ledger.accounts[i],
            .tally = &sim->tally,
            .spelling = i == 1 ? VX_JSON : VX_MSGPACK,
            .wants_effects = i % 2,
            .mirror = {vx_doc_new(), .inflate = i == 1 ? inflate_base64 : inflate_chunk}};
        client_connect(&sim->clients[i], sim->hub, true);
    }
    client_queue(sim->clients, ADD_LAYER("tally") "," ADD_LAYER("bulk"));
    sim_settle(sim);
}

void sim_step(struct sim *sim)
{
    struct random *random = &sim->scene.random;
    if (one_in(random, 2))
        host_step(&sim->host);
    else
        client_read(&sim->clients[random_below(random, CLIENTS)]);
    vx_hub_flush(sim->hub);
    vx_hub_publish(sim->hub);
}

void sim_drain(struct sim *sim)
{
    host_drain(&sim->host, sim->hub);
}

void sim_settle(struct sim *sim)
{
    sim->disk.fault_rarity = 0;
    for (unsigned step = 0, current = 0; current < CLIENTS; step++) {
        require(step < STEPS_TO_SETTLE, "the clients are stuck");
        sim_step(sim);
        current = 0;
        for (struct client *client = sim->clients; client < sim->clients + CLIENTS; client++) {
            if (!client->connection->session && one_in(&sim->scene.random, 50))
                client_connect(client, sim->hub, true);
            client_submit(client, 1);
            current += client_is_current(client);
        }
    }
}

static void stop_hub(struct sim *sim)
{
    for (struct client *client = sim->clients; client < sim->clients + CLIENTS; client++) {
        close_connection(&client->connections[0]);
        close_connection(&client->connections[1]);
    }
    vx_hub_stop(sim->hub);
    sim_drain(sim);
    assert_true(vx_hub_is_idle(sim->hub));
    vx_hub_free(sim->hub);
    disk_close(&sim->disk);
}

/* The old hub winds down to free its memory, but neither the disk nor a client hears of it. */
void sim_crash(struct sim *sim)
{
    sim->disk.is_dead = true;
    stop_hub(sim);
    start_hub(sim);
}

void sim_restart(struct sim *sim)
{
    vx_hub_stop(sim->hub);
    for (unsigned steps = random_below(&sim->scene.random, 100); steps > 0; steps--)
        sim_step(sim);
    stop_hub(sim);
    start_hub(sim);
}

void sim_free(struct sim *sim)
{
    stop_hub(sim);
    for (unsigned i = 0; i < CLIENTS; i++)
        vx_mirror_free(&sim->clients[i].mirror);
    host_free(&sim->host);
    ledger_free(&sim->ledger);
    folder_remove(&sim->disk.folder);
}

void print_bulk(struct vx_buf *out, int32_t block_id)
{
    print(out, "['bulk'");
    for (int32_t i = 0; i < BULK_CELLS; i++)
        print(out, ",%d,%d,%d,%d,%d", i % 40 - VX_WORLD_LIMIT, i / 1600 - VX_WORLD_LIMIT,
              i / 40 % 40 - VX_WORLD_LIMIT, block_id, VX_MAX_TRANSFORM);
    print(out, "]");
}
