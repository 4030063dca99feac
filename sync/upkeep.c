#include "sync/upkeep.h"

#include "sync/chore.h"
#include "sync/compaction.h"
#include "sync/outline.h"
#include "sync/sweep.h"
#include "sync/waypoints.h"

/* Above this many revisions a tick, packing waits for the next checkpoint, and waypoints wait. */
enum {
    BUSY_REVISIONS = 20000
};

/* The first step of a round. */
struct tending {
    struct vx_task task;
    bool thins, has_thinned;
    uint64_t packed_revision, revision;
    struct vx_thinning thinning;
};

static enum vx_code tend(struct vx_task *task)
{
    struct tending *tending = (struct tending *)task;
    struct vx_stored *stored = task->authority->stored;
    /* A damaged row must not keep the rest from being done. */
    enum vx_code packing =
        vx_pack_log(stored, &tending->packed_revision, tending->revision, &task->work);
    struct vx_error packing_error = task->error;
    if (tending->thins)
        VX_TRY(stored->store->thin(stored, &tending->thinning, &task->error));
    tending->has_thinned = tending->thins;
    task->error = packing_error;
    return packing;
}

static enum vx_code tended(struct vx_task *task)
{
    struct tending *tending = (struct tending *)task;
    struct vx_authority *authority = task->authority;
    struct vx_upkeep *upkeep = &authority->upkeep;
    if (tending->has_thinned) {
        authority->floor = tending->thinning.floor;
        upkeep->may_have_garbage = true;
    }
    upkeep->packed_revision = vx_above_floor(authority, tending->packed_revision);
    vx_chore_end(task);
    return VX_OK;
}

static void start_round(struct vx_authority *authority, bool thins)
{
    struct vx_upkeep *upkeep = &authority->upkeep;
    struct tending *tending = vx_chore_new(sizeof *tending, authority, tend, tended);
    if (!tending)
        return;
    tending->thins = thins;
    tending->revision = authority->durable_revision;
    tending->packed_revision = upkeep->packed_revision;
    tending->thinning =
        (struct vx_thinning){.now_ms = vx_now_ms(authority->hub),
                             .retention_ms = 1000 * authority->settings.retention_seconds};
    upkeep->must_compact = upkeep->forced;
    upkeep->due = upkeep->forced = false;
    upkeep->outcome.code = VX_OK;
    upkeep->started++;
    vx_task_start(&tending->task);
}

static bool may_step(struct vx_authority *authority)
{
    struct vx_hub *hub = authority->hub;
    if (authority->upkeep.running)
        return false;
    bool may = authority->state == VX_READY && !authority->settings.unborn && !hub->stopping &&
               vx_can_write(authority);
    authority->upkeep.switching &= may;
    return may;
}

void vx_upkeep_step(struct vx_authority *authority)
{
    struct vx_upkeep *upkeep = &authority->upkeep;
    if (!may_step(authority))
        return;
    if (upkeep->finished != upkeep->started &&
        (vx_compaction_step(authority) || vx_sweep_start(authority)))
        return;
    upkeep->finished = upkeep->started;
    if (upkeep->forced && vx_are_roots_committed(authority))
        start_round(authority, true);
    else
        vx_waypoints_step(authority);
}

void vx_upkeep_tick(struct vx_authority *authority)
{
    struct vx_upkeep *upkeep = &authority->upkeep;
    upkeep->is_quiet = authority->revision - upkeep->tick_revision < BUSY_REVISIONS;
    upkeep->tick_revision = authority->revision;
    vx_compaction_tick(authority);
    vx_sweep_tick(authority);
    vx_upkeep_step(authority);
    if (!may_step(authority) || upkeep->finished != upkeep->started)
        return;
    if (upkeep->due || vx_compaction_is_due(authority) ||
        (upkeep->is_quiet && upkeep->outcome.code == VX_OK &&
         authority->durable_revision >= upkeep->packed_revision + VX_PACK_REVISIONS))
        start_round(authority, upkeep->due);
    else
        vx_sweep_start(authority);
}
