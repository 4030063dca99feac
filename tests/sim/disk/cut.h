/* What a power cut leaves of a trace. */
#pragma once

#include "drive.h"
#include "support/random.h"

struct cut {
    const struct trace *trace;
    size_t moment; /* So many events have happened. */
    /* Keeps, drops or tears each change that is not synced. Without it, all are dropped. */
    struct random *random;
    enum sync_kind ignored; /* These syncs do nothing. */
};

/* Makes a new folder with what is left. The drive must not be mounted. */
struct vx_path cut_power(const struct cut *cut);
