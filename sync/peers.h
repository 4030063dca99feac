/* A peer is a user and a `clientId`. It outlasts connections and restarts, and with it the number
 * of its last settled submit. Only those in use are in memory. */
#pragma once

#include "sync/session.h"

struct vx_peer {
    UT_hash_handle hh;
    struct vx_peer_row row;
    struct vx_buf rejections;   /* Of struct vx_rejection, oldest first. */
    struct vx_session *session; /* The connection that said hello as this peer. */
    unsigned holders;
    bool loading;
    uint64_t batch; /* That has its latest row. */
    struct vx_peer *next_dirty;
    char key[]; /* The user, a NUL and the `clientId`. */
};

/* Makes `*held` the peer of the session's user with `client_id`, and lets go of the one that was
 * there. Without `client_id.bytes` it is a new one. Gives what a handler would (session.h). */
enum vx_code vx_peer_hold(struct vx_session *session, struct vx_str client_id,
                          struct vx_peer **held);

void vx_peer_drop(struct vx_peer **held);

/* Has its row written with the open batch. */
void vx_peer_touch(struct vx_authority *authority, struct vx_peer *peer);

/* Records the outcome of submit `seq`: `rejection`, or NULL if it was applied. */
void vx_peer_settle(struct vx_authority *authority, struct vx_peer *peer, uint64_t seq,
                    const struct vx_error *rejection);

/* Why its last settled submit was rejected, or NULL. */
const struct vx_error *vx_peer_last_rejection(const struct vx_peer *peer);

/* Adds the rows that have changed to the open batch. */
void vx_peers_write(struct vx_authority *authority);

/* Forgets the peers that nobody holds, once the disk has them. */
void vx_peers_trim(struct vx_authority *authority);

void vx_peers_free(struct vx_authority *authority);
