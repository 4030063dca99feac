#include "sync/waypoints.h"

#include "sync/replay.h"
#include "sync/task.h"

/* Less than the most, so that the last before an existing checkpoint is not right next to it. */
enum {
    SPACING = VX_REPLAYED_REVISIONS * 2 / 3
};

static enum vx_code take_time(void *time_ms, const struct vx_log_row *row)
{
    *(int64_t *)time_ms = row->time_ms;
    return VX_OK;
}

static enum vx_code save_at(struct vx_root_row *root, struct vx_version *version,
                            struct vx_task *task)
{
    struct vx_stored *stored = task->authority->stored;
    uint64_t weight = vx_work_weight(&task->work);
    VX_TRY(vx_replay(stored, version, root->revision, &task->work));
    root->weight = vx_work_weight(&task->work) - weight;
    VX_TRY(vx_read_revisions(stored, root->revision - 1, root->revision, take_time, &root->time_ms,
                             &task->error));
    VX_TRY(vx_task_save(task, version->doc, &root->address));
    VX_TRY(vx_doc_own(&version->doc, &task->work));
    vx_doc_settle(version->doc);
    return VX_OK;
}

static enum vx_code advance(struct vx_waypoints *waypoints, struct vx_version *version,
                            struct vx_task *task)
{
    struct vx_stored *stored = task->authority->stored;
    uint64_t next = waypoints->reached + VX_REPLAYED_REVISIONS;
    VX_TRY(
        stored->store->load_root(stored, UINT64_MAX, &next, &(struct vx_doc *){0}, &task->error));
    if (next <= waypoints->reached) {
        struct vx_root_row *root = &waypoints->roots[waypoints->count];
        next = root->revision = waypoints->reached + SPACING;
        VX_TRY(save_at(root, version, task));
        waypoints->count++;
    }
    waypoints->reached = next;
    return VX_OK;
}

enum vx_code vx_save_waypoints(struct vx_waypoints *waypoints, struct vx_task *task)
{
    struct vx_version version = {0};
    enum vx_code code = VX_OK;
    while (code == VX_OK && waypoints->count < VX_WAYPOINTS_AT_ONCE &&
           waypoints->reached + VX_REPLAYED_REVISIONS < waypoints->last)
        code = advance(waypoints, &version, task);
    vx_doc_release(version.doc);
    return code;
}
