/* A document is a tree of reference-counted parts, which versions of it share.
 *
 * A part with several owners never changes, so any thread may read it. Whoever holds the only
 * reference, by way of parts that are each held only once, may change it after vx_part_touch.
 * A stub stands in for a part that is on disk.
 */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

#include "doc/geometry.h"
#include "doc/str.h"

/* Region files store these numbers. */
enum vx_kind {
    VX_CHUNK = 1,
    VX_NODE = 2,
    VX_RECORD = 3,
};

/* What is known of a part and all below it without reading them. */
struct vx_summary {
    uint64_t hash;
    uint64_t voxels;
    uint64_t leaves;
    struct vx_box bounds; /* Of the voxels: from a chunk's origin, else from the layer's. */
    struct vx_box keys;   /* Of the leaves below a node. */
};

struct vx_part {
    atomic_uint refs;
    uint8_t kind;
    bool is_stub;
    uint8_t height;         /* A node spans 4^height keys on each axis; a leaf has 0. */
    atomic_uchar summed;    /* How far `summary` is filled in; see summary.c. */
    struct vx_point origin; /* A node's lowest key. */
    struct vx_summary summary;
    _Atomic(struct vx_part *) saved; /* The stub for this content, once it is on disk. */
};

/* Where a part lies in its document's storage, and the checksum that it must have. */
struct vx_address {
    uint32_t file, offset, size, checksum;
};

struct vx_stub {
    struct vx_part part;
    struct vx_address address;
};

/* Bytes that never change: a layer's fields, a voxel's data, a compressed chunk. */
struct vx_record {
    struct vx_part part;
    size_t size;
    char bytes[];
};

/* Each of these gives a part with one reference, or NULL if memory ran out. */
void *vx_part_new(enum vx_kind kind, size_t size);
struct vx_record *vx_record_new(struct vx_str bytes);
/* `like` gives the kind, the place and the summary. */
struct vx_part *vx_stub_new(const struct vx_part *like, const struct vx_summary *summary,
                            struct vx_address address);

/* These two take any kind of part, or NULL. */
static inline void *vx_retain(void *part)
{
    if (part)
        atomic_fetch_add_explicit(&((struct vx_part *)part)->refs, 1, memory_order_relaxed);
    return part;
}

void vx_release(void *any);

static inline bool vx_part_is_owned(const struct vx_part *part)
{
    return !part->is_stub && atomic_load_explicit(&part->refs, memory_order_acquire) == 1;
}

/* Forgets what was worked out from an owned part's content, which is about to change. */
static inline void vx_part_touch(struct vx_part *part)
{
    atomic_store_explicit(&part->summed, 0, memory_order_relaxed);
    if (atomic_load_explicit(&part->saved, memory_order_relaxed))
        vx_release(atomic_exchange(&part->saved, NULL));
}

/* The stub that stands for `part`, which may be itself, or NULL if it is not on disk. Borrowed. */
static inline struct vx_part *vx_part_saved(struct vx_part *part)
{
    return !part || part->is_stub ? part : atomic_load(&part->saved);
}

static inline struct vx_address vx_address_of(const struct vx_part *stub)
{
    return ((const struct vx_stub *)stub)->address;
}

/* Whether two parts, or NULLs, are known to have the same content: they are one, or their
 * summaries have been worked out and agree. It is in summary.c. */
bool vx_part_same(struct vx_part *a, struct vx_part *b);

/* The memory that a part takes without the parts below it. */
size_t vx_part_bytes(const struct vx_part *part);

static inline struct vx_str vx_record_str(const struct vx_record *record)
{
    return (struct vx_str){record->bytes, record->size};
}
