/* What an open store tells of itself, for monitoring. */
#pragma once

#include "doc/store.h"

enum {
    VX_BUCKETS = 17
};

/* The longest time that a bucket of a histogram takes. */
extern const uint64_t vx_bucket_bounds_us[VX_BUCKETS];

struct vx_histogram {
    uint64_t buckets[VX_BUCKETS]; /* A time is in the first that takes it, or in none. */
    uint64_t count, sum_us;
};

struct vx_storage_figures {
    uint64_t docs; /* That are not deleted. */
    struct vx_histogram commits, checkpoints;
    uint64_t cache_bytes, cache_budget_bytes, cache_hits, cache_misses;
    struct vx_error failure; /* Of a write, until vx_storage_try_disk succeeds. Else VX_OK. */
};

/* Never waits for the disk. */
void vx_storage_measure(struct vx_store *store, struct vx_storage_figures *figures);

/* Makes a durable write that changes nothing, and one more wherever a save has failed. The outcome
 * shows in the figures. It takes as long as the disk does, and one thread at a time may call it. */
void vx_storage_try_disk(struct vx_store *store);
