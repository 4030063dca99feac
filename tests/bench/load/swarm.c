#include "swarm.h"

#include <err.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "allocate.h"
#include "peer.h"
#include "protocol.h"

#define PATIENCE_NS UINT64_C(30000000000)
enum {
    EVENTS_MAX = 64,
    POLL_TIMEOUT_MS = 10,
    NAP_US = 50
};

struct swarm {
    const struct plan *plan;
    struct meter *meter;
    struct peer *peers;
    int epoll_fd;
    uint64_t start_ns;
    uint64_t measure_from_ns;
    uint64_t stop_ns;
};

static uint64_t min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static void receive(struct swarm *swarm)
{
    /* On a schedule the generator does not block, since waking late would count as latency. */
    int timeout_ms = swarm->plan->interval_ns > 0 ? 0 : POLL_TIMEOUT_MS;
    struct epoll_event events[EVENTS_MAX];
    int count = epoll_wait(swarm->epoll_fd, events, EVENTS_MAX, timeout_ms);
    if (count < 0 && errno != EINTR) {
        err(1, "polling");
    }
    if (count == 0 && swarm->plan->shares_core) {
        usleep(NAP_US);
    }
    for (int i = 0; i < count; i++) {
        struct peer *peer = events[i].data.ptr;
        ws_receive(&peer->socket, swarm->plan->protocol->receive, peer);
    }
}

static void join(struct swarm *swarm, uint32_t number)
{
    struct peer *peer = &swarm->peers[number];
    peer_open(peer, swarm->plan, number);
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = peer};
    if (epoll_ctl(swarm->epoll_fd, EPOLL_CTL_ADD, peer->socket.fd, &event) != 0) {
        err(1, "watching a socket");
    }
    for (uint64_t deadline_ns = now_ns() + PATIENCE_NS; !peer->joined; receive(swarm)) {
        if (now_ns() > deadline_ns) {
            errx(1, "peer %u could not join", number);
        }
    }
}

static uint64_t scheduled_ns(const struct swarm *swarm, const struct peer *author, uint64_t index)
{
    const struct plan *plan = swarm->plan;
    return swarm->start_ns + (index * plan->peers + author->number) * plan->interval_ns;
}

/* How many edits the author should have sent by `time_ns`. After the stop no more fall due. */
static uint64_t edits_due(const struct swarm *swarm, const struct peer *author, uint64_t time_ns)
{
    uint64_t round_ns = swarm->plan->interval_ns * swarm->plan->peers;
    if (round_ns == 0) {
        return time_ns < swarm->stop_ns ? UINT64_MAX : author->outbox.sent;
    }
    uint64_t first_ns = scheduled_ns(swarm, author, 0);
    uint64_t until_ns = min(time_ns, swarm->stop_ns);
    return until_ns < first_ns ? 0 : (until_ns - first_ns) / round_ns + 1;
}

/* From the scheduled send rather than the real one, so that a stall counts against every edit that
 * it held back. */
static void note_latencies(struct swarm *swarm, const struct peer *author, uint64_t delivered)
{
    struct meter *meter = swarm->meter;
    for (uint64_t index = author->delivered; index < delivered; index++) {
        uint64_t due_ns = scheduled_ns(swarm, author, index);
        if (due_ns >= swarm->measure_from_ns && due_ns < swarm->stop_ns) {
            meter->latencies_ns[meter->latency_count++] = now_ns() - due_ns;
        }
    }
}

static void settle(struct swarm *swarm, struct peer *author)
{
    if (author->delivered == author->outbox.sent) {
        return;
    }
    uint64_t delivered = swarm->plan->protocol->delivered(swarm->peers, author);
    if (delivered > author->outbox.sent) {
        errx(1, "the server delivered edits that peer %u never sent", author->number);
    }
    if (swarm->plan->interval_ns > 0) {
        note_latencies(swarm, author, delivered);
    }
    author->delivered = delivered;
}

static void step(struct swarm *swarm, uint64_t time_ns)
{
    const struct plan *plan = swarm->plan;
    for (uint32_t i = 0; i < plan->peers; i++) {
        struct peer *peer = &swarm->peers[i];
        settle(swarm, peer);
        uint64_t until = min(peer->delivered + plan->window, edits_due(swarm, peer, time_ns));
        outbox_send(&peer->outbox, &peer->socket, until);
    }
    /* Only after all the sends, so that the encoding overlaps with the server's work. */
    for (uint32_t i = 0; i < plan->peers; i++) {
        outbox_refill(&swarm->peers[i].outbox, plan, i);
    }
    receive(swarm);
}

static void edit_until(struct swarm *swarm, uint64_t end_ns)
{
    for (uint64_t time_ns = now_ns(); time_ns < end_ns; time_ns = now_ns()) {
        step(swarm, time_ns);
    }
}

/* Also sends what a slow server held back past the stop, or the worst latencies would go unseen. */
static void drain(struct swarm *swarm)
{
    for (uint32_t i = 0; i < swarm->plan->peers; i++) {
        const struct peer *peer = &swarm->peers[i];
        while (peer->delivered < edits_due(swarm, peer, swarm->stop_ns)) {
            if (now_ns() > swarm->stop_ns + PATIENCE_NS) {
                errx(1, "some edits did not reach every peer in time");
            }
            step(swarm, swarm->stop_ns);
        }
    }
}

uint64_t swarm_run(const struct plan *plan, struct meter *meter)
{
    struct swarm swarm = {.plan = plan,
                          .meter = meter,
                          .peers = allocate(plan->peers, sizeof *swarm.peers),
                          .epoll_fd = epoll_create1(0)};
    for (uint32_t i = 0; i < plan->peers; i++) {
        join(&swarm, i);
    }
    swarm.start_ns = now_ns();
    swarm.measure_from_ns = swarm.start_ns + plan->warm_up_ns;
    swarm.stop_ns = swarm.measure_from_ns + plan->measure_ns;

    edit_until(&swarm, swarm.measure_from_ns);
    meter->first = meter_read(plan, swarm.peers);
    edit_until(&swarm, swarm.stop_ns);
    meter->last = meter_read(plan, swarm.peers);
    drain(&swarm);

    uint64_t edits = meter_read(plan, swarm.peers).delivered;
    for (uint32_t i = 0; i < plan->peers; i++) {
        peer_close(&swarm.peers[i]);
    }
    free(swarm.peers);
    close(swarm.epoll_fd);
    return edits;
}
