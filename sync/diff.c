/* `diff`: what differs between two revisions. */
#include "doc/compare.h"
#include "doc/pack.h"
#include "sync/replay.h"
#include "sync/snapshots.h"

struct diffing {
    struct vx_task task;
    struct vx_request request;
    uint64_t from, to;
    struct vx_buf reply;
};

static enum vx_code describe(struct diffing *diffing, const struct vx_doc *from,
                             const struct vx_doc *to)
{
    struct vx_buf result = {0};
    vx_put_map(&result, 3);
    vx_put_uint(vx_key(&result, "from"), diffing->from);
    vx_put_uint(vx_key(&result, "to"), diffing->to);
    enum vx_code code = vx_put_changes(vx_key(&result, "changes"), from, to, &diffing->task.work);
    if (code == VX_OK)
        code = vx_put_reply(&diffing->reply, &diffing->request, &result, &diffing->task.error);
    vx_buf_free(&result);
    return code;
}

static enum vx_code compare(struct vx_task *task)
{
    struct diffing *diffing = (struct diffing *)task;
    bool forwards = diffing->from <= diffing->to;
    struct vx_version version = {0};
    enum vx_code code = vx_replay(task->authority->stored, &version,
                                  forwards ? diffing->from : diffing->to, &task->work);
    struct vx_doc *older = code == VX_OK ? vx_doc_retain(version.doc) : NULL;
    if (code == VX_OK)
        code = vx_replay(task->authority->stored, &version, forwards ? diffing->to : diffing->from,
                         &task->work);
    if (code == VX_OK)
        code = forwards ? describe(diffing, older, version.doc)
                        : describe(diffing, version.doc, older);
    vx_doc_release(older);
    vx_doc_release(version.doc);
    return code;
}

static enum vx_code compared(struct vx_task *task)
{
    struct diffing *diffing = (struct diffing *)task;
    return vx_conclude_task(task, &diffing->request, &diffing->reply);
}

/* A revision, or the name of a snapshot. */
static enum vx_code read_end(struct vx_session *session, const struct vx_value *params,
                             const char *name, enum vx_presence presence, uint64_t *revision)
{
    const struct vx_value *field = vx_field(params, name);
    VX_TRY(field && field->type == VX_STR
               ? vx_get_snapshot(session->authority, params, name, revision, &session->error)
               : vx_get_count(params, name, presence, revision, &session->error));
    return vx_within(vx_await_past(session->authority, *revision, &session->error), &session->error,
                     name);
}

enum vx_code vx_serve_diff(struct vx_session *session, const struct vx_request *request)
{
    uint64_t from = 0, to = vx_session_horizon(session);
    struct diffing *diffing = NULL;
    VX_TRY(read_end(session, request->params, "from", VX_REQUIRED, &from));
    VX_TRY(read_end(session, request->params, "to", VX_OPTIONAL, &to));
    VX_TRY(vx_await_worker(session));
    VX_TRY(vx_session_task(session, VX_INPUT, sizeof *diffing, compare, compared, &diffing));
    diffing->request = *request;
    diffing->from = from;
    diffing->to = to;
    return vx_task_start(&diffing->task);
}
