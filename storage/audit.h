/* Reads every record that a document's checkpoints reach, and notes which of them are sound. */
#pragma once

#include <uthash.h>

#include "storage/folder.h"

#define VX_AUDIT_CACHE_BYTES (64 << 20)

struct vx_audited {
    UT_hash_handle hh;
    struct vx_address address;
    uint8_t kind;
    bool is_whole;           /* It and all below it are sound. */
    uint64_t summary;        /* A hash of what its first pointer says about it. */
    char *damage;            /* What is wrong with this very record, or NULL. */
    uint64_t earlier_faults; /* Of the walk, when it came here. */
};

struct vx_audited_root {
    struct vx_root_row row; /* `address.file` is 0 if something needs it, but it is missing. */
    bool is_whole;
};

struct vx_audit {
    struct vx_parts parts;
    const char *name;
    struct vx_head head;
    struct vx_audited *records;
    struct vx_buf roots; /* Of struct vx_audited_root, by revision. */
};

/* Visits the audit of each document by name, deleted ones too; or of the one with the number
 * `only`, unless that is 0. Any code but VX_OK ends the visit and is passed on. */
typedef enum vx_code vx_audit_visitor(void *context, struct vx_audit *audit);
enum vx_code vx_audit_each(struct vx_store *store, uint64_t only, vx_audit_visitor *visit,
                           void *context, struct vx_error *error);

/* Starts afresh, after the files have changed. */
enum vx_code vx_audit_again(struct vx_audit *audit, struct vx_error *error);

/* Sets `*doc`, which the caller releases after a failure too. NULL is the empty version. */
enum vx_code vx_audit_load(struct vx_audit *audit, const struct vx_audited_root *root,
                           struct vx_doc **doc, struct vx_error *error);
