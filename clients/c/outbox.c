#include "outbox.h"

#include <inttypes.h>
#include <stdlib.h>

#include <unistr.h>
#include <utlist.h>

#include "doc/fields.h"
#include "doc/pack.h"
#include "failure.h"

enum {
    MAX_BACKLOG_BYTES = 64 << 20,
    DEFAULT_MESSAGE_BYTES = 16 << 20, /* The protocol's limit, until a welcome names one. */
    FRAME_BYTES = 256 << 10,          /* A larger message has a frame to itself. */
    ARRAY_HEAD_BYTES = 5,
    NUMBER_FIELD_BYTES = 13, /* "seq" and the largest integer. */
};

struct vxc_operation {
    struct vxc_operation *prev, *next;
    struct vxc_recipient recipient;
    bool is_submit;
    uint64_t number; /* The `seq` or the `id`. */
    size_t size;
    char message[]; /* Lacks its last field, the number, which a welcome may still change. */
};

struct rejection {
    uint64_t seq;
    struct voxsync_error error;
};

void vxc_outbox_init(struct vxc_outbox *outbox, bool inherits_seq)
{
    *outbox = (struct vxc_outbox){.max_message_bytes = DEFAULT_MESSAGE_BYTES,
                                  .inherits_seq = inherits_seq};
}

static struct vxc_operation *take_first(struct vxc_operation **list)
{
    struct vxc_operation *first = *list;
    *list = first->next;
    if (*list)
        (*list)->prev = first->prev;
    return first;
}

static void end_first(struct vxc_outbox *outbox, struct vxc_operation **list,
                      struct voxsync_outcome outcome)
{
    struct vxc_operation *operation = take_first(list);
    struct vxc_recipient recipient = operation->recipient;
    outbox->backlog_bytes -= sizeof *operation + operation->size;
    free(operation);
    outcome.tag = recipient.tag;
    if (recipient.on_done)
        recipient.on_done(recipient.context, &outcome);
}

static void abandon(struct vxc_outbox *outbox, struct vxc_operation **list)
{
    static const struct voxsync_error error = {VOXSYNC_ABANDONED,
                                               "the connection ended before the outcome was known"};
    while (*list)
        end_first(outbox, list, (struct voxsync_outcome){.error = &error});
}

void vxc_outbox_disconnect(struct vxc_outbox *outbox)
{
    abandon(outbox, &outbox->requests);
}

void vxc_outbox_close(struct vxc_outbox *outbox)
{
    abandon(outbox, &outbox->submits);
    abandon(outbox, &outbox->requests);
    abandon(outbox, &outbox->unsent);
    vx_buf_free(&outbox->rejections);
    vx_buf_free(&outbox->message);
    vx_arena_free(&outbox->arena);
}

static struct vx_buf *begin_message(struct vxc_outbox *outbox, const char *type, size_t fields)
{
    struct vx_buf *out = &outbox->message;
    vx_arena_reset(&outbox->arena);
    vx_buf_reset(out);
    vx_put_map(out, fields + 2);
    vx_put_text(vx_key(out, "type"), type);
    return out;
}

static enum voxsync_code queue_message(struct vxc_outbox *outbox, bool is_submit,
                                       struct vxc_recipient recipient, struct voxsync_error *error)
{
    size_t size = outbox->message.size;
    size_t frame_bytes = ARRAY_HEAD_BYTES + size + NUMBER_FIELD_BYTES;
    if (frame_bytes > outbox->max_message_bytes)
        return vxc_fail(error, VOXSYNC_TOO_LARGE,
                        "this makes a message of %zu bytes, and the server takes %" PRIu64,
                        frame_bytes, outbox->max_message_bytes);
    if (outbox->backlog_bytes >= MAX_BACKLOG_BYTES)
        return vxc_fail(error, VOXSYNC_BUSY, "%d MiB are waiting for the server already",
                        MAX_BACKLOG_BYTES >> 20);
    struct vxc_operation *operation = malloc(sizeof *operation + size);
    if (!operation)
        return vxc_out_of_memory(error);
    operation->recipient = recipient;
    operation->is_submit = is_submit;
    operation->number = is_submit ? ++outbox->last_seq : ++outbox->last_id;
    operation->size = size;
    memcpy(operation->message, outbox->message.bytes, size);
    DL_APPEND(outbox->unsent, operation);
    outbox->backlog_bytes += sizeof *operation + size;
    return VOXSYNC_OK;
}

enum voxsync_code vxc_outbox_submit(struct vxc_outbox *outbox, const char *commands,
                                    struct vxc_recipient recipient, struct voxsync_error *error)
{
    const char *group = outbox->group.text;
    struct vx_buf *out = begin_message(outbox, "submit", *group ? 2 : 1);
    if (*group)
        vx_put_text(vx_key(out, "group"), group);
    VXC_TRY(vxc_put_commands(vx_key(out, "commands"), commands, &outbox->arena, error));
    return queue_message(outbox, true, recipient, error);
}

enum voxsync_code vxc_outbox_request(struct vxc_outbox *outbox, const char *method,
                                     const char *params, struct vxc_recipient recipient,
                                     struct voxsync_error *error)
{
    if (u8_check((const uint8_t *)method, strlen(method)))
        return vxc_fail(error, VOXSYNC_MISUSE, "the method's name is not UTF-8");
    struct vx_buf *out = begin_message(outbox, "request", 2);
    vx_put_text(vx_key(out, "method"), method);
    VXC_TRY(vxc_put_params(vx_key(out, "params"), params, &outbox->arena, error));
    return queue_message(outbox, false, recipient, error);
}

bool vxc_outbox_can_send(const struct vxc_outbox *outbox)
{
    return outbox->unsent && (!outbox->unsent->is_submit ||
                              outbox->sent_seq - outbox->settled_seq < outbox->max_in_flight);
}

void vxc_outbox_put_frame(struct vxc_outbox *outbox, struct vx_buf *out)
{
    uint64_t room =
        outbox->max_message_bytes < FRAME_BYTES ? outbox->max_message_bytes : FRAME_BYTES;
    size_t mark = vx_open_array(out), count = 0;
    while (vxc_outbox_can_send(outbox) &&
           (count == 0 || out->size - mark + outbox->unsent->size + NUMBER_FIELD_BYTES <= room)) {
        struct vxc_operation *operation = take_first(&outbox->unsent);
        struct vxc_operation **sent = operation->is_submit ? &outbox->submits : &outbox->requests;
        DL_APPEND(*sent, operation);
        outbox->sent_seq += operation->is_submit;
        vx_buf_append(out, operation->message, operation->size);
        vx_put_uint(vx_key(out, operation->is_submit ? "seq" : "id"), operation->number);
        count++;
    }
    vx_close_array(out, mark, count);
}

static enum vx_code get_sent_seq(const struct vxc_outbox *outbox, const struct vx_value *message,
                                 uint64_t *seq, struct vx_error *fault)
{
    return vx_get_int(message, "seq", VX_REQUIRED, 0, (int64_t)outbox->sent_seq, (int64_t *)seq,
                      fault);
}

enum vx_code vxc_outbox_take_rejected(struct vxc_outbox *outbox, const struct vx_value *rejected,
                                      struct vx_error *fault)
{
    struct vx_buf *all = &outbox->rejections;
    size_t count = VX_COUNT(all, struct rejection);
    struct rejection rejection;
    VX_TRY(get_sent_seq(outbox, rejected, &rejection.seq, fault));
    VX_TRY(vxc_read_error(rejected, &rejection.error, fault));
    /* A welcome repeats rejections that may be known. */
    if (rejection.seq >
        (count ? VX_ITEMS(all, struct rejection)[count - 1].seq : outbox->settled_seq))
        vx_buf_append(all, &rejection, sizeof rejection);
    return vx_buf_check(all, fault);
}

enum vx_code vxc_outbox_take_ack(struct vxc_outbox *outbox, const struct vx_value *ack,
                                 struct vx_error *fault)
{
    uint64_t seq = 0, revision = 0, left_alone = 0;
    VX_TRY(get_sent_seq(outbox, ack, &seq, fault));
    VX_TRY(vx_get_count(ack, "revision", VX_REQUIRED, &revision, fault));
    VX_TRY(vx_get_count(ack, "leftAlone", VX_OPTIONAL, &left_alone, fault));
    struct rejection *rejections = VX_ITEMS(&outbox->rejections, struct rejection);
    size_t count = VX_COUNT(&outbox->rejections, struct rejection), used = 0;
    while (outbox->submits && outbox->submits->number <= seq) {
        outbox->settled_seq = outbox->submits->number;
        struct voxsync_outcome outcome = {
            .revision = revision, .left_alone = outbox->settled_seq == seq ? left_alone : 0};
        if (used < count && rejections[used].seq == outbox->settled_seq)
            outcome.error = &rejections[used++].error;
        end_first(outbox, &outbox->submits, outcome);
    }
    if (used) {
        outbox->rejections.size -= used * sizeof *rejections;
        memmove(rejections, rejections + used, outbox->rejections.size);
    }
    return VX_OK;
}

enum vx_code vxc_outbox_take_response(struct vxc_outbox *outbox, const struct vx_value *response,
                                      struct vx_error *fault)
{
    uint64_t id = 0;
    VX_TRY(vx_get_count(response, "id", VX_REQUIRED, &id, fault));
    if (!outbox->requests || outbox->requests->number != id)
        return vx_fail_at(fault, "id", VX_INVALID, "is not that of the oldest open request");
    const struct vx_value *refusal = vx_field(response, "error");
    struct voxsync_error error;
    struct vx_buf result = {0};
    enum vx_code code = refusal ? vxc_read_error(refusal, &error, fault)
                                : vxc_spell(&result, vx_field(response, "result"), fault);
    if (code == VX_OK)
        end_first(
            outbox, &outbox->requests,
            (struct voxsync_outcome){.error = refusal ? &error : NULL, .result = result.bytes});
    vx_buf_free(&result);
    return code;
}

static enum vx_code take_limits(struct vxc_outbox *outbox, const struct vx_value *limits,
                                struct vx_error *fault)
{
    VX_TRY(vx_get_count(limits, "messageBytes", VX_REQUIRED, &outbox->max_message_bytes, fault));
    return vx_get_int(limits, "submitsInFlight", VX_REQUIRED, 1, INT32_MAX,
                      (int64_t *)&outbox->max_in_flight, fault);
}

/* Nothing has been sent yet, so all that the welcome counts is earlier clients' work. */
static enum vx_code inherit_seq(struct vxc_outbox *outbox, const struct vx_value *welcome,
                                struct vx_error *fault)
{
    uint64_t seq = 0;
    VX_TRY(vx_get_count(welcome, "seq", VX_REQUIRED, &seq, fault));
    for (struct vxc_operation *operation = outbox->unsent; operation; operation = operation->next)
        operation->number += operation->is_submit ? seq : 0;
    outbox->settled_seq = outbox->sent_seq = seq;
    outbox->last_seq += seq;
    outbox->inherits_seq = false;
    return VX_OK;
}

enum vx_code vxc_outbox_take_welcome(struct vxc_outbox *outbox, const struct vx_value *welcome,
                                     struct vx_error *fault)
{
    uint64_t seq = 0;
    const struct vx_value *rejected = NULL;
    VX_TRY(vx_within(take_limits(outbox, vx_field(welcome, "limits"), fault), fault, "limits"));
    if (outbox->inherits_seq)
        VX_TRY(inherit_seq(outbox, welcome, fault));
    VX_TRY(get_sent_seq(outbox, welcome, &seq, fault));
    if (seq < outbox->settled_seq)
        return vx_fail(fault, VX_CONFLICT,
                       "the server has lost submits that it had acknowledged, as when its data is "
                       "put back from a backup");
    VX_TRY(vx_get(welcome, "rejected", VX_REQUIRED, VX_ARRAY, &rejected, fault));
    vx_buf_reset(&outbox->rejections);
    for (size_t i = 0; i < rejected->size; i++)
        VX_TRY(vxc_outbox_take_rejected(outbox, &rejected->items[i], fault));
    VX_TRY(vxc_outbox_take_ack(outbox, welcome, fault));

    DL_CONCAT(outbox->submits, outbox->unsent);
    outbox->unsent = outbox->submits;
    outbox->submits = NULL;
    outbox->sent_seq = outbox->settled_seq;
    return VX_OK;
}
