/* The authority as its host sees it: a hub of documents, and a session for each connection.
 *
 *     session = vx_session_open(hub, name, connection);
 *     vx_session_receive(session, ...);    as input arrives, while vx_session_wants_input
 *     vx_hub_flush(hub);                   before the loop sleeps
 *     vx_session_output(session, ...);     after a wake, when the connection can take a frame
 *     vx_session_close(session);           when the connection is gone
 */
#pragma once

#include "doc/store.h"
#include "sync/host.h"
#include "sync/limits.h"
#include "sync/spelling.h"

struct vx_hub;
struct vx_session;

/* A changed document is checkpointed after this long, or once it has grown by this much. */
struct vx_checkpoint_policy {
    int64_t after_ms;
    uint64_t after_bytes;
};

/* NULL if memory ran out. */
struct vx_hub *vx_hub_new(struct vx_host *host, struct vx_store *store,
                          struct vx_checkpoint_policy policy);

/* Reads the invites and revocations. It blocks, so it comes before the first session. */
enum vx_code vx_hub_load_rules(struct vx_hub *hub, struct vx_error *error);

/* Ends the sessions and stages whose tokens no longer hold. Call it when a secret has changed. */
void vx_hub_check_grants(struct vx_hub *hub);

/* They start as high as they go. Set them before the first session. */
struct vx_limits *vx_hub_limits(struct vx_hub *hub);

/* Adds what the server has done by itself to the admin log. `name` must last. */
void vx_hub_log_action(struct vx_hub *hub, const char *name);

/* Starts the next commit if there is one to make, and lets go of what is finished. */
void vx_hub_flush(struct vx_hub *hub);

/* Wakes the sessions whose turn it is to hear of peers and presence. Call it before the loop
 * sleeps. Gives the milliseconds after which to call it and vx_hub_flush again, or 0 if nobody
 * waits for a turn. */
int64_t vx_hub_publish(struct vx_hub *hub);

/* Looks at what is due. Call it about once a second. */
void vx_hub_tick(struct vx_hub *hub);

struct vx_hub_figures {
    uint64_t sessions, peers, docs, tasks;
    uint64_t revisions, uncommitted; /* Those made durable by this hub, and those on their way. */
    uint64_t unsaved_bytes, input_bytes, output_bytes;
};

/* Costs a look at each session and open document. */
struct vx_hub_figures vx_hub_measure(const struct vx_hub *hub);

/* Ends all sessions, and checkpoints and closes the documents. */
void vx_hub_stop(struct vx_hub *hub);

/* Whether no session, document or job is left, so that the hub may be freed. */
bool vx_hub_is_idle(const struct vx_hub *hub);

/* Whether a document could not be checkpointed during vx_hub_stop. Its log has every edit. */
bool vx_hub_stop_failed(const struct vx_hub *hub);

void vx_hub_free(struct vx_hub *hub);

/* A session with the document `name`, or NULL if memory ran out. */
struct vx_session *vx_session_open(struct vx_hub *hub, struct vx_str name, void *connection);

typedef void vx_call_starter(struct vx_session *session, enum vx_spelling spelling,
                             struct vx_str token, struct vx_str method);

/* Makes a new session serve one request. Its only frame in is the `params`, and its only frame out
 * the result. Without a `method` it lists the documents. */
vx_call_starter vx_session_call;

/* The same for a method that concerns the whole server, in a session without a name. */
vx_call_starter vx_session_call_admin;

/* The same for the metrics, whose text is the result. It takes no `method`. */
vx_call_starter vx_session_call_metrics;

/* The same for an asset. With its hash as the `method`, the result is its image as it is. Without
 * one, the frame in is a new image, which the host must keep within VX_MAX_ASSET_BYTES. */
vx_call_starter vx_session_call_asset;

/* The same for redeeming an invite, which takes no token. The `method` is its code, unless that
 * is in the `params`. The host must keep those within VX_MAX_REDEEMING_BYTES. */
vx_call_starter vx_session_call_redeem;
#define VX_MAX_REDEEMING_BYTES 4096

/* Makes a new session stand for a call that the host serves itself. It takes no frames, and its
 * only frame out is a failure. Gives what the token says, or NULL if that does not permit the
 * `deed`. */
const struct vx_grant *vx_session_permit(struct vx_session *session, struct vx_str token,
                                         enum vx_role role, const char *deed);

/* Takes the next piece of a frame. */
void vx_session_receive(struct vx_session *session, enum vx_spelling spelling, struct vx_str piece,
                        bool is_last);

bool vx_session_wants_input(const struct vx_session *session);

/* Whether it has shown a good token. */
bool vx_session_is_known(const struct vx_session *session);

/* Takes no more input. What the session still owes goes out, and then `error`. */
void vx_session_end(struct vx_session *session, const struct vx_error *error);

/* Takes no more input, works through what it has, and then ends with `error`, which must last. */
void vx_session_wind_down(struct vx_session *session, const struct vx_error *error);

/* Whether it has ended, and nothing that it owes waits for the disk. */
bool vx_session_is_settled(const struct vx_session *session);

struct vx_output {
    struct vx_str frame; /* Empty if there is nothing to send. */
    enum vx_spelling spelling;
    bool is_last;      /* Close the connection after the frame. */
    enum vx_code code; /* Why, or VX_OK for a call that succeeded. */
};

/* Makes the next frame, behind what `space` already holds. */
struct vx_output vx_session_output(struct vx_session *session, struct vx_buf *space);

void vx_session_close(struct vx_session *session);

/* Appends {error: {code, message}}, the body of a call that failed. */
void vx_put_failure(struct vx_buf *out, enum vx_spelling spelling, const struct vx_error *error);
