/* Tries a submit on a frozen version, which holds up nobody and settles nothing. */
#include "doc/compare.h"
#include "doc/pack.h"
#include "sync/stages.h"
#include "sync/submit.h"

struct trial {
    struct vx_task task;
    struct vx_submit submit;
    struct vx_doc *before;
    struct vx_buf reply;
};

/* The terrain that it would have generated is none of its changes. */
static enum vx_code observe_before(struct trial *trial, const struct vx_doc *after)
{
    VX_TRY(vx_doc_own(&trial->before, &trial->task.work));
    for (uint32_t i = 0; i < after->layer_count; i++) {
        struct vx_layer *was = vx_doc_twin(trial->before, after->layers[i].handle, i);
        if (was)
            VX_TRY(vx_observe_as(was, &after->layers[i], vx_all_keys(), &trial->task.work));
    }
    return VX_OK;
}

static enum vx_code describe(struct trial *trial, const struct vx_doc *after, struct vx_buf *result)
{
    const struct vx_attempt *attempt = &trial->submit.attempt;
    VX_TRY(observe_before(trial, after));
    vx_put_map(result, attempt->left_alone ? 3 : 2);
    vx_put_uint(vx_key(result, "revision"), attempt->base);
    if (attempt->left_alone)
        vx_put_uint(vx_key(result, "leftAlone"), attempt->left_alone);
    VX_TRY(vx_put_changes(vx_key(result, "changes"), trial->before, after, &trial->task.work));
    return vx_put_reply(&trial->reply, &trial->submit.request, result, &trial->task.error);
}

static enum vx_code try_out(struct vx_task *task)
{
    struct trial *trial = (struct trial *)task;
    struct vx_doc *doc = vx_doc_retain(trial->before);
    struct vx_change change = {0};
    struct vx_buf result = {0};
    enum vx_code code = vx_attempt(&trial->submit.attempt, &doc, &change, &task->work);
    if (code == VX_OK)
        code = describe(trial, doc, &result);
    vx_buf_free(&result);
    vx_change_free(&change);
    vx_doc_release(doc);
    vx_doc_release(trial->before);
    return code;
}

static enum vx_code tried_out(struct vx_task *task)
{
    struct trial *trial = (struct trial *)task;
    if (trial->submit.stage)
        trial->submit.stage->busy = false;
    return vx_conclude_task(task, &trial->submit.request, &trial->reply);
}

enum vx_code vx_dry_run(struct vx_session *session, const struct vx_submit *submit)
{
    struct trial *trial = NULL;
    VX_TRY(vx_await_worker(session));
    VX_TRY(vx_session_task(session, VX_INPUT, sizeof *trial, try_out, tried_out, &trial));
    trial->task.work.spills = true;
    trial->submit = *submit;
    trial->before = vx_doc_retain(session->authority->doc);
    if (submit->stage)
        submit->stage->busy = true;
    return vx_task_start(&trial->task);
}
