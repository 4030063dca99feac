/* Has a running server read its secrets anew at SIGHUP, off the loop. */
#pragma once

#include "daemon/host.h"
#include "daemon/reload.h"
#include "sync/server.h"

struct vx_rekey {
    struct vx_job job;
    struct vx_reload reload;
    struct vx_real_host *host;
    struct vx_hub *hub;
    const char *folder, *url;
    bool is_busy, is_due;

    /* These are the job's while it `is_busy`. */
    struct vx_secrets loaded;
    bool has_loaded;
    enum vx_code code;
    struct vx_error error;
};

/* Writes the client file, as each change of the secret will. `folder` and `url` must last. */
enum vx_code vx_rekey_start(struct vx_rekey *rekey, struct vx_real_host *host, struct vx_hub *hub,
                            const char *folder, const char *url, struct vx_error *error);
