/* Keeps the parts that were last read or saved, under one budget for all documents. Any thread may
 * call it. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "doc/part.h"

struct vx_cache {
    pthread_mutex_t mutex;
    size_t bytes, budget_bytes;
    uint64_t hits;
    atomic_uint_fast64_t misses; /* Counted by whoever then loads the part. */
    struct vx_cached *by_use;    /* The least recently used first. */
};

/* One document's entries. Zeroed, it has none. */
struct vx_shelf {
    struct vx_cached *by_address;
};

void vx_cache_init(struct vx_cache *cache, size_t budget_bytes);

/* Gives a reference to the part, or NULL. */
struct vx_part *vx_cache_get(struct vx_cache *cache, struct vx_shelf *shelf,
                             struct vx_address address);

/* Retains `part`, whose children must be stubs. Without the memory for it, it does nothing. */
void vx_cache_put(struct vx_cache *cache, struct vx_shelf *shelf, struct vx_address address,
                  struct vx_part *part);

void vx_cache_clear(struct vx_cache *cache, struct vx_shelf *shelf);
