/* Tokens: HS256 JWTs with the claims `sub`, `role`, `doc` and `exp`. */
#pragma once

#include "daemon/secret.h"
#include "sync/host.h"

/* The caller frees `*token`. */
enum vx_code vx_token_mint(const struct vx_secret *secret, const struct vx_grant *grant,
                           char **token, struct vx_error *error);

enum vx_code vx_token_verify(const struct vx_secret *secret, struct vx_str token, int64_t now_ms,
                             struct vx_grant *grant, struct vx_error *error);
