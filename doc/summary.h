/* Works out parts' summaries and keeps them, so that each costs only what has changed since. */
#pragma once

#include "doc/work.h"

/* Of any part, or of NULL. It never needs the disk. */
enum vx_code vx_summarize(struct vx_part *part, struct vx_work *work, struct vx_summary *summary);

/* Of the leaves of a tree that lie in a box of keys. */
enum vx_code vx_summarize_box(struct vx_part *root, struct vx_box keys, struct vx_work *work,
                              struct vx_summary *summary);

/* Keeps a summary that is known from elsewhere. */
void vx_remember_summary(struct vx_part *part, const struct vx_summary *summary);

/* Whether two parts, or NULLs, have the same content. */
enum vx_code vx_same_content(struct vx_part *a, struct vx_part *b, struct vx_work *work,
                             bool *same);
