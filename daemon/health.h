/* Whether the server can keep what it is given. A thread of its own tries the disk, so that trouble
 * shows, and is seen to pass, though nobody writes. */
#pragma once

#include "daemon/settings.h"
#include "daemon/workers.h"
#include "storage/figures.h"

enum vx_condition {
    VX_HEALTHY,
    VX_DISK_FULL,
    VX_DISK_FAILING,
    VX_DISK_STALLED,
    VX_DRAINING,
};

struct vx_health {
    struct vx_job trial;
    struct vx_workers worker;
    struct vx_store *store;
    const struct vx_settings *settings;
    bool is_draining, is_trying;
    uint64_t tried_ns; /* When the last trial began, */
    uint64_t commits;  /* and how many there had been. */
    bool must_write;   /* The trial's own. */
    atomic_int_fast64_t free_bytes;
    enum vx_condition logged;
};

/* End it with vx_health_stop, after a failure too. */
enum vx_code vx_health_start(struct vx_health *health, uv_loop_t *loop, struct vx_store *store,
                             const struct vx_settings *settings, struct vx_error *error);

/* Call it about once a second. */
void vx_health_tick(struct vx_health *health);

/* Never waits. `cause` is for admins alone, as it may name files. */
enum vx_condition vx_health_judge(struct vx_health *health, struct vx_error *cause);

/* As /healthz spells it, such as "disk-full". */
const char *vx_condition_name(enum vx_condition condition);

/* Comes before the store is closed. Also takes a zeroed one. */
void vx_health_stop(struct vx_health *health);
