/* libvoxsync, the C client of voxsync. docs/library.md opens with a working example.
 *
 * Strings are UTF-8 and end in a NUL. The library copies what it keeps. A function that returns a
 * code fills in `error`, which must not be NULL, unless the code is VOXSYNC_OK. In an options
 * struct, zero means the default.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define VOXSYNC_API __attribute__((visibility("default")))

enum voxsync_code {
    VOXSYNC_OK,
    /* The codes of the protocol. */
    VOXSYNC_INVALID,
    VOXSYNC_NOT_FOUND,
    VOXSYNC_EXISTS,
    VOXSYNC_CONFLICT,
    VOXSYNC_UNAUTHORIZED,
    VOXSYNC_FORBIDDEN,
    VOXSYNC_TOO_LARGE,
    VOXSYNC_BUSY,
    VOXSYNC_STORAGE,
    /* The library's own. */
    VOXSYNC_MISUSE,      /* An argument is malformed, or a callback tried to block. */
    VOXSYNC_UNREACHABLE, /* The server cannot be reached, hung up or stays silent. */
    VOXSYNC_PROTOCOL,    /* What answered does not speak the protocol. */
    VOXSYNC_ABANDONED,   /* No answer will come. The operation may or may not have taken effect. */
};

struct voxsync_error {
    enum voxsync_code code;
    char message[1024]; /* May quote other users' text. */
};

/* Such as "0.1.0". */
VOXSYNC_API const char *voxsync_version(void);

/* The code as the protocol spells it, such as "not-found". */
VOXSYNC_API const char *voxsync_code_name(enum voxsync_code code);

struct voxsync_server {
    const char *url; /* http://, https://, ws:// or wss://, then HOST[:PORT][/PREFIX]. */
    const char *token;
    /* How long a single call may take, and how long a client goes on reconnecting without getting
     * anything done. The default is no limit. */
    uint32_t timeout_ms;
};

/* Single calls. Each blocks for one HTTP exchange and is never repeated. `*result` is JSON for the
 * caller to free(), or NULL after a failure. */

/* The documents that the token may see: {"docs":[{"name":…,"revision":…},…]}. */
VOXSYNC_API enum voxsync_code voxsync_list(const struct voxsync_server *server, char **result,
                                           struct voxsync_error *error);

/* {"status":"ok"}, or a word for what is wrong. It needs no token. */
VOXSYNC_API enum voxsync_code voxsync_health(const struct voxsync_server *server, char **result,
                                             struct voxsync_error *error);

/* Any request, "create" too. `params` is a JSON object, or NULL. */
VOXSYNC_API enum voxsync_code voxsync_post(const struct voxsync_server *server,
                                           const char *document, const char *method,
                                           const char *params, char **result,
                                           struct voxsync_error *error);

/* The same in MessagePack, which is quicker for chunks. `params` is a map. */
VOXSYNC_API enum voxsync_code voxsync_post_msgpack(const struct voxsync_server *server,
                                                   const char *document, const char *method,
                                                   const void *params, size_t params_size,
                                                   void **result, size_t *result_size,
                                                   struct voxsync_error *error);

/* A method that concerns the whole server, such as "backup". */
VOXSYNC_API enum voxsync_code voxsync_admin(const struct voxsync_server *server, const char *method,
                                            const char *params, char **result,
                                            struct voxsync_error *error);

#define VOXSYNC_MAX_ASSET_BYTES (8 << 20)

/* Uploads a PNG, JPEG, GIF or WebP image: {"hash":…,"type":…,"bytes":…}. The hash is for a
 * blockset's "asset". */
VOXSYNC_API enum voxsync_code voxsync_put_asset(const struct voxsync_server *server,
                                                const char *document, const void *image,
                                                size_t size, char **result,
                                                struct voxsync_error *error);

/* Downloads one. `*image` is for the caller to free(), or NULL after a failure. */
VOXSYNC_API enum voxsync_code voxsync_get_asset(const struct voxsync_server *server,
                                                const char *document, const char *hash,
                                                void **image, size_t *size,
                                                struct voxsync_error *error);

/* Whether the URL is well-formed and names something other than loopback. It sends nothing. */
VOXSYNC_API bool voxsync_is_remote(const struct voxsync_server *server);

/* A client is a lasting connection to one document. It has no thread of its own: it works, and
 * calls back, only inside the functions below, and only one thread may use it at a time. */
struct voxsync_client;

/* How a submit or a request ended. */
struct voxsync_outcome {
    uint64_t tag;                      /* 0 for a submit from the `edits_file`. */
    const struct voxsync_error *error; /* NULL after a success. */
    uint64_t revision;                 /* Of a submit: its own revision, or a later one. */
    const char *result;                /* Of a request that succeeded: JSON. */
    uint64_t left_alone;  /* Of an undo or a redo: how much later work it spared, if known. */
    const char *commands; /* Of a submit that failed: the JSON array, to try it elsewhere. */
};

struct voxsync_revision {
    uint64_t revision;
    uint64_t peer;
    uint64_t seq;
    const char *commands; /* A JSON array, as applied. */
};

enum voxsync_status {
    VOXSYNC_ONLINE,   /* Connected and caught up. */
    VOXSYNC_OFFLINE,  /* The connection is lost, and the client is reconnecting. */
    VOXSYNC_SKIPPED,  /* The revisions that on_revision missed are not to be had. */
    VOXSYNC_SYNCED,   /* The copy has its whole area again. */
    VOXSYNC_DIVERGED, /* The copy was found to be wrong, and is fetched anew. */
    VOXSYNC_UNSAVED,  /* The `edits_file` cannot be written. The client keeps trying. */
};

struct voxsync_change {
    enum voxsync_status status;
    uint64_t revision;                 /* The next one for on_revision is this plus 1. */
    const struct voxsync_error *cause; /* Of VOXSYNC_OFFLINE, _DIVERGED and _UNSAVED. */
};

struct voxsync_point {
    int32_t x, y, z;
};

/* Which voxels a copy holds. */
struct voxsync_area {
    enum {
        VOXSYNC_AREA_ALL,
        VOXSYNC_AREA_NONE,
        VOXSYNC_AREA_BOX, /* Every chunk that the box touches. `max` is exclusive. */
    } kind;
    struct voxsync_point min, max;
};

/* One thing that is no longer as it was in the copy. */
struct voxsync_update {
    enum {
        VOXSYNC_LAYER,
        VOXSYNC_TEMPLATE,
        VOXSYNC_OBJECT_LAYER,
        VOXSYNC_LIST, /* `id` is "blocks", "blocksets", "materialGroups", "blendGroups" or
                         "protections". */
    } kind;
    const char *id;
    bool added, removed;
    bool fields;                        /* Its name, position, rank or the like. */
    const struct voxsync_point *chunks; /* Their keys. */
    size_t chunk_count;
    const char *const *objects; /* Their ids. */
    size_t object_count;
};

/* Callbacks are optional, and what they are handed lives until they return. They may call any
 * function on their client that does not poll, block or close. */
struct voxsync_options {
    struct voxsync_server server; /* With on_token, its `token` may be NULL. */
    const char *document;
    /* Names the undo history, so that a later client can go on with it. Only one client at a time
     * may use a name. The default is that in the `edits_file`, or a random one. */
    const char *client_id;
    /* Open submits are kept in this file, and a later client with it sends those that are left. */
    const char *edits_file;
    bool copy;                /* The client holds the document, with its own open submits on top. */
    struct voxsync_area area; /* Of the copy. */
    uint32_t check_ms;        /* Between two comparisons of the copy with the server's. 30 s. */
    bool effects;             /* on_revision gets every change to voxels as cells or stale boxes. */
    void *context;
    /* Called exactly once for each queued submit and request. Submits end in their order. */
    void (*on_done)(void *context, const struct voxsync_outcome *outcome);
    /* Called for each revision from the first connection on, once and in order. With a copy of less
     * than everything, only for those that concern it, and without their numbers. */
    void (*on_revision)(void *context, const struct voxsync_revision *revision);
    void (*on_status)(void *context, const struct voxsync_change *change);
    /* Called in each poll for all that has changed in the copy, by own submits too. */
    void (*on_update)(void *context, const struct voxsync_update *update);
    /* Gets each `peers` and `presence` message, as JSON. */
    void (*on_peers)(void *context, const char *message);
    /* The token is missing, refused or about to expire. Call voxsync_set_token, now or later. */
    void (*on_token)(void *context);
};

/* Makes a client, which connects when it is first polled. `*client` is NULL after a failure. */
VOXSYNC_API enum voxsync_code voxsync_open(const struct voxsync_options *options,
                                           struct voxsync_client **client,
                                           struct voxsync_error *error);

/* Hangs up at once; what is still open ends as VOXSYNC_ABANDONED, and stays in the `edits_file`.
 * `client` may be NULL. */
VOXSYNC_API void voxsync_close(struct voxsync_client *client);

/* Queues JSON that is one command or an array of commands, to be applied wholly and exactly once,
 * or rejected. `tag` comes back in the outcome. If this fails, nothing is queued; VOXSYNC_BUSY
 * means that 64 MiB are open already. */
VOXSYNC_API enum voxsync_code voxsync_submit(struct voxsync_client *client, const char *commands,
                                             uint64_t tag, struct voxsync_error *error);

/* The same for one voxel, without JSON. The block 0 is air. */
VOXSYNC_API enum voxsync_code voxsync_set_voxel(struct voxsync_client *client, const char *layer,
                                                struct voxsync_point position, uint32_t block,
                                                unsigned transform, uint64_t tag,
                                                struct voxsync_error *error);

/* Gives the submits that are queued from now on this group, or none if it is NULL. Consecutive
 * submits of one group are one undo step. */
VOXSYNC_API enum voxsync_code voxsync_group(struct voxsync_client *client, const char *group,
                                            struct voxsync_error *error);

/* Queues a request as voxsync_submit does a submit. It sees all earlier submits. It is sent at most
 * once, so it ends as VOXSYNC_ABANDONED if the connection breaks while it is under way. */
VOXSYNC_API enum voxsync_code voxsync_request(struct voxsync_client *client, const char *method,
                                              const char *params, uint64_t tag,
                                              struct voxsync_error *error);

/* Shows the other peers a JSON object, such as a cursor. The latest wins. */
VOXSYNC_API enum voxsync_code voxsync_set_presence(struct voxsync_client *client, const char *state,
                                                   struct voxsync_error *error);

/* A token for the same user. NULL says that none is to be had now: on_token comes again. */
VOXSYNC_API enum voxsync_code voxsync_set_token(struct voxsync_client *client, const char *token,
                                                struct voxsync_error *error);

struct voxsync_progress {
    bool online;
    bool synced;  /* It is online, and its copy has the whole area. */
    bool clipped; /* That is so wide that terrain is generated only around its centre. */
    uint64_t revision;
    uint64_t peer; /* Its number, once it has been connected. */
    size_t open_submits;
};

VOXSYNC_API struct voxsync_progress voxsync_get_progress(const struct voxsync_client *client);

/* Connects, sends, receives and calls back. With nothing to do, it waits for something for up to
 * `timeout_ms`: 0 suits a game loop, and -1 is no limit. A failure other than VOXSYNC_MISUSE is
 * final: reconnecting cannot help, and every later call fails in the same way. */
VOXSYNC_API enum voxsync_code voxsync_poll(struct voxsync_client *client, int timeout_ms,
                                           struct voxsync_error *error);

/* Polls until the client is `synced`, or an attempt to connect has failed. */
VOXSYNC_API enum voxsync_code voxsync_connect(struct voxsync_client *client,
                                              struct voxsync_error *error);

/* Polls until the open submits and requests take at most `backlog_bytes` of memory. With 0, all of
 * them have ended. A rejection is no failure of this call: it goes to on_done. */
VOXSYNC_API enum voxsync_code voxsync_drain(struct voxsync_client *client, size_t backlog_bytes,
                                            struct voxsync_error *error);

/* Queues a request and polls until it ends, without on_done. `*result` is as for voxsync_post. */
VOXSYNC_API enum voxsync_code voxsync_call(struct voxsync_client *client, const char *method,
                                           const char *params, char **result,
                                           struct voxsync_error *error);

/* The rest needs the option `copy`, and never waits. What lies outside the area reads as air. */

VOXSYNC_API enum voxsync_code voxsync_set_area(struct voxsync_client *client,
                                               struct voxsync_area area,
                                               struct voxsync_error *error);

/* Answers "info", "get", "read", "count", "digest", "raycast" or "collide" as voxsync_call would.
 */
VOXSYNC_API enum voxsync_code voxsync_read(struct voxsync_client *client, const char *method,
                                           const char *params, char **result,
                                           struct voxsync_error *error);

/* Air is all zero. A merged cell has a second voxel, its partner. */
struct voxsync_cell {
    uint32_t block, partner_block;
    uint8_t transform, partner_transform;
};

/* The cell at a position in the world: of a layer or, with NULL, as the visible layers show it. */
VOXSYNC_API enum voxsync_code voxsync_get_cell(struct voxsync_client *client, const char *layer,
                                               struct voxsync_point position,
                                               struct voxsync_cell *cell,
                                               struct voxsync_error *error);

#define VOXSYNC_CHUNK_CELLS 4096

/* A layer's chunk, which starts 16 × `key` from the layer's position. Cells go by x + 16 z + 256 y.
 */
VOXSYNC_API enum voxsync_code voxsync_get_chunk(struct voxsync_client *client, const char *layer,
                                                struct voxsync_point key,
                                                struct voxsync_cell cells[VOXSYNC_CHUNK_CELLS],
                                                struct voxsync_error *error);

#ifdef __cplusplus
}
#endif
