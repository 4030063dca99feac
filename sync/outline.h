/* The index of the log. Each pack of old revisions says who wrote in it and where, so that a search
 * opens only the packs that may have what it looks for.
 *
 * An outline is the MessagePack array [[peer, ...], the 6 numbers of the box around the plain
 * cells, the 6 of the box around all other footprints, [[handle, the 6 numbers of such a box],
 * ...]]. The first two boxes are in the world; the others are less their layer's shift. Two Bloom
 * filters hold the plain cells: by their chunk of the world, and by layer and position less the
 * shift.
 */
#pragma once

#include "sync/entry.h"

#define VX_PACK_REVISIONS 4096

/* Packs the rows after `*packed` while a whole pack lies before `last`, and moves `*packed` on.
 * Blocks. */
enum vx_code vx_pack_log(struct vx_stored *stored, uint64_t *packed, uint64_t last,
                         struct vx_work *work);

/* Cells of a layer, by their positions less the layer's shift, which moves do not change. */
struct vx_spot {
    uint32_t handle;
    struct vx_box box;
};

/* Widens the spot of the footprint's layer to take it in, or adds one. */
enum vx_code vx_spots_cover(struct vx_buf *spots, const struct vx_footprint *print,
                            struct vx_error *error);

/* What a search looks for. A revision must meet each condition that is given. */
struct vx_search {
    const struct vx_buf *peers; /* Their numbers as uint64_t, sorted. */
    const struct vx_box *box;
    const struct vx_buf *spots; /* Of struct vx_spot. One is enough. */
    bool takes_either;          /* Being by one of the peers, or else in the place. */
    struct vx_arena arena;
    struct vx_error *error;
};

/* The filter that it needs of each pack. */
enum vx_filter vx_search_filter(const struct vx_search *search);

enum vx_code vx_search_pack(struct vx_search *search, const struct vx_pack *pack, bool *may_hold);

/* A vx_entry_test for a struct vx_search. It takes a footprint's whole box as written. */
enum vx_code vx_search_entry(void *context, const struct vx_entry *entry);

/* The numbers of a user's peers, added to those in `peers` and sorted with them. Blocks. */
enum vx_code vx_add_user(struct vx_stored *stored, struct vx_str user, struct vx_buf *peers,
                         struct vx_error *error);
