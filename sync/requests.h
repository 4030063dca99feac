/* Requests, which come the same way from a socket and from HTTP. A method is a row in requests.c.
 */
#pragma once

#include "doc/query.h"
#include "sync/task.h"

struct vx_request {
    const struct vx_method *method;
    const struct vx_value *id;     /* NULL in a call. */
    const struct vx_value *params; /* May be NULL. */
    enum vx_spelling spelling;
};

/* Gives what a handler would (session.h), but an error goes to the requester and ends nothing. */
typedef enum vx_code vx_server(struct vx_session *session, const struct vx_request *request);

struct vx_method {
    const char *name;
    enum vx_role role;
    vx_server *serve;
    vx_reader *read; /* For vx_serve_read. */
};

vx_handler vx_on_request;

/* Takes the `params` of a session's call. */
vx_handler vx_on_call;

/* lifecycle.c */
vx_server vx_serve_create, vx_serve_configure, vx_serve_fork, vx_serve_delete, vx_serve_undelete,
    vx_serve_purge;

/* history.c and compaction.c */
vx_server vx_serve_history, vx_serve_blame, vx_serve_compact;

/* lifecycle.c: starts to create the session's missing document. Gives VX_WAIT or an error. */
enum vx_code vx_request_creation(struct vx_session *session, const struct vx_value *params);

/* reads.c */
vx_server vx_serve_read;

/* assets.c */
vx_server vx_serve_upload, vx_serve_download, vx_serve_asset_list, vx_serve_asset_delete;
enum vx_code vx_read_asset_hash(struct vx_str text, struct vx_asset *asset, struct vx_error *error);

/* diff.c */
vx_server vx_serve_diff;

/* compaction.c: has the session's document compacted. Gives VX_WAIT until it is. */
enum vx_code vx_compaction_await(struct vx_session *session);

/* backup.c and compact_all.c */
vx_server vx_serve_backup, vx_serve_compact_all;

/* invites.c */
vx_server vx_serve_invite_create, vx_serve_invite_list, vx_serve_invite_revoke, vx_serve_redeem;

/* monitoring.c */
vx_server vx_serve_status, vx_serve_metrics;

/* revocations.c, kick.c and admin_log.c */
vx_server vx_serve_revoke, vx_serve_readmit, vx_serve_revocations, vx_serve_peers, vx_serve_kick,
    vx_serve_audit;

/* listing.c */
vx_server vx_serve_list;

/* The rest is reply.c. */

/* Spells the reply that carries a MessagePack `result`. Any thread may call it. */
enum vx_code vx_put_reply(struct vx_buf *out, const struct vx_request *request,
                          const struct vx_buf *result, struct vx_error *error);

/* Sends what vx_put_reply made, and takes the buffer. */
enum vx_code vx_send_reply(struct vx_session *session, struct vx_buf *reply);

/* Both at once, for the hub's `result`, which it empties. */
enum vx_code vx_reply(struct vx_session *session, const struct vx_request *request);

/* Turns what a vx_server gave into what a handler gives. The error is `session->error`. */
enum vx_code vx_conclude(struct vx_session *session, const struct vx_request *request,
                         enum vx_code code);

/* The `finish` of a task that has spelled a reply, unless it failed. Takes the buffer. */
enum vx_code vx_conclude_task(struct vx_task *task, const struct vx_request *request,
                              struct vx_buf *reply);

/* Writes `code` and `message`, for a map that the caller has opened. */
#define VX_ERROR_PAIRS 2
void vx_put_error_pairs(struct vx_buf *out, const struct vx_error *error);
