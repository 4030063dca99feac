#include "daemon/token.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <jwt.h>

#include "daemon/host.h"
#include "sync/json.h"
#include "sync/rules.h"

#define INVITE_CLAIM "voxsyncInvite"

enum {
    MAX_TOKEN_BYTES = 8192
};

enum vx_code vx_token_mint(const struct vx_secret *secret, const struct vx_grant *grant,
                           char **token, struct vx_error *error)
{
    /* With the fraction, a token from just after a revocation is told from one just before. */
    char stamp[96];
    int64_t now_ms = vx_clock_ms();
    snprintf(stamp, sizeof stamp,
             "{\"iat\":%" PRId64 ".%03" PRId64 ",\"jti\":\"%016" PRIx64 "\",\"exp\":%" PRId64 "}",
             now_ms / 1000, now_ms % 1000, vx_random_number(), grant->expires_ms / 1000);
    jwt_t *jwt = NULL;
    bool made = jwt_new(&jwt) == 0 && jwt_add_grant(jwt, "sub", grant->user) == 0 &&
                jwt_add_grant(jwt, "role", vx_role_names[grant->role]) == 0 &&
                jwt_add_grant(jwt, "doc", grant->docs) == 0 &&
                (!grant->name[0] || jwt_add_grant(jwt, "name", grant->name) == 0) &&
                (!grant->invite[0] || jwt_add_grant(jwt, INVITE_CLAIM, grant->invite) == 0) &&
                jwt_add_grants_json(jwt, stamp) == 0 &&
                jwt_set_alg(jwt, JWT_ALG_HS256, (const unsigned char *)secret->text,
                            (int)strlen(secret->text)) == 0 &&
                (*token = jwt_encode_str(jwt));
    jwt_free(jwt);
    return made ? VX_OK
                : vx_fail(error, VX_INVALID, "the user, the name and the document must be UTF-8");
}

static enum vx_code read_time(const struct vx_value *claims, const char *name,
                              enum vx_presence presence, int64_t *time_ms, struct vx_error *error)
{
    const struct vx_value *claim = vx_field(claims, name);
    if (!claim && presence == VX_OPTIONAL)
        return VX_OK;
    if (!claim || (claim->type != VX_INT && claim->type != VX_REAL))
        return vx_fail_at(error, name, VX_INVALID, "expected seconds since 1970");
    double rounded = 1000 * vx_value_real(claim) + 0.5;
    *time_ms = rounded < 0                             ? 0
               : rounded < (double)VX_MAX_SAFE_INTEGER ? (int64_t)rounded
                                                       : VX_MAX_SAFE_INTEGER;
    return VX_OK;
}

static enum vx_code read_text(const struct vx_value *claims, const char *name,
                              enum vx_presence presence, char *text, size_t size,
                              struct vx_error *error)
{
    struct vx_str claim = vx_str("");
    if (presence == VX_REQUIRED || !vx_field_is(claims, name, ""))
        VX_TRY(vx_get_name(claims, name, presence, &claim, error));
    snprintf(text, size, "%.*s", (int)claim.size, claim.bytes);
    return VX_OK;
}

static enum vx_code read_claims(const struct vx_value *claims, struct vx_grant *grant,
                                struct vx_error *error)
{
    unsigned role = VX_VIEWER;
    VX_TRY(read_text(claims, "sub", VX_REQUIRED, grant->user, sizeof grant->user, error));
    VX_TRY(read_text(claims, "name", VX_OPTIONAL, grant->name, sizeof grant->name, error));
    VX_TRY(read_text(claims, "doc", VX_REQUIRED, grant->docs, sizeof grant->docs, error));
    VX_TRY(
        read_text(claims, INVITE_CLAIM, VX_OPTIONAL, grant->invite, sizeof grant->invite, error));
    VX_TRY(vx_get_str(claims, "role", VX_REQUIRED, &(struct vx_str){0}, error));
    VX_TRY(vx_get_choice(claims, "role", vx_role_names, &role, error));
    VX_TRY(read_time(claims, "exp", VX_REQUIRED, &grant->expires_ms, error));
    VX_TRY(read_time(claims, "nbf", VX_OPTIONAL, &grant->starts_ms, error));
    VX_TRY(read_time(claims, "iat", VX_OPTIONAL, &grant->issued_ms, error));
    grant->role = (enum vx_role)role;
    int64_t latest_ms = grant->issued_ms + 1000 * VX_MAX_TOKEN_SECONDS;
    if (grant->issued_ms && grant->expires_ms > latest_ms)
        grant->expires_ms = latest_ms;
    return VX_OK;
}

static enum vx_code check_claims(jwt_t *jwt, struct vx_grant *grant, struct vx_error *error)
{
    char *json = jwt_get_grants_json(jwt, NULL);
    struct vx_arena arena = {0};
    struct vx_value claims;
    enum vx_code code =
        json ? vx_json_parse(vx_str(json), &arena, &claims, error) : vx_out_of_memory(error);
    if (code == VX_OK)
        code = read_claims(&claims, grant, error);
    vx_arena_free(&arena);
    free(json);
    if (code != VX_INVALID && code != VX_TOO_LARGE)
        return code;
    struct vx_error cause = *error;
    return vx_fail(error, VX_UNAUTHORIZED, "the token has a bad claim: %s", cause.message);
}

/* NULL unless the secret has signed it. */
static jwt_t *decode(const char *text, const struct vx_secret *secret)
{
    jwt_t *jwt = NULL;
    if (jwt_decode(&jwt, text, (const unsigned char *)secret->text, (int)strlen(secret->text)) ==
            0 &&
        jwt_get_alg(jwt) == JWT_ALG_HS256)
        return jwt;
    jwt_free(jwt);
    return NULL;
}

enum vx_code vx_token_verify(const struct vx_secrets *secrets, struct vx_str token,
                             struct vx_grant *grant, struct vx_error *error)
{
    char text[MAX_TOKEN_BYTES + 1] = "";
    if (token.size <= MAX_TOKEN_BYTES && !memchr(token.bytes, '\0', token.size))
        memcpy(text, token.bytes, token.size);
    for (size_t i = 0; i < secrets->count; i++) {
        jwt_t *jwt = decode(text, &secrets->all[i]);
        if (!jwt)
            continue;
        *grant = (struct vx_grant){0};
        vx_token_id(token, grant->id);
        memcpy(grant->secret_id, secrets->all[i].id, sizeof grant->secret_id);
        enum vx_code code = check_claims(jwt, grant, error);
        jwt_free(jwt);
        return code;
    }
    return vx_fail(error, VX_UNAUTHORIZED,
                   "the token is no HS256 JWT signed with this server's secret");
}
