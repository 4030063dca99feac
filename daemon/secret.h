/* The key that signs tokens: VOXSYNC_SECRET, or else the text in the data folder's file `secret`,
 * which is made at its first use. */
#pragma once

#include "doc/error.h"

struct vx_secret {
    char text[1024];
};

enum vx_code vx_secret_load(const char *folder, struct vx_secret *secret, struct vx_error *error);
