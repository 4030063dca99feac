/* The flags and variables of voxsyncd. A setting is a row in settings.c and a field here. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "daemon/log.h"
#include "doc/arena.h"
#include "sync/limits.h"

enum vx_action {
    VX_SERVE = 1,
    VX_MINT = 2,
    VX_FSCK = 4,
    VX_INSPECT = 8,
    VX_ROTATE = 16,
    VX_HELP = 32,
    VX_VERSION = 64,
};

struct vx_settings {
    enum vx_action action;
    const char *data, *listen, *tls_cert, *tls_key, *trusted_proxies;
    int64_t health_seconds, min_free_bytes, drain_seconds;
    enum vx_log_level log_level;
    enum vx_log_format log_format;
    int64_t checkpoint_seconds, checkpoint_bytes, cache_bytes;
    struct vx_limits limits;
    const char *user, *name, *role, *doc, *secret_file;
    int64_t ttl, grace;
    const char *path; /* To inspect. */
    bool repair, json;
    struct vx_arena texts; /* Of variables. */
};

/* End them with vx_settings_free, after a failure too. */
enum vx_code vx_settings_read(struct vx_settings *settings, int argc, char **argv,
                              struct vx_error *error);

/* Logs each VOXSYNC_ variable that is no setting, and so may be a misspelt one. */
void vx_settings_warn_of_strays(void);

void vx_settings_free(struct vx_settings *settings);

void vx_settings_help(FILE *out);
