#include "sync/upkeep.h"

#include <utlist.h>

#include "doc/pack.h"
#include "sync/checkpoint.h"
#include "sync/outline.h"
#include "sync/replay.h"
#include "sync/requests.h"
#include "sync/waypoints.h"

enum {
    /* Above this many revisions a tick, packing waits for the next checkpoint, and waypoints wait.
     */
    BUSY_REVISIONS = 20000,
    STAGE_PATIENCE_MS = 60000, /* How long a finished copy waits for the stages to close. */
    FEED_PATIENCE_MS = 300000, /* How long one page for a peer keeps old files. */
    FIRST_PAUSE_MS = 60000,
    LONGEST_PAUSE_MS = 3600000,
};

struct chore {
    struct vx_task task;
    bool thins, has_thinned;
    uint64_t packed_revision, revision;
    struct vx_thinning thinning;
    enum vx_urge urge;
    struct vx_compaction *compaction;
    struct vx_version version;
    struct vx_waypoints waypoints;
};

static struct chore *start(struct vx_authority *authority, vx_task_step *run, vx_task_step *finish)
{
    struct chore *chore = vx_task_new(sizeof *chore, authority, run, finish);
    if (chore) {
        chore->task.work.cancelled = &authority->hub->stopping;
        chore->revision = authority->durable_revision;
        authority->upkeep.running = true;
    }
    return chore;
}

static void end(struct vx_task *task)
{
    struct vx_upkeep *upkeep = &task->authority->upkeep;
    upkeep->running = false;
    if (task->code == VX_OK || task->code == VX_WAIT)
        return;
    upkeep->outcome = task->error;
    if (task->code == VX_STORAGE && !task->work.save_failed)
        task->hub->host->report(task->hub->host, task->authority->name, &task->error);
}

static uint64_t above_floor(const struct vx_authority *authority, uint64_t revision)
{
    return revision > authority->floor ? revision : authority->floor;
}

static bool are_roots_committed(const struct vx_authority *authority)
{
    return authority->upkeep.root_batch <= authority->hub->journal.settled;
}

static enum vx_code tend(struct vx_task *task)
{
    struct chore *chore = (struct chore *)task;
    struct vx_stored *stored = task->authority->stored;
    /* A damaged row must not keep the rest from being done. */
    enum vx_code packing =
        vx_pack_log(stored, &chore->packed_revision, chore->revision, &task->work);
    struct vx_error packing_error = task->error;
    if (chore->thins)
        VX_TRY(stored->store->thin(stored, &chore->thinning, &task->error));
    chore->has_thinned = chore->thins;
    task->error = packing_error;
    return packing;
}

static enum vx_code tended(struct vx_task *task)
{
    struct chore *chore = (struct chore *)task;
    struct vx_authority *authority = task->authority;
    struct vx_upkeep *upkeep = &authority->upkeep;
    if (chore->has_thinned) {
        authority->floor = chore->thinning.floor;
        upkeep->may_have_garbage = true;
    }
    upkeep->packed_revision = above_floor(authority, chore->packed_revision);
    end(task);
    return VX_OK;
}

static void start_round(struct vx_authority *authority, bool thins)
{
    struct vx_upkeep *upkeep = &authority->upkeep;
    struct chore *chore = start(authority, tend, tended);
    if (!chore)
        return;
    chore->thins = thins;
    chore->packed_revision = upkeep->packed_revision;
    chore->thinning =
        (struct vx_thinning){.now_ms = vx_now_ms(authority->hub),
                             .retention_ms = 1000 * authority->settings.retention_seconds};
    upkeep->must_compact = upkeep->forced;
    upkeep->due = upkeep->forced = false;
    upkeep->outcome.code = VX_OK;
    upkeep->started++;
    vx_task_start(&chore->task);
}

/* Whatever made a compaction fail is likely to last, and each try is dear. */
static void pause_compactions(struct vx_authority *authority)
{
    struct vx_upkeep *upkeep = &authority->upkeep;
    int64_t pause_ms = upkeep->pause_ms ? 2 * upkeep->pause_ms : FIRST_PAUSE_MS;
    upkeep->pause_ms = pause_ms < LONGEST_PAUSE_MS ? pause_ms : LONGEST_PAUSE_MS;
    upkeep->resumes_ms = vx_now_ms(authority->hub) + upkeep->pause_ms;
    upkeep->may_have_garbage = true;
}

static enum vx_code copy(struct vx_task *task)
{
    struct chore *chore = (struct chore *)task;
    return task->hub->store->compact(task->authority->stored, chore->urge, &chore->compaction,
                                     &task->work);
}

static enum vx_code copied(struct vx_task *task)
{
    struct vx_upkeep *upkeep = &task->authority->upkeep;
    upkeep->compaction = ((struct chore *)task)->compaction;
    upkeep->copied_ms = vx_now_ms(task->hub);
    if (task->code != VX_OK)
        pause_compactions(task->authority);
    end(task);
    return VX_OK;
}

/* Unless it is asked for, there are never more than two generations of files. */
static bool should_weigh(const struct vx_authority *authority)
{
    const struct vx_upkeep *upkeep = &authority->upkeep;
    return upkeep->may_have_garbage && !authority->stages &&
           (upkeep->leftovers == VX_SWEPT || !upkeep->generation) &&
           vx_now_ms(authority->hub) >= upkeep->resumes_ms;
}

static void start_copy(struct vx_authority *authority)
{
    struct vx_upkeep *upkeep = &authority->upkeep;
    struct chore *chore = start(authority, copy, copied);
    if (!chore)
        return;
    bool is_saving =
        authority->writing || authority->checkpointing || !are_roots_committed(authority);
    chore->urge = upkeep->must_compact ? VX_IN_ANY_CASE
                  : is_saving          ? VX_IF_IT_PAYS_BESIDE_A_SAVE
                                       : VX_IF_IT_PAYS;
    upkeep->must_compact = upkeep->may_have_garbage = false;
    vx_task_start(&chore->task);
}

static enum vx_code switch_files(struct vx_task *task)
{
    struct chore *chore = (struct chore *)task;
    struct vx_stored *stored = task->authority->stored;
    enum vx_code code = stored->store->switch_files(chore->compaction, &task->work);
    stored->store->abandon(chore->compaction);
    VX_TRY(code);
    task->work.cancelled = NULL;
    code = vx_replay(stored, &chore->version, chore->revision, &task->work);
    task->work.save_failed |= code != VX_OK;
    return code;
}

static enum vx_code switched(struct vx_task *task)
{
    struct chore *chore = (struct chore *)task;
    struct vx_authority *authority = task->authority;
    if (task->code == VX_OK) {
        struct vx_doc *old = authority->doc;
        authority->doc = chore->version.doc;
        chore->version.doc = old;
        authority->upkeep.generation++;
        authority->upkeep.leftovers = VX_AWAITS_FEEDS;
        authority->upkeep.pause_ms = authority->upkeep.resumes_ms = 0;
        vx_authority_forget_past(authority);
    } else {
        pause_compactions(authority);
    }
    vx_doc_release(chore->version.doc);
    authority->upkeep.switching = false;
    end(task);
    return VX_OK;
}

static enum vx_code refuse_stage(struct vx_error *error)
{
    return vx_fail(error, VX_CONFLICT, "the document has an open stage");
}

/* A stage can be kept open for ever, and all other upkeep waits for the compaction. */
static void give_up_for_stage(struct vx_authority *authority)
{
    struct vx_upkeep *upkeep = &authority->upkeep;
    authority->hub->store->abandon(upkeep->compaction);
    upkeep->compaction = NULL;
    refuse_stage(&upkeep->outcome);
    pause_compactions(authority);
    vx_authority_resume(authority);
}

/* The document comes to rest on a checkpoint, which is then read back from the new files. A stage
 * would go on building on the old ones. */
static void approach_switch(struct vx_authority *authority)
{
    struct vx_upkeep *upkeep = &authority->upkeep;
    upkeep->switching = !authority->stages;
    if (!upkeep->switching || authority->writing)
        return;
    vx_checkpoint_start(authority);
    if (authority->checkpointing || authority->saved_revision != authority->revision ||
        !are_roots_committed(authority))
        return;
    struct chore *chore = start(authority, switch_files, switched);
    if (!chore)
        return;
    chore->compaction = upkeep->compaction;
    upkeep->compaction = NULL;
    vx_task_start(&chore->task);
}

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
    end(task);
    return VX_OK;
}

static bool has_old_feed(const struct vx_session *session)
{
    return session->feed.queued &&
           session->feed.generation != session->authority->upkeep.generation;
}

static void end_stalled_feeds(struct vx_authority *authority)
{
    struct vx_session *session = NULL, *next = NULL;
    struct vx_error error;
    vx_error_set(&error, VX_BUSY, "the peer has taken no chunks for %d s", FEED_PATIENCE_MS / 1000);
    DL_FOREACH_SAFE2(authority->sessions, session, next, in_authority.next)
        if (has_old_feed(session))
            vx_session_abort(session, &error);
}

/* Once no feed has an old version, only the tasks that are running can. Says whether it started. */
static bool start_sweep(struct vx_authority *authority)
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
    struct chore *chore = start(authority, sweep, swept);
    if (chore)
        vx_task_start(&chore->task);
    return chore;
}

void vx_upkeep_note_task(struct vx_authority *authority, unsigned cohort)
{
    if (cohort == authority->upkeep.cohort)
        return;
    authority->upkeep.old_tasks--;
    vx_authority_forget_past(authority); /* Which a read may just have left there. */
}

static enum vx_code save_waypoints(struct vx_task *task)
{
    return vx_save_waypoints(&((struct chore *)task)->waypoints, task);
}

static enum vx_code saved_waypoints(struct vx_task *task)
{
    const struct vx_waypoints *waypoints = &((struct chore *)task)->waypoints;
    struct vx_authority *authority = task->authority;
    for (unsigned i = 0; authority->state == VX_READY && i < waypoints->count; i++) {
        vx_journal_add(authority,
                       (struct vx_write){.kind = VX_WRITE_ROOT, .root = waypoints->roots[i]});
        authority->upkeep.root_batch = authority->last_batch;
    }
    authority->upkeep.waypoint_revision = waypoints->reached;
    end(task);
    return VX_OK;
}

/* All checkpoints up to the latest must be in the index, or one might be saved twice. */
static bool lacks_waypoints(const struct vx_authority *authority)
{
    const struct vx_upkeep *upkeep = &authority->upkeep;
    return upkeep->is_quiet &&
           above_floor(authority, upkeep->waypoint_revision) + VX_REPLAYED_REVISIONS <
               authority->saved_revision &&
           !upkeep->due && upkeep->outcome.code == VX_OK && !authority->settings.deleted &&
           !authority->checkpointing && are_roots_committed(authority);
}

static void start_waypoints(struct vx_authority *authority)
{
    struct chore *chore = start(authority, save_waypoints, saved_waypoints);
    if (!chore)
        return;
    chore->waypoints.reached = above_floor(authority, authority->upkeep.waypoint_revision);
    chore->waypoints.last = authority->saved_revision;
    vx_task_start(&chore->task);
}

static bool may_step(struct vx_authority *authority)
{
    struct vx_hub *hub = authority->hub;
    if (authority->upkeep.running)
        return false;
    bool may = authority->state == VX_READY && !hub->stopping && vx_can_write(authority);
    authority->upkeep.switching &= may;
    return may;
}

static void continue_round(struct vx_authority *authority)
{
    struct vx_upkeep *upkeep = &authority->upkeep;
    if (upkeep->compaction)
        approach_switch(authority);
    else if (upkeep->must_compact || should_weigh(authority))
        start_copy(authority);
    else if (!start_sweep(authority))
        upkeep->finished = upkeep->started;
}

void vx_upkeep_step(struct vx_authority *authority)
{
    struct vx_upkeep *upkeep = &authority->upkeep;
    if (!may_step(authority))
        return;
    if (upkeep->finished != upkeep->started)
        continue_round(authority);
    if (upkeep->finished != upkeep->started)
        return;
    if (upkeep->forced && are_roots_committed(authority))
        start_round(authority, true);
    else if (lacks_waypoints(authority))
        start_waypoints(authority);
}

void vx_upkeep_tick(struct vx_authority *authority)
{
    struct vx_upkeep *upkeep = &authority->upkeep;
    upkeep->is_quiet = authority->revision - upkeep->tick_revision < BUSY_REVISIONS;
    upkeep->tick_revision = authority->revision;
    int64_t since_copy_ms = vx_now_ms(authority->hub) - upkeep->copied_ms;
    if (upkeep->compaction && authority->stages && since_copy_ms >= STAGE_PATIENCE_MS)
        give_up_for_stage(authority);
    if (upkeep->leftovers == VX_AWAITS_FEEDS && since_copy_ms >= FEED_PATIENCE_MS)
        end_stalled_feeds(authority);
    vx_upkeep_step(authority);
    if (!may_step(authority) || upkeep->finished != upkeep->started)
        return;
    if (upkeep->due || should_weigh(authority) ||
        (upkeep->is_quiet && upkeep->outcome.code == VX_OK &&
         authority->durable_revision >= upkeep->packed_revision + VX_PACK_REVISIONS))
        start_round(authority, upkeep->due);
    else
        start_sweep(authority);
}

enum vx_code vx_compaction_await(struct vx_session *session)
{
    struct vx_authority *authority = session->authority;
    struct vx_upkeep *upkeep = &authority->upkeep;
    if (session->awaited_round && upkeep->finished >= session->awaited_round) {
        if (upkeep->outcome.code != VX_OK)
            return (session->error = upkeep->outcome).code;
        return VX_OK;
    }
    if (authority->stages)
        return refuse_stage(&session->error);
    VX_TRY(vx_checkpoint_await(session));
    if (!session->awaited_round) {
        session->awaited_round = upkeep->started + 1;
        upkeep->forced = true;
        vx_upkeep_step(authority);
    }
    return VX_WAIT;
}

enum vx_code vx_serve_compact(struct vx_session *session, const struct vx_request *request)
{
    VX_TRY(vx_compaction_await(session));
    vx_put_map(&session->hub->result, 1);
    vx_put_uint(vx_key(&session->hub->result, "revision"), session->authority->saved_revision);
    return vx_reply(session, request);
}
