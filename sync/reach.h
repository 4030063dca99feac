/* Which areas a command, as applied, concerns. */
#pragma once

#include "doc/area.h"

/* A box of the world that meets every area which holds a chunk that the command writes. It is empty
 * if the command concerns all peers. `places` has the layers where they then were; without it, the
 * box is up to a chunk wider, and stale boxes concern all. */
struct vx_box vx_reach_of(const struct vx_value *command, const struct vx_doc *places);

/* Whether the command, or one of its effects, moves a layer. */
bool vx_moves_layer(const struct vx_value *command);

/* Whether two versions have the same voxel layers at the same positions. */
bool vx_same_places(const struct vx_doc *a, const struct vx_doc *b);
