/* Damage to a file that a script has made, beneath what its values can spell. */
#pragma once

#include "script.h"

/* Whether the cue is {poke: [offset, byte, ...]} or {cut: size}, and has been done to `file`. An
 * offset counts around the file, so that a negative one is from its end. */
bool damage_file(struct vx_buf *file, const struct cue *cue);
