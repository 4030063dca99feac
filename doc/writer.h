/* Who makes a change, and what they may do. */
#pragma once

#include "doc/protections.h"

/* They bind new changes only, so a document that was made under higher ones stays whole. */
struct vx_edit_limits {
    int64_t cells;          /* That one command lists. */
    int64_t chunks;         /* That the bulk commands of a submit touch. */
    int64_t layers;         /* Of each kind. */
    int64_t objects;        /* In one layer. */
    int64_t property_bytes; /* Of a layer's `properties`, an object or a definition. */
};

#define VX_MAX_CELLS (1 << 24)
#define VX_MAX_CHUNKS (1 << 24)

extern const struct vx_edit_limits vx_highest_edit_limits;

struct vx_writer {
    const struct vx_edit_limits *limits;
    bool is_admin;       /* Sets protections, and is not bound by them. */
    struct vx_bans bans; /* Has the user's name. */
};

/* Whether protections may refuse the writer's change, which must then keep its `before`. */
static inline bool vx_is_bound(const struct vx_writer *writer, const struct vx_doc *doc)
{
    return !writer->is_admin && doc->lists[VX_PROTECTIONS].count;
}

/* Of layers and objects. What is over a limit already may stay so, and shrink. */
enum vx_code vx_check_growth(const struct vx_edit_limits *limits, const struct vx_doc *before,
                             const struct vx_doc *after, struct vx_error *error);

/* Takes the change back, and says why, unless it keeps to the limits and the protections. This
 * looks at what differs and not at what was asked, so it holds for every way of making a change.
 * `code` is the outcome so far. */
enum vx_code vx_hold_to(struct vx_writer *writer, struct vx_doc **doc, struct vx_change *change,
                        enum vx_code code, struct vx_work *work);
