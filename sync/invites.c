/* Invites: a code that gives each person who redeems it a user and a token of their own. Only the
 * code's id is kept, so neither the data folder nor a listing holds one. */
#include <stdio.h>
#include <stdlib.h>

#include "doc/credentials.h"
#include "doc/pack.h"
#include "sync/rules.h"

enum {
    CODE_LETTERS = 26, /* 130 bits. */
    TAG_LETTERS = 10,  /* So that nobody becomes another guest by trying. */
    MAX_STEM_BYTES = 24,
    MAX_INVITES = 1000,
    MAX_DEPTH = 8,
    REMEMBERED_MS = 7 * 24 * 3600 * 1000, /* To tell a late guest what became of the invite. */
};

static void draw_letters(struct vx_host *host, char *text, size_t count)
{
    static const char letters[] = "0123456789abcdefghjkmnpqrstvwxyz";
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++, bits >>= 5) {
        if (i % 12 == 0)
            bits = host->random(host);
        text[i] = letters[bits & 31];
    }
    text[count] = '\0';
}

/* Whether one glob covers another cannot be told in general. These cases are plain. */
static bool covers(const struct vx_grant *grant, const char *docs)
{
    struct vx_error ignored;
    return strcmp(grant->docs, "*") == 0 || strcmp(grant->docs, docs) == 0 ||
           (vx_check_doc_name(vx_str(docs), &ignored) == VX_OK &&
            vx_check_cover(grant, docs, &ignored) == VX_OK);
}

static bool may_manage(const struct vx_session *session, const struct vx_rule *rule)
{
    return rule->key[0] == VX_INVITE && strcmp(rule->invite->doc, session->name) == 0 &&
           covers(&session->grant, rule->invite->docs);
}

enum state {
    OPEN,
    CLOSED, /* The code is over, but its guests are still in. */
    EXPIRED,
    REVOKED,
};

static enum state state_of(struct vx_hub *hub, struct vx_invite *invite)
{
    int64_t now_ms = vx_now_ms(hub);
    if (invite->is_revoked)
        return REVOKED;
    if (invite->ends_ms <= now_ms)
        return EXPIRED;
    if (vx_check_grant(hub, &invite->maker, &(struct vx_error){0}) != VX_OK)
        return REVOKED;
    return invite->closes_ms <= now_ms ? CLOSED : OPEN;
}

static void put_invite(struct vx_hub *hub, struct vx_rule *rule, const char *code)
{
    static const char *const states[] = {"open", "closed", "expired", "revoked"};
    struct vx_buf *out = &hub->result;
    vx_put_map(out, code ? 10 : 9);
    if (code)
        vx_put_text(vx_key(out, "code"), code);
    vx_put_text(vx_key(out, "id"), rule->key + 1);
    vx_put_text(vx_key(out, "role"), vx_role_names[rule->invite->role]);
    vx_put_text(vx_key(out, "doc"), rule->invite->doc);
    vx_put_text(vx_key(out, "docs"), rule->invite->docs);
    vx_put_text(vx_key(out, "by"), rule->invite->maker.user);
    vx_put_int(vx_key(out, "created"), rule->made_ms);
    vx_put_int(vx_key(out, "expires"), rule->invite->closes_ms);
    vx_put_int(vx_key(out, "accessExpires"), rule->invite->ends_ms);
    vx_put_text(vx_key(out, "state"), states[state_of(hub, rule->invite)]);
}

/* A token holds whole seconds. */
static int64_t end_after(const struct vx_session *session, int64_t seconds)
{
    int64_t end_ms = vx_now_ms(session->hub) + 1000 * seconds + 999;
    return (end_ms < session->grant.expires_ms ? end_ms : session->grant.expires_ms) / 1000 * 1000;
}

static enum vx_code read_invite(struct vx_session *session, const struct vx_value *params,
                                struct vx_invite *invite)
{
    struct vx_error *error = &session->error;
    struct vx_str docs = vx_str(session->name);
    unsigned role = VX_VIEWER;
    int64_t ttl = 0;
    VX_TRY(vx_get_str(params, "role", VX_REQUIRED, &(struct vx_str){0}, error));
    VX_TRY(vx_get_choice(params, "role", vx_role_names, &role, error));
    VX_TRY(vx_get_int(params, "ttl", VX_REQUIRED, 1, VX_MAX_TOKEN_SECONDS, &ttl, error));
    int64_t access_ttl = ttl;
    VX_TRY(vx_get_int(params, "accessTtl", VX_OPTIONAL, ttl, VX_MAX_TOKEN_SECONDS, &access_ttl,
                      error));
    VX_TRY(vx_get_name(params, "docs", VX_OPTIONAL, &docs, error));
    *invite = (struct vx_invite){.role = (enum vx_role)role,
                                 .closes_ms = end_after(session, ttl),
                                 .ends_ms = end_after(session, access_ttl),
                                 .maker = session->grant};
    memcpy(invite->doc, session->name, sizeof invite->doc);
    memcpy(invite->docs, docs.bytes, docs.size);
    if (!covers(&session->grant, invite->docs))
        return vx_fail_at(error, "docs", VX_FORBIDDEN, "the token covers only \"%s\"",
                          session->grant.docs);
    struct vx_grant guest = {0};
    memcpy(guest.docs, invite->docs, sizeof guest.docs);
    return vx_check_cover(&guest, session->name, error) == VX_OK
               ? VX_OK
               : vx_fail_at(error, "docs", VX_INVALID, "must cover \"%s\"", session->name);
}

static enum vx_code check_room(struct vx_session *session)
{
    struct vx_hub *hub = session->hub;
    int64_t now_ms = vx_now_ms(hub);
    unsigned count = 0, depth = 0;
    for (const struct vx_rule *rule = hub->rules; rule; rule = rule->hh.next)
        count += rule->key[0] == VX_INVITE && rule->expires_ms > now_ms &&
                 strcmp(rule->invite->doc, session->name) == 0;
    if (count >= MAX_INVITES)
        return vx_fail(&session->error, VX_TOO_LARGE,
                       "a document has at most %d invites, with those that ended in the last week",
                       MAX_INVITES);
    for (const struct vx_rule *rule = vx_rule_find(hub, VX_INVITE, session->grant.invite); rule;
         rule = vx_rule_find(hub, VX_INVITE, rule->invite->maker.invite))
        depth++;
    return depth < MAX_DEPTH ? VX_OK
                             : vx_fail(&session->error, VX_TOO_LARGE,
                                       "guests can invite guests only %d deep", MAX_DEPTH);
}

enum vx_code vx_serve_invite_create(struct vx_session *session, const struct vx_request *request)
{
    struct vx_hub *hub = session->hub;
    struct vx_invite invite;
    struct vx_rule *rule = NULL;
    char code[sizeof VX_CODE_PREFIX + CODE_LETTERS] = VX_CODE_PREFIX, id[VX_ID_BYTES + 1];
    VX_TRY(read_invite(session, request->params, &invite));
    VX_TRY(check_room(session));
    draw_letters(hub->host, code + strlen(VX_CODE_PREFIX), CODE_LETTERS);
    vx_access_id(vx_str(code), id);
    VX_TRY(vx_rule_get(hub, VX_INVITE, id, &rule, &session->error));
    rule->made_ms = vx_now_ms(hub);
    rule->expires_ms = invite.ends_ms + REMEMBERED_MS;
    *rule->invite = invite;
    put_invite(hub, rule, code);
    return vx_rule_commit(session, request, rule);
}

static void put_listed(struct vx_hub *hub, struct vx_rule *rule)
{
    put_invite(hub, rule, NULL);
}

enum vx_code vx_serve_invite_list(struct vx_session *session, const struct vx_request *request)
{
    return vx_reply_with_rules(session, request, "invites", may_manage, put_listed);
}

enum vx_code vx_serve_invite_revoke(struct vx_session *session, const struct vx_request *request)
{
    struct vx_str given = {0};
    char id[VX_MAX_NAME_BYTES + 1] = "";
    bool keeps_guests = false;
    VX_TRY(vx_get_name(request->params, "id", VX_REQUIRED, &given, &session->error));
    VX_TRY(vx_get_bool(request->params, "keepGuests", &keeps_guests, &session->error));
    memcpy(id, given.bytes, given.size);
    if (strncmp(id, VX_CODE_PREFIX, strlen(VX_CODE_PREFIX)) == 0)
        vx_access_id(given, id);
    struct vx_rule *rule = vx_rule_find(session->hub, VX_INVITE, id);
    if (!rule || !may_manage(session, rule))
        return vx_fail_at(&session->error, "id", VX_NOT_FOUND, "the document has no such invite");
    rule->invite->is_revoked = true;
    rule->invite->shuts_guests_out |= !keeps_guests;
    int64_t forgotten_ms = vx_now_ms(session->hub) + REMEMBERED_MS;
    if (rule->invite->shuts_guests_out && forgotten_ms < rule->expires_ms)
        rule->expires_ms = forgotten_ms;
    put_invite(session->hub, rule, NULL);
    return vx_rule_commit(session, request, rule);
}

static enum vx_code find_open(struct vx_session *session, const struct vx_value *params,
                              struct vx_rule **rule)
{
    struct vx_error *error = &session->error;
    struct vx_str code = {0};
    if (!session->grant.invite[0]) {
        VX_TRY(vx_get_str(params, "code", VX_REQUIRED, &code, error));
        vx_access_id(code, session->grant.invite);
    }
    if (!(*rule = vx_rule_find(session->hub, VX_INVITE, session->grant.invite)))
        return vx_fail(error, VX_UNAUTHORIZED, "there is no such invite");
    enum state state = state_of(session->hub, (*rule)->invite);
    return state == OPEN ? VX_OK
                         : vx_fail(error, VX_UNAUTHORIZED, "the invite has %s",
                                   state == REVOKED ? "been revoked" : "expired");
}

/* History shows only the user, so that starts with what can be typed of the name. */
static void name_guest(struct vx_host *host, struct vx_grant *grant)
{
    size_t size = 0;
    for (const char *at = grant->name; *at && size < MAX_STEM_BYTES; at++)
        if ((*at >= '0' && *at <= '9') || ((*at | 32) >= 'a' && (*at | 32) <= 'z'))
            grant->user[size++] = *at;
    size += (size_t)snprintf(grant->user + size, sizeof "guest-", "%s-", size ? "" : "guest");
    draw_letters(host, grant->user + size, TAG_LETTERS);
}

enum vx_code vx_serve_redeem(struct vx_session *session, const struct vx_request *request)
{
    struct vx_host *host = session->hub->host;
    struct vx_rule *rule = NULL;
    struct vx_str name = vx_str("");
    char *token = NULL;
    VX_TRY(find_open(session, request->params, &rule));
    if (!vx_field_is(request->params, "name", ""))
        VX_TRY(vx_get_name(request->params, "name", VX_OPTIONAL, &name, &session->error));
    struct vx_grant grant = {.role = rule->invite->role, .expires_ms = rule->invite->ends_ms};
    memcpy(grant.name, name.bytes, name.size);
    memcpy(grant.docs, rule->invite->docs, sizeof grant.docs);
    memcpy(grant.invite, session->grant.invite, sizeof grant.invite);
    name_guest(host, &grant);
    VX_TRY(host->mint(host, &grant, &token, &session->error));
    struct vx_buf *out = &session->hub->result;
    vx_put_map(out, 7);
    vx_put_text(vx_key(out, "token"), token);
    vx_put_text(vx_key(out, "user"), grant.user);
    vx_put_text(vx_key(out, "name"), name.size ? grant.name : grant.user);
    vx_put_text(vx_key(out, "role"), vx_role_names[grant.role]);
    vx_put_text(vx_key(out, "doc"), rule->invite->doc);
    vx_put_text(vx_key(out, "docs"), grant.docs);
    vx_put_int(vx_key(out, "expires"), grant.expires_ms);
    free(token);
    return vx_reply(session, request);
}
