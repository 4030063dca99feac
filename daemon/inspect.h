/* voxsyncd inspect: describes a data folder or a region file. */
#pragma once

#include "daemon/settings.h"

enum vx_code vx_inspect(const struct vx_settings *settings, struct vx_error *error);
