#include "sync/chore.h"

void *vx_chore_new(size_t size, struct vx_authority *authority, vx_task_step *run,
                   vx_task_step *finish)
{
    struct vx_task *task = vx_task_new(size, authority, run, finish);
    if (task) {
        task->work.cancelled = &authority->hub->stopping;
        authority->upkeep.running = true;
    }
    return task;
}

void vx_chore_end(struct vx_task *task)
{
    struct vx_upkeep *upkeep = &task->authority->upkeep;
    upkeep->running = false;
    if (task->code == VX_OK || task->code == VX_WAIT)
        return;
    upkeep->outcome = task->error;
    if (task->code == VX_STORAGE && !task->work.save_failed)
        task->hub->host->report(task->hub->host, task->authority->name, &task->error);
}

bool vx_are_roots_committed(const struct vx_authority *authority)
{
    return authority->upkeep.root_batch <= authority->hub->journal.settled;
}
