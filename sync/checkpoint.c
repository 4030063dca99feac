#include "sync/checkpoint.h"

#include "sync/snapshots.h"

enum {
    LAGGING_BYTES = 64 << 20
};

struct checkpoint {
    struct vx_task task;
    struct vx_doc *doc;
    struct vx_root_row root;
};

static enum vx_code save(struct vx_task *task)
{
    struct checkpoint *checkpoint = (struct checkpoint *)task;
    enum vx_code code = vx_task_save(task, checkpoint->doc, &checkpoint->root.address);
    vx_doc_release(checkpoint->doc);
    return code;
}

static enum vx_code saved(struct vx_task *task)
{
    struct vx_authority *authority = task->authority;
    authority->checkpointing = false;

    if (authority->state == VX_READY) {
        vx_checkpoint_record(authority, ((struct checkpoint *)task)->root);
        vx_checkpoint_settle(authority);
        if (authority->unsaved_bytes >= task->hub->policy.after_bytes)
            vx_checkpoint_start(authority);
    }
    return VX_OK;
}

void vx_checkpoint_start(struct vx_authority *authority)
{
    if (authority->checkpointing || authority->saved_revision == authority->revision ||
        !vx_can_write(authority))
        return;
    struct checkpoint *checkpoint = vx_task_new(sizeof *checkpoint, authority, save, saved);
    if (!checkpoint)
        return;
    checkpoint->doc = vx_doc_retain(authority->doc);
    checkpoint->root.revision = authority->revision;
    checkpoint->root.weight = authority->unsaved_bytes;
    authority->checkpointing = true;
    authority->unsaved_bytes = 0;
    vx_task_start(&checkpoint->task);
}

enum vx_code vx_checkpoint_await(struct vx_session *session)
{
    struct vx_authority *authority = session->authority;
    VX_TRY(vx_await_disk(session));
    if (authority->saved_revision >= vx_session_horizon(session))
        return VX_OK;
    vx_checkpoint_start(authority);
    return authority->checkpointing ? VX_WAIT : vx_out_of_memory(&session->error);
}

void vx_checkpoint_count(struct vx_authority *authority, uint64_t bytes)
{
    if (authority->unsaved_bytes == 0)
        authority->unsaved_since_ms = vx_now_ms(authority->hub);
    authority->unsaved_bytes += bytes;
    if (authority->unsaved_bytes >= authority->hub->policy.after_bytes)
        vx_checkpoint_start(authority);
}

void vx_checkpoint_record(struct vx_authority *authority, struct vx_root_row root)
{
    root.time_ms = vx_now_ms(authority->hub);
    vx_journal_add(authority, (struct vx_write){.kind = VX_WRITE_ROOT, .root = root});
    authority->upkeep.root_batch = authority->last_batch;
    authority->upkeep.due = true;
    if (root.revision > authority->saved_revision) {
        vx_snapshots_keep_up(authority);
        authority->saved_revision = root.revision;
        authority->saved_ms = root.time_ms;
    }
    if (root.revision == authority->revision)
        authority->unsaved_bytes = 0;
}

void vx_checkpoint_settle(struct vx_authority *authority)
{
    struct vx_error ignored;
    struct vx_work work = vx_blocking_work(NULL, &ignored);
    if (vx_doc_own(&authority->doc, &work) == VX_OK)
        vx_doc_settle(authority->doc);
}

bool vx_checkpoint_lags(const struct vx_authority *authority)
{
    return authority->checkpointing && authority->unsaved_bytes >= LAGGING_BYTES &&
           authority->unsaved_bytes >= authority->hub->policy.after_bytes;
}
