/* The setting in which a command or a read runs: where stubs are loaded from, how long it may
 * take, and where its error goes.
 *
 * On the event loop the budget is small and the disk is out of reach. Work that needs more gives
 * VX_SLOW, having changed nothing, and is run again on a worker with VX_UNLIMITED.
 */
#pragma once

#include "doc/buf.h"
#include "doc/part.h"

#define VX_UNLIMITED INT64_MAX

/* Rough costs, in nanoseconds. */
enum {
    VX_COST_VALUE = 20,   /* Reading or writing a small value. */
    VX_COST_LOOKUP = 100, /* Finding a leaf, or writing one cell. */
    VX_COST_PART = 1000,  /* Copying a chunk or a node. */
    VX_COST_GRID = 8000,  /* A pass over all cells of a chunk. */
    VX_COST_ZLIB = 60000, /* Compressing a chunk. */
};

struct vx_work;

/* What the parts of one document need from outside. Any thread may call it. */
struct vx_source {
    /* Gives a reference to the part that `stub` stands for. */
    enum vx_code (*load)(struct vx_source *source, struct vx_part *stub, struct vx_work *work,
                         struct vx_part **part);
    /* Gives `bytes` as a zlib stream, or NULL if memory ran out. */
    struct vx_record *(*deflate)(struct vx_str bytes);
    /* The reverse, for a stream or its base64 that a peer has sent. It appends up to `limit` bytes.
     */
    enum vx_code (*inflate)(struct vx_str stream, bool is_base64, size_t limit, struct vx_buf *out,
                            struct vx_error *error);
    /* Gives the parts of a tree their stubs. After a failure the document must be closed. */
    enum vx_code (*spill)(struct vx_source *source, struct vx_part *tree, struct vx_error *error);
};

struct vx_work {
    struct vx_source *source;
    int64_t budget_ns;
    struct vx_error *error;
    uint64_t grown_bytes; /* Of the parts that it has added to the document. */
    uint64_t touched_chunks;
    const atomic_bool *cancelled; /* If set, nobody waits for the result any more. May be NULL. */
    /* What it makes goes to disk as it grows, so that it may be larger than memory. */
    bool spills, save_failed;
    uint64_t spilled_bytes; /* `grown_bytes` when it last did. */
    bool is_staging; /* The nodes that it loads are soon outdated, and stay out of the cache. */
};

static inline struct vx_work vx_blocking_work(struct vx_source *source, struct vx_error *error)
{
    return (struct vx_work){.source = source, .budget_ns = VX_UNLIMITED, .error = error};
}

/* What the work counts towards the next checkpoint: its memory, and the time that it takes again.
 */
static inline uint64_t vx_work_weight(const struct vx_work *work)
{
    return work->grown_bytes + 256 * work->touched_chunks;
}

static inline bool vx_may_block(const struct vx_work *work)
{
    return work->budget_ns == VX_UNLIMITED;
}

static inline enum vx_code vx_spend(struct vx_work *work, size_t cost_ns)
{
    if (vx_may_block(work))
        return work->cancelled && atomic_load_explicit(work->cancelled, memory_order_relaxed)
                   ? vx_fail(work->error, VX_BUSY, "the request was abandoned")
                   : VX_OK;
    work->budget_ns -= (int64_t)cost_ns;
    return work->budget_ns < 0 ? VX_SLOW : VX_OK;
}

/* Gives a reference to `part` itself or, for a stub, to what it stands for. NULL stays NULL. */
static inline enum vx_code vx_load(struct vx_part *part, struct vx_work *work,
                                   struct vx_part **loaded)
{
    *loaded = NULL;
    if (part && part->is_stub)
        return work->source->load(work->source, part, work, loaded);
    *loaded = vx_retain(part);
    return VX_OK;
}

/* The same for a part that must be of `kind`. */
static inline enum vx_code vx_load_as(struct vx_part *part, enum vx_kind kind, struct vx_work *work,
                                      struct vx_part **loaded)
{
    *loaded = NULL;
    if (part && part->kind != kind)
        return vx_fail(work->error, VX_STORAGE, "a region file points to the wrong kind of record");
    return vx_load(part, work, loaded);
}
