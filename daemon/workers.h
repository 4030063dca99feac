/* Threads that run jobs in the order given, and hand each back to the loop. */
#pragma once

#include <uv.h>

#include "sync/host.h"

#define VX_MAX_WORKERS 16

struct vx_workers {
    uv_async_t finished;
    uv_mutex_t mutex;
    struct vx_idler *idlers; /* The one that has waited least comes first. */
    struct vx_job *queued, *done;
    bool stopping;
    unsigned count;
    uv_thread_t threads[VX_MAX_WORKERS];
};

/* End them with vx_workers_stop, after a failure too. */
enum vx_code vx_workers_start(struct vx_workers *workers, uv_loop_t *loop, unsigned count,
                              struct vx_error *error);

void vx_workers_add(struct vx_workers *workers, struct vx_job *job);

/* No job may be left. The loop must run once more before `workers` goes. Also takes zeroed ones. */
void vx_workers_stop(struct vx_workers *workers);
