#include "sync/submit.h"

#include <inttypes.h>

#include <xxhash.h>

#include "doc/pack.h"
#include "sync/checkpoint.h"
#include "sync/epochs.h"
#include "sync/peers.h"
#include "sync/reference.h"

/* Nanoseconds for each byte of a submit's frame, for what its commands do not count themselves. */
enum {
    READING_COST = 5
};

struct submit {
    const struct vx_value *fields;
    struct vx_request request; /* Without a method if it came as a message. */
    struct vx_peer *peer;
    uint64_t seq; /* 0 if it has none. */
    uint64_t hash;
    bool is_repeat; /* Of the peer's last one, if `hash` turns out the same. */
    uint64_t base;  /* The revision that it meets. */
    bool by_reference;
    struct vx_address root;
};

static enum vx_code hash_commands(struct submit *submit, const struct vx_value *commands,
                                  struct vx_error *error)
{
    struct vx_buf bytes = {0};
    if (commands)
        vx_put_value(&bytes, commands);
    submit->hash = XXH3_64bits(bytes.bytes, bytes.size);
    enum vx_code code = vx_buf_check(&bytes, error);
    vx_buf_free(&bytes);
    return code;
}

/* The part that runs on the loop or on a worker. After a failure `*doc` is as it was. */
static enum vx_code attempt(struct submit *submit, struct vx_doc **doc, struct vx_change *change,
                            struct vx_work *work)
{
    const struct vx_value *commands = NULL;
    uint64_t expected = submit->base;
    if (submit->request.method && submit->seq)
        VX_TRY(hash_commands(submit, vx_field(submit->fields, "commands"), work->error));
    if (submit->is_repeat)
        return VX_OK;
    VX_TRY(vx_get(submit->fields, "commands", VX_REQUIRED, VX_ARRAY, &commands, work->error));
    VX_TRY(vx_refuse_field(submit->fields, "dryRun", work->error));
    VX_TRY(vx_get_count(submit->fields, "ifRevision", VX_OPTIONAL, &expected, work->error));
    if (expected != submit->base)
        return vx_fail_at(work->error, "ifRevision", VX_CONFLICT,
                          "the document is at revision %" PRIu64 ", not %" PRIu64, submit->base,
                          expected);
    VX_TRY(vx_apply(doc, commands->items, commands->size, change, work));
    bool fits = true;
    enum vx_code code = vx_change_fits(change, work, &fits);
    if (code == VX_OK && !fits)
        code = vx_change_to_stale(change, *doc, work);
    if (code != VX_OK)
        vx_change_revert(change, doc);
    submit->by_reference = code == VX_OK && !fits;
    return code;
}

static enum vx_code wrong_seq(struct vx_session *session, const struct submit *submit)
{
    return vx_fail_at(&session->error, "seq", VX_CONFLICT,
                      "expected %" PRIu64 ", not %" PRIu64 "%s", submit->peer->row.seq + 1,
                      submit->seq, submit->is_repeat ? ", which was used for other commands" : "");
}

static enum vx_code answer_again(struct vx_session *session, const struct submit *submit)
{
    const struct vx_error *rejection = vx_peer_last_rejection(submit->peer);
    if (submit->hash != submit->peer->row.hash)
        return wrong_seq(session, submit);
    if (rejection)
        return (session->error = *rejection).code;
    return vx_reply_revision(session, &submit->request, submit->peer->row.revision);
}

static void publish(struct vx_authority *authority, const struct submit *submit,
                    const struct vx_change *change, uint64_t grown_bytes)
{
    vx_epoch_write(authority);
    vx_stream_append(authority, submit->peer->row.number, submit->seq, change,
                     submit->by_reference);
    if (submit->by_reference)
        vx_checkpoint_record(authority, (struct vx_root_row){authority->revision, submit->root});
    else
        vx_checkpoint_count(authority, change->commands.size + grown_bytes);
}

/* Records and answers the outcome of an attempt: `code`, with `session->error`. */
static enum vx_code settle(struct vx_session *session, const struct submit *submit,
                           enum vx_code code, const struct vx_change *change, uint64_t grown_bytes)
{
    struct vx_authority *authority = session->authority;
    if (code != VX_OK && !vx_is_refusal(code))
        return code;
    if (submit->is_repeat)
        return answer_again(session, submit);
    if (change->command_count || submit->by_reference)
        publish(authority, submit, change, grown_bytes);
    if (submit->seq)
        vx_peer_settle(authority, submit->peer, submit->seq, submit->hash,
                       code == VX_OK ? NULL : &session->error);
    if (submit->request.method)
        return code == VX_OK ? vx_reply_revision(session, &submit->request, authority->revision)
                             : code;
    if (code != VX_OK) {
        struct vx_buf *out = &session->hub->message;
        vx_put_map(out, 2 + VX_ERROR_PAIRS);
        vx_put_text(vx_key(out, "type"), "rejected");
        vx_put_uint(vx_key(out, "seq"), submit->seq);
        vx_put_error_pairs(out, &session->error);
        VX_TRY(vx_outbox_send(session));
    }
    return vx_outbox_ack(session, submit->seq, change->commands.size);
}

/* A submit that has the document to itself on a worker. Reads go on meanwhile, over the version
 * before it. */
struct writing {
    struct vx_task task;
    struct submit submit;
    struct vx_doc *doc;
    struct vx_change change;
};

static enum vx_code write_on_worker(struct vx_task *task)
{
    struct writing *writing = (struct writing *)task;
    VX_TRY(attempt(&writing->submit, &writing->doc, &writing->change, &task->work));
    if (!writing->submit.by_reference)
        return VX_OK;
    return task->hub->store->save_root(task->authority->stored, writing->doc, &writing->submit.root,
                                       &task->error);
}

static enum vx_code written(struct vx_task *task)
{
    struct writing *writing = (struct writing *)task;
    struct vx_authority *authority = task->authority;
    struct vx_session *session = task->session;
    enum vx_code code = task->code;
    authority->writing = false;
    if (code != VX_OK && writing->submit.by_reference)
        vx_authority_fail(authority, &task->error);
    /* A session that has ended may have a successor, which was told that this is not settled. */
    if (!session->ended) {
        struct vx_doc *before = authority->doc;
        authority->doc = writing->doc;
        writing->doc = before;
        session->error = task->error;
        code = settle(session, &writing->submit, code, &writing->change, task->work.grown_bytes);
        code = vx_conclude(session, &writing->submit.request, code);
        task->error = session->error;
    }
    vx_change_free(&writing->change);
    vx_doc_release(writing->doc);
    vx_checkpoint_settle(authority);
    return code;
}

static enum vx_code run_on_worker(struct vx_session *session, const struct submit *submit)
{
    struct writing *writing = NULL;
    VX_TRY(vx_session_task(session, VX_INPUT, sizeof *writing, write_on_worker, written, &writing));
    writing->submit = *submit;
    writing->doc = vx_doc_retain(session->authority->doc);
    session->authority->writing = true;
    return vx_task_start(&writing->task);
}

static enum vx_code run(struct vx_session *session, struct submit *submit)
{
    struct vx_authority *authority = session->authority;
    struct vx_change *change = &session->hub->change;
    struct vx_work work = vx_session_work(session);
    submit->base = authority->revision;
    enum vx_code code = vx_session_require(session, VX_EDITOR, "submit");
    if (code == VX_OK)
        code = vx_spend(&work, READING_COST * vx_inbox_message_bytes(&session->inbox));
    if (code == VX_OK)
        code = attempt(submit, &authority->doc, change, &work);
    vx_session_charge(session, &work);
    code = code == VX_SLOW ? run_on_worker(session, submit)
                           : settle(session, submit, code, change, work.grown_bytes);
    vx_change_reset(change);
    return code;
}

enum vx_code vx_on_submit(struct vx_session *session, const struct vx_value *message)
{
    struct submit submit = {.fields = message, .peer = session->peer};
    VX_TRY(vx_get_count(message, "seq", VX_REQUIRED, &submit.seq, &session->error));
    if (session->authority->writing)
        return VX_WAIT;
    return submit.seq == submit.peer->row.seq + 1 ? run(session, &submit)
                                                  : wrong_seq(session, &submit);
}

enum vx_code vx_serve_submit(struct vx_session *session, const struct vx_request *request)
{
    struct vx_error *error = &session->error;
    struct submit submit = {.fields = request->params, .request = *request, .peer = session->peer};
    struct vx_str client_id = vx_str("");
    VX_TRY(vx_get_name(request->params, "clientId", VX_OPTIONAL, &client_id, error));
    VX_TRY(vx_get_int(request->params, "seq", VX_OPTIONAL, 1, VX_MAX_SAFE_INTEGER,
                      (int64_t *)&submit.seq, error));
    if (submit.seq && !client_id.size)
        return vx_fail_at(error, "clientId", VX_INVALID, "is needed with a seq");
    if (client_id.size || !submit.peer) {
        VX_TRY(vx_peer_hold(session, client_id, &session->guest));
        submit.peer = session->guest;
    }
    if (session->authority->writing)
        return VX_WAIT;
    submit.is_repeat = submit.seq && submit.seq == submit.peer->row.seq;
    if (submit.seq && !submit.is_repeat && submit.seq != submit.peer->row.seq + 1)
        return wrong_seq(session, &submit);
    return run(session, &submit);
}
