/* Answers requests. */
#include "doc/pack.h"
#include "sync/admin_log.h"
#include "sync/message.h"

void vx_put_error_pairs(struct vx_buf *out, const struct vx_error *error)
{
    vx_put_text(vx_key(out, "code"), vx_code_name(error->code));
    vx_put_text(vx_key(out, "message"), error->message);
}

static void put_error(struct vx_buf *out, const struct vx_error *error)
{
    vx_put_map(vx_key(out, "error"), VX_ERROR_PAIRS);
    vx_put_error_pairs(out, error);
}

static void spell_and_free(struct vx_buf *out, enum vx_spelling spelling, struct vx_buf *message)
{
    vx_put_spelled(out, spelling, message);
    vx_buf_free(message);
}

void vx_put_failure(struct vx_buf *out, enum vx_spelling spelling, const struct vx_error *error)
{
    struct vx_buf body = {0};
    vx_put_map(&body, 1);
    put_error(&body, error);
    spell_and_free(out, spelling, &body);
}

static void start_response(struct vx_buf *out, const struct vx_request *request)
{
    vx_put_message(out, "response", 2);
    vx_put_value(vx_key(out, "id"), request->id);
}

enum vx_code vx_put_reply(struct vx_buf *out, const struct vx_request *request,
                          const struct vx_buf *result, struct vx_error *error)
{
    VX_TRY(vx_buf_check(result, error));
    if (!request->id) {
        vx_put_spelled(out, request->spelling, result);
        return vx_buf_check(out, error);
    }
    if (result->size <= VX_MAX_CONTENT_BYTES) {
        struct vx_buf response = {0};
        start_response(&response, request);
        vx_buf_append_str(vx_key(&response, "result"), vx_buf_str(result));
        spell_and_free(out, request->spelling, &response);
    }
    if (result->size > VX_MAX_CONTENT_BYTES || out->size > VX_MAX_CONTENT_BYTES)
        return vx_fail(error, VX_TOO_LARGE, "the result does not fit a frame: ask over HTTP");
    return vx_buf_check(out, error);
}

enum vx_code vx_send_reply(struct vx_session *session, struct vx_buf *reply)
{
    vx_log_outcome(session, VX_OK);
    VX_TRY(vx_outbox_take(session, reply));
    if (session->is_call)
        vx_session_end(session, &(struct vx_error){.code = VX_OK});
    return VX_OK;
}

enum vx_code vx_reply(struct vx_session *session, const struct vx_request *request)
{
    struct vx_buf reply = {0};
    enum vx_code code = vx_put_reply(&reply, request, &session->hub->result, &session->error);
    vx_buf_reset(&session->hub->result);
    if (code == VX_OK)
        return vx_send_reply(session, &reply);
    vx_buf_free(&reply);
    return code;
}

enum vx_code vx_conclude(struct vx_session *session, const struct vx_request *request,
                         enum vx_code code)
{
    vx_log_outcome(session, code);
    if (code == VX_OK || code == VX_WAIT || code == VX_SLOW || !request->id || session->ended)
        return code;
    vx_session_tell(session, VX_NEWS_REJECTED, &session->error);
    start_response(&session->hub->message, request);
    put_error(&session->hub->message, &session->error);
    return vx_outbox_send(session);
}

enum vx_code vx_conclude_task(struct vx_task *task, const struct vx_request *request,
                              struct vx_buf *reply)
{
    struct vx_session *session = task->session;
    enum vx_code code = task->code;

    if (code == VX_OK && !session->ended)
        code = vx_send_reply(session, reply);
    vx_buf_free(reply);
    return vx_conclude(session, request, code);
}
