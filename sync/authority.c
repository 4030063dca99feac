#include "sync/authority.h"

#include <stdio.h>
#include <stdlib.h>

#include <utlist.h>

#include "sync/checkpoint.h"
#include "sync/explore.h"
#include "sync/peers.h"
#include "sync/stages.h"
#include "sync/task.h"
#include "sync/unborn.h"

enum {
    IDLE_MS = 60000, /* After this long without a session, a document closes. */
    PAST_KEPT_MS = 30000,
};

enum vx_code vx_authority_get(struct vx_hub *hub, const char *name, struct vx_authority **authority,
                              struct vx_error *error)
{
    HASH_FIND_STR(hub->authorities, name, *authority);
    if (*authority)
        return VX_OK;
    struct vx_authority *added = calloc(1, sizeof *added);
    if (!added)
        return vx_out_of_memory(error);
    added->hub = hub;
    snprintf(added->name, sizeof added->name, "%s", name);
    HASH_ADD_STR(hub->authorities, name, added);
    if (!added->hh.tbl) {
        free(added);
        return vx_out_of_memory(error);
    }
    *authority = added;
    if (vx_authority_load(added, error) != VX_OK)
        vx_authority_fail(added, error);
    return VX_OK;
}

enum vx_code vx_authority_ready(const struct vx_authority *authority, struct vx_error *error)
{
    if (vx_is_vacant(authority))
        return vx_fail(error, VX_NOT_FOUND, "there is no document \"%s\"", authority->name);
    if (authority->state == VX_FAILED)
        return (*error = authority->failure).code;
    if (authority->state == VX_READY && authority->settings.deleted)
        return vx_fail(error, VX_NOT_FOUND, "the document \"%s\" is deleted", authority->name);
    return authority->state == VX_READY ? VX_OK : VX_WAIT;
}

bool vx_authority_is_at_rest(const struct vx_authority *authority)
{
    return !authority->tasks && authority->last_batch <= authority->hub->journal.settled;
}

void vx_authority_close(struct vx_authority *authority, const struct vx_error *error)
{
    authority->hub->sweep_due = true;
    if (authority->state != VX_FAILED)
        authority->failure = *error;
    authority->state = VX_FAILED;
    while (authority->sessions)
        vx_session_abort(authority->sessions, error);
}

void vx_authority_fail(struct vx_authority *authority, const struct vx_error *error)
{
    struct vx_hub *hub = authority->hub;
    if (authority->state != VX_FAILED) {
        hub->stop_failed |= hub->stopping;
        hub->host->report(hub->host, authority->name, error);
    }
    vx_authority_close(authority, error);
}

void vx_authority_forget_past(struct vx_authority *authority)
{
    vx_doc_release(authority->past);
    authority->past = NULL;
}

void vx_authority_resume(struct vx_authority *authority)
{
    vx_upkeep_step(authority);
    vx_explore_wake(authority);
    struct vx_session *session = NULL, *next = NULL;
    unsigned turns = 0;
    /* A session that has to wait again goes to the back. No other can mark the end, as a
     * revocation may take that one out. */
    DL_COUNT2(authority->waiting, session, turns, in_waiting.next);
    for (session = authority->waiting; turns-- && session && authority->waiting; session = next) {
        next = session->in_waiting.next;
        if (!session->awaits_worker || vx_has_worker(authority))
            vx_session_resume(session);
    }
    authority->hub->sweep_due |= authority->state != VX_READY;
}

void vx_authority_close_batch(struct vx_authority *authority)
{
    vx_stream_cut(authority);
    vx_peers_write(authority);
    authority->committing_revision = authority->revision;
}

void vx_authority_committed(struct vx_authority *authority)
{
    authority->hub->revisions += authority->committing_revision - authority->durable_revision;
    authority->durable_revision = authority->committing_revision;
    vx_stream_trim(authority);
    struct vx_session *session = NULL;
    DL_FOREACH2(authority->sessions, session, in_authority.next)
        vx_session_wake(session);
    vx_authority_resume(authority);
}

void vx_authority_tick(struct vx_authority *authority, int64_t now_ms)
{
    if (authority->state != VX_READY)
        return;
    vx_stages_expire(authority, now_ms);
    if (authority->sessions || authority->stages)
        authority->used_ms = now_ms;
    if (now_ms - authority->past_used_ms >= PAST_KEPT_MS)
        vx_authority_forget_past(authority);
    vx_stream_trim(authority);
    vx_peers_trim(authority);
    vx_upkeep_tick(authority);
    vx_explore_wake(authority);
    if (now_ms - authority->unsaved_since_ms >= authority->hub->policy.after_ms)
        vx_checkpoint_start(authority);
}

void vx_authority_sweep(struct vx_authority *authority)
{
    struct vx_hub *hub = authority->hub;
    if (vx_unborn_discard(authority))
        return;
    if (authority->state == VX_READY) {
        if (!hub->stopping &&
            (authority->sessions || vx_now_ms(hub) - authority->used_ms < IDLE_MS))
            return;
        vx_checkpoint_start(authority);
    }
    if (authority->sessions || !vx_authority_is_at_rest(authority))
        return;
    HASH_DEL(hub->authorities, authority);
    if (authority->upkeep.compaction)
        hub->store->abandon(authority->upkeep.compaction);
    vx_stages_expire(authority, INT64_MAX);
    vx_peers_free(authority);
    vx_roster_free(&authority->roster, &hub->rosters_with_news);
    vx_stream_free(&authority->stream);
    vx_buf_free(&authority->epochs);
    vx_buf_free(&authority->snapshots);
    vx_doc_release(authority->past);
    vx_doc_release(authority->doc);
    if (authority->stored)
        hub->store->close(authority->stored);
    free(authority);
}
