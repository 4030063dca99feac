#include "sync/compaction.h"

#include "doc/pack.h"
#include "sync/checkpoint.h"
#include "sync/chore.h"
#include "sync/replay.h"
#include "sync/requests.h"

enum {
    STAGE_PATIENCE_MS = 60000, /* How long a finished copy waits for the stages to close. */
    FIRST_PAUSE_MS = 60000,
    LONGEST_PAUSE_MS = 3600000,
};

struct step {
    struct vx_task task;
    enum vx_urge urge;
    struct vx_compaction *compaction;
    uint64_t revision; /* At which the document rests during the switch. */
    struct vx_version version;
};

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
    struct step *step = (struct step *)task;
    return task->hub->store->compact(task->authority->stored, step->urge, &step->compaction,
                                     &task->work);
}

static enum vx_code copied(struct vx_task *task)
{
    struct vx_upkeep *upkeep = &task->authority->upkeep;
    upkeep->compaction = ((struct step *)task)->compaction;
    upkeep->copied_ms = vx_now_ms(task->hub);
    if (task->code != VX_OK)
        pause_compactions(task->authority);
    vx_chore_end(task);
    return VX_OK;
}

/* Unless it is asked for, there are never more than two generations of files. */
bool vx_compaction_is_due(const struct vx_authority *authority)
{
    const struct vx_upkeep *upkeep = &authority->upkeep;
    return upkeep->may_have_garbage && !authority->stages &&
           (upkeep->leftovers == VX_SWEPT || !upkeep->generation) &&
           vx_now_ms(authority->hub) >= upkeep->resumes_ms;
}

static void start_copy(struct vx_authority *authority)
{
    struct vx_upkeep *upkeep = &authority->upkeep;
    struct step *step = vx_chore_new(sizeof *step, authority, copy, copied);
    if (!step)
        return;
    bool is_saving =
        authority->writing || authority->checkpointing || !vx_are_roots_committed(authority);
    step->urge = upkeep->must_compact ? VX_IN_ANY_CASE
                 : is_saving          ? VX_IF_IT_PAYS_BESIDE_A_SAVE
                                      : VX_IF_IT_PAYS;
    upkeep->must_compact = upkeep->may_have_garbage = false;
    vx_task_start(&step->task);
}

static enum vx_code switch_files(struct vx_task *task)
{
    struct step *step = (struct step *)task;
    struct vx_stored *stored = task->authority->stored;
    enum vx_code code = stored->store->switch_files(step->compaction, &task->work);
    stored->store->abandon(step->compaction);
    VX_TRY(code);
    task->work.cancelled = NULL;
    code = vx_replay(stored, &step->version, step->revision, &task->work);
    task->work.save_failed |= code != VX_OK;
    return code;
}

static enum vx_code switched(struct vx_task *task)
{
    struct step *step = (struct step *)task;
    struct vx_authority *authority = task->authority;
    if (task->code == VX_OK) {
        struct vx_doc *old = authority->doc;
        authority->doc = step->version.doc;
        step->version.doc = old;
        authority->upkeep.generation++;
        authority->upkeep.leftovers = VX_AWAITS_FEEDS;
        authority->upkeep.pause_ms = authority->upkeep.resumes_ms = 0;
        vx_authority_forget_past(authority);
    } else {
        pause_compactions(authority);
    }
    vx_doc_release(step->version.doc);
    authority->upkeep.switching = false;
    vx_chore_end(task);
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
        !vx_are_roots_committed(authority))
        return;
    struct step *step = vx_chore_new(sizeof *step, authority, switch_files, switched);
    if (!step)
        return;
    step->compaction = upkeep->compaction;
    step->revision = authority->durable_revision;
    upkeep->compaction = NULL;
    vx_task_start(&step->task);
}

bool vx_compaction_step(struct vx_authority *authority)
{
    if (authority->upkeep.compaction)
        approach_switch(authority);
    else if (authority->upkeep.must_compact || vx_compaction_is_due(authority))
        start_copy(authority);
    else
        return false;
    return true;
}

void vx_compaction_tick(struct vx_authority *authority)
{
    if (authority->upkeep.compaction && authority->stages &&
        vx_now_ms(authority->hub) - authority->upkeep.copied_ms >= STAGE_PATIENCE_MS)
        give_up_for_stage(authority);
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
