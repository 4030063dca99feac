/* Ends submits and requests, each once. */
#include <stdlib.h>

#include "sync/replica/core.h"

enum vx_code vx_read_cause(const struct vx_value *map, struct vx_cause *cause,
                           struct vx_error *fault)
{
    struct vx_str name = {0}, message = {0};
    VX_TRY(vx_get_str(map, "code", VX_REQUIRED, &name, fault));
    VX_TRY(vx_get_str(map, "message", VX_REQUIRED, &message, fault));
    enum vx_code code = VX_STORAGE;
    while (code > VX_INVALID && !vx_str_is(name, vx_code_name(code)))
        code--;
    cause->blame = vx_str_is(name, vx_code_name(code)) ? VX_BLAME_REFUSAL : VX_BLAME_PROTOCOL;
    vx_error_set(&cause->error, code, "%.*s", (int)message.size, message.bytes);
    return VX_OK;
}

static void tell_failure(struct vx_replica *replica, const struct vx_operation *submit,
                         const struct vx_cause *cause)
{
    struct vx_arena arena = {0};
    struct vx_value commands;
    struct vx_error ignored;
    if (vx_value_parse(submit->body, &arena, &commands, &ignored) != VX_OK)
        commands = (struct vx_value){.type = VX_ARRAY};
    vx_notify(replica, (struct vx_event){VX_EVENT_SUBMITTED, .tag = submit->tag, .cause = cause,
                                         .revision = replica->revision, .value = &commands});
    vx_arena_free(&arena);
}

/* Those before `seq` were applied. `cause` and `left_alone` are for that one itself. */
static void settle(struct vx_replica *replica, uint64_t seq, const struct vx_cause *cause,
                   struct vx_event applied)
{
    struct vx_queue *queue = &replica->queue;
    while (replica->status != VX_STOPPED && queue->submits && queue->submits->seq &&
           queue->submits->seq <= seq) {
        vx_view_settle(&replica->view, queue);
        struct vx_operation *submit = vx_queue_pop_submit(queue);
        struct vx_cause withheld = {.blame = VX_BLAME_REFUSAL};
        if (submit->seq == seq && cause)
            tell_failure(replica, submit,
                         vx_queue_withholds(queue, submit, &withheld.error) ? &withheld : cause);
        else
            vx_notify(replica,
                      (struct vx_event){VX_EVENT_SUBMITTED, .tag = submit->tag,
                                        .revision = applied.revision,
                                        .left_alone = submit->seq == seq ? applied.left_alone : 0});
        free(submit);
    }
}

static enum vx_code get_sent_seq(const struct vx_replica *replica, const struct vx_value *message,
                                 uint64_t *seq, struct vx_error *fault)
{
    return vx_get_int(message, "seq", VX_REQUIRED, 0, (int64_t)vx_queue_sent_seq(&replica->queue),
                      (int64_t *)seq, fault);
}

enum vx_code vx_take_ack(struct vx_replica *replica, const struct vx_value *message,
                         struct vx_error *fault)
{
    struct vx_event applied = {0};
    uint64_t seq = 0;
    VX_TRY(get_sent_seq(replica, message, &seq, fault));
    VX_TRY(vx_get_count(message, "revision", VX_REQUIRED, &applied.revision, fault));
    VX_TRY(vx_get_count(message, "leftAlone", VX_OPTIONAL, &applied.left_alone, fault));
    replica->line.is_productive = true;
    settle(replica, seq, NULL, applied);
    return VX_OK;
}

static enum vx_code reject(struct vx_replica *replica, const struct vx_value *rejection,
                           uint64_t seq, struct vx_error *fault)
{
    struct vx_cause cause;
    VX_TRY(vx_read_cause(rejection, &cause, fault));
    settle(replica, seq, &cause, (struct vx_event){.revision = replica->revision});
    return VX_OK;
}

enum vx_code vx_take_rejected(struct vx_replica *replica, const struct vx_value *message,
                              struct vx_error *fault)
{
    uint64_t seq = 0;
    VX_TRY(get_sent_seq(replica, message, &seq, fault));
    return reject(replica, message, seq, fault);
}

static void end_request(struct vx_replica *replica, const struct vx_cause *cause,
                        const struct vx_value *result)
{
    uint64_t tag = replica->queue.requests->tag;
    free(vx_queue_pop_request(&replica->queue));
    vx_notify(replica,
              (struct vx_event){VX_EVENT_ANSWERED, .tag = tag, .cause = cause, .value = result});
}

enum vx_code vx_take_response(struct vx_replica *replica, const struct vx_value *message,
                              struct vx_error *fault)
{
    const struct vx_queue *queue = &replica->queue;
    const struct vx_value *refusal = vx_field(message, "error");
    struct vx_cause cause = {.blame = VX_BLAME_REFUSAL};
    uint64_t id = 0;
    VX_TRY(vx_get_count(message, "id", VX_REQUIRED, &id, fault));
    if (queue->requests == queue->next_request || queue->requests->ordinal != id)
        return vx_fail_at(fault, "id", VX_INVALID, "is not that of the oldest open request");
    if (refusal && !vx_queue_withholds(queue, queue->requests, &cause.error))
        VX_TRY(vx_read_cause(refusal, &cause, fault));
    replica->line.is_productive = true;
    end_request(replica, refusal ? &cause : NULL, vx_field(message, "result"));
    return VX_OK;
}

void vx_abandon(struct vx_replica *replica)
{
    static const struct vx_cause cause = {
        VX_BLAME_ABANDONED,
        {VX_BUSY, .message = "the connection ended before the outcome was known"}};
    struct vx_queue *queue = &replica->queue;
    if (replica->status == VX_STOPPED) {
        queue->next_request = NULL;
        for (const struct vx_operation *submit = queue->submits; submit; submit = submit->next)
            tell_failure(replica, submit, &cause);
    }
    while (queue->requests != queue->next_request)
        end_request(replica, &cause, NULL);
}

static enum vx_code take_limits(struct vx_queue *queue, const struct vx_value *limits,
                                struct vx_error *fault)
{
    VX_TRY(vx_get_count(limits, "messageBytes", VX_REQUIRED, &queue->max_message_bytes, fault));
    VX_TRY(vx_get_count(limits, "nesting", VX_OPTIONAL, &queue->max_nesting, fault));
    VX_TRY(vx_get_count(limits, "presenceBytes", VX_OPTIONAL, &queue->max_presence_bytes, fault));
    return vx_get_int(limits, "submitsInFlight", VX_REQUIRED, 1, INT32_MAX,
                      (int64_t *)&queue->max_in_flight, fault);
}

/* Whether the numbers of the open submits still mean what they meant. */
static enum vx_code check_continuity(const struct vx_replica *replica, struct vx_str user,
                                     uint64_t seq, struct vx_error *fault)
{
    const struct vx_queue *queue = &replica->queue;
    const struct vx_name *owner = &replica->owner.user;
    if (owner->size && !vx_str_equal(user, vx_name_str(owner)))
        return vx_fail(fault, VX_FORBIDDEN,
                       "the token is for \"%.*s\", but the edits so far are by \"%.*s\"",
                       VX_QUOTE(user), VX_QUOTE(vx_name_str(owner)));
    if (!queue->inherits_seq && seq < queue->settled_seq)
        return vx_fail(fault, VX_CONFLICT,
                       "the server has lost submits that it had acknowledged, as when its data is "
                       "put back from a backup");
    if (!queue->inherits_seq && seq > vx_queue_sent_seq(queue))
        return vx_fail(fault, VX_CONFLICT, "another client has submitted with this client id");
    return VX_OK;
}

enum vx_code vx_settle_by_welcome(struct vx_replica *replica, const struct vx_value *message,
                                  struct vx_error *fault)
{
    struct vx_queue *queue = &replica->queue;
    const struct vx_value *rejected = NULL;
    struct vx_str user = {0};
    uint64_t seq = 0, rejected_seq = 0;
    VX_TRY(vx_within(take_limits(queue, vx_field(message, "limits"), fault), fault, "limits"));
    VX_TRY(vx_get_name(message, "user", VX_REQUIRED, &user, fault));
    VX_TRY(vx_get_count(message, "seq", VX_REQUIRED, &seq, fault));
    VX_TRY(vx_get(message, "rejected", VX_REQUIRED, VX_ARRAY, &rejected, fault));
    VX_TRY(check_continuity(replica, user, seq, fault));
    for (const struct vx_value *item = rejected->items; item < rejected->items + rejected->size;
         item++) {
        VX_TRY(
            vx_get_int(item, "seq", VX_REQUIRED, 1, (int64_t)seq, (int64_t *)&rejected_seq, fault));
        VX_TRY(reject(replica, item, rejected_seq, fault));
    }
    settle(replica, seq, NULL, (struct vx_event){.revision = replica->revision});
    if (replica->status == VX_STOPPED)
        return VX_OK;

    /* If a crash took the new numbers back after they were sent, the submits would apply twice. */
    bool is_renewed = queue->inherits_seq || !replica->owner.user.size;
    if (vx_queue_number(queue, seq) || is_renewed) {
        replica->kept.is_appendable = false;
        queue->is_held = replica->options.keeps;
    }
    vx_name_set(&replica->owner.user, user);
    return VX_OK;
}
