#include "sync/peers.h"

#include <assert.h>
#include <stdlib.h>

#include "sync/task.h"

void vx_peer_touch(struct vx_authority *authority, struct vx_peer *peer)
{
    /* A peer that cannot be found again needs one row, to lead from its revisions to its user. */
    if (!peer->row.client_id.bytes && !peer->batch) {
        peer->batch = authority->hub->journal.open;
        vx_journal_add(authority, (struct vx_write){.kind = VX_WRITE_PEER, .peer = peer->row});
    }
    if (!peer->row.client_id.bytes || peer->batch == authority->hub->journal.open)
        return;
    vx_journal_join(authority);
    peer->batch = authority->hub->journal.open;
    peer->next_dirty = authority->dirty_peers;
    authority->dirty_peers = peer;
}

/* While the log is down, the number lasts only once the peer has submitted. */
static void give_number(struct vx_authority *authority, struct vx_peer *peer)
{
    peer->row.number = ++authority->last_peer;
    if (!authority->hub->journal.is_down)
        vx_peer_touch(authority, peer);
}

static void free_peer(struct vx_peer *peer)
{
    vx_buf_free(&peer->rejections);
    free(peer);
}

static void forget(struct vx_authority *authority, struct vx_peer *peer)
{
    assert((peer == authority->peers) == !peer->hh.prev);
    HASH_DEL(authority->peers, peer);
    free_peer(peer);
}

struct lookup {
    struct vx_task task;
    struct vx_peer *peer;
};

static enum vx_code look_up(struct vx_task *task)
{
    struct vx_peer *peer = ((struct lookup *)task)->peer;
    return task->hub->store->find_peer(task->authority->stored, &peer->row, &peer->rejections,
                                       &task->error);
}

static enum vx_code looked_up(struct vx_task *task)
{
    struct vx_authority *authority = task->authority;
    struct vx_peer *peer = ((struct lookup *)task)->peer;
    if (task->code != VX_OK) {
        forget(authority, peer);
        return task->code;
    }
    peer->loading = false;
    if (!peer->row.number && authority->state == VX_READY) {
        give_number(authority, peer);
    }
    return VX_WAIT;
}

/* The peer is in the table while it loads, so that no second copy of it can come to be. */
static enum vx_code start_lookup(struct vx_session *session, struct vx_peer *peer, size_t key_size)
{
    struct vx_authority *authority = session->authority;
    HASH_ADD_KEYPTR(hh, authority->peers, peer->key, (unsigned)key_size, peer);
    if (!peer->hh.tbl) {
        free_peer(peer);
        return vx_out_of_memory(&session->error);
    }
    struct lookup *lookup = NULL;
    enum vx_code code =
        vx_session_task(session, VX_INPUT, sizeof *lookup, look_up, looked_up, &lookup);
    if (code != VX_OK) {
        forget(authority, peer);
        return code;
    }
    peer->loading = true;
    lookup->peer = peer;
    return vx_task_start(&lookup->task);
}

enum vx_code vx_peer_hold(struct vx_session *session, struct vx_str client_id,
                          struct vx_peer **held)
{
    struct vx_authority *authority = session->authority;
    char key[2 * VX_MAX_NAME_BYTES + 1];
    size_t user_size = strlen(session->grant.user), key_size = user_size + 1 + client_id.size;
    memcpy(key, session->grant.user, user_size + 1);
    struct vx_peer *peer = NULL;
    if (client_id.bytes) {
        memcpy(key + user_size + 1, client_id.bytes, client_id.size);
        HASH_FIND(hh, authority->peers, key, (unsigned)key_size, peer);
    }
    if (!peer) {
        if (!(peer = calloc(1, sizeof *peer + key_size)))
            return vx_out_of_memory(&session->error);
        memcpy(peer->key, key, key_size);
        peer->row.user = (struct vx_str){peer->key, user_size};
        if (client_id.bytes) {
            peer->row.client_id = (struct vx_str){peer->key + user_size + 1, client_id.size};
            return start_lookup(session, peer, key_size);
        }
        give_number(authority, peer);
    }
    if (peer->loading)
        return VX_WAIT;
    peer->holders++;
    vx_peer_drop(held);
    *held = peer;
    return VX_OK;
}

void vx_peer_drop(struct vx_peer **held)
{
    struct vx_peer *peer = *held;
    *held = NULL;
    if (peer && --peer->holders == 0 && !peer->row.client_id.bytes)
        free_peer(peer);
}

static void drop_old_rejections(struct vx_peer *peer)
{
    struct vx_rejection *all = VX_ITEMS(&peer->rejections, struct vx_rejection);
    size_t count = VX_COUNT(&peer->rejections, struct vx_rejection);
    /* Many at a time, so that a peer which is rejected all the time does not pay for each. */
    if (count < (size_t)2 * VX_KEPT_REJECTIONS)
        return;
    peer->rejections.size = VX_KEPT_REJECTIONS * sizeof *all;
    memmove(all, all + count - VX_KEPT_REJECTIONS, peer->rejections.size);
}

void vx_peer_settle(struct vx_authority *authority, struct vx_peer *peer, uint64_t seq,
                    const struct vx_error *rejection)
{
    peer->row.seq = seq;
    peer->row.revision = authority->revision;
    vx_peer_touch(authority, peer);
    if (!rejection || !peer->row.client_id.bytes)
        return;
    struct vx_rejection row = {peer->row.number, seq, *rejection};
    drop_old_rejections(peer);
    vx_buf_append(&peer->rejections, &row, sizeof row);
    vx_journal_add(authority, (struct vx_write){.kind = VX_WRITE_REJECTION, .rejection = &row});
    if (peer->rejections.failed)
        vx_journal_spoil(&authority->hub->journal);
}

const struct vx_error *vx_peer_last_rejection(const struct vx_peer *peer)
{
    const struct vx_rejection *all = VX_ITEMS(&peer->rejections, struct vx_rejection);
    size_t count = VX_COUNT(&peer->rejections, struct vx_rejection);
    return count && all[count - 1].seq == peer->row.seq ? &all[count - 1].error : NULL;
}

void vx_peers_write(struct vx_authority *authority)
{
    for (struct vx_peer *peer = authority->dirty_peers; peer; peer = peer->next_dirty)
        vx_journal_add(authority, (struct vx_write){.kind = VX_WRITE_PEER, .peer = peer->row});
    authority->dirty_peers = NULL;
}

void vx_peers_trim(struct vx_authority *authority)
{
    struct vx_peer *peer = NULL, *next = NULL;
    HASH_ITER(hh, authority->peers, peer, next)
        if (!peer->holders && !peer->loading && peer->batch <= authority->hub->journal.settled)
            forget(authority, peer);
}

void vx_peers_free(struct vx_authority *authority)
{
    struct vx_peer *peer = authority->peers;
    HASH_CLEAR(hh, authority->peers);
    for (struct vx_peer *next = NULL; peer; peer = next) {
        next = peer->hh.next;
        free_peer(peer);
    }
}
