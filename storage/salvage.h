/* Puts damaged records back as they were, and keeps a copy of each file before it is changed. */
#pragma once

#include "storage/audit.h"

struct vx_salvage {
    const char *data;    /* The data folder. */
    struct vx_path kept; /* The folder of the copies; empty until there is one. */
    /* Is told of each record that is back, and from where. */
    void (*tell)(void *context, const struct vx_audit *audit, struct vx_address address,
                 const char *origin);
    void *context;
    struct vx_error *error;
};

/* From what is left of them in their own files. */
enum vx_code vx_salvage_in_place(struct vx_salvage *salvage, struct vx_audit *audit);

/* From equal records in any version of any document. */
enum vx_code vx_salvage_from_twins(struct vx_salvage *salvage, struct vx_audit *audit);

/* Saves `doc`, and makes it the checkpoint in place of `root`. */
enum vx_code vx_salvage_root(struct vx_salvage *salvage, struct vx_audit *audit,
                             struct vx_audited_root *root, struct vx_doc *doc);
