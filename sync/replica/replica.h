/* A peer's side of the protocol, as a state machine: it keeps a connection up, has each submit
 * applied exactly once, and shows the document with its own open submits on top.
 *
 * Its host owns the socket, the clock and the storage:
 *
 *     replica = vx_replica_new(&options);     and vx_replica_restore, if it `keeps`
 *     after every other call, and when the last tick's time has come:
 *         due_ms = vx_replica_tick(replica, now_ms);
 *         vx_replica_save(replica, &bytes);   if it `keeps`
 *         while (vx_replica_can_send(replica)) vx_replica_put_frame(replica, &frame);
 *
 * Frames are MessagePack, but pass on a text frame too. Each connection has a number, and what the
 * host reports of any but the latest is ignored. One thread at a time may use a replica.
 */
#pragma once

#include "doc/area.h"
#include "doc/query.h"

struct vx_replica;

enum vx_status {
    VX_CONNECTING, /* It has no connection, or none that has caught up. */
    VX_ONLINE,
    VX_STOPPED, /* Trying again cannot help. */
};

/* Why a connection or a replica ended, or an operation failed. */
enum vx_blame {
    VX_BLAME_REFUSAL,   /* The server said so, or the replica: `error.code` is the protocol's. */
    VX_BLAME_NETWORK,   /* No connection, or a silent one. */
    VX_BLAME_PROTOCOL,  /* What answered does not speak the protocol. */
    VX_BLAME_ABANDONED, /* No answer will come. It may or may not have taken effect. */
};

struct vx_cause {
    enum vx_blame blame;
    struct vx_error error;
};

/* Reads the `code` and the `message` of a map from the server. */
enum vx_code vx_read_cause(const struct vx_value *map, struct vx_cause *cause,
                           struct vx_error *fault);

enum vx_event_kind {
    /* For the host to act on. */
    VX_EVENT_DIAL,    /* Open the connection `connection`. */
    VX_EVENT_HANG_UP, /* Close it. It needs no report. */
    VX_EVENT_TOKEN,   /* Call vx_replica_set_token, now or later. */

    /* For the application. */
    VX_EVENT_STATUS,    /* `status` and `revision`; with a `cause` unless it is VX_ONLINE. It comes
                           again for each attempt that fails. */
    VX_EVENT_WELCOME,   /* `value` is the `welcome`. */
    VX_EVENT_SYNCED,    /* The area that was last asked for is whole, at `revision`. */
    VX_EVENT_SUBMITTED, /* `tag`, `revision`, `left_alone`; or `tag`, `cause` and, as `value`, the
                           submit's `commands`. Once for each submit, in their order. */
    VX_EVENT_ANSWERED,  /* `tag`, and the result as `value` (NULL for nil) or else `cause`. */
    VX_EVENT_REVISION,  /* `revision` (0 unless the area is "all"), `peer`, `seq`, and the array of
                           commands as `value`. */
    VX_EVENT_SKIPPED,   /* The revisions up to `revision` are not to be had one by one. */
    VX_EVENT_DIVERGED,  /* `revision` and `cause`: the content was wrong. A fresh state follows. */
    VX_EVENT_PEERS,     /* `value` is a `peers` or a `presence` message. */
};

/* What it points to lives until the callback returns. */
struct vx_event {
    enum vx_event_kind kind;
    uint32_t connection;
    enum vx_status status;
    const struct vx_cause *cause;
    uint64_t tag; /* 0 for a submit that was restored. */
    uint64_t revision, left_alone, peer, seq;
    const struct vx_value *value;
};

/* The replica copies the strings. Zero means the default. */
struct vx_replica_options {
    struct vx_str document;
    struct vx_str token;     /* May be empty if it `asks_for_tokens`. */
    struct vx_str client_id; /* Of an earlier client, to go on with its undo history. */
    uint64_t random[2];      /* For the default `client_id`, and for jitter. */

    bool mirrors; /* It holds the document: all but the voxels, and those of `area`. */
    struct vx_area area;
    bool lists_revisions; /* It gives VX_EVENT_REVISION. Unless it `mirrors`, for every one. */
    bool wants_effects;
    bool asks_for_tokens; /* Else it stops when its token has expired. */
    bool keeps;           /* The host stores what vx_replica_save gives. */
    uint32_t timeout_ms;  /* It stops after so long without getting anything done. No limit. */
    uint32_t check_ms;    /* Between two checks of the digest. 30 s. */

    /* Inflates one zlib stream into `*size` bytes of room, and sets `*size`. False if it is damaged
     * or does not fit. Needed if it `mirrors`. */
    bool (*inflate)(void *context, struct vx_str stream, char *plain, size_t *size);
    /* It may call all functions below but those for the host, other than vx_replica_set_token. */
    void (*notify)(void *context, const struct vx_event *event);
    void *context;
};

/* NULL if memory ran out. */
struct vx_replica *vx_replica_new(const struct vx_replica_options *options);

/* Stops it, unless it has stopped: it hangs up, and what is open ends as VX_BLAME_ABANDONED. Those
 * submits stay in what was saved. */
void vx_replica_stop(struct vx_replica *replica, const struct vx_cause *cause);

/* Gives no events. */
void vx_replica_free(struct vx_replica *replica);

/* For the host. */

/* Does what is due, and says when to call again at the latest. The clock must not go back. */
int64_t vx_replica_tick(struct vx_replica *replica, int64_t now_ms);

void vx_replica_opened(struct vx_replica *replica, uint32_t connection);
void vx_replica_take_frame(struct vx_replica *replica, uint32_t connection, struct vx_str frame);

/* It has closed, or could not be opened. */
void vx_replica_closed(struct vx_replica *replica, uint32_t connection,
                       const struct vx_cause *cause);

bool vx_replica_can_send(const struct vx_replica *replica);

/* Appends the next frame for the latest connection. If `out` has failed, close that. */
void vx_replica_put_frame(struct vx_replica *replica, struct vx_buf *out);

/* An empty token says that none is to be had now, and the replica asks again later. */
void vx_replica_set_token(struct vx_replica *replica, struct vx_str token);

/* Keeping open submits across restarts. The host stores a run of bytes, which only one replica at a
 * time may have. A crash may take any amount off the end of what was appended: the submits in it
 * are lost, but none is applied twice, and no later one is mistaken for a repeat. */

enum vx_saving {
    VX_SAVE_NOTHING,
    VX_SAVE_APPEND,
    VX_SAVE_REPLACE, /* Wholly or not at all. Call vx_replica_saved once it is synced to disk. */
};

/* Takes what an earlier replica saved, before any other call. */
enum vx_code vx_replica_restore(struct vx_replica *replica, struct vx_str bytes,
                                struct vx_error *error);

/* Appends to `out` what there is to store. It gives nothing while a replacement is unconfirmed. */
enum vx_saving vx_replica_save(struct vx_replica *replica, struct vx_buf *out);

/* Confirms a replacement. Or, with `succeeded` false, says that any save has failed: the next one
 * is then a replacement, and the host should wait a little before it asks. */
void vx_replica_saved(struct vx_replica *replica, bool succeeded);

/* For the application. Values must hold only UTF-8 strings, and no repeated keys. Nothing is queued
 * after a failure. */

/* `commands` is an array, and `group` may be empty. `tag` comes back in the event. */
enum vx_code vx_replica_submit(struct vx_replica *replica, const struct vx_value *commands,
                               struct vx_str group, uint64_t tag, struct vx_error *error);

/* It sees all earlier submits, and is sent at most once. `params` may be NULL. */
enum vx_code vx_replica_request(struct vx_replica *replica, struct vx_str method,
                                const struct vx_value *params, uint64_t tag,
                                struct vx_error *error);

/* What a box has outside the world is cut off. */
void vx_replica_set_area(struct vx_replica *replica, const struct vx_area *area);

/* `state` is a map. The latest wins, and is sent again after a reconnect. */
enum vx_code vx_replica_set_presence(struct vx_replica *replica, const struct vx_value *state,
                                     struct vx_error *error);

struct vx_progress {
    enum vx_status status;
    bool is_synced;    /* It has the whole area that was last asked for, as of `revision`. */
    bool is_clipped;   /* At the last `synced`, that was too wide for all its terrain to be made. */
    uint64_t revision; /* The last of the authority's that it has. */
    size_t open_submits;
    size_t open_bytes; /* Of the submits and the requests. */
};

struct vx_progress vx_replica_progress(const struct vx_replica *replica);

/* The rest needs `mirrors`. */

/* The authority's version with the open submits on top, borrowed until the next call. Retain it to
 * keep it. It has no stubs, so work on it needs no source. */
enum vx_code vx_replica_view(struct vx_replica *replica, struct vx_doc **view,
                             struct vx_error *error);

/* Adds an array of commands to the view without submitting them, so that whoever puts a submit
 * together can read it so far. NULL takes them all out again, which must come before a submit
 * or any call for the host. */
enum vx_code vx_replica_draft(struct vx_replica *replica, const struct vx_value *commands,
                              struct vx_error *error);

/* Answers `info`, `get`, `read`, `count`, `digest`, `raycast` or `collide` from the view. */
enum vx_code vx_replica_read(struct vx_replica *replica, struct vx_str method,
                             const struct vx_value *params, struct vx_buf *out,
                             struct vx_error *error);

/* The same with any reader. */
enum vx_code vx_replica_run(struct vx_replica *replica, vx_reader *reader,
                            const struct vx_value *params, struct vx_buf *out,
                            struct vx_error *error);

/* Appends how the view differs from that of the last call, or nothing if it does not:
 *
 *     [{layerId | templateId | layerName, change: "added" | "removed" | "changed",
 *       fields: whether those differ, chunks: [[keyX, keyY, keyZ], ...] | objects: [id, ...]},
 *      {list: "blocks", change: "changed"}, ...]
 */
enum vx_code vx_replica_changes(struct vx_replica *replica, struct vx_buf *out,
                                struct vx_error *error);
