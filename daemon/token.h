/* Tokens: HS256 JWTs with the claims `sub`, `role`, `doc` and `exp`. */
#pragma once

#include "daemon/secret.h"

/* No two are alike, so each can be revoked alone. The caller frees `*token`. */
enum vx_code vx_token_mint(const struct vx_secret *secret, const struct vx_grant *grant,
                           char **token, struct vx_error *error);

/* Checks the signature and reads the claims. Whether they still hold is for the hub. */
enum vx_code vx_token_verify(const struct vx_secrets *secrets, struct vx_str token,
                             struct vx_grant *grant, struct vx_error *error);
