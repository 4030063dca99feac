/* From frames to handlers. */
#include "sync/admin_log.h"
#include "sync/submit.h"
#include "sync/task.h"

/* A session that is held up reads on this far, and so still sees pongs and a hang-up. */
enum {
    READ_AHEAD_BYTES = 64 << 10
};

/* Nanoseconds for each byte, by spelling. */
static const size_t decoding_cost[] = {[VX_MSGPACK] = 4, [VX_JSON] = 30};

static const struct {
    const char *type;
    vx_handler *handle;
} handlers[] = {
    {"submit", vx_on_submit}, {"request", vx_on_request}, {"area", vx_on_area},
    {"token", vx_on_token},   {"hello", vx_on_hello},     {"presence", vx_on_presence},
    {"check", vx_on_check},
};

static enum vx_code dispatch(struct vx_session *session, const struct vx_value *message)
{
    struct vx_error *error = &session->error;
    if (message->type != VX_MAP)
        return vx_fail(error, VX_INVALID, "expected a message: an object with a type");
    const struct vx_value *field = NULL;
    VX_TRY(vx_get(message, "type", VX_REQUIRED, VX_STR, &field, error));
    struct vx_str type = vx_value_str(field);
    if (!session->peer && !vx_str_is(type, "hello"))
        return vx_fail(error, VX_INVALID, "the first message must be a hello, not \"%.*s\"",
                       VX_QUOTE(type));
    for (size_t i = 0; i < sizeof handlers / sizeof *handlers; i++)
        if (vx_str_is(type, handlers[i].type))
            return handlers[i].handle(session, message);
    return vx_fail_at(error, "type", VX_INVALID, "there is no message \"%.*s\"", VX_QUOTE(type));
}

static enum vx_code decode(struct vx_session *session, struct vx_error *error)
{
    struct vx_inbox *inbox = &session->inbox;
    const struct vx_frame *frame = inbox->frames;
    inbox->value = (struct vx_value){.type = VX_NIL};
    if (!session->is_call || (frame->bytes.size && !session->is_raw))
        VX_TRY(vx_decode(frame->spelling, vx_buf_str(&frame->bytes), &inbox->arena, &inbox->value,
                         error));
    int nesting = (int)session->hub->limits.nesting;
    if (nesting < VX_MAX_NESTING && vx_value_depth(&inbox->value) > (unsigned)nesting)
        return vx_fail(error, VX_TOO_LARGE, "nested more than %d deep", nesting);
    inbox->decoded = true;
    return VX_OK;
}

static enum vx_code decode_on_worker(struct vx_task *task)
{
    return decode(task->session, &task->error);
}

static enum vx_code decoded(struct vx_task *task)
{
    return task->code == VX_OK ? VX_WAIT : task->code;
}

static uint32_t message_count(const struct vx_session *session)
{
    const struct vx_value *frame = &session->inbox.value;
    return !session->is_call && frame->type == VX_ARRAY ? frame->size : 1;
}

static enum vx_code handle_next(struct vx_session *session)
{
    struct vx_inbox *inbox = &session->inbox;
    if (!inbox->decoded) {
        session->budget_ns -=
            (int64_t)(decoding_cost[inbox->frames->spelling] * inbox->frames->bytes.size);
        if (session->budget_ns < 0 && session->admitted) {
            struct vx_task *task = NULL;
            VX_TRY(vx_await_worker(session));
            VX_TRY(
                vx_session_task(session, VX_INPUT, sizeof *task, decode_on_worker, decoded, &task));
            return vx_task_start(task);
        }
        VX_TRY(decode(session, &session->error));
    }
    if (session->is_call)
        return vx_on_call(session, &inbox->value);
    if (inbox->value.type != VX_ARRAY)
        return dispatch(session, &inbox->value);
    return inbox->value.size ? dispatch(session, &inbox->value.items[inbox->next_message]) : VX_OK;
}

void vx_session_handled(struct vx_session *session, enum vx_code code, const struct vx_error *error)
{
    if (code != VX_OK)
        vx_log_outcome(session, code);
    if (session->ended || code == VX_SLOW)
        return;
    if (code == VX_WAIT) {
        if (session->authority)
            vx_session_wait(session);
    } else if (code != VX_OK) {
        vx_session_end(session, error);
    } else {
        session->horizon = session->awaited_round = 0;
        if (++session->inbox.next_message >= message_count(session))
            vx_share_return_room(session, vx_inbox_pop(&session->inbox));
    }
}

void vx_session_pump(struct vx_session *session)
{
    while (session->inbox.frames && !session->ended && !session->waiting &&
           !session->busy[VX_INPUT] && !vx_outbox_is_full(&session->outbox) &&
           vx_share_has_turn(session)) {
        /* Its next output gives it a new turn. */
        if ((session->budget_ns -= VX_COST_LOOKUP) < 0) {
            vx_session_wake(session);
            return;
        }
        int64_t budget_ns = session->budget_ns;
        enum vx_code code = handle_next(session);
        vx_share_charge(session, VX_COST_PART + budget_ns - session->budget_ns);
        vx_session_handled(session, code, &session->error);
    }
    if (session->winds_down_to && !session->inbox.frames)
        vx_session_end(session, session->winds_down_to);
}

void vx_session_wind_down(struct vx_session *session, const struct vx_error *error)
{
    session->winds_down_to = error;
    vx_session_pump(session);
}

void vx_session_receive(struct vx_session *session, enum vx_spelling spelling, struct vx_str piece,
                        bool is_last)
{
    size_t limit = (size_t)session->hub->limits.message_bytes;
    if (session->ended || session->winds_down_to)
        return;
    if (!session->admitted && !session->is_call) {
        session->spelling = spelling;
        limit = VX_MAX_HELLO_BYTES;
    }
    if (vx_inbox_add(&session->inbox, spelling, piece, is_last, limit, &session->error) != VX_OK) {
        vx_session_end(session, &session->error);
    } else if (is_last) {
        vx_session_pump(session);
    } else if (vx_inbox_needs_room(&session->inbox)) {
        vx_share_ask_room(session);
    }
}

bool vx_session_wants_input(const struct vx_session *session)
{
    return session->ended || (session->inbox.queued_bytes < READ_AHEAD_BYTES &&
                              !vx_inbox_needs_room(&session->inbox));
}
