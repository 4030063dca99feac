#include "daemon/token.h"

#include <stdio.h>
#include <stdlib.h>

#include <jwt.h>

#include "sync/json.h"
#include "sync/rules.h"

#define INVITE_CLAIM "voxsyncInvite"

enum {
    MAX_TOKEN_BYTES = 8192
};

enum vx_code vx_token_mint(const struct vx_secret *secret, const struct vx_grant *grant,
                           char **token, struct vx_error *error)
{
    jwt_t *jwt = NULL;
    bool made = jwt_new(&jwt) == 0 && jwt_add_grant(jwt, "sub", grant->user) == 0 &&
                jwt_add_grant(jwt, "role", vx_role_names[grant->role]) == 0 &&
                jwt_add_grant(jwt, "doc", grant->docs) == 0 &&
                (!grant->name[0] || jwt_add_grant(jwt, "name", grant->name) == 0) &&
                (!grant->invite[0] || jwt_add_grant(jwt, INVITE_CLAIM, grant->invite) == 0) &&
                jwt_add_grant_int(jwt, "exp", grant->expires_ms / 1000) == 0 &&
                jwt_set_alg(jwt, JWT_ALG_HS256, (const unsigned char *)secret->text,
                            (int)strlen(secret->text)) == 0 &&
                (*token = jwt_encode_str(jwt));
    jwt_free(jwt);
    return made ? VX_OK : vx_fail(error, VX_INVALID, "the user and the document must be UTF-8");
}

static enum vx_code read_time(const struct vx_value *claims, const char *name, double *time_ms,
                              struct vx_error *error)
{
    const struct vx_value *claim = vx_field(claims, name);
    if (!claim || (claim->type != VX_INT && claim->type != VX_REAL))
        return vx_fail_at(error, name, VX_INVALID, "expected seconds since 1970");
    *time_ms = 1000 * (claim->type == VX_INT ? (double)claim->integer : claim->real);
    return VX_OK;
}

static enum vx_code read_claims(const struct vx_value *claims, int64_t now_ms,
                                struct vx_grant *grant, struct vx_error *error)
{
    struct vx_str user = {0}, name = vx_str(""), docs = {0}, role_name = {0}, invite = vx_str("");
    unsigned role = VX_VIEWER;
    double expires_ms = 0, starts_ms = 0;
    VX_TRY(vx_get_name(claims, "sub", VX_REQUIRED, &user, error));
    if (!vx_field_is(claims, "name", ""))
        VX_TRY(vx_get_name(claims, "name", VX_OPTIONAL, &name, error));
    VX_TRY(vx_get_name(claims, "doc", VX_REQUIRED, &docs, error));
    VX_TRY(vx_get_name(claims, INVITE_CLAIM, VX_OPTIONAL, &invite, error));
    VX_TRY(vx_get_str(claims, "role", VX_REQUIRED, &role_name, error));
    VX_TRY(vx_get_choice(claims, "role", vx_role_names, &role, error));
    VX_TRY(read_time(claims, "exp", &expires_ms, error));
    if (vx_field(claims, "nbf"))
        VX_TRY(read_time(claims, "nbf", &starts_ms, error));
    if (expires_ms <= (double)now_ms)
        return vx_fail(error, VX_UNAUTHORIZED, "the token has expired");
    if (starts_ms > (double)now_ms)
        return vx_fail(error, VX_UNAUTHORIZED, "the token is not valid yet");
    snprintf(grant->user, sizeof grant->user, "%.*s", (int)user.size, user.bytes);
    snprintf(grant->name, sizeof grant->name, "%.*s", (int)name.size, name.bytes);
    snprintf(grant->docs, sizeof grant->docs, "%.*s", (int)docs.size, docs.bytes);
    snprintf(grant->invite, sizeof grant->invite, "%.*s", (int)invite.size, invite.bytes);
    grant->role = (enum vx_role)role;
    grant->expires_ms =
        expires_ms < (double)VX_MAX_SAFE_INTEGER ? (int64_t)expires_ms : VX_MAX_SAFE_INTEGER;
    return VX_OK;
}

static enum vx_code check_claims(jwt_t *jwt, int64_t now_ms, struct vx_grant *grant,
                                 struct vx_error *error)
{
    char *json = jwt_get_grants_json(jwt, NULL);
    struct vx_arena arena = {0};
    struct vx_value claims;
    enum vx_code code =
        json ? vx_json_parse(vx_str(json), &arena, &claims, error) : vx_out_of_memory(error);
    if (code == VX_OK)
        code = read_claims(&claims, now_ms, grant, error);
    vx_arena_free(&arena);
    free(json);
    if (code != VX_INVALID && code != VX_TOO_LARGE)
        return code;
    struct vx_error cause = *error;
    return vx_fail(error, VX_UNAUTHORIZED, "the token has a bad claim: %s", cause.message);
}

enum vx_code vx_token_verify(const struct vx_secret *secret, struct vx_str token, int64_t now_ms,
                             struct vx_grant *grant, struct vx_error *error)
{
    char text[MAX_TOKEN_BYTES + 1] = "";
    if (token.size <= MAX_TOKEN_BYTES && !memchr(token.bytes, '\0', token.size))
        memcpy(text, token.bytes, token.size);
    *grant = (struct vx_grant){0};
    jwt_t *jwt = NULL;
    bool is_ours = jwt_decode(&jwt, text, (const unsigned char *)secret->text,
                              (int)strlen(secret->text)) == 0 &&
                   jwt_get_alg(jwt) == JWT_ALG_HS256;
    enum vx_code code = is_ours
                            ? check_claims(jwt, now_ms, grant, error)
                            : vx_fail(error, VX_UNAUTHORIZED,
                                      "the token is no HS256 JWT signed with this server's secret");
    jwt_free(jwt);
    return code;
}
