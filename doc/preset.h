/* What a document can start with. */
#pragma once

#include "doc/buf.h"
#include "doc/value.h"

/* Writes the commands of the preset that the optional field `preset` names, as an array. */
enum vx_code vx_put_preset(struct vx_buf *out, const struct vx_value *params,
                           struct vx_error *error);
