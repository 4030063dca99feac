#include "sync/waypoints.h"

#include "sync/chore.h"
#include "sync/replay.h"

enum {
    /* Less than the most, so that the last before an existing checkpoint is not next to it. */
    SPACING = VX_REPLAYED_REVISIONS * 2 / 3,
    AT_ONCE = 8,
};

struct waypoints {
    struct vx_task task;
    /* Two revisions that have checkpoints. Up to `reached`, they lie close enough. */
    uint64_t reached, last;
    struct vx_root_row roots[AT_ONCE]; /* Saved, and not yet committed. */
    unsigned count;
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

static enum vx_code advance(struct waypoints *waypoints, struct vx_version *version)
{
    struct vx_task *task = &waypoints->task;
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

static enum vx_code save(struct vx_task *task)
{
    struct waypoints *waypoints = (struct waypoints *)task;
    struct vx_version version = {0};
    enum vx_code code = VX_OK;
    while (code == VX_OK && waypoints->count < AT_ONCE &&
           waypoints->reached + VX_REPLAYED_REVISIONS < waypoints->last)
        code = advance(waypoints, &version);
    vx_doc_release(version.doc);
    return code;
}

static enum vx_code saved(struct vx_task *task)
{
    const struct waypoints *waypoints = (struct waypoints *)task;
    struct vx_authority *authority = task->authority;
    for (unsigned i = 0; authority->state == VX_READY && i < waypoints->count; i++) {
        vx_journal_add(authority,
                       (struct vx_write){.kind = VX_WRITE_ROOT, .root = waypoints->roots[i]});
        authority->upkeep.root_batch = authority->last_batch;
    }
    authority->upkeep.waypoint_revision = waypoints->reached;
    vx_chore_end(task);
    return VX_OK;
}

/* All checkpoints up to the latest must be in the index, or one might be saved twice. */
static bool lacks_waypoints(const struct vx_authority *authority)
{
    const struct vx_upkeep *upkeep = &authority->upkeep;
    return upkeep->is_quiet &&
           vx_above_floor(authority, upkeep->waypoint_revision) + VX_REPLAYED_REVISIONS <
               authority->saved_revision &&
           !upkeep->due && upkeep->outcome.code == VX_OK && !authority->settings.deleted &&
           !authority->checkpointing && vx_are_roots_committed(authority);
}

void vx_waypoints_step(struct vx_authority *authority)
{
    if (!lacks_waypoints(authority))
        return;
    struct waypoints *waypoints = vx_chore_new(sizeof *waypoints, authority, save, saved);
    if (!waypoints)
        return;
    waypoints->reached = vx_above_floor(authority, authority->upkeep.waypoint_revision);
    waypoints->last = authority->saved_revision;
    vx_task_start(&waypoints->task);
}
