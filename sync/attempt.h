/* Works out what a submit does to a version of the document, on the loop or on a worker. */
#pragma once

#include "doc/change.h"
#include "doc/store.h"

enum vx_deed {
    VX_EDIT,
    VX_UNDO,
    VX_REDO,
    VX_PUBLISH, /* A stage. */
};

struct vx_attempt {
    enum vx_deed deed;
    const struct vx_value *fields; /* Of the message, or the request's parameters. */
    uint64_t base;                 /* The revision that it meets. */
    struct vx_stored *stored;
    uint64_t top; /* Of the stack to undo from. It becomes the revision below the step. */
    const struct vx_doc *stage_base, *stage_doc;

    uint64_t group; /* A hash of its `group`, or 0. */
    uint64_t left_alone;
};

enum vx_deed vx_deed_of(const struct vx_value *fields);

/* After a failure `*doc` is as it was. A change that is `by_reference` comes only from a worker. */
enum vx_code vx_attempt(struct vx_attempt *attempt, struct vx_doc **doc, struct vx_change *change,
                        struct vx_work *work);

/* A hash of what the submit asks for, by which a repeat is known. */
enum vx_code vx_attempt_hash(const struct vx_attempt *attempt, uint64_t *hash,
                             struct vx_error *error);
