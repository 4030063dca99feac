/* What an admin does to a document as a whole: create, configure, fork, delete, undelete, purge. */
#include <stdio.h>

#include <utlist.h>

#include "doc/pack.h"
#include "sync/admin_log.h"
#include "sync/replay.h"
#include "sync/snapshots.h"
#include "sync/unborn.h"

enum vx_code vx_request_creation(struct vx_session *session, const struct vx_value *params)
{
    VX_TRY(vx_session_require(session, VX_ADMIN, "create"));
    VX_TRY(vx_await_logged(session, "create", params));
    VX_TRY(vx_authority_create(session->authority, params, &session->error));
    session->created = true;
    return VX_WAIT;
}

enum vx_code vx_serve_create(struct vx_session *session, const struct vx_request *request)
{
    if (vx_is_vacant(session->authority))
        return vx_request_creation(session, request->params);
    if (!session->created)
        return vx_fail(
            &session->error, VX_EXISTS, "there already is a document \"%s\"%s", session->name,
            session->authority->settings.deleted ? ", which is deleted: undelete or purge it" : "");
    struct vx_request info = *request;
    info.params = NULL;
    enum vx_code code = vx_serve_read(session, &info);
    session->created = code == VX_WAIT;
    return code;
}

static enum vx_code change_settings(struct vx_session *session, struct vx_doc_settings settings)
{
    struct vx_authority *authority = session->authority;
    /* An edit that is under way must not land after the answer. */
    if (authority->writing)
        return VX_WAIT;
    VX_TRY(vx_await_log(session));
    authority->settings = settings;
    authority->upkeep.due = true;
    vx_journal_add(authority, (struct vx_write){.kind = VX_WRITE_SETTINGS, .settings = settings});
    return VX_OK;
}

enum vx_code vx_serve_configure(struct vx_session *session, const struct vx_request *request)
{
    const struct vx_value *params = request->params;
    struct vx_error *error = &session->error;
    struct vx_doc_settings settings = session->authority->settings;
    VX_TRY(vx_get_bool(params, "frozen", &settings.frozen, error));
    VX_TRY(vx_get_int(params, "snapshotSeconds", VX_OPTIONAL, 0, UINT32_MAX,
                      &settings.snapshot_seconds, error));
    VX_TRY(vx_get_int(params, "retentionSeconds", VX_OPTIONAL, 0, UINT32_MAX,
                      &settings.retention_seconds, error));
    if (vx_field(params, "frozen") || vx_field(params, "snapshotSeconds") ||
        vx_field(params, "retentionSeconds"))
        VX_TRY(change_settings(session, settings));
    else if (params && params->size)
        return vx_fail(error, VX_INVALID, "expected frozen, snapshotSeconds or retentionSeconds");
    struct vx_buf *out = &session->hub->result;
    vx_put_map(out, 3);
    vx_put_bool(vx_key(out, "frozen"), settings.frozen);
    vx_put_int(vx_key(out, "snapshotSeconds"), settings.snapshot_seconds);
    vx_put_int(vx_key(out, "retentionSeconds"), settings.retention_seconds);
    return vx_reply(session, request);
}

static enum vx_code reply_with(struct vx_session *session, const struct vx_request *request,
                               const char *name, uint64_t revision)
{
    vx_put_map(&session->hub->result, 2);
    vx_put_text(vx_key(&session->hub->result, "name"), name);
    vx_put_uint(vx_key(&session->hub->result, "revision"), revision);
    return vx_reply(session, request);
}

static enum vx_code set_deleted(struct vx_session *session, const struct vx_request *request,
                                bool deleted)
{
    struct vx_authority *authority = session->authority;
    struct vx_doc_settings settings = authority->settings;
    settings.deleted = deleted;
    VX_TRY(change_settings(session, settings));
    struct vx_session *other = NULL;
    struct vx_error gone;
    DL_FOREACH2(authority->sessions, other, in_authority.next)
        if (other != session && !other->is_call && vx_authority_ready(authority, &gone) != VX_OK)
            vx_session_end(other, &gone);
    return reply_with(session, request, session->name, authority->revision);
}

enum vx_code vx_serve_delete(struct vx_session *session, const struct vx_request *request)
{
    return set_deleted(session, request, true);
}

enum vx_code vx_serve_undelete(struct vx_session *session, const struct vx_request *request)
{
    return set_deleted(session, request, false);
}

struct purging {
    struct vx_task task;
    struct vx_request request;
};

static enum vx_code purge(struct vx_task *task)
{
    return task->hub->store->purge(task->authority->stored, &task->error);
}

static enum vx_code purged(struct vx_task *task)
{
    struct vx_session *session = task->session;
    const struct vx_request *request = &((struct purging *)task)->request;
    struct vx_error gone;
    vx_error_set(&gone, VX_NOT_FOUND, "there is no document \"%s\"", session->name);
    vx_session_leave(session);
    vx_authority_close(task->authority, task->code == VX_OK ? &gone : &task->error);
    if (task->code != VX_OK || session->ended)
        return task->code;
    VX_TRY(reply_with(session, request, session->name, task->authority->revision));
    return (session->error = gone).code;
}

enum vx_code vx_serve_purge(struct vx_session *session, const struct vx_request *request)
{
    struct vx_authority *authority = session->authority;
    struct purging *purging = NULL;
    if (!authority->settings.deleted)
        return vx_fail(&session->error, VX_CONFLICT, "the document must be deleted first");

    if (!vx_authority_is_at_rest(authority))
        return VX_WAIT;
    VX_TRY(vx_session_task(session, VX_INPUT, sizeof *purging, purge, purged, &purging));
    purging->request = *request;
    authority->state = VX_LOADING;
    return vx_task_start(&purging->task);
}

struct forking {
    struct vx_task task;
    struct vx_request request;
    char name[VX_MAX_DOC_NAME_BYTES + 1];
    uint64_t revision;
    int64_t now_ms;
};

static enum vx_code fork_doc(struct vx_task *task)
{
    struct forking *forking = (struct forking *)task;
    struct vx_stored *stored = task->authority->stored;
    struct vx_version version = {0};
    enum vx_code code = vx_replay(stored, &version, forking->revision, &task->work);
    if (code == VX_OK)
        code =
            stored->store->fork(stored, version.doc, forking->name, forking->now_ms, &task->work);
    vx_doc_release(version.doc);
    return code;
}

static enum vx_code forked(struct vx_task *task)
{
    struct forking *forking = (struct forking *)task;
    struct vx_authority *target = NULL;
    struct vx_error ignored;
    HASH_FIND_STR(task->hub->authorities, forking->name, target);
    if (target && target->state == VX_MISSING)
        vx_authority_load(target, &ignored);
    else if (target)
        target->is_forked_to = true;
    enum vx_code code = task->code;
    if (code == VX_OK && !task->session->ended)
        code = reply_with(task->session, &forking->request, forking->name, 0);
    return vx_conclude(task->session, &forking->request, code);
}

enum vx_code vx_serve_fork(struct vx_session *session, const struct vx_request *request)
{
    struct vx_error *error = &session->error;
    struct forking *forking = NULL;
    struct vx_str given = {0};
    char name[VX_MAX_DOC_NAME_BYTES + 1];
    uint64_t revision = 0;
    VX_TRY(vx_get_str(request->params, "name", VX_REQUIRED, &given, error));
    VX_TRY(vx_within(vx_check_doc_name(given, error), error, "name"));
    snprintf(name, sizeof name, "%.*s", (int)given.size, given.bytes);
    VX_TRY(vx_check_cover(&session->grant, name, error));
    VX_TRY(vx_await_asked(session, request->params, &revision));
    VX_TRY(vx_await_worker(session));
    VX_TRY(vx_session_task(session, VX_INPUT, sizeof *forking, fork_doc, forked, &forking));
    forking->request = *request;
    forking->revision = revision;
    forking->now_ms = vx_now_ms(session->hub);
    memcpy(forking->name, name, sizeof name);
    return vx_task_start(&forking->task);
}
