/* One simulated client. */
#ifndef LOAD_PEER_H
#define LOAD_PEER_H

#include <stdbool.h>
#include <stdint.h>

#include "outbox.h"
#include "plan.h"
#include "websocket.h"

struct peer {
    const struct plan *plan;
    uint32_t number; /* Its place among the peers, from 0. */
    bool joined;
    uint64_t delivered; /* How many of its edits are known to have reached every other peer. */
    uint64_t *received; /* By author: how many of that author's edits this peer has. */
    uint32_t laggard;   /* The peer that was last found to lack its next edit. */
    void *state;        /* The protocol's own. */
    struct websocket socket;
    struct outbox outbox;
};

/* Connects and greets. `plan` must outlive the peer. */
void peer_open(struct peer *peer, const struct plan *plan, uint32_t number);
void peer_close(struct peer *peer);

/* For protocols whose messages name each edit's author: notes that the peer got `count` edits, from
 * the author's `first`. Exits if that skips or repeats an edit. */
void peer_note_received(struct peer *peer, uint64_t author, uint64_t first, uint64_t count);

/* The least `progress` of the peers but the author, or any that is below `needed`. It goes on from
 * the last laggard: asking all of a crowd each time would take a third of the generator's core. */
uint64_t peer_least(const struct peer *peers, struct peer *author, uint64_t needed,
                    uint64_t (*progress)(const struct peer *reader, const struct peer *author));

/* The `delivered` of protocols that use peer_note_received. */
uint64_t peer_least_received(const struct peer *peers, struct peer *author);

#endif
