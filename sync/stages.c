#include "sync/stages.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <utlist.h>

#include "doc/apply.h"
#include "doc/pack.h"
#include "sync/admin_log.h"
#include "sync/rules.h"
#include "sync/unborn.h"

enum {
    MAX_STAGES = 64,
    MAX_FOR_A_USER = 16,
    LIFE_MS = 15 * 60 * 1000,
    UNSAVED_BYTES = 16 << 20,
};

static enum vx_code reply_with_stage(struct vx_session *session, const struct vx_request *request,
                                     const struct vx_stage *stage)
{
    bool is_new = request->method->serve == vx_serve_stage_open && vx_is_unborn(session->authority);
    vx_put_map(&session->hub->result, 1U + is_new);
    if (is_new)
        vx_put_bool(vx_key(&session->hub->result, "isNew"), true);
    vx_put_text(vx_key(&session->hub->result, "stage"), stage->id);
    return vx_reply(session, request);
}

/* Gives VX_OK once there is a document to open it in, be that unborn. */
static enum vx_code await_place(struct vx_session *session, const struct vx_value *params)
{
    bool creates = false;
    VX_TRY(vx_get_bool(params, "create", &creates, &session->error));
    if (!creates || !vx_is_vacant(session->authority))
        return vx_authority_ready(session->authority, &session->error);
    VX_TRY(vx_session_require(session, VX_ADMIN, "create"));
    VX_TRY(vx_await_logged(session, "stage.open", params));
    if (vx_is_unborn(session->authority))
        return VX_OK;
    VX_TRY(vx_authority_conceive(session->authority, &session->error));
    return VX_WAIT;
}

static enum vx_code check_room(struct vx_session *session)
{
    unsigned all = 0, own = 0;
    for (const struct vx_stage *stage = session->authority->stages; stage; stage = stage->next) {
        all++;
        own += strcmp(vx_sharer_of(&stage->grant), vx_sharer_of(&session->grant)) == 0;
    }
    if (all < MAX_STAGES && own < MAX_FOR_A_USER)
        return VX_OK;
    return vx_fail(&session->error, VX_TOO_LARGE,
                   "a document has at most %d open stages, and %d of one user", MAX_STAGES,
                   MAX_FOR_A_USER);
}

enum vx_code vx_serve_stage_open(struct vx_session *session, const struct vx_request *request)
{
    struct vx_authority *authority = session->authority;
    struct vx_host *host = session->hub->host;
    struct vx_stage *stage = NULL;
    VX_TRY(await_place(session, request->params));
    if (authority->upkeep.switching)
        return VX_WAIT;
    VX_TRY(check_room(session));
    if (!(stage = calloc(1, sizeof *stage)))
        return vx_out_of_memory(&session->error);
    snprintf(stage->id, sizeof stage->id, "%016" PRIx64, host->random(host));
    stage->grant = session->grant;
    stage->base = vx_doc_retain(authority->doc);
    stage->doc = vx_doc_retain(authority->doc);
    stage->used_ms = vx_now_ms(session->hub);
    DL_APPEND(authority->stages, stage);
    return reply_with_stage(session, request, stage);
}

enum vx_code vx_stage_find(struct vx_session *session, const struct vx_value *params,
                           struct vx_stage **stage)
{
    struct vx_str id = {0};
    VX_TRY(vx_get_str(params, "stage", VX_REQUIRED, &id, &session->error));
    DL_FOREACH(session->authority->stages, *stage) {
        if (vx_str_is(id, (*stage)->id) && strcmp((*stage)->grant.user, session->grant.user) == 0) {
            (*stage)->grant = session->grant;
            (*stage)->used_ms = vx_now_ms(session->hub);
            return (*stage)->busy ? VX_WAIT : VX_OK;
        }
    }
    return vx_fail_at(&session->error, "stage", VX_NOT_FOUND,
                      "you have no stage \"%.*s\": it may have expired, or the server restarted",
                      VX_QUOTE(id));
}

void vx_stage_drop(struct vx_authority *authority, struct vx_stage *stage)
{
    DL_DELETE(authority->stages, stage);
    authority->upkeep.may_have_garbage = true;
    vx_doc_release(stage->base);
    vx_doc_release(stage->doc);
    free(stage);
}

void vx_stages_renew(struct vx_session *session, const struct vx_grant *fresh)
{
    struct vx_stage *stage = NULL;
    DL_FOREACH(session->authority->stages, stage)
        if (strcmp(stage->grant.id, session->grant.id) == 0)
            stage->grant = *fresh;
}

void vx_stages_expire(struct vx_authority *authority, int64_t now_ms)
{
    struct vx_stage *stage = NULL, *next = NULL;
    DL_FOREACH_SAFE(authority->stages, stage, next)
        if (!stage->busy &&
            (stage->used_ms <= now_ms - LIFE_MS ||
             vx_check_grant(authority->hub, &stage->grant, &(struct vx_error){0}) != VX_OK))
            vx_stage_drop(authority, stage);
}

enum vx_code vx_serve_stage_abort(struct vx_session *session, const struct vx_request *request)
{
    struct vx_stage *stage = NULL;
    VX_TRY(vx_stage_find(session, request->params, &stage));
    enum vx_code code = reply_with_stage(session, request, stage);
    vx_stage_drop(session->authority, stage);
    return code;
}

struct putting {
    struct vx_task task;
    struct vx_request request;
    const struct vx_value *commands;
    struct vx_writer *writer;
    struct vx_stage *stage;
    struct vx_doc *doc;
    uint64_t unsaved_bytes;
};

static enum vx_code put(struct vx_task *task)
{
    struct putting *putting = (struct putting *)task;
    struct vx_change change = {0};
    enum vx_code code = vx_apply_as(putting->writer, &putting->doc, putting->commands->items,
                                    putting->commands->size, &change, &task->work);
    vx_change_free(&change);
    VX_TRY(code);
    if ((putting->unsaved_bytes += task->work.grown_bytes) < UNSAVED_BYTES)
        return VX_OK;
    putting->unsaved_bytes = 0;
    VX_TRY(vx_task_save(task, putting->doc, NULL));
    VX_TRY(vx_doc_own(&putting->doc, &task->work));
    vx_doc_settle(putting->doc);
    return VX_OK;
}

static enum vx_code was_put(struct vx_task *task)
{
    struct putting *putting = (struct putting *)task;
    struct vx_session *session = task->session;
    struct vx_stage *stage = putting->stage;
    enum vx_code code = task->code;
    stage->busy = false;
    stage->used_ms = vx_now_ms(task->hub);

    if (code == VX_OK && !session->ended) {
        vx_doc_release(stage->doc);
        stage->doc = vx_doc_retain(putting->doc);
        stage->unsaved_bytes = putting->unsaved_bytes;
        code = reply_with_stage(session, &putting->request, stage);
    }
    vx_doc_release(putting->doc);
    return vx_conclude(session, &putting->request, code);
}

enum vx_code vx_serve_stage_put(struct vx_session *session, const struct vx_request *request)
{
    const struct vx_value *commands = NULL;
    struct vx_stage *stage = NULL;
    struct putting *putting = NULL;
    VX_TRY(vx_stage_find(session, request->params, &stage));
    VX_TRY(vx_get(request->params, "commands", VX_REQUIRED, VX_ARRAY, &commands, &session->error));
    VX_TRY(vx_await_worker(session));
    VX_TRY(vx_session_task(session, VX_INPUT, sizeof *putting, put, was_put, &putting));
    putting->task.work.spills = putting->task.work.is_staging = true;
    putting->request = *request;
    putting->commands = commands;
    putting->writer = vx_session_writer(session);
    putting->stage = stage;
    putting->doc = vx_doc_retain(stage->doc);
    putting->unsaved_bytes = stage->unsaved_bytes;
    stage->busy = true;
    return vx_task_start(&putting->task);
}
