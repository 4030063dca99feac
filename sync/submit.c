/* Takes a submit in its turn, and runs it on the loop if it is quick and else on a worker. */
#include "sync/submit.h"

#include "sync/checkpoint.h"
#include "sync/explore.h"
#include "sync/peers.h"
#include "sync/snapshots.h"
#include "sync/stages.h"

/* For what a submit's commands do not count themselves, such as sorting a map. */
static enum vx_code spend_on(const struct vx_value *value, struct vx_work *work)
{
    if (value->type == VX_STR || value->type == VX_BIN)
        return vx_spend(work, value->size);
    if (value->type != VX_ARRAY && value->type != VX_MAP)
        return VX_OK;
    size_t items = (value->type == VX_MAP ? 2 : 1) * (size_t)value->size;
    VX_TRY(vx_spend(work, VX_COST_VALUE * items));
    for (size_t i = 0; i < items; i++)
        if (value->items[i].type >= VX_STR)
            VX_TRY(spend_on(&value->items[i], work));
    return VX_OK;
}

static enum vx_code attempt(struct vx_submit *submit, struct vx_doc **doc, struct vx_change *change,
                            struct vx_work *work)
{
    if (submit->request.method && submit->seq)
        VX_TRY(vx_attempt_hash(&submit->attempt, &submit->hash, work->error));
    return submit->is_repeat ? VX_OK : vx_attempt(&submit->attempt, doc, change, work);
}

/* A submit that has the document to itself on a worker. Reads go on meanwhile, over the version
 * before it. */
struct writing {
    struct vx_task task;
    struct vx_submit submit;
    struct vx_doc *doc;
    struct vx_change change;
    bool is_generation; /* The change is the terrain that the submit needs, which then starts over.
                         */
};

static enum vx_code write_on_worker(struct vx_task *task)
{
    struct writing *writing = (struct writing *)task;
    VX_TRY(attempt(&writing->submit, &writing->doc, &writing->change, &task->work));
    writing->is_generation = writing->change.plots.size;
    if (writing->is_generation)
        VX_TRY(vx_attempt_generation(&writing->doc, &writing->change, &task->work));
    return writing->change.by_reference ? vx_task_save(task, writing->doc, &writing->submit.root)
                                        : VX_OK;
}

static enum vx_code written(struct vx_task *task)
{
    struct writing *writing = (struct writing *)task;
    struct vx_authority *authority = task->authority;
    struct vx_session *session = task->session;
    enum vx_code code = task->code;
    authority->writing = false;
    vx_share_yield(session);
    if (writing->submit.stage)
        writing->submit.stage->busy = false;
    /* A session that has ended may have a successor, which was told that this is not settled. */
    if (!session->ended && code == VX_OK && writing->is_generation) {
        vx_publish_generation(authority, &writing->doc, &writing->change, writing->submit.root,
                              vx_work_weight(&task->work));
        code = VX_WAIT;
    } else if (!session->ended) {
        if (code == VX_OK) {
            vx_doc_release(authority->doc);
            authority->doc = writing->doc;
            writing->doc = NULL;
            vx_checkpoint_settle(authority);
        }

        code = vx_settle(session, &writing->submit, code, &writing->change,
                         vx_work_weight(&task->work));
        code = vx_conclude(session, &writing->submit.request, code);
    }
    vx_change_free(&writing->change);
    vx_doc_release(writing->doc);
    return code;
}

static enum vx_code run_on_worker(struct vx_session *session, const struct vx_submit *submit)
{
    struct writing *writing = NULL;
    VX_TRY(vx_share_await_worker(session));
    VX_TRY(vx_session_task(session, VX_INPUT, sizeof *writing, write_on_worker, written, &writing));
    writing->task.work.spills = true;
    writing->submit = *submit;
    writing->doc = vx_doc_retain(session->authority->doc);
    session->authority->writing = true;
    if (submit->stage)
        submit->stage->busy = true;
    return vx_task_start(&writing->task);
}

/* The latest revision that a command about the past reads. */
static enum vx_code find_revision(struct vx_session *session, struct vx_errand *errand)
{
    struct vx_error *error = &session->error;
    const struct vx_value *command = errand->command;
    errand->revision = vx_session_horizon(session);
    if (errand->deed == VX_RESTORE &&
        !vx_field(command, "snapshot") == !vx_field(command, "revision"))
        return vx_fail(error, VX_INVALID, "expected either snapshot or revision");
    if (errand->deed == VX_RESTORE)
        VX_TRY(vx_get_snapshot(session->authority, command, "snapshot", &errand->revision, error));
    if (errand->deed != VX_ROLL_BACK)
        VX_TRY(vx_get_int(
            command, "revision", errand->deed == VX_REVERT ? VX_REQUIRED : VX_OPTIONAL,
            errand->deed == VX_REVERT, VX_MAX_SAFE_INTEGER, (int64_t *)&errand->revision, error));
    if (errand->deed == VX_REVERT && errand->revision <= errand->floor)
        return vx_fail_at(error, "revision", VX_NOT_FOUND, "it is past the document's retention");
    return vx_await_past(session->authority, errand->revision, error);
}

/* Checks that the peer may do it, and fills in what the attempt needs of the authority. Gives
 * VX_WAIT until that is there. */
static enum vx_code prepare(struct vx_session *session, struct vx_submit *submit)
{
    struct vx_authority *authority = session->authority;
    struct vx_errand *errand = &submit->attempt.errand;
    VX_TRY(vx_session_require(session, vx_deeds[errand->deed].role, vx_deeds[errand->deed].action));
    if (authority->settings.deleted && !authority->settings.unborn)
        return vx_authority_ready(authority, &session->error);
    if (authority->settings.frozen)
        VX_TRY(vx_session_require(session, VX_ADMIN, "the document is frozen, so an edit"));
    submit->attempt.writer = vx_session_writer(session);
    submit->attempt.base = authority->revision;
    submit->attempt.edited = authority->edited_revision;
    errand->stored = authority->stored;
    errand->floor = authority->floor;
    errand->is_by_admin = session->grant.role == VX_ADMIN;
    if (errand->deed == VX_EDIT)
        return VX_OK;
    if (errand->deed == VX_PUBLISH) {
        VX_TRY(vx_stage_find(session, submit->attempt.fields, &submit->stage));
        errand->stage_base = submit->stage->base;
        errand->stage_doc = submit->stage->doc;
        return VX_OK;
    }
    int64_t retention_ms = 1000 * authority->settings.retention_seconds;
    errand->retained_ms = retention_ms ? vx_now_ms(session->hub) - retention_ms : INT64_MAX;
    errand->latest = authority->durable_revision;
    errand->command = vx_field(submit->attempt.fields, "commands")->items;
    if (vx_session_horizon(session) > errand->latest)
        return VX_WAIT;
    if (errand->deed != VX_UNDO && errand->deed != VX_REDO)
        return vx_within_item(find_revision(session, errand), &session->error, "commands", 0);
    errand->revision =
        errand->deed == VX_UNDO ? submit->peer->row.undo_top : submit->peer->row.redo_top;
    return errand->revision > errand->latest ? VX_WAIT : VX_OK;
}

bool vx_writers_wait(struct vx_authority *authority)
{
    return authority->writing || authority->upkeep.switching || vx_checkpoint_lags(authority) ||
           vx_journal_lags(authority);
}

static enum vx_code run(struct vx_session *session, struct vx_submit *submit)
{
    struct vx_authority *authority = session->authority;
    struct vx_change *change = &session->hub->change;
    const struct vx_value *fields = submit->attempt.fields;
    VX_TRY(vx_share_await_submit(session));
    if (vx_writers_wait(authority))
        return VX_WAIT;
    if (!submit->is_repeat && submit->seq && submit->seq != submit->peer->row.seq + 1)
        return vx_wrong_seq(session, submit);
    VX_TRY(vx_await_disk(session));
    enum vx_code code = submit->is_repeat ? VX_OK : prepare(session, submit);
    /* A request that never got to its attempt has no hash, and so cannot be settled. */
    if (code == VX_WAIT || (code != VX_OK && submit->request.method))
        return code;
    struct vx_work work = vx_session_work(session);
    const struct vx_value *dry_run = vx_field(fields, "dryRun");
    if (code == VX_OK && dry_run && (dry_run->type != VX_BOOL || dry_run->boolean))
        code = vx_fail_at(&session->error, "dryRun", VX_INVALID,
                          "is for the request submit, not the message");
    if (code == VX_OK && fields)
        code = spend_on(fields, &work);
    if (code == VX_OK)
        code = attempt(submit, &authority->doc, change, &work);
    vx_session_charge(session, &work);
    code = code == VX_SLOW ? run_on_worker(session, submit)
                           : vx_settle(session, submit, code, change, vx_work_weight(&work));
    vx_change_reset(change);
    if (code != VX_WAIT)
        vx_share_count_submit(session);
    return code;
}

enum vx_code vx_on_submit(struct vx_session *session, const struct vx_value *message)
{
    struct vx_submit submit = {.attempt = {.errand.deed = vx_deed_of(message), .fields = message},
                               .peer = session->peer};
    VX_TRY(vx_get_count(message, "seq", VX_REQUIRED, &submit.seq, &session->error));
    return submit.seq ? run(session, &submit) : vx_wrong_seq(session, &submit);
}

static enum vx_code serve(struct vx_session *session, const struct vx_request *request,
                          enum vx_deed deed)
{
    struct vx_error *error = &session->error;
    struct vx_submit submit = {.attempt = {.errand.deed = deed, .fields = request->params},
                               .request = *request,
                               .peer = session->peer};
    struct vx_str client_id = vx_str("");
    bool is_dry = false;
    VX_TRY(vx_get_bool(request->params, "dryRun", &is_dry, error));
    VX_TRY(vx_get_name(request->params, "clientId", VX_OPTIONAL, &client_id, error));
    VX_TRY(vx_get_int(request->params, "seq", VX_OPTIONAL, 1, VX_MAX_SAFE_INTEGER,
                      (int64_t *)&submit.seq, error));
    if (submit.seq && !client_id.size)
        return vx_fail_at(error, "clientId", VX_INVALID, "is needed with a seq");
    if (!is_dry)
        VX_TRY(vx_await_log(session));
    if (client_id.size || !submit.peer) {
        VX_TRY(vx_peer_hold(session, client_id, &session->guest));
        submit.peer = session->guest;
    }
    if (is_dry) {
        VX_TRY(prepare(session, &submit));
        return vx_dry_run(session, &submit);
    }
    submit.is_repeat = submit.seq && submit.seq == submit.peer->row.seq;
    return run(session, &submit);
}

enum vx_code vx_serve_submit(struct vx_session *session, const struct vx_request *request)
{
    return serve(session, request, vx_deed_of(request->params));
}

enum vx_code vx_serve_stage_commit(struct vx_session *session, const struct vx_request *request)
{
    return serve(session, request, VX_PUBLISH);
}
