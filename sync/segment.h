/* A run of revisions, encoded once for all the peers that get it. Each fits in a frame. */
#pragma once

#include "doc/store.h"
#include "sync/spelling.h"

/* What a peer gets of each revision: as applied, or with these flags. */
enum vx_diet {
    VX_AS_APPLIED,
    VX_WITH_EFFECTS = 1,
    VX_WITHOUT_VOXELS = 2,
    VX_DIETS = 4,
};

/* Entries as one kind of peer gets them; in JSON, with commas between them. */
struct vx_view {
    struct vx_buf bytes;
    uint32_t count;
    bool made;
};

struct vx_segment {
    struct vx_segment *prev, *next;
    uint64_t after, last;  /* It holds the revisions above `after`. */
    uint64_t batch;        /* It may be sent once this one is settled. */
    bool is_notable;       /* It is one revision, which may leave a peer awaiting chunks. */
    struct vx_buf effects; /* Of that revision ("doc/change.h"). */
    struct vx_view views[VX_DIETS][2]; /* By spelling. */
};

/* The revisions of `row` that lie above `after`. */
enum vx_code vx_segment_new(const struct vx_log_row *row, uint64_t after,
                            struct vx_segment **segment, struct vx_error *error);

void vx_segment_free(struct vx_segment *segment);
void vx_segments_free(struct vx_segment **list);

/* NULL if memory ran out. */
const struct vx_view *vx_segment_view(struct vx_segment *segment, enum vx_diet diet,
                                      enum vx_spelling spelling);

static inline struct vx_str vx_segment_entries(const struct vx_segment *segment)
{
    return vx_buf_str(&segment->views[VX_AS_APPLIED][VX_MSGPACK].bytes);
}
