/* The admin methods `revoke`, `readmit` and `revocations`. */
#include <stdio.h>

#include <utlist.h>

#include "doc/pack.h"
#include "sync/rules.h"

static void put_revocation(struct vx_buf *out, const struct vx_rule *rule)
{
    vx_put_map(out, 4);
    vx_put_text(vx_key(out, "user"), rule->user);
    if (rule->key[0] == VX_REVOKED_TOKEN)
        vx_put_text(vx_key(out, "tokenId"), rule->key + 1);
    else
        vx_put_bool(vx_key(out, "readmitted"), rule->is_lifted);
    vx_put_int(vx_key(out, "time"), rule->made_ms);
    vx_put_int(vx_key(out, "expires"), rule->expires_ms);
}

static enum vx_code get_text(const struct vx_value *params, const char *name,
                             char text[VX_MAX_NAME_BYTES + 1], struct vx_error *error)
{
    struct vx_str given = {0};
    VX_TRY(vx_get_name(params, name, VX_REQUIRED, &given, error));
    snprintf(text, VX_MAX_NAME_BYTES + 1, "%.*s", (int)given.size, given.bytes);
    return VX_OK;
}

/* Each of the next three fills in the `user` and `id` to revoke, and for how long if it knows. */

static enum vx_code read_token(struct vx_session *session, const struct vx_value *params,
                               struct vx_grant *target)
{
    struct vx_host *host = session->hub->host;
    struct vx_error cause;
    struct vx_str token = {0};
    VX_TRY(vx_get_str(params, "token", VX_REQUIRED, &token, &session->error));
    enum vx_code code = host->verify(host, token, target, &cause);
    /* `unauthorized` would blame the caller's own. */
    return code == VX_OK ? code
                         : vx_fail_at(&session->error, "token",
                                      vx_is_refusal(code) ? VX_INVALID : code, "%s", cause.message);
}

static enum vx_code read_token_id(struct vx_session *session, const struct vx_value *params,
                                  struct vx_grant *target)
{
    char id[VX_MAX_NAME_BYTES + 1];
    const struct vx_session *holder = NULL;
    VX_TRY(get_text(params, "tokenId", id, &session->error));
    if (strlen(id) != VX_ID_BYTES || strspn(id, "0123456789abcdef") != VX_ID_BYTES)
        return vx_fail_at(&session->error, "tokenId", VX_INVALID, "expected %d hex digits",
                          VX_ID_BYTES);
    memcpy(target->id, id, sizeof target->id);
    DL_FOREACH2(session->hub->sessions, holder, in_hub.next)
        if (holder->admitted && strcmp(holder->grant.id, id) == 0)
            *target = holder->grant;
    return VX_OK;
}

static enum vx_code read_user(struct vx_session *session, const struct vx_value *params,
                              struct vx_grant *target)
{
    VX_TRY(get_text(params, "user", target->user, &session->error));
    return strcmp(target->user, session->grant.user) != 0
               ? VX_OK
               : vx_fail_at(&session->error, "user", VX_INVALID,
                            "that would lock you out: revoke a token, or ask as another user");
}

enum vx_code vx_serve_revoke(struct vx_session *session, const struct vx_request *request)
{
    const struct vx_value *params = request->params;
    struct vx_error *error = &session->error;
    struct vx_rule *rule = NULL;
    bool by_user = vx_field(params, "user"), by_token = vx_field(params, "token");
    int64_t now_ms = vx_now_ms(session->hub), ttl = VX_MAX_TOKEN_SECONDS;
    if (by_user + by_token + !!vx_field(params, "tokenId") != 1)
        return vx_fail(error, VX_INVALID, "expected one of user, token and tokenId");
    if (!by_user && vx_field(params, "ttl"))
        return vx_fail_at(error, "ttl", VX_INVALID, "a token is revoked for good");
    VX_TRY(vx_get_int(params, "ttl", VX_OPTIONAL, 1, VX_MAX_TOKEN_SECONDS, &ttl, error));
    struct vx_grant target = {.expires_ms = now_ms + 1000 * ttl};
    VX_TRY((by_user ? read_user : by_token ? read_token : read_token_id)(session, params, &target));
    VX_TRY(vx_rule_get(session->hub, by_user ? VX_REVOKED_USER : VX_REVOKED_TOKEN,
                       by_user ? target.user : target.id, &rule, error));
    if (by_user || rule->expires_ms <= now_ms) {
        memcpy(rule->user, target.user, sizeof rule->user);
        rule->made_ms = now_ms;
        rule->expires_ms = target.expires_ms;
        rule->is_lifted = false;
    }
    put_revocation(&session->hub->result, rule);
    return vx_rule_commit(session, request, rule);
}

enum vx_code vx_serve_readmit(struct vx_session *session, const struct vx_request *request)
{
    char user[VX_MAX_NAME_BYTES + 1];
    VX_TRY(get_text(request->params, "user", user, &session->error));
    struct vx_rule *rule = vx_rule_find(session->hub, VX_REVOKED_USER, user);
    if (!rule)
        return vx_fail_at(&session->error, "user", VX_NOT_FOUND, "\"%.*s\" is not revoked",
                          VX_QUOTE(vx_str(user)));
    rule->is_lifted = true;
    put_revocation(&session->hub->result, rule);
    return vx_rule_commit(session, request, rule);
}

static bool is_revocation(const struct vx_session *session, const struct vx_rule *rule)
{
    (void)session;
    return rule->key[0] != VX_INVITE;
}

static void put_listed(struct vx_hub *hub, struct vx_rule *rule)
{
    put_revocation(&hub->result, rule);
}

enum vx_code vx_serve_revocations(struct vx_session *session, const struct vx_request *request)
{
    return vx_reply_with_rules(session, request, "revocations", is_revocation, put_listed);
}
