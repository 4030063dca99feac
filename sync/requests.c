#include "sync/requests.h"

#include "doc/pack.h"
#include "sync/checkpoint.h"
#include "sync/stages.h"
#include "sync/submit.h"

enum vx_code vx_request_creation(struct vx_session *session, const struct vx_value *params)
{
    VX_TRY(vx_session_require(session, VX_ADMIN, "create"));
    VX_TRY(vx_authority_create(session->authority, params, &session->error));
    session->created = true;
    return VX_WAIT;
}

static enum vx_code serve_create(struct vx_session *session, const struct vx_request *request)
{
    if (session->authority->state == VX_MISSING)
        return vx_request_creation(session, request->params);
    if (!session->created)
        return vx_fail(&session->error, VX_EXISTS, "there already is a document \"%s\"",
                       session->name);
    struct vx_request info = *request;
    info.params = NULL;
    enum vx_code code = vx_serve_read(session, &info);
    session->created = code == VX_WAIT;
    return code;
}

static enum vx_code serve_checkpoint(struct vx_session *session, const struct vx_request *request)
{
    struct vx_authority *authority = session->authority;
    if (!session->awaited_checkpoint)
        session->awaited_checkpoint = authority->revision + 1;
    if (authority->saved_revision + 1 < session->awaited_checkpoint) {
        vx_checkpoint_start(authority);
        if (authority->checkpointing)
            return VX_WAIT;
        session->awaited_checkpoint = 0;
        return vx_out_of_memory(&session->error);
    }
    session->awaited_checkpoint = 0;
    vx_put_map(&session->hub->result, 1);
    vx_put_uint(vx_key(&session->hub->result, "revision"), authority->saved_revision);
    return vx_reply(session, request);
}

static const struct vx_method methods[] = {
    {"submit", VX_EDITOR, vx_serve_submit, NULL},
    {"info", VX_VIEWER, vx_serve_read, vx_query_info},
    {"get", VX_VIEWER, vx_serve_read, vx_query_get},
    {"read", VX_VIEWER, vx_serve_read, vx_query_read},
    {"count", VX_VIEWER, vx_serve_read, vx_query_count},
    {"digest", VX_VIEWER, vx_serve_read, vx_query_digest},
    {"chunks", VX_VIEWER, vx_serve_read, vx_query_chunks},
    {"raycast", VX_VIEWER, vx_serve_read, vx_query_raycast},
    {"collide", VX_VIEWER, vx_serve_read, vx_query_collide},
    {"stage.open", VX_EDITOR, vx_serve_stage_open, NULL},
    {"stage.put", VX_EDITOR, vx_serve_stage_put, NULL},
    {"stage.commit", VX_EDITOR, vx_serve_stage_commit, NULL},
    {"stage.abort", VX_EDITOR, vx_serve_stage_abort, NULL},
    {"create", VX_ADMIN, serve_create, vx_query_info},
    {"checkpoint", VX_ADMIN, serve_checkpoint, NULL},
};

static enum vx_code find_method(struct vx_session *session, struct vx_str name,
                                const struct vx_method **method)
{
    for (*method = methods; *method < methods + sizeof methods / sizeof *methods; ++*method)
        if (vx_str_is(name, (*method)->name))
            return vx_session_require(session, (*method)->role, (*method)->name);
    return vx_fail(&session->error, VX_NOT_FOUND, "there is no method \"%.*s\"", VX_QUOTE(name));
}

static enum vx_code serve(struct vx_session *session, const struct vx_request *request)
{
    if (request->params)
        VX_TRY(vx_within(vx_expect(request->params, VX_MAP, &session->error), &session->error,
                         "params"));
    if (request->method->serve != serve_create || session->authority->state != VX_MISSING)
        VX_TRY(vx_authority_ready(session->authority, &session->error));
    return request->method->serve(session, request);
}

enum vx_code vx_on_request(struct vx_session *session, const struct vx_value *message)
{
    struct vx_request request = {.id = vx_field(message, "id"),
                                 .params = vx_field(message, "params"),
                                 .spelling = session->spelling};
    if (!request.id || (request.id->type != VX_INT &&
                        (request.id->type != VX_STR || request.id->size > VX_MAX_NAME_BYTES)))
        return vx_fail_at(&session->error, "id", VX_INVALID,
                          "expected an integer or a string of up to %d bytes", VX_MAX_NAME_BYTES);
    struct vx_str name = {0};
    enum vx_code code = vx_get_str(message, "method", VX_REQUIRED, &name, &session->error);
    if (code == VX_OK)
        code = find_method(session, name, &request.method);
    return vx_conclude(session, &request, code == VX_OK ? serve(session, &request) : code);
}

enum vx_code vx_on_call(struct vx_session *session, const struct vx_value *params)
{
    struct vx_request request = {.method = session->method,
                                 .params = params->type == VX_NIL ? NULL : params,
                                 .spelling = session->spelling};
    return session->method ? serve(session, &request) : vx_serve_list(session, &request);
}

static enum vx_code admit_call(struct vx_session *session, struct vx_str token,
                               struct vx_str method)
{
    if (method.bytes) {
        VX_TRY(vx_session_admit(session, token));
        return find_method(session, method, &session->method);
    }
    VX_TRY(vx_session_verify(session, token, &session->grant));
    session->admitted = true;
    return VX_OK;
}

void vx_session_call(struct vx_session *session, enum vx_spelling spelling, struct vx_str token,
                     struct vx_str method)
{
    session->is_call = true;
    session->spelling = spelling;
    if (!session->ended && admit_call(session, token, method) != VX_OK)
        vx_session_end(session, &session->error);
}
