/* Turns the outcome of a submit into a revision, the peer's new state, and the answer. */
#include <inttypes.h>

#include "doc/pack.h"
#include "sync/admin_log.h"
#include "sync/checkpoint.h"
#include "sync/epochs.h"
#include "sync/explore.h"
#include "sync/message.h"
#include "sync/peers.h"
#include "sync/stages.h"
#include "sync/submit.h"
#include "sync/unborn.h"

enum vx_code vx_wrong_seq(struct vx_session *session, const struct vx_submit *submit)
{
    return vx_fail_at(&session->error, "seq", VX_CONFLICT,
                      "expected %" PRIu64 ", not %" PRIu64 "%s", submit->peer->row.seq + 1,
                      submit->seq, submit->is_repeat ? ", which was used for other commands" : "");
}

static enum vx_code reply(struct vx_session *session, const struct vx_submit *submit,
                          uint64_t revision, uint64_t left_alone)
{
    struct vx_buf *out = &session->hub->result;
    vx_put_map(out, left_alone ? 2 : 1);
    vx_put_uint(vx_key(out, "revision"), revision);
    if (left_alone)
        vx_put_uint(vx_key(out, "leftAlone"), left_alone);
    return vx_reply(session, &submit->request);
}

static enum vx_code answer_again(struct vx_session *session, const struct vx_submit *submit)
{
    const struct vx_peer_row *last = &submit->peer->row;
    const struct vx_error *rejection = vx_peer_last_rejection(submit->peer);
    if (submit->hash != last->hash)
        return vx_wrong_seq(session, submit);
    if (rejection)
        return (session->error = *rejection).code;
    return reply(session, submit, last->revision, last->left_alone);
}

/* Moves the peer's stacks on, and gives the link for `revision`, which is 0 if nothing changed. */
static struct vx_link restack(struct vx_peer_row *peer, const struct vx_attempt *attempt,
                              uint64_t revision)
{
    uint64_t *onto = attempt->errand.deed == VX_UNDO ? &peer->redo_top : &peer->undo_top;
    struct vx_link link = {*onto, false, attempt->errand.needed_admin};
    if (attempt->errand.deed == VX_UNDO || attempt->errand.deed == VX_REDO) {
        *(attempt->errand.deed == VX_UNDO ? &peer->undo_top : &peer->redo_top) =
            attempt->errand.revision;
        peer->group = 0;
    } else if (revision) {
        link.continues = attempt->group && attempt->group == peer->group;
        peer->group = attempt->group;
        peer->redo_top = 0;
    }
    if (revision)
        *onto = revision;
    return link;
}

void vx_add_revision(struct vx_authority *authority, struct vx_authorship by,
                     const struct vx_change *change, struct vx_address root, uint64_t weight)
{
    vx_epoch_write(authority);
    vx_stream_append(authority, by, change);
    if (change->by_reference)
        vx_checkpoint_record(authority,
                             (struct vx_root_row){authority->revision, root, .by_reference = true,
                                                  .weight = authority->unsaved_bytes});
    else
        vx_checkpoint_count(authority, change->commands.size + weight);
}

static void publish(struct vx_authority *authority, const struct vx_submit *submit,
                    const struct vx_change *change, uint64_t weight)
{
    struct vx_peer *peer = submit->peer;
    struct vx_link link =
        restack(&peer->row, &submit->attempt, change->command_count ? authority->revision + 1 : 0);
    vx_peer_touch(authority, peer);
    if (submit->stage) {
        vx_stage_drop(authority, submit->stage);
        vx_unborn_publish(authority);
    }
    if (!change->command_count)
        return;
    vx_add_revision(authority, (struct vx_authorship){peer->row.number, submit->seq, link}, change,
                    submit->root, weight);
    authority->edited_revision = authority->revision;
    vx_explore_after(authority, change);
}

/* Protections may also change by a stage, an undo or a redo. */
static void log_if_admins(struct vx_session *session, const struct vx_attempt *attempt,
                          const struct vx_change *change)
{
    const struct vx_errand *errand = &attempt->errand;
    bool protects =
        change->before && !vx_table_same(&change->before->lists[VX_PROTECTIONS],
                                         &session->authority->doc->lists[VX_PROTECTIONS]);
    if (!protects && !errand->needed_admin)
        return;
    if (errand->deed != VX_EDIT) {
        vx_log_command(session, vx_deeds[errand->deed].action, errand->command);
        return;
    }
    const struct vx_value *commands = vx_field(attempt->fields, "commands");
    for (const struct vx_value *command = commands->items;
         command < commands->items + commands->size; command++)
        if (vx_is_protection_command(command))
            vx_log_command(session,
                           vx_field_is(command, "action", "protection-defined")
                               ? "protection-defined"
                               : "protection-removed",
                           command);
}

static enum vx_code send_rejection(struct vx_session *session, uint64_t seq)
{
    struct vx_buf *out = &session->hub->message;
    vx_session_tell(session, VX_NEWS_REJECTED, &session->error);
    vx_put_message(out, "rejected", 1 + VX_ERROR_PAIRS);
    vx_put_uint(vx_key(out, "seq"), seq);
    vx_put_error_pairs(out, &session->error);
    return vx_outbox_send(session);
}

enum vx_code vx_settle(struct vx_session *session, const struct vx_submit *submit,
                       enum vx_code code, const struct vx_change *change, uint64_t weight)
{
    struct vx_authority *authority = session->authority;
    if (code != VX_OK && !vx_is_refusal(code))
        return code;
    if (submit->is_repeat)
        return answer_again(session, submit);
    uint64_t left_alone = code == VX_OK ? submit->attempt.left_alone : 0;
    if (code == VX_OK) {
        log_if_admins(session, &submit->attempt, change);
        publish(authority, submit, change, weight);
    }
    if (submit->seq) {
        submit->peer->row.hash = submit->hash;
        submit->peer->row.left_alone = left_alone;
        vx_peer_settle(authority, submit->peer, submit->seq,
                       code == VX_OK ? NULL : &session->error);
    }
    if (submit->request.method)
        return code == VX_OK ? reply(session, submit, authority->revision, left_alone) : code;
    if (code != VX_OK)
        VX_TRY(send_rejection(session, submit->seq));
    return vx_outbox_ack(session, submit->seq, left_alone);
}
