/* Keeps root from leaving files that the server's user cannot read. */
#pragma once

#include "doc/error.h"

/* If root runs this process and `path` is another user's, it becomes that user for good. */
enum vx_code vx_act_as_owner(const char *path, struct vx_error *error);
