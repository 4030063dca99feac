/* After a commit has failed, nothing is added to the log until a trial write has succeeded. So the
 * peers that only read are not thrown out by each writer that tries again. */
#include "sync/task.h"

static enum vx_code probe(struct vx_task *task)
{
    return task->hub->store->probe(task->hub->store, &task->error);
}

static enum vx_code probed(struct vx_task *task)
{
    if (task->code != VX_OK)
        return task->code;
    task->hub->journal.is_down = false;
    return VX_WAIT;
}

static enum vx_code probed_in_passing(struct vx_task *task)
{
    task->session->found_log_down = probed(task) != VX_WAIT;
    return VX_WAIT;
}

static enum vx_code start_probe(struct vx_session *session, vx_task_step *finish)
{
    if (!session->hub->journal.is_down)
        return VX_OK;
    struct vx_task *task = NULL;
    VX_TRY(vx_session_task(session, VX_INPUT, sizeof *task, probe, finish, &task));
    return vx_task_start(task);
}

enum vx_code vx_await_log(struct vx_session *session)
{
    return start_probe(session, probed);
}

enum vx_code vx_try_log(struct vx_session *session)
{
    return session->found_log_down ? VX_OK : start_probe(session, probed_in_passing);
}
