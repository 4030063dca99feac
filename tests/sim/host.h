/* A host without threads or a clock: jobs run, and finish, when and in the order that chance says.
 */
#pragma once

#include "support/random.h"
#include "sync/server.h"

struct connection {
    struct vx_session *session; /* NULL while it is closed. */
    bool woken;
};

struct host {
    struct vx_host host;
    struct random *random;
    int64_t now_ms;
    struct vx_buf jobs; /* Of struct pending. */
};

/* A token is the name of an admin, and then @ and a time if it expires. */
struct host host_new(struct random *random);
void host_free(struct host *host);
/* Runs one job, or finishes one that has run. False if there is none. */
bool host_step(struct host *host);
/* Runs jobs until there are none. */
void host_drain(struct host *host, struct vx_hub *hub);
