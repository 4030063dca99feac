/* Whether what a token says still holds, and what becomes of those whose token does not. */
#include <utlist.h>

#include "sync/rules.h"
#include "sync/stages.h"

static void shorten(struct vx_grant *grant, int64_t expires_ms)
{
    grant->expires_ms = expires_ms < grant->expires_ms ? expires_ms : grant->expires_ms;
}

static bool is_user_revoked(struct vx_hub *hub, const struct vx_grant *grant)
{
    const struct vx_rule *rule = vx_rule_find(hub, VX_REVOKED_USER, grant->user);
    return rule && (!rule->is_lifted || (grant->issued_ms && grant->issued_ms < rule->made_ms));
}

static enum vx_code check_invite(struct vx_hub *hub, struct vx_grant *grant, struct vx_error *error)
{
    struct vx_rule *rule = vx_rule_find(hub, VX_INVITE, grant->invite);
    if (!rule)
        return vx_fail(error, VX_UNAUTHORIZED, "the token comes from an unknown invite");
    if (rule->invite->shuts_guests_out)
        return vx_fail(error, VX_UNAUTHORIZED, "the invite has been revoked");
    if (vx_check_grant(hub, &rule->invite->maker, error) != VX_OK)
        return vx_fail(error, VX_UNAUTHORIZED,
                       "the invite has been revoked with the token of its maker");
    shorten(grant, rule->invite->maker.expires_ms);
    return VX_OK;
}

enum vx_code vx_check_grant(struct vx_hub *hub, struct vx_grant *grant, struct vx_error *error)
{
    int64_t now_ms = vx_now_ms(hub);
    int64_t trusted_ms =
        grant->secret_id[0] ? hub->host->trusted_ms(hub->host, grant->secret_id) : INT64_MAX;
    if (trusted_ms <= now_ms)
        return vx_fail(error, VX_UNAUTHORIZED, "the token's secret has been replaced");
    if (grant->expires_ms <= now_ms)
        return vx_fail(error, VX_UNAUTHORIZED, "the token has expired");
    if (grant->starts_ms > now_ms)
        return vx_fail(error, VX_UNAUTHORIZED, "the token is not valid yet");
    if (vx_rule_find(hub, VX_REVOKED_TOKEN, grant->id))
        return vx_fail(error, VX_UNAUTHORIZED, "the token has been revoked");
    if (is_user_revoked(hub, grant))
        return vx_fail(error, VX_UNAUTHORIZED, "the user has been revoked");
    shorten(grant, trusted_ms);
    return grant->invite[0] ? check_invite(hub, grant, error) : VX_OK;
}

void vx_session_check_grant(struct vx_session *session)
{
    int64_t expires_ms = session->grant.expires_ms;
    struct vx_error error;
    if (!session->admitted)
        return;
    if (vx_check_grant(session->hub, &session->grant, &error) != VX_OK)
        vx_session_cut_off(session, &error);
    else if (session->grant.expires_ms < expires_ms)
        vx_pulse_plan_warning(session);
}

void vx_enforce_rules(struct vx_hub *hub, const struct vx_session *spared)
{
    struct vx_session *session = NULL;
    DL_FOREACH2(hub->sessions, session, in_hub.next)
        if (session != spared)
            vx_session_check_grant(session);
    for (struct vx_authority *authority = hub->authorities; authority;
         authority = authority->hh.next)
        vx_stages_expire(authority, vx_now_ms(hub));
}

void vx_hub_check_grants(struct vx_hub *hub)
{
    vx_enforce_rules(hub, NULL);
}
