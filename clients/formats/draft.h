/* A file or folder that is written under a temporary name, and takes its real one in one step. */
#pragma once

#include <limits.h>
#include <stdio.h>

#include "doc/error.h"

/* Zeroed, it can be closed. */
struct vx_draft {
    char target[PATH_MAX];
    char path[PATH_MAX + 64]; /* Empty unless it exists. */
    FILE *stream;             /* NULL for a folder. */
};

/* A file replaces a regular file, also behind a link. A folder replaces only an empty one. */
enum vx_code vx_draft_open(struct vx_draft *draft, const char *target, bool is_folder,
                           struct vx_error *error);

enum vx_code vx_draft_publish(struct vx_draft *draft, struct vx_error *error);

/* Removes it, unless it has been published. */
void vx_draft_close(struct vx_draft *draft);
