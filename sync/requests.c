#include "sync/requests.h"

#include "doc/pack.h"
#include "sync/admin_log.h"
#include "sync/checkpoint.h"
#include "sync/rules.h"
#include "sync/snapshots.h"
#include "sync/stages.h"
#include "sync/submit.h"
#include "sync/unborn.h"

static enum vx_code serve_checkpoint(struct vx_session *session, const struct vx_request *request)
{
    VX_TRY(vx_checkpoint_await(session));
    vx_put_map(&session->hub->result, 1);
    vx_put_uint(vx_key(&session->hub->result, "revision"), session->authority->saved_revision);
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
    {"create", VX_ADMIN, vx_serve_create, vx_query_info},
    {"fork", VX_ADMIN, vx_serve_fork, NULL},
    {"delete", VX_ADMIN, vx_serve_delete, NULL},
    {"undelete", VX_ADMIN, vx_serve_undelete, NULL},
    {"purge", VX_ADMIN, vx_serve_purge, NULL},
    {"compact", VX_ADMIN, vx_serve_compact, NULL},
    {"history", VX_VIEWER, vx_serve_history, NULL},
    {"blame", VX_VIEWER, vx_serve_blame, NULL},
    {"checkpoint", VX_ADMIN, serve_checkpoint, NULL},
    {"configure", VX_ADMIN, vx_serve_configure, NULL},
    {"diff", VX_VIEWER, vx_serve_diff, NULL},
    {"snapshot.create", VX_ADMIN, vx_serve_snapshot_create, NULL},
    {"snapshot.delete", VX_ADMIN, vx_serve_snapshot_delete, NULL},
    {"snapshot.list", VX_VIEWER, vx_serve_snapshot_list, NULL},
    {"asset.list", VX_VIEWER, vx_serve_asset_list, NULL},
    {"asset.delete", VX_ADMIN, vx_serve_asset_delete, NULL},
    {"invite.create", VX_ADMIN, vx_serve_invite_create, NULL},
    {"invite.list", VX_ADMIN, vx_serve_invite_list, NULL},
    {"invite.revoke", VX_ADMIN, vx_serve_invite_revoke, NULL},
    {"audit", VX_ADMIN, vx_serve_audit, NULL},
};

static const struct vx_method admin_methods[] = {
    {"backup", VX_ADMIN, vx_serve_backup, NULL},
    {"compact", VX_ADMIN, vx_serve_compact_all, NULL},
    {"peers", VX_ADMIN, vx_serve_peers, NULL},
    {"kick", VX_ADMIN, vx_serve_kick, NULL},
    {"revoke", VX_ADMIN, vx_serve_revoke, NULL},
    {"readmit", VX_ADMIN, vx_serve_readmit, NULL},
    {"revocations", VX_ADMIN, vx_serve_revocations, NULL},
    {"audit", VX_ADMIN, vx_serve_audit, NULL},
    {"status", VX_ADMIN, vx_serve_status, NULL},
};

/* A session without a name concerns the whole server. */
static enum vx_code find_method(struct vx_session *session, struct vx_str name,
                                const struct vx_method **method)
{
    const struct vx_method *table = session->name[0] ? methods : admin_methods;
    size_t count = (session->name[0] ? sizeof methods : sizeof admin_methods) / sizeof *table;
    for (*method = table; *method < table + count; ++*method)
        if (vx_str_is(name, (*method)->name))
            return vx_session_require(session, (*method)->role, (*method)->name);
    return vx_fail(&session->error, VX_NOT_FOUND, "there is no method \"%.*s\"", VX_QUOTE(name));
}

static enum vx_code await_document(struct vx_session *session, vx_server *server)
{
    const struct vx_authority *authority = session->authority;
    bool takes_deleted =
        server == vx_serve_create || server == vx_serve_undelete || server == vx_serve_purge;
    bool is_served = vx_is_vacant(authority)
                         ? server == vx_serve_create || server == vx_serve_stage_open ||
                               (vx_is_unborn(authority) && vx_unborn_serves(session, server))
                         : authority->state == VX_READY && takes_deleted;
    return is_served ? VX_OK : vx_authority_ready(authority, &session->error);
}

static enum vx_code serve(struct vx_session *session, const struct vx_request *request)
{
    const struct vx_method *method = request->method;
    if (request->params)
        VX_TRY(vx_within(vx_expect(request->params, VX_MAP, &session->error), &session->error,
                         "params"));
    if (session->name[0])
        VX_TRY(await_document(session, method->serve));
    /* Monitors ask for the status all day, and most need it when the disk hangs. */
    if (method->role == VX_ADMIN && method->serve != vx_serve_status)
        VX_TRY(vx_await_logged(session, method->name, request->params));
    return method->serve(session, request);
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

typedef enum vx_code admitter(struct vx_session *session, struct vx_str token, struct vx_str what);

static void open_call(struct vx_session *session, enum vx_spelling spelling, admitter *admit,
                      struct vx_str token, struct vx_str what)
{
    session->is_call = true;
    session->spelling = spelling;
    if (!session->ended && admit(session, token, what) != VX_OK)
        vx_session_end(session, &session->error);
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
    open_call(session, spelling, admit_call, token, method);
}

static enum vx_code admit_admin(struct vx_session *session, struct vx_str token,
                                struct vx_str method)
{
    VX_TRY(admit_call(session, token, (struct vx_str){0}));
    VX_TRY(find_method(session, method, &session->method));
    if (strcmp(session->grant.docs, "*") != 0)
        return vx_fail(&session->error, VX_FORBIDDEN, "%s needs a token that covers all documents",
                       session->method->name);
    return VX_OK;
}

void vx_session_call_admin(struct vx_session *session, enum vx_spelling spelling,
                           struct vx_str token, struct vx_str method)
{
    open_call(session, spelling, admit_admin, token, method);
}

static enum vx_code admit_scraper(struct vx_session *session, struct vx_str token,
                                  struct vx_str none)
{
    static const struct vx_method scraping = {"metrics", VX_VIEWER, vx_serve_metrics, NULL};
    const struct vx_grant *grant = &session->grant;
    session->method = &scraping;
    VX_TRY(admit_call(session, token, none));
    if (vx_is_scraper(grant) || (grant->role == VX_ADMIN && strcmp(grant->docs, "*") == 0))
        return VX_OK;
    return vx_fail(
        &session->error, VX_FORBIDDEN,
        "the metrics need a token made with --doc /metrics, or an admin's for all documents");
}

void vx_session_call_metrics(struct vx_session *session, enum vx_spelling spelling,
                             struct vx_str token, struct vx_str none)
{
    open_call(session, spelling, admit_scraper, token, none);
}

static enum vx_code admit_transfer(struct vx_session *session, struct vx_str token,
                                   struct vx_str hash)
{
    static const struct vx_method upload = {"an upload", VX_EDITOR, vx_serve_upload, NULL},
                                  download = {"a download", VX_VIEWER, vx_serve_download, NULL};
    session->method = hash.bytes ? &download : &upload;
    VX_TRY(vx_session_admit(session, token));
    VX_TRY(vx_session_require(session, session->method->role, session->method->name));
    return hash.bytes ? vx_read_asset_hash(hash, &session->asset, &session->error) : VX_OK;
}

void vx_session_call_asset(struct vx_session *session, enum vx_spelling spelling,
                           struct vx_str token, struct vx_str hash)
{
    session->is_raw = true;
    open_call(session, spelling, admit_transfer, token, hash);
}

/* The session is never admitted, so it has no more time than one that owes its hello. */
static enum vx_code await_guest(struct vx_session *session, struct vx_str token, struct vx_str code)
{
    static const struct vx_method redeeming = {"redeeming", VX_VIEWER, vx_serve_redeem, NULL};
    (void)token;
    session->method = &redeeming;
    if (code.bytes)
        vx_access_id(code, session->grant.invite);
    return VX_OK;
}

void vx_session_call_redeem(struct vx_session *session, enum vx_spelling spelling,
                            struct vx_str token, struct vx_str code)
{
    open_call(session, spelling, await_guest, token, code);
}
