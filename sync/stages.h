/* Stages: content too large for a message is built up unseen, and then published as one revision.
 *
 * A stage is a private version of the document. What it makes goes to the region files as it grows,
 * and its commit carries the difference from where it started over to the document.
 */
#pragma once

#include "sync/requests.h"

struct vx_stage {
    struct vx_stage *prev, *next;
    char id[17];
    struct vx_grant grant; /* Its user's latest. It ends with that. */
    struct vx_doc *base, *doc;
    uint64_t unsaved_bytes;
    int64_t used_ms;
    bool busy; /* A task has it. */
};

vx_server vx_serve_stage_open, vx_serve_stage_put, vx_serve_stage_abort;

/* The stage that `params` names. Gives VX_WAIT while it is busy. */
enum vx_code vx_stage_find(struct vx_session *session, const struct vx_value *params,
                           struct vx_stage **stage);

void vx_stage_drop(struct vx_authority *authority, struct vx_stage *stage);

/* Passes a fresh token on to the stages that have the session's present one. */
void vx_stages_renew(struct vx_session *session, const struct vx_grant *fresh);

/* Drops the stages that have not been used for a while before `now_ms`, or whose grant is over. */
void vx_stages_expire(struct vx_authority *authority, int64_t now_ms);
