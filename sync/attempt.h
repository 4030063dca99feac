/* Works out what a submit does to a version of the document, on the loop or on a worker. */
#pragma once

#include "doc/change.h"
#include "sync/deeds.h"

struct vx_attempt {
    struct vx_writer *writer;
    struct vx_errand errand;       /* Its deed says what kind of submit this is. */
    const struct vx_value *fields; /* Of the message, or the request's parameters. */
    uint64_t base;                 /* The revision that it meets, */
    uint64_t edited;               /* and the last that was no generation. */

    uint64_t group; /* A hash of its `group`, or 0. */
    uint64_t left_alone;
};

/* After a failure `*doc` is as it was. A change that is `by_reference` comes only from a worker. */
enum vx_code vx_attempt(struct vx_attempt *attempt, struct vx_doc **doc, struct vx_change *change,
                        struct vx_work *work);

/* Takes back an attempt whose change has `plots`, and generates those instead. */
enum vx_code vx_attempt_generation(struct vx_doc **doc, struct vx_change *change,
                                   struct vx_work *work);

/* A hash of what the submit asks for, by which a repeat is known. */
enum vx_code vx_attempt_hash(const struct vx_attempt *attempt, uint64_t *hash,
                             struct vx_error *error);
