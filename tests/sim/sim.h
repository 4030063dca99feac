/* A hub with one document, its disk and its clients, all on one thread and driven by one seed. */
#pragma once

#include "client.h"
#include "disk.h"
#include "support/scene.h"

#define SIM_DOC "world"

struct sim {
    struct scene scene; /* Its `random` is the only source of chance. */
    struct ledger ledger;
    struct disk disk;
    struct host host;
    struct vx_checkpoint_policy policy;
    struct vx_hub *hub;
    struct client clients[CLIENTS];
    struct tally tally;
};

/* Leaves all clients connected and current, with the layers "tally" and "bulk" in the document. */
void sim_start(struct sim *sim, uint64_t seed);
void sim_free(struct sim *sim);

/* Takes one step of a job or of a client's reading, and flushes the hub as its loop would. */
void sim_step(struct sim *sim);
/* Runs jobs until there are none. */
void sim_drain(struct sim *sim);
/* Without further faults, reconnects clients and steps until all are current. */
void sim_settle(struct sim *sim);

/* Each of these starts a new hub on the same folder. A crash drops all that is not on disk. */
void sim_crash(struct sim *sim);
void sim_restart(struct sim *sim);

/* Appends a command that sets so many cells of "bulk" that its revision does not fit a frame. */
void print_bulk(struct vx_buf *out, int32_t block_id);
