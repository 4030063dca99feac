#include "peer.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>

#include "allocate.h"
#include "protocol.h"

void peer_open(struct peer *peer, const struct plan *plan, uint32_t number)
{
    size_t state_size = plan->protocol->state_size;
    *peer = (struct peer){.plan = plan,
                          .number = number,
                          .received = allocate(plan->peers, sizeof *peer->received),
                          .state = state_size > 0 ? allocate(1, state_size) : NULL};
    outbox_refill(&peer->outbox, plan, number);
    ws_open(&peer->socket, plan->port, plan->path);
    plan->protocol->greet(peer);
}

void peer_close(struct peer *peer)
{
    ws_close(&peer->socket);
    free(peer->state);
    free(peer->received);
}

void peer_note_received(struct peer *peer, uint64_t author, uint64_t first, uint64_t count)
{
    if (author >= peer->plan->peers || first != peer->received[author]) {
        errx(1, "peer %u got edit %" PRIu64 " of author %" PRIu64 " out of order", peer->number,
             first, author);
    }
    peer->received[author] += count;
}

uint64_t peer_least_received(const struct peer *peers, const struct peer *author)
{
    uint64_t least = UINT64_MAX;
    for (uint32_t i = 0; i < author->plan->peers; i++) {
        if (i != author->number && peers[i].received[author->number] < least) {
            least = peers[i].received[author->number];
        }
    }
    return least;
}
