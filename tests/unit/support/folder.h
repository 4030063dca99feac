/* A scratch data folder. It lies in memory where the system allows, since a test cannot tell
 * whether a sync reached the disk, and would only wait for it. */
#pragma once

#include "storage/files.h"

struct vx_path folder_new(void);
void folder_remove(const struct vx_path *folder);
