#include "sync/replica/queue.h"

#include <inttypes.h>
#include <stdlib.h>

#include <utlist.h>

#include "doc/pack.h"
#include "sync/limits.h"
#include "sync/message.h"

enum {
    MAX_OPEN_BYTES = 64 << 20,
    FRAME_BYTES = 256 << 10, /* A larger message has a frame to itself. */
    ENVELOPE_DEPTH = 2,      /* A frame's array and the message's map. */
    ENVELOPE_BYTES = 64,     /* All of a frame but the name and the body. */
};

void vx_queue_init(struct vx_queue *queue, bool inherits_seq)
{
    *queue = (struct vx_queue){.max_message_bytes = VX_MAX_MESSAGE_BYTES,
                               .max_nesting = VX_MAX_NESTING,
                               .max_presence_bytes = VX_MAX_PRESENCE_BYTES,
                               .inherits_seq = inherits_seq};
}

void vx_queue_free(struct vx_queue *queue)
{
    while (queue->submits)
        free(vx_queue_pop_submit(queue));
    while (queue->requests)
        free(vx_queue_pop_request(queue));
}

static enum vx_code check_depth(const struct vx_queue *queue, const struct vx_value *value,
                                struct vx_error *error)
{
    return vx_value_depth(value) + ENVELOPE_DEPTH > queue->max_nesting
               ? vx_fail(error, VX_TOO_LARGE, "nested more than %" PRIu64 " deep in its message",
                         queue->max_nesting)
               : VX_OK;
}

enum vx_code vx_queue_encode(const struct vx_queue *queue, const struct vx_value *value,
                             struct vx_buf *out, struct vx_error *error)
{
    VX_TRY(check_depth(queue, value, error));
    vx_put_value(out, value);
    return vx_buf_check(out, error);
}

static enum vx_code check_size(const struct vx_queue *queue, const struct vx_operation *operation,
                               struct vx_error *error)
{
    size_t bytes = ENVELOPE_BYTES + operation->name.size + operation->body.size;
    return bytes > queue->max_message_bytes
               ? vx_fail(error, VX_TOO_LARGE,
                         "this makes a message of %zu bytes, and the server takes %" PRIu64, bytes,
                         queue->max_message_bytes)
               : VX_OK;
}

bool vx_queue_is_too_deep(const struct vx_queue *queue, struct vx_str body, struct vx_error *error)
{
    struct vx_arena arena = {0};
    struct vx_value value;
    struct vx_error ignored;
    bool is_too_deep = queue->max_nesting < VX_MAX_NESTING &&
                       vx_value_parse(body, &arena, &value, &ignored) == VX_OK &&
                       check_depth(queue, &value, error) != VX_OK;
    vx_arena_free(&arena);
    return is_too_deep;
}

bool vx_queue_withholds(const struct vx_queue *queue, const struct vx_operation *operation,
                        struct vx_error *error)
{
    return check_size(queue, operation, error) != VX_OK ||
           vx_queue_is_too_deep(queue, operation->body, error);
}

static size_t memory_of(const struct vx_operation *operation)
{
    return sizeof *operation + operation->name.size + operation->body.size;
}

static enum vx_code add(struct vx_queue *queue, struct vx_operation **list,
                        struct vx_operation like, struct vx_error *error)
{
    VX_TRY(check_size(queue, &like, error));
    if (queue->bytes >= MAX_OPEN_BYTES)
        return vx_fail(error, VX_BUSY, "%d MiB are waiting for the server already",
                       MAX_OPEN_BYTES >> 20);
    struct vx_operation *operation = malloc(memory_of(&like));
    if (!operation)
        return vx_out_of_memory(error);
    *operation = like;
    operation->ordinal = ++queue->last_ordinal;
    operation->body.bytes = memcpy(operation->bytes, like.body.bytes, like.body.size);
    if (like.name.size)
        operation->name.bytes =
            memcpy(operation->bytes + like.body.size, like.name.bytes, like.name.size);
    DL_APPEND(*list, operation);
    queue->bytes += memory_of(operation);
    return VX_OK;
}

enum vx_code vx_queue_submit(struct vx_queue *queue, struct vx_str group, struct vx_str commands,
                             uint64_t tag, struct vx_error *error)
{
    VX_TRY(add(queue, &queue->submits,
               (struct vx_operation){.tag = tag, .name = group, .body = commands}, error));
    struct vx_operation *added = queue->submits->prev;
    added->seq = queue->inherits_seq ? 0 : ++queue->last_seq;
    queue->submit_count++;
    if (!queue->next_submit)
        queue->next_submit = added;
    if (!queue->next_unlanded)
        queue->next_unlanded = added;
    return VX_OK;
}

enum vx_code vx_queue_request(struct vx_queue *queue, struct vx_str method, struct vx_str params,
                              uint64_t tag, struct vx_error *error)
{
    VX_TRY(add(queue, &queue->requests,
               (struct vx_operation){.tag = tag, .name = method, .body = params}, error));
    if (!queue->next_request)
        queue->next_request = queue->requests->prev;
    return VX_OK;
}

struct vx_operation *vx_queue_after(const struct vx_queue *queue, uint64_t ordinal)
{
    struct vx_operation *first = queue->submits;
    if (!first || first->ordinal > ordinal)
        return first;
    struct vx_operation *at = first->prev;
    while (at->ordinal > ordinal)
        at = at->prev;
    return at->next;
}

static struct vx_operation *pop(struct vx_queue *queue, struct vx_operation **list,
                                struct vx_operation **next)
{
    struct vx_operation *first = *list;
    if ((*list = first->next))
        (*list)->prev = first->prev;
    if (*next == first)
        *next = *list;
    queue->bytes -= memory_of(first);
    return first;
}

struct vx_operation *vx_queue_pop_submit(struct vx_queue *queue)
{
    struct vx_operation *first = pop(queue, &queue->submits, &queue->next_submit);
    if (queue->next_unlanded == first)
        queue->next_unlanded = queue->submits;
    queue->settled_seq = first->seq;
    queue->submit_count--;
    return first;
}

struct vx_operation *vx_queue_pop_request(struct vx_queue *queue)
{
    return pop(queue, &queue->requests, &queue->next_request);
}

uint64_t vx_queue_sent_seq(const struct vx_queue *queue)
{
    return queue->next_submit && queue->next_submit->seq ? queue->next_submit->seq - 1
                                                         : queue->last_seq;
}

bool vx_queue_number(struct vx_queue *queue, uint64_t settled_seq)
{
    bool changed = false;
    queue->settled_seq = queue->last_seq = settled_seq;
    for (struct vx_operation *submit = queue->submits; submit; submit = submit->next) {
        changed |= submit->seq != ++queue->last_seq;
        submit->seq = queue->last_seq;
    }
    queue->next_submit = queue->submits;
    queue->inherits_seq = false;
    return changed;
}

static struct vx_operation *next_to_send(const struct vx_queue *queue)
{
    struct vx_operation *submit = queue->next_submit, *request = queue->next_request;
    if (!submit || (request && request->ordinal < submit->ordinal))
        return request;
    return !queue->is_held && submit->seq - queue->settled_seq <= queue->max_in_flight ? submit
                                                                                       : NULL;
}

bool vx_queue_can_send(const struct vx_queue *queue)
{
    return next_to_send(queue) != NULL;
}

static void put_submit(struct vx_buf *out, const struct vx_operation *submit)
{
    vx_put_message(out, "submit", submit->name.size ? 3 : 2);
    vx_put_uint(vx_key(out, "seq"), submit->seq);
    vx_buf_append_str(vx_key(out, "commands"), submit->body);
    if (submit->name.size)
        vx_put_str(vx_key(out, "group"), submit->name);
}

static void put_request(struct vx_buf *out, const struct vx_operation *request)
{
    vx_put_message(out, "request", 3);
    vx_put_uint(vx_key(out, "id"), request->ordinal);
    vx_put_str(vx_key(out, "method"), request->name);
    vx_buf_append_str(vx_key(out, "params"), request->body);
}

void vx_queue_put(struct vx_queue *queue, struct vx_buf *out, size_t mark, size_t *count)
{
    uint64_t room = queue->max_message_bytes < FRAME_BYTES ? queue->max_message_bytes : FRAME_BYTES;
    for (struct vx_operation *next = NULL; (next = next_to_send(queue)); ++*count) {
        bool is_submit = next == queue->next_submit;
        size_t start = out->size;
        struct vx_error ignored;
        struct vx_operation blank = {.ordinal = next->ordinal,
                                     .seq = next->seq,
                                     .name = vx_str(""),
                                     .body = vx_str(VX_EMPTY_MAP)};
        (is_submit ? put_submit
                   : put_request)(out, vx_queue_withholds(queue, next, &ignored) ? &blank : next);
        if (*count && out->size - mark > room) {
            out->size = start;
            return;
        }
        *(is_submit ? &queue->next_submit : &queue->next_request) = next->next;
    }
}
