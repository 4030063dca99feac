#include "meter.h"

#include <err.h>
#include <stdlib.h>
#include <time.h>

#include "allocate.h"

static uint64_t read_clock_ns(clockid_t clock)
{
    struct timespec time;
    if (clock_gettime(clock, &time) != 0) {
        err(1, "reading a clock");
    }
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t now_ns(void)
{
    return read_clock_ns(CLOCK_MONOTONIC);
}

void meter_open(struct meter *meter, const struct plan *plan)
{
    size_t scheduled = plan->interval_ns > 0 ? plan->measure_ns / plan->interval_ns : 0;
    *meter = (struct meter){.latencies_ns = allocate(scheduled + 1, sizeof *meter->latencies_ns)};
}

void meter_close(struct meter *meter)
{
    free(meter->latencies_ns);
}

struct reading meter_read(const struct plan *plan, const struct peer *peers)
{
    clockid_t server_clock = 0;
    if (clock_getcpuclockid(plan->server_pid, &server_clock) != 0) {
        errx(1, "the server's process is gone");
    }
    struct reading reading = {.time_ns = now_ns(),
                              .generator_cpu_ns = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID),
                              .server_cpu_ns = read_clock_ns(server_clock)};
    for (uint32_t i = 0; i < plan->peers; i++) {
        reading.delivered += peers[i].delivered;
        reading.received_bytes += peers[i].socket.received_bytes;
    }
    return reading;
}

static int compare_latencies(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static json_t *percentile_ms(const struct meter *meter, size_t percent)
{
    if (meter->latency_count == 0) {
        return NULL;
    }
    size_t rank = meter->latency_count * percent / 100;
    return json_real((double)meter->latencies_ns[rank] / 1e6);
}

json_t *meter_report(struct meter *meter, const struct plan *plan)
{
    const struct reading *first = &meter->first;
    const struct reading *last = &meter->last;
    if (last->delivered == first->delivered) {
        errx(1, "no edit was delivered in the measured time");
    }
    double span_ns = (double)(last->time_ns - first->time_ns);
    double edits = (double)(last->delivered - first->delivered);
    double bytes = (double)(last->received_bytes - first->received_bytes);
    double generator_ns = (double)(last->generator_cpu_ns - first->generator_cpu_ns);
    double server_ns = (double)(last->server_cpu_ns - first->server_cpu_ns);
    qsort(meter->latencies_ns, meter->latency_count, sizeof *meter->latencies_ns,
          compare_latencies);
    return json_pack("{sf sf sf sf so* so*}", "editsPerSecond", edits / span_ns * 1e9,
                     "bytesPerDelivery", bytes / edits / (plan->peers - 1), "generatorCpu",
                     generator_ns / span_ns, "serverCpu", server_ns / span_ns, "p50Ms",
                     percentile_ms(meter, 50), "p99Ms", percentile_ms(meter, 99));
}
