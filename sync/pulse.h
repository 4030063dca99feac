/* What a connection is told because time has passed. */
#pragma once

#include "doc/error.h"

#include <stdint.h>

struct vx_session;

struct vx_pulse {
    bool spoke;         /* A frame has gone out since the last tick. */
    bool owes_alive;    /* None has for a long time. */
    bool owes_revision; /* It has not been told of revisions that lie outside its area. */
    int64_t spoke_ms;   /* 0 until the welcome is out. */
    int64_t warn_ms;    /* When to say that its token is `expiring`, or 0. */
};

/* For a session that has just got its token. */
void vx_pulse_plan_warning(struct vx_session *session);

/* For a session that has been welcomed. */
enum vx_code vx_pulse_tick(struct vx_session *session, int64_t now_ms);
