/* Generation as the server's own revision, and for the areas of peers. */
#pragma once

#include "sync/session.h"

/* Takes the next step for a session that `explores` and has been sent all else. Gives VX_SLOW if
 * it has started a task, and VX_OK if it is done or must try again when it is woken. */
enum vx_code vx_explore(struct vx_session *session);

/* Follows each of the document's tasks and ticks. */
void vx_explore_wake(struct vx_authority *authority);

/* Has the sessions with a box look for unobserved columns, if an edit may have brought any. */
void vx_explore_after(struct vx_authority *authority, const struct vx_change *edit);

/* Makes `*doc` the authority's version and `change` its next revision, and takes the reference.
 * `root` is needed if the change is by reference. */
void vx_publish_generation(struct vx_authority *authority, struct vx_doc **doc,
                           const struct vx_change *change, struct vx_address root, uint64_t weight);

/* Goes back from a revision in the log to the last that was no generation. Blocks. */
enum vx_code vx_find_last_edit(struct vx_stored *stored, uint64_t *edited, struct vx_work *work);
