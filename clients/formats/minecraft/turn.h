/* Bakes a voxel's transform into the properties of its block state. */
#pragma once

#include "formats/minecraft/state.h"

/* What the game cannot turn, such as a torch put upside down, stays as it is. */
void vx_state_turn(struct vx_state *state, unsigned transform);
