/* A peer that follows docs/protocol.md, and holds every message that it gets against the ledger. */
#pragma once

#include "host.h"
#include "ledger.h"
#include "sync/replica/mirror.h"

/* What the clients of a run have met with, so that a test can tell that it covered those cases. */
struct tally {
    unsigned states, resumes, rejections, reverts, stale_revisions, responses, errors,
        mirror_checks;
    uint64_t trace; /* A hash of all frames, in their order. */
};

struct client {
    const struct ledger *ledger;
    struct account *account;
    struct tally *tally;
    enum vx_spelling spelling;
    bool wants_effects;
    /* The one that is not in use may have been given up, while the server thinks that it is alive.
     */
    struct connection connections[2], *connection;

    bool welcomed;
    bool greeted;      /* The `synced` that answers its hello has come. */
    bool wants_voxels; /* Its area is "all". */
    bool has_gaps;     /* Entries may be left out, as its area is, or just was, "none". */
    uint64_t epoch;
    uint64_t sent, acked; /* Each a `seq`. */
    unsigned requests_sent, requests_answered;
    struct vx_mirror mirror;
    uint64_t revision;
};

/* Resumes if it can. A connection that it had is given up without being closed. */
void client_connect(struct client *client, struct vx_hub *hub, bool wants_voxels);
void close_connection(struct connection *connection);
/* Queues a submit. The text is commands with commas between them. */
struct submit *client_queue(struct client *client, const char *commands);

/* These do nothing unless the connection is ready for them. */

/* Sends up to `limit` queued submits in one frame. */
void client_submit(struct client *client, unsigned limit);
/* `revision` may lie in the future, which then stands for the present. */
void client_request(struct client *client, const char *method, uint64_t revision);
void client_widen_area(struct client *client);
/* Takes a frame, but only after a wake, so that a wake which the hub forgets stalls the client. */
void client_read(struct client *client);

/* Whether its submits and requests are answered, and it is synced at the ledger's revision. */
bool client_is_current(const struct client *client);

/* client_checks.c */
void client_take(struct client *client, const struct vx_value *message);
