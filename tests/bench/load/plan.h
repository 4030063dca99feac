/* What one run of the load generator is to do. */
#ifndef LOAD_PLAN_H
#define LOAD_PLAN_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#define WINDOW_MAX 1024

struct plan {
    const struct protocol *protocol;
    uint16_t port; /* On 127.0.0.1: the generator cannot be aimed at another host. */
    const char *path;
    const char *token;
    int server_pid;
    uint32_t peers;
    /* How many of its edits a peer may have sent that some other peer does not have yet. */
    uint32_t window;
    bool contended;
    /* The peers take turns, one edit each interval. 0 sends as fast as the window allows. */
    uint64_t interval_ns;
    /* Naps between polls. A process that never sleeps waits whole time slices for a shared core. */
    bool shares_core;
    uint64_t warm_up_ns;
    uint64_t measure_ns;
};

/* Exits if `json` is no plan. The plan borrows its strings from `json`. */
struct plan plan_from_json(json_t *json);

#endif
