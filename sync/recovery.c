/* After a commit has failed, or a save of a document, nothing is written there until a trial write
 * has succeeded. So the peers that only read are not thrown out by each writer that tries again. */
#include "sync/task.h"

/* The place of the authority among the hub's `unsaved`, or NULL. */
static uint64_t *find_unsaved(const struct vx_authority *authority)
{
    uint64_t *numbers = VX_ITEMS(&authority->hub->unsaved, uint64_t);
    for (size_t i = 0; i < VX_COUNT(&authority->hub->unsaved, *numbers); i++)
        if (numbers[i] == authority->stored->number)
            return &numbers[i];
    return NULL;
}

void vx_note_failed_save(struct vx_authority *authority)
{
    if (!find_unsaved(authority))
        vx_buf_append(&authority->hub->unsaved, &authority->stored->number, sizeof(uint64_t));
}

bool vx_can_write(const struct vx_authority *authority)
{
    return !authority->hub->journal.is_down && !find_unsaved(authority);
}

static enum vx_code probe_log(struct vx_task *task)
{
    return task->hub->store->probe(task->hub->store, &task->error);
}

static enum vx_code probed_log(struct vx_task *task)
{
    if (task->code != VX_OK)
        return task->code;
    task->hub->journal.is_down = false;
    return VX_WAIT;
}

static enum vx_code probed_log_in_passing(struct vx_task *task)
{
    task->session->found_log_down = probed_log(task) != VX_WAIT;
    return VX_WAIT;
}

static enum vx_code probe_files(struct vx_task *task)
{
    return task->hub->store->probe_files(task->authority->stored, &task->error);
}

static enum vx_code probed_files(struct vx_task *task)
{
    struct vx_buf *unsaved = &task->hub->unsaved;
    uint64_t *place = find_unsaved(task->authority);
    if (task->code != VX_OK)
        return task->code;
    if (place && task->authority->state == VX_READY) {
        unsaved->size -= sizeof *place;
        *place = VX_ITEMS(unsaved, uint64_t)[VX_COUNT(unsaved, *place)];
    }
    return VX_WAIT;
}

static enum vx_code start_probe(struct vx_session *session, vx_task_step *run, vx_task_step *finish)
{
    struct vx_task *task = NULL;
    VX_TRY(vx_session_task(session, VX_INPUT, sizeof *task, run, finish, &task));
    return vx_task_start(task);
}

enum vx_code vx_await_log(struct vx_session *session)
{
    return session->hub->journal.is_down ? start_probe(session, probe_log, probed_log) : VX_OK;
}

enum vx_code vx_await_disk(struct vx_session *session)
{
    VX_TRY(vx_await_log(session));
    return vx_can_write(session->authority) ? VX_OK
                                            : start_probe(session, probe_files, probed_files);
}

enum vx_code vx_try_log(struct vx_session *session)
{
    return session->hub->journal.is_down && !session->found_log_down
               ? start_probe(session, probe_log, probed_log_in_passing)
               : VX_OK;
}
