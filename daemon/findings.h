/* What fsck has found and done, and the two steps that find and do it. */
#pragma once

#include "storage/audit.h"

struct vx_finding {
    char document[VX_MAX_DOC_NAME_BYTES + 1]; /* Empty if it concerns all. */
    char *file;
    struct vx_error what;
};

/* Adds a struct vx_finding to `findings`, unless it repeats the last. */
__attribute__((format(printf, 4, 5))) void vx_add_finding(struct vx_buf *findings,
                                                          const char *document, const char *file,
                                                          const char *format, ...);
void vx_findings_free(struct vx_buf *findings);

/* check.c. If the index itself fails, `is_index_sound` is cleared, and no more is checked. */
enum vx_code vx_check_folder(struct vx_store *store, struct vx_buf *problems, bool *is_index_sound,
                             struct vx_error *error);

/* check.c: makes the version at `revision` from the checkpoint `base`, which is NULL for the empty
 * version, and the log. The caller releases `*doc`, after a failure too. */
enum vx_code vx_replay_from(struct vx_audit *audit, const struct vx_audited_root *base,
                            uint64_t revision, struct vx_doc **doc, struct vx_error *error);

/* check.c: sets `differs` if the root record can be read and has another digest than `doc`. */
enum vx_code vx_compare_root(struct vx_audit *audit, const struct vx_audited_root *root,
                             const struct vx_doc *doc, bool *differs, struct vx_error *error);

struct vx_repairs {
    struct vx_buf done, impossible; /* Findings. */
    struct vx_path kept;            /* Empty if nothing was replaced. */
};

/* repair.c: takes the folder's lock. */
enum vx_code vx_repair_folder(const char *data, struct vx_repairs *repairs, struct vx_error *error);
