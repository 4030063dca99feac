/* The keys that sign tokens.
 *
 * The current one is VOXSYNC_SECRET, or else the text in the data folder's file `secret`, which is
 * made at its first use. A rotation puts a new one in that file, and notes the old one in
 * `retired.json`. A process cannot be given a new variable, so one that is noted there is ignored.
 */
#pragma once

#include "sync/host.h"

#define VX_LEAST_SECRET_BYTES 32

enum {
    VX_MAX_SECRETS = 8
};

struct vx_secret {
    char text[1024];
    char id[VX_ID_BYTES + 1];
    int64_t trusted_ms; /* Until then. */
};

struct vx_secrets {
    struct vx_secret all[VX_MAX_SECRETS]; /* The current one, and those in their grace period. */
    size_t count;
    bool ignores_variable;
};

enum vx_code vx_secrets_load(const char *folder, struct vx_secrets *secrets,
                             struct vx_error *error);

/* Retires the current secret for the one in `file`, or without that for a random one. No earlier
 * secret outlasts `grace_ms` either. */
enum vx_code vx_secrets_rotate(const char *folder, const char *file, int64_t grace_ms,
                               struct vx_error *error);
