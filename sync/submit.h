/* Submits, as a message and as a request: each is checked, applied, and settled exactly once. */
#pragma once

#include "sync/attempt.h"
#include "sync/requests.h"

vx_handler vx_on_submit;
vx_server vx_serve_submit, vx_serve_stage_commit;

/* Whether a new revision must wait for the document's next commit or task. */
bool vx_writers_wait(struct vx_authority *authority);

/* settle.c: logs the change that has made the authority's version. */
void vx_add_revision(struct vx_authority *authority, struct vx_authorship by,
                     const struct vx_change *change, struct vx_address root, uint64_t weight);

/* The rest is for the files that share the work. */

struct vx_submit {
    struct vx_attempt attempt;
    struct vx_request request; /* Without a method if it came as a message. */
    struct vx_peer *peer;
    struct vx_stage *stage;
    uint64_t seq; /* 0 if it has none. */
    uint64_t hash;
    bool is_repeat;         /* Of the peer's last one, if `hash` turns out the same. */
    struct vx_address root; /* Of a change that is by reference. */
};

/* settle.c: records and answers the outcome of an attempt: `code`, with `session->error`. The
 * authority's version is the one after `change`. Gives what a vx_server would. */
enum vx_code vx_settle(struct vx_session *session, const struct vx_submit *submit,
                       enum vx_code code, const struct vx_change *change, uint64_t weight);

enum vx_code vx_wrong_seq(struct vx_session *session, const struct vx_submit *submit);

/* dry_run.c: answers with what the submit would change. */
enum vx_code vx_dry_run(struct vx_session *session, const struct vx_submit *submit);
