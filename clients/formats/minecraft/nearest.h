/* Finds the block of the game that stands for a block of a document. */
#pragma once

#include "doc/value.h"
#include "formats/minecraft/state.h"

/* `definition` may be NULL. The state borrows from it and from `text`. */
void vx_state_of_block(const struct vx_value *definition, struct vx_buf *text,
                       struct vx_state *state);
