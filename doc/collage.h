/* Makes a chunk of pieces of others. It moves palette entries, and so is several times faster than
 * a grid, which moves cells and has to find their palette again. */
#pragma once

#include "doc/chunk.h"
#include "doc/transform.h"

/* What vx_grid_overlay takes. `chunk` may be NULL. */
struct vx_piece {
    struct vx_chunk *chunk;
    struct vx_box clip;
    struct vx_motion motion;
};

struct vx_collage {
    struct vx_chunk *base;     /* What the pieces are laid on. May be NULL. */
    struct vx_piece pieces[8]; /* No two land on the same cell. */
    size_t count;
    bool yields; /* They go only where the base has air. */
};

/* False if a chunk has data or an attachment, or if all palettes together might not fit in one. */
bool vx_collage_is_plain(const struct vx_collage *collage);

/* Of a plain collage. The chunk is NULL if it holds nothing. */
enum vx_code vx_collage_make(const struct vx_collage *collage, struct vx_chunk **chunk,
                             struct vx_error *error);
