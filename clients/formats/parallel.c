#include "formats/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/param.h>

struct crew {
    vx_piece_fn *work;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_bool failed;
};

struct hand {
    struct crew *crew;
    unsigned number;
    pthread_t thread;
    size_t piece; /* Its last. */
    enum vx_code code;
    struct vx_error error;
};

static void *work_on(void *any)
{
    struct hand *hand = any;
    struct crew *crew = hand->crew;
    while (!crew->failed && (hand->piece = crew->next++) < crew->count) {
        hand->code = crew->work(crew->context, hand->piece, hand->number, &hand->error);
        if (hand->code != VX_OK)
            crew->failed = true;
    }
    return NULL;
}

enum vx_code vx_in_parallel(size_t count, vx_piece_fn *work, void *context, struct vx_error *error)
{
    cpu_set_t cores;
    size_t wanted = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
    struct crew crew = {.work = work, .context = context, .count = count};
    struct hand hands[VX_MAX_THREADS] = {{.crew = &crew}};
    unsigned started = 1;
    for (; started < MIN(MIN(wanted, count), VX_MAX_THREADS); started++) {
        hands[started] = (struct hand){.crew = &crew, .number = started};
        if (pthread_create(&hands[started].thread, NULL, work_on, &hands[started]) != 0)
            break;
    }
    work_on(&hands[0]);
    const struct hand *first = &hands[0];
    for (const struct hand *hand = hands + 1; hand < hands + started; hand++) {
        pthread_join(hand->thread, NULL);
        if (hand->code != VX_OK && (first->code == VX_OK || hand->piece < first->piece))
            first = hand;
    }
    if (first->code != VX_OK)
        *error = first->error;
    return first->code;
}
