#include "sync/authority.h"

#include <stdio.h>
#include <stdlib.h>

#include <utlist.h>

#include "sync/checkpoint.h"
#include "sync/peers.h"
#include "sync/replay.h"
#include "sync/task.h"

enum {
    IDLE_MS = 60000, /* After this long without a session, a document closes. */
    PAST_KEPT_MS = 30000,
};

struct load {
    struct vx_task task;
    bool create;
    struct vx_stored *stored;
    struct vx_head head;
    struct vx_doc *doc;
    uint64_t saved_revision;
};

static enum vx_code load(struct vx_task *task)
{
    struct load *load = (struct load *)task;
    struct vx_store *store = task->hub->store;
    if (load->create)
        VX_TRY(store->create(store, task->authority->name, &task->error));
    VX_TRY(store->open(store, task->authority->name, &load->stored, &load->head, &task->error));
    task->work.source = &load->stored->source;
    return vx_replay(load->stored, load->head.revision, &task->work, &load->doc,
                     &load->saved_revision);
}

static enum vx_code loaded(struct vx_task *task)
{
    struct load *load = (struct load *)task;
    struct vx_authority *authority = task->authority;
    struct vx_host *host = task->hub->host;
    authority->stored = load->stored;
    authority->doc = load->doc;
    authority->epochs = load->head.epochs;
    authority->last_peer = load->head.last_peer;
    authority->revision = authority->durable_revision = load->head.revision;
    authority->saved_revision = load->saved_revision;
    authority->unsaved_bytes = task->work.grown_bytes;
    authority->unsaved_since_ms = vx_now_ms(task->hub);
    if (task->code == VX_OK) {
        struct vx_epoch epoch = {host->random(host), authority->revision};
        vx_buf_append(&authority->epochs, &epoch, sizeof epoch);
        task->code = vx_buf_check(&authority->epochs, &task->error);
    }
    if (task->code == VX_OK || task->code == VX_NOT_FOUND)
        authority->state = task->code == VX_OK ? VX_READY : VX_MISSING;
    else
        vx_authority_fail(authority, &task->error);
    return VX_OK;
}

static enum vx_code start_load(struct vx_authority *authority, bool create, struct vx_error *error)
{
    struct load *task = vx_task_new(sizeof *task, authority, load, loaded);
    if (!task)
        return vx_out_of_memory(error);
    task->create = create;
    authority->state = VX_LOADING;
    vx_task_start(&task->task);
    return VX_OK;
}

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
    if (start_load(added, false, error) != VX_OK)
        vx_authority_fail(added, error);
    return VX_OK;
}

enum vx_code vx_authority_create(struct vx_authority *authority, struct vx_error *error)
{
    return start_load(authority, true, error);
}

enum vx_code vx_authority_ready(const struct vx_authority *authority, struct vx_error *error)
{
    if (authority->state == VX_MISSING)
        return vx_fail(error, VX_NOT_FOUND, "there is no document \"%s\"", authority->name);
    if (authority->state == VX_FAILED)
        return (*error = authority->failure).code;
    return authority->state == VX_READY ? VX_OK : VX_WAIT;
}

void vx_authority_fail(struct vx_authority *authority, const struct vx_error *error)
{
    struct vx_hub *hub = authority->hub;
    hub->sweep_due = true;
    if (authority->state != VX_FAILED) {
        authority->state = VX_FAILED;
        authority->failure = *error;
        hub->stop_failed |= hub->stopping;
        hub->host->report(hub->host, authority->name, error);
    }
    while (authority->sessions)
        vx_session_abort(authority->sessions, error);
}

void vx_authority_resume(struct vx_authority *authority)
{
    struct vx_session *session = authority->waiting;
    const struct vx_session *last = session ? session->in_waiting.prev : NULL;
    /* A session that has to wait again goes to the back. Only a failure takes others out. */
    for (struct vx_session *next = NULL; session && authority->waiting; session = next) {
        next = session == last ? NULL : session->in_waiting.next;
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
    if (authority->sessions)
        authority->used_ms = now_ms;
    if (authority->past && now_ms - authority->past_used_ms >= PAST_KEPT_MS) {
        vx_doc_release(authority->past);
        authority->past = NULL;
    }
    vx_stream_trim(authority);
    vx_peers_trim(authority);
    if (now_ms - authority->unsaved_since_ms >= authority->hub->policy.after_ms)
        vx_checkpoint_start(authority);
}

void vx_authority_sweep(struct vx_authority *authority)
{
    struct vx_hub *hub = authority->hub;
    if (authority->state == VX_READY) {
        if (!hub->stopping &&
            (authority->sessions || vx_now_ms(hub) - authority->used_ms < IDLE_MS))
            return;
        vx_checkpoint_start(authority);
    }
    if (authority->sessions || authority->tasks || authority->last_batch > hub->journal.settled)
        return;
    HASH_DEL(hub->authorities, authority);
    vx_peers_free(authority);
    vx_stream_free(&authority->stream);
    vx_buf_free(&authority->epochs);
    vx_doc_release(authority->past);
    vx_doc_release(authority->doc);
    if (authority->stored)
        hub->store->close(authority->stored);
    free(authority);
}
