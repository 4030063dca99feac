#include "storage/cache.h"

#include <stdlib.h>

/* An address holds a checksum, which is as good as a hash once the offset is mixed in. */
#define HASH_FUNCTION(key, size, hash)                                                             \
    ((hash) = ((const struct vx_address *)(key))->checksum +                                       \
              ((const struct vx_address *)(key))->offset)
#include <uthash.h>
#include <utlist.h>

#include "doc/tree.h"

struct vx_cached {
    UT_hash_handle hh;
    struct vx_address address;
    struct vx_cached *prev, *next;
    struct vx_shelf *shelf;
    struct vx_part *part;
    size_t bytes;
};

void vx_cache_init(struct vx_cache *cache, size_t budget_bytes)
{
    *cache = (struct vx_cache){.mutex = PTHREAD_MUTEX_INITIALIZER, .budget_bytes = budget_bytes};
}

struct vx_part *vx_cache_get(struct vx_cache *cache, struct vx_shelf *shelf,
                             struct vx_address address)
{
    struct vx_cached *entry = NULL;
    struct vx_part *part = NULL;
    pthread_mutex_lock(&cache->mutex);
    HASH_FIND(hh, shelf->by_address, &address, sizeof address, entry);
    if (entry) {
        DL_DELETE(cache->by_use, entry);
        DL_APPEND(cache->by_use, entry);
        part = vx_retain(entry->part);
        cache->hits++;
    }
    pthread_mutex_unlock(&cache->mutex);
    return part;
}

static void evict(struct vx_cache *cache, struct vx_cached *entry)
{
    HASH_DEL(entry->shelf->by_address, entry);
    DL_DELETE(cache->by_use, entry);
    cache->bytes -= entry->bytes;
    vx_release(entry->part);
    free(entry);
}

static size_t bytes_of(const struct vx_part *part)
{
    size_t bytes = sizeof(struct vx_cached) + sizeof(struct vx_stub) + vx_part_bytes(part);
    for (unsigned slot = 0; part->kind == VX_NODE && slot < VX_NODE_SLOTS; slot++)
        bytes += ((const struct vx_node *)part)->children[slot] ? sizeof(struct vx_stub) : 0;
    return bytes;
}

void vx_cache_put(struct vx_cache *cache, struct vx_shelf *shelf, struct vx_address address,
                  struct vx_part *part)
{
    struct vx_cached *entry = malloc(sizeof *entry), *known = NULL;
    if (!entry)
        return;
    *entry = (struct vx_cached){.address = address, .shelf = shelf, .bytes = bytes_of(part)};
    pthread_mutex_lock(&cache->mutex);
    HASH_FIND(hh, shelf->by_address, &address, sizeof address, known);
    if (!known)
        HASH_ADD(hh, shelf->by_address, address, sizeof address, entry);
    if (entry->hh.tbl) {
        entry->part = vx_retain(part);
        DL_APPEND(cache->by_use, entry);
        cache->bytes += entry->bytes;
    } else {
        free(entry);
    }
    while (cache->bytes > cache->budget_bytes && cache->by_use)
        evict(cache, cache->by_use);
    pthread_mutex_unlock(&cache->mutex);
}

void vx_cache_clear(struct vx_cache *cache, struct vx_shelf *shelf)
{
    pthread_mutex_lock(&cache->mutex);
    struct vx_cached *entry = NULL, *next = NULL;
    HASH_ITER(hh, shelf->by_address, entry, next)
        evict(cache, entry);
    pthread_mutex_unlock(&cache->mutex);
}
