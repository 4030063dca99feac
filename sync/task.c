#include "sync/task.h"

#include <stdlib.h>

#include <utlist.h>

#include "sync/sweep.h"

/* So that a few documents cannot take all workers. One that has no task may always start one. */
enum {
    MAX_TASKS_PER_DOC = 4,
    MAX_TASKS_TO_ADD_TO = 8,
};

static void run_task(struct vx_job *job)
{
    struct vx_task *task = (struct vx_task *)job;
    task->code = task->run(task);
}

static void finish_task(struct vx_job *job)
{
    struct vx_task *task = (struct vx_task *)job;
    struct vx_authority *authority = task->authority;
    if (task == task->hub->line && (task->hub->line = task->next_in_line))
        task->hub->host->start_job(task->hub->host, &task->next_in_line->job);
    if (task->code == VX_STORAGE && task->session && !task->work.save_failed)
        task->hub->host->report(task->hub->host, task->session->name, &task->error);
    if (task->work.save_failed) {
        vx_note_failed_save(authority);
        vx_authority_fail(authority, &task->error);
    }
    if (task->session)
        task->session->error = task->error;
    enum vx_code code = task->finish(task);
    if (task->session)
        task->error = task->session->error;
    task->hub->tasks--;
    if (authority) {
        authority->tasks--;
        vx_sweep_note_task(authority, task->cohort);
        vx_authority_resume(authority);
    }
    if (task->session) {
        vx_share_return_worker(task->session);
        vx_session_task_done(task->session, task->side, code, &task->error);
    }
    free(task);
}

static struct vx_task *allocate(size_t size, struct vx_hub *hub, struct vx_authority *authority,
                                vx_task_step *run, vx_task_step *finish)
{
    struct vx_task *task = calloc(1, size);
    if (!task)
        return NULL;
    task->job = (struct vx_job){.run = run_task, .done = finish_task};
    task->hub = hub;
    task->authority = authority;
    task->run = run;
    task->finish = finish;
    task->work = vx_blocking_work(NULL, &task->error);
    if (authority && authority->stored)
        task->work.source = &authority->stored->source;
    return task;
}

void *vx_task_new(size_t size, struct vx_authority *authority, vx_task_step *run,
                  vx_task_step *finish)
{
    return allocate(size, authority->hub, authority, run, finish);
}

void *vx_hub_task(size_t size, struct vx_hub *hub, vx_task_step *run, vx_task_step *finish)
{
    return allocate(size, hub, NULL, run, finish);
}

enum vx_code vx_session_task(struct vx_session *session, enum vx_side side, size_t size,
                             vx_task_step *run, vx_task_step *finish, void *task_pointer)
{
    struct vx_task *task = allocate(size, session->hub, session->authority, run, finish);
    if (!task)
        return vx_out_of_memory(&session->error);
    task->session = session;
    task->side = side;
    task->work.cancelled = &session->left;
    memcpy(task_pointer, &task, sizeof task);
    return VX_OK;
}

bool vx_has_worker(const struct vx_authority *authority)
{
    return authority->tasks == 0 ||
           (authority->tasks < MAX_TASKS_PER_DOC && authority->hub->tasks < MAX_TASKS_TO_ADD_TO);
}

enum vx_code vx_await_worker(struct vx_session *session)
{
    VX_TRY(vx_share_await_worker(session));
    session->awaits_worker = session->authority && !vx_has_worker(session->authority);
    return session->awaits_worker ? VX_WAIT : VX_OK;
}

static void count_in(struct vx_task *task)
{
    task->hub->tasks++;
    if (task->authority) {
        task->authority->tasks++;
        task->cohort = task->authority->upkeep.cohort;
    }
    if (task->session) {
        task->session->busy[task->side] = true;
        vx_share_take_worker(task->session);
    }
}

enum vx_code vx_task_start(struct vx_task *task)
{
    count_in(task);
    task->hub->host->start_job(task->hub->host, &task->job);
    return VX_SLOW;
}

enum vx_code vx_task_start_in_line(struct vx_task *task)
{
    LL_APPEND2(task->hub->line, task, next_in_line);
    if (task == task->hub->line)
        return vx_task_start(task);
    count_in(task);
    return VX_SLOW;
}

enum vx_code vx_task_save(struct vx_task *task, struct vx_doc *doc, struct vx_address *address)
{
    enum vx_code code =
        task->hub->store->save_root(task->authority->stored, doc, address, &task->error);
    task->work.save_failed |= code != VX_OK;
    return code;
}
