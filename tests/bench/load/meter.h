/* The clock and the figures of a run. Times are in nanoseconds on the monotonic clock. */
#ifndef LOAD_METER_H
#define LOAD_METER_H

#include <jansson.h>
#include <stddef.h>
#include <stdint.h>

#include "peer.h"
#include "plan.h"

/* Running totals at one moment. */
struct reading {
    uint64_t time_ns;
    uint64_t generator_cpu_ns;
    uint64_t server_cpu_ns;
    uint64_t delivered;
    uint64_t received_bytes;
};

struct meter {
    struct reading first, last; /* Around the measured span. */
    uint64_t *latencies_ns;     /* Of the edits scheduled in it. */
    size_t latency_count;
};

uint64_t now_ns(void);

void meter_open(struct meter *meter, const struct plan *plan);
void meter_close(struct meter *meter);

struct reading meter_read(const struct plan *plan, const struct peer *peers);

/* Returns a new object of the figures. Sorts the latencies. */
json_t *meter_report(struct meter *meter, const struct plan *plan);

#endif
