/* Fetches revisions from the log for a session that resumes, or has fallen behind the stream. */
#pragma once

#include "sync/session.h"

/* Starts to fill `session->backlog` with what follows `session->sent`. Gives VX_SLOW, VX_WAIT or an
 * error. */
enum vx_code vx_backlog_fetch(struct vx_session *session);
