#include "sync/sweep.h"

#include <utlist.h>

#include "sync/chore.h"

/* How long one page for a peer keeps old files. */
enum {
    FEED_PATIENCE_MS = 300000
};

static enum vx_code sweep(struct vx_task *task)
{
    return task->hub->store->sweep(task->authority->stored, &task->error);
}

static enum vx_code swept(struct vx_task *task)
{
    struct vx_upkeep *upkeep = &task->authority->upkeep;
    if (task->code != VX_WAIT)
        upkeep->leftovers = VX_SWEPT;
    upkeep->finished = upkeep->started;
    vx_chore_end(task);
    return VX_OK;
}

static bool has_old_feed(const struct vx_session *session)
{
    return session->feed.queued &&
           session->feed.generation != session->authority->upkeep.generation;
}

void vx_sweep_tick(struct vx_authority *authority)
{
    if (authority->upkeep.leftovers != VX_AWAITS_FEEDS ||
        vx_now_ms(authority->hub) - authority->upkeep.copied_ms < FEED_PATIENCE_MS)
        return;
    struct vx_session *session = NULL, *next = NULL;
    struct vx_error error;
    vx_error_set(&error, VX_BUSY, "the peer has taken no chunks for %d s", FEED_PATIENCE_MS / 1000);
    DL_FOREACH_SAFE2(authority->sessions, session, next, in_authority.next)
        if (has_old_feed(session))
            vx_session_abort(session, &error);
}

/* Once no feed has an old version, only the tasks that are running can. */
bool vx_sweep_start(struct vx_authority *authority)
{
    struct vx_upkeep *upkeep = &authority->upkeep;
    if (upkeep->leftovers == VX_AWAITS_FEEDS) {
        struct vx_session *session = NULL;
        DL_FOREACH2(authority->sessions, session, in_authority.next)
            if (has_old_feed(session))
                return false;
        upkeep->leftovers = VX_AWAITS_TASKS;
        upkeep->cohort++;
        upkeep->old_tasks = authority->tasks;
        vx_authority_forget_past(authority);
    }
    if (upkeep->leftovers == VX_SWEPT || upkeep->old_tasks)
        return false;
    struct vx_task *task = vx_chore_new(sizeof *task, authority, sweep, swept);
    if (task)
        vx_task_start(task);
    return task;
}

void vx_sweep_note_task(struct vx_authority *authority, unsigned cohort)
{
    if (cohort == authority->upkeep.cohort)
        return;
    authority->upkeep.old_tasks--;
    vx_authority_forget_past(authority); /* Which a read may just have left there. */
}
