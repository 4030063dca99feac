#include "sync/upkeep.h"

#include <utlist.h>

#include "doc/pack.h"
#include "sync/checkpoint.h"
#include "sync/outline.h"
#include "sync/replay.h"
#include "sync/requests.h"

/* Above this many revisions a tick, packing waits for the next checkpoint. */
enum {
    BUSY_REVISIONS = 20000
};

struct chore {
    struct vx_task task;
    bool thins, compacts;
    uint64_t packed_revision, revision;
    struct vx_thinning thinning;
    struct vx_compaction *compaction;
    struct vx_version version;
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

static enum vx_code tend(struct vx_task *task)
{
    struct chore *chore = (struct chore *)task;
    struct vx_stored *stored = task->authority->stored;
    struct vx_error packing_error;
    /* A damaged row must not keep the rest from being done. */
    enum vx_code packing =
        vx_pack_log(stored, &chore->packed_revision, chore->revision, &task->work);
    packing_error = task->error;
    if (chore->thins)
        VX_TRY(stored->store->thin(stored, &chore->thinning, &task->error));
    if (chore->compacts || chore->thinning.wants_compaction)
        VX_TRY(stored->store->compact(stored, &chore->compaction, &task->work));
    task->error = packing_error;
    return packing;
}

static enum vx_code tended(struct vx_task *task)
{
    struct chore *chore = (struct chore *)task;
    struct vx_authority *authority = task->authority;
    struct vx_upkeep *upkeep = &authority->upkeep;
    /* A floor counts only if it was committed, but a higher one only refuses more. */
    authority->floor = chore->thinning.floor;
    upkeep->packed_revision =
        chore->packed_revision > authority->floor ? chore->packed_revision : authority->floor;
    upkeep->compaction = chore->compaction;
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
    chore->compacts = upkeep->forced;
    chore->packed_revision = upkeep->packed_revision;
    chore->thinning = (struct vx_thinning){vx_now_ms(authority->hub),
                                           1000 * authority->settings.retention_seconds,
                                           .floor = authority->floor};
    upkeep->due = upkeep->forced = false;
    upkeep->outcome.code = VX_OK;
    upkeep->started++;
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
        authority->upkeep.has_leftovers = true;
        vx_authority_forget_past(authority);
    }
    vx_doc_release(chore->version.doc);
    authority->upkeep.switching = false;
    end(task);
    return VX_OK;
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
        upkeep->root_batch > authority->hub->journal.settled)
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
    task->authority->upkeep.has_leftovers = task->code == VX_WAIT;
    task->authority->upkeep.finished = task->authority->upkeep.started;
    end(task);
    return VX_OK;
}

/* Says whether it did. */
static bool start_sweep(struct vx_authority *authority)
{
    struct vx_session *session = NULL;
    if (!authority->upkeep.has_leftovers || authority->tasks)
        return false;
    DL_FOREACH2(authority->sessions, session, in_authority.next)
        if (session->feed.queued && session->feed.generation != authority->upkeep.generation)
            return false;
    struct chore *chore = start(authority, sweep, swept);
    if (chore) {
        vx_authority_forget_past(authority);
        vx_task_start(&chore->task);
    }
    return chore;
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

void vx_upkeep_step(struct vx_authority *authority)
{
    struct vx_upkeep *upkeep = &authority->upkeep;
    if ((upkeep->finished == upkeep->started && !upkeep->forced) || !may_step(authority))
        return;
    if (upkeep->compaction) {
        approach_switch(authority);
    } else if (upkeep->finished != upkeep->started) {
        if (!start_sweep(authority))
            upkeep->finished = upkeep->started;
    }
    if (upkeep->finished == upkeep->started && upkeep->forced &&
        upkeep->root_batch <= authority->hub->journal.settled)
        start_round(authority, true);
}

void vx_upkeep_tick(struct vx_authority *authority)
{
    struct vx_upkeep *upkeep = &authority->upkeep;
    bool is_quiet = authority->revision - upkeep->tick_revision < BUSY_REVISIONS;
    upkeep->tick_revision = authority->revision;
    vx_upkeep_step(authority);
    if (!may_step(authority) || upkeep->finished != upkeep->started)
        return;
    if (upkeep->due || (is_quiet && upkeep->outcome.code == VX_OK &&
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
        return vx_fail(&session->error, VX_CONFLICT, "the document has an open stage");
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
