/* Ranks: strings that order layers, with room for another between any two. */
#pragma once

#include "doc/fields.h"

#define VX_MAX_RANK_BYTES 1024

enum vx_code vx_get_rank(const struct vx_value *map, enum vx_presence presence, struct vx_str *rank,
                         struct vx_error *error);

/* Makes a rank in `space` that is above `low` and below `high`. Either may be empty, for no bound.
 * If the two are equal, so is the result. */
enum vx_code vx_rank_between(struct vx_str low, struct vx_str high, char space[VX_MAX_RANK_BYTES],
                             struct vx_str *rank, struct vx_error *error);
