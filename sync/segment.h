/* A run of revisions, encoded once for all the peers that get it. Each fits in a frame. */
#pragma once

#include "doc/area.h"
#include "doc/store.h"
#include "sync/spelling.h"

/* What a peer gets of each revision: as applied, or with these flags. */
enum vx_diet {
    VX_AS_APPLIED,
    VX_WITH_EFFECTS = 1,
    VX_WITHOUT_VOXELS = 2,
    VX_BY_AREA = 4, /* Never with the one before. */
    VX_DIETS = 6,
};

/* Entries as one kind of peer gets them; in JSON, with commas between them. With VX_BY_AREA they
 * are in pieces, for vx_put_view to choose from. */
struct vx_view {
    struct vx_buf bytes;
    uint32_t count;
    bool made;
    bool has_moves; /* Only known with VX_BY_AREA. */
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

/* NULL if memory ran out. `places` has the layers where they were throughout, or is NULL. */
const struct vx_view *vx_segment_view(struct vx_segment *segment, enum vx_diet diet,
                                      enum vx_spelling spelling, const struct vx_doc *places);

/* Appends what concerns `area` of a view for it, behind `*count` entries, and counts them. It takes
 * at most one byte more than the view. */
void vx_put_view(struct vx_buf *out, const struct vx_view *view, const struct vx_area *area,
                 enum vx_spelling spelling, size_t *count);

static inline struct vx_str vx_segment_entries(const struct vx_segment *segment)
{
    return vx_buf_str(&segment->views[VX_AS_APPLIED][VX_MSGPACK].bytes);
}
