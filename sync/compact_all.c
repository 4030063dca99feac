/* The admin method `compact`. Its session goes from one document to the next, so only one at a time
 * takes a worker and twice its space. */
#include "doc/pack.h"
#include "sync/requests.h"

static enum vx_code add_name(void *names, const char *name, uint64_t revision)
{
    (void)revision;
    vx_buf_append(names, name, strlen(name) + 1);
    return VX_OK;
}

static enum vx_code list(struct vx_task *task)
{
    struct vx_buf *names = &task->session->tour.names;
    VX_TRY(task->hub->store->list(task->hub->store, false, add_name, names, &task->error));
    return vx_buf_check(names, &task->error);
}

static enum vx_code listed(struct vx_task *task)
{
    task->session->tour.is_listed = true;
    return task->code == VX_OK ? VX_WAIT : task->code;
}

static enum vx_code compact_doc(struct vx_session *session, const char *name)
{
    if (!session->authority)
        VX_TRY(vx_session_join(session, name));
    VX_TRY(vx_authority_ready(session->authority, &session->error));
    return vx_compaction_await(session);
}

enum vx_code vx_serve_compact_all(struct vx_session *session, const struct vx_request *request)
{
    struct vx_tour *tour = &session->tour;
    if (!tour->is_listed) {
        struct vx_task *task = NULL;
        VX_TRY(vx_session_task(session, VX_INPUT, sizeof *task, list, listed, &task));
        return vx_task_start(task);
    }
    while (tour->offset < tour->names.size) {
        const char *name = tour->names.bytes + tour->offset;
        enum vx_code code = compact_doc(session, name);
        /* A document that is gone by now, or has an open stage, does not hold up the others. */
        if (code != VX_OK && !vx_is_refusal(code))
            return code;
        tour->done += code == VX_OK;
        tour->skipped += code != VX_OK;
        tour->offset += strlen(name) + 1;
        vx_session_leave(session);
        atomic_store(&session->left, false);
        session->horizon = session->awaited_round = 0;
    }
    vx_put_map(&session->hub->result, 2);
    vx_put_uint(vx_key(&session->hub->result, "compacted"), tour->done);
    vx_put_uint(vx_key(&session->hub->result, "skipped"), tour->skipped);
    return vx_reply(session, request);
}
