/* voxsyncd fsck: checks a data folder, and repairs it if asked. */
#pragma once

#include "daemon/settings.h"

/* Prints what it finds. Damage that is left is a failure. */
enum vx_code vx_fsck(const struct vx_settings *settings, struct vx_error *error);
