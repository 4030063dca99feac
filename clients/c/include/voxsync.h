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

/* Any request, "create" too. `params` is a JSON object, or NULL. */
VOXSYNC_API enum voxsync_code voxsync_post(const struct voxsync_server *server,
                                           const char *document, const char *method,
                                           const char *params, char **result,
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
    uint64_t tag;
    const struct voxsync_error *error; /* NULL after a success. */
    uint64_t revision;                 /* Of a submit: its own revision, or a later one. */
    const char *result;                /* Of a request that succeeded: JSON. */
    uint64_t left_alone; /* Of an undo or a redo: how much later work it spared, if known. */
};

struct voxsync_revision {
    uint64_t revision;
    uint64_t peer;
    uint64_t seq;
    const char *commands; /* A JSON array, as applied. */
};

enum voxsync_status {
    VOXSYNC_ONLINE,  /* Connected and caught up. */
    VOXSYNC_OFFLINE, /* The connection is lost, and the client is reconnecting. */
    VOXSYNC_SKIPPED, /* The revisions that on_revision missed are not to be had. */
};

struct voxsync_change {
    enum voxsync_status status;
    uint64_t revision;                 /* The next one for on_revision is this plus 1. */
    const struct voxsync_error *cause; /* Of VOXSYNC_OFFLINE. */
};

/* Callbacks are optional, and what they are handed lives until they return. They may call
 * voxsync_submit, voxsync_group and voxsync_request on their client, and nothing else. */
struct voxsync_options {
    struct voxsync_server server;
    const char *document;
    /* Names the undo history, so that a later client can go on with it. Only one client at a time
     * may use a name. The default is a random one. */
    const char *client_id;
    bool effects; /* on_revision gets every change to voxels as cells or stale boxes. */
    void *context;
    /* Called exactly once for each queued submit and request. Submits end in their order. */
    void (*on_done)(void *context, const struct voxsync_outcome *outcome);
    /* Called for each revision from the first connection on, once and in order. */
    void (*on_revision)(void *context, const struct voxsync_revision *revision);
    void (*on_status)(void *context, const struct voxsync_change *change);
};

/* Makes a client, which connects when it is first polled. `*client` is NULL after a failure. */
VOXSYNC_API enum voxsync_code voxsync_open(const struct voxsync_options *options,
                                           struct voxsync_client **client,
                                           struct voxsync_error *error);

/* Hangs up at once; what is still open ends as VOXSYNC_ABANDONED. `client` may be NULL. */
VOXSYNC_API void voxsync_close(struct voxsync_client *client);

/* Queues JSON that is one command or an array of commands, to be applied wholly and exactly once,
 * or rejected. `tag` comes back in the outcome. If this fails, nothing is queued; VOXSYNC_BUSY
 * means that 64 MiB are open already. */
VOXSYNC_API enum voxsync_code voxsync_submit(struct voxsync_client *client, const char *commands,
                                             uint64_t tag, struct voxsync_error *error);

/* Gives the submits that are queued from now on this group, or none if it is NULL. Consecutive
 * submits of one group are one undo step. */
VOXSYNC_API enum voxsync_code voxsync_group(struct voxsync_client *client, const char *group,
                                            struct voxsync_error *error);

/* Queues a request as voxsync_submit does a submit. It sees all earlier submits. It is sent at most
 * once, so it ends as VOXSYNC_ABANDONED if the connection breaks while it is under way. */
VOXSYNC_API enum voxsync_code voxsync_request(struct voxsync_client *client, const char *method,
                                              const char *params, uint64_t tag,
                                              struct voxsync_error *error);

/* Connects, sends, receives and calls back. With nothing to do, it waits for something for up to
 * `timeout_ms`: 0 suits a game loop, and -1 is no limit. A failure other than VOXSYNC_MISUSE is
 * final: reconnecting cannot help, and every later call fails in the same way. */
VOXSYNC_API enum voxsync_code voxsync_poll(struct voxsync_client *client, int timeout_ms,
                                           struct voxsync_error *error);

/* Polls until the client is online, or an attempt to connect has failed. */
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

#ifdef __cplusplus
}
#endif
