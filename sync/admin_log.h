/* The admin log: who did what that needs an admin, and when.
 *
 * A request's entry is on disk before the request runs, so no crash hides one, and gets its outcome
 * afterwards. A command's entry is committed with its revision.
 */
#pragma once

#include "sync/requests.h"

/* Comes before an admin's request. Gives what a handler would; VX_OK once the entry is written, or
 * has failed to be: a full disk must not keep an admin from a backup. */
enum vx_code vx_await_logged(struct vx_session *session, const char *name,
                             const struct vx_value *params);

/* Gives that entry its outcome, if the session has one open. VX_STOP says that it is not known. */
void vx_log_outcome(struct vx_session *session, enum vx_code code);

/* Adds a command that has been applied to the open batch. */
void vx_log_command(struct vx_session *session, const char *name, const struct vx_value *command);
