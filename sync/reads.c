/* Runs a read on the loop if it is quick, and else on a worker over a frozen version. */

#include "sync/replay.h"
#include "sync/snapshots.h"

/* Nanoseconds for each byte of a result that is spelled as JSON. */
enum {
    SPELLING_COST = 10
};

struct reading {
    struct vx_task task;
    struct vx_request request;
    struct vx_doc *doc; /* NULL until a past version has been rebuilt. */
    uint64_t revision;
    bool keep; /* The same version is likely to be read again. */
    struct vx_buf reply;
};

static enum vx_code answer(struct reading *reading, const char *name, struct vx_work *work)
{
    struct vx_buf result = {0};
    struct vx_query query = {
        reading->doc, name, reading->revision, reading->request.params, &result, work, false};
    enum vx_code code = reading->request.method->read(&query);
    if (code == VX_OK)
        code =
            vx_spend(work, reading->request.spelling == VX_JSON ? SPELLING_COST * result.size : 0);
    if (code == VX_OK)
        code = vx_put_reply(&reading->reply, &reading->request, &result, work->error);
    vx_buf_free(&result);
    reading->keep |= query.has_more;
    return code;
}

static void keep_version(struct vx_authority *authority, const struct reading *reading)
{
    if (!reading->keep)
        return;
    vx_doc_retain(reading->doc);
    vx_doc_release(authority->past);
    authority->past = reading->doc;
    authority->past_revision = reading->revision;
    authority->past_used_ms = vx_now_ms(authority->hub);
}

static enum vx_code read_on_worker(struct vx_task *task)
{
    struct reading *reading = (struct reading *)task;
    if (!reading->doc) {
        struct vx_version version = {0};
        enum vx_code code =
            vx_replay(task->authority->stored, &version, reading->revision, &task->work);
        reading->doc = version.doc;
        VX_TRY(code);
        reading->keep = true;
    }
    return answer(reading, task->authority->name, &task->work);
}

static enum vx_code was_read(struct vx_task *task)
{
    struct reading *reading = (struct reading *)task;
    keep_version(task->authority, reading);
    vx_doc_release(reading->doc);
    return vx_conclude_task(task, &reading->request, &reading->reply);
}

static enum vx_code read_on_loop(struct vx_session *session, struct reading *reading)
{
    struct vx_work work = vx_session_work(session);
    enum vx_code code = answer(reading, session->name, &work);
    vx_session_charge(session, &work);
    keep_version(session->authority, reading);
    if (code == VX_OK)
        return vx_send_reply(session, &reading->reply);
    vx_buf_free(&reading->reply);
    return code;
}

enum vx_code vx_serve_read(struct vx_session *session, const struct vx_request *request)
{
    struct vx_authority *authority = session->authority;
    struct reading here = {.request = *request, .revision = authority->revision}, *there = NULL;
    VX_TRY(vx_get_asked(authority, request->params, &here.revision, &session->error));
    here.keep = authority->past && here.revision == authority->past_revision;
    here.doc = here.revision == authority->revision ? authority->doc
               : here.keep                          ? authority->past
                                                    : NULL;
    if (here.doc) {
        enum vx_code code = read_on_loop(session, &here);
        if (code != VX_SLOW)
            return code;
    } else {
        VX_TRY(vx_await_past(authority, here.revision, &session->error));
    }
    VX_TRY(vx_await_worker(session));
    VX_TRY(vx_session_task(session, VX_INPUT, sizeof *there, read_on_worker, was_read, &there));
    there->request = *request;
    there->revision = here.revision;
    there->doc = here.doc ? vx_doc_retain(here.doc) : NULL;
    return vx_task_start(&there->task);
}
