/* The hub's host on this machine: real threads, the clock, and tokens. */
#pragma once

#include "daemon/secret.h"
#include "daemon/workers.h"

struct vx_real_host {
    struct vx_host host;
    struct vx_secrets secrets;
    struct vx_workers workers, committer;
};

/* End it with vx_host_stop, after a failure too. */
enum vx_code vx_host_start(struct vx_real_host *host, uv_loop_t *loop, const char *folder,
                           struct vx_error *error);

void vx_host_stop(struct vx_real_host *host);

int64_t vx_clock_ms(void);
uint64_t vx_random_number(void);
