/* A document that a stage creates is unborn until one is committed. It has a place in the store,
 * but counts as deleted to all but its stages, and as missing to `create`. It goes when they have
 * ended, or at the next start. */
#pragma once

#include "sync/requests.h"

static inline bool vx_is_unborn(const struct vx_authority *authority)
{
    return authority->state == VX_READY && authority->settings.unborn;
}

/* Whether a document can be created under its name. */
static inline bool vx_is_vacant(const struct vx_authority *authority)
{
    return authority->state == VX_MISSING || vx_is_unborn(authority);
}

/* Whether the request is one that an unborn document serves. */
bool vx_unborn_serves(const struct vx_session *session, vx_server *server);

/* Makes it a document, if it is unborn, in the batch that is open. */
void vx_unborn_publish(struct vx_authority *authority);

/* Forgets what was loaded, so that it can be loaded again. It must have no task. */
void vx_unborn_unload(struct vx_authority *authority);

/* Starts to remove it if it is unborn and nothing needs it any more, and says whether it did. */
bool vx_unborn_discard(struct vx_authority *authority);
