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

uint64_t peer_least(const struct peer *peers, struct peer *author, uint64_t needed,
                    uint64_t (*progress)(const struct peer *reader, const struct peer *author))
{
    uint64_t least = UINT64_MAX;
    for (uint32_t asked = 0; asked < author->plan->peers; asked++) {
        const struct peer *reader = &peers[author->laggard];
        uint64_t reached = reader == author ? UINT64_MAX : progress(reader, author);
        if (reached < needed) {
            return reached;
        }
        least = reached < least ? reached : least;
        author->laggard = (author->laggard + 1) % author->plan->peers;
    }
    return least;
}

static uint64_t edits_from(const struct peer *reader, const struct peer *author)
{
    return reader->received[author->number];
}

uint64_t peer_least_received(const struct peer *peers, struct peer *author)
{
    return peer_least(peers, author, author->delivered + 1, edits_from);
}
