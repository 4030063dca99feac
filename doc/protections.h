/* Locked layers and protected boxes, as they bind one user. */
#pragma once

#include "doc/change.h"

/* The protections that do not name `user`. The rest starts zeroed. */
struct vx_bans {
    const char *user;
    struct vx_table source; /* Its hash and count alone. */
    struct vx_buf list;
    struct vx_arena strings;
};

/* Reads a document's protections, unless they are those that it read last. */
enum vx_code vx_bans_update(struct vx_bans *bans, const struct vx_table *protections,
                            struct vx_work *work);

/* VX_FORBIDDEN if two versions differ where the user may not write. It costs what differs. */
enum vx_code vx_bans_check(const struct vx_bans *bans, const struct vx_doc *before,
                           const struct vx_doc *after, struct vx_work *work);

void vx_bans_free(struct vx_bans *bans);

/* The `min` and `max` of a protection, which has both or neither. Then it is the world. */
enum vx_code vx_protection_box(const struct vx_value *protection, struct vx_box *box,
                               struct vx_error *error);

static inline enum vx_code vx_refuse_protecting(struct vx_error *error)
{
    return vx_fail(error, VX_FORBIDDEN, "a change to the protections needs the role admin");
}
