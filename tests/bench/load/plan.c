#include "plan.h"

#include <err.h>
#include <string.h>

#include "protocol.h"

static const struct protocol *find_protocol(const char *name)
{
    static const struct protocol *const protocols[] = {&voxsync_protocol, &nats_protocol,
                                                       &hocuspocus_protocol, NULL};
    for (const struct protocol *const *protocol = protocols; *protocol; protocol++) {
        if (strcmp((*protocol)->name, name) == 0) {
            return *protocol;
        }
    }
    errx(2, "plan: unknown protocol %s", name);
}

static uint32_t in_range(const char *field, int value, int min, int max)
{
    if (value < min || value > max) {
        errx(2, "plan: %s must be from %d to %d", field, min, max);
    }
    return (uint32_t)value;
}

struct plan plan_from_json(json_t *json)
{
    struct plan plan = {.path = "/", .token = ""};
    const char *protocol = NULL;
    struct {
        int port, peers, window, contended, interval_us, shares_core, warm_up_ms, measure_ms;
    } given = {0};
    json_error_t error;
    if (json_unpack_ex(json, &error, JSON_STRICT, "{ss si s?s s?s si si si s?b s?i s?b si si}",
                       "protocol", &protocol, "port", &given.port, "path", &plan.path, "token",
                       &plan.token, "serverPid", &plan.server_pid, "peers", &given.peers, "window",
                       &given.window, "contended", &given.contended, "intervalUs",
                       &given.interval_us, "sharesCore", &given.shares_core, "warmUpMs",
                       &given.warm_up_ms, "measureMs", &given.measure_ms) != 0) {
        errx(2, "plan: %s", error.text);
    }
    plan.protocol = find_protocol(protocol);
    plan.port = (uint16_t)in_range("port", given.port, 1, UINT16_MAX);
    plan.peers = in_range("peers", given.peers, 2, UINT16_MAX);
    plan.window = in_range("window", given.window, 1, WINDOW_MAX);
    plan.contended = given.contended != 0;
    plan.interval_ns = in_range("intervalUs", given.interval_us, 0, 1000000) * UINT64_C(1000);
    plan.shares_core = given.shares_core != 0;
    plan.warm_up_ns = in_range("warmUpMs", given.warm_up_ms, 0, 600000) * UINT64_C(1000000);
    plan.measure_ns = in_range("measureMs", given.measure_ms, 1, 600000) * UINT64_C(1000000);
    return plan;
}
