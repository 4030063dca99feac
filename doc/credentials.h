/* Tells tokens and invite codes in text. Messages quote what a peer sent, wherever it put one by
 * mistake. */
#pragma once

#include "doc/str.h"

#define VX_CODE_PREFIX "vxi_"
#define VX_REDACTED "REDACTED"

/* The size of the token or the code with which `text` starts, or 0. */
size_t vx_credential_size(struct vx_str text);

/* Puts VX_REDACTED, which is shorter, in the place of each. */
void vx_hide_credentials(char *text);
