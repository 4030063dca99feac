#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "daemon/daemon.h"
#include "daemon/fsck.h"
#include "daemon/host.h"
#include "daemon/inspect.h"
#include "daemon/owner.h"
#include "daemon/token.h"

enum {
    EXIT_WRONG_CALL = 2
};

static enum vx_code read_grant(const struct vx_settings *settings, struct vx_grant *grant,
                               struct vx_error *error)
{
    if (snprintf(grant->user, sizeof grant->user, "%s", settings->user) > VX_MAX_NAME_BYTES ||
        snprintf(grant->name, sizeof grant->name, "%s", settings->name ? settings->name : "") >
            VX_MAX_NAME_BYTES ||
        snprintf(grant->docs, sizeof grant->docs, "%s", settings->doc) > VX_MAX_NAME_BYTES)
        return vx_fail(error, VX_INVALID, "--user, --name and --doc take up to %d bytes",
                       VX_MAX_NAME_BYTES);
    /* Rounded up to a second, which is what a token holds. */
    grant->expires_ms = vx_clock_ms() + settings->ttl * 1000 + 999;
    for (grant->role = VX_VIEWER; vx_role_names[grant->role]; grant->role++)
        if (strcmp(settings->role, vx_role_names[grant->role]) == 0)
            return VX_OK;
    return vx_fail(error, VX_INVALID, "--role: expected viewer, editor or admin, not \"%s\"",
                   settings->role);
}

static enum vx_code print_token(const struct vx_settings *settings, struct vx_error *error)
{
    struct vx_grant grant = {0};
    struct vx_secrets secrets;
    char *token = NULL;
    VX_TRY(read_grant(settings, &grant, error));
    VX_TRY(vx_secrets_load(settings->data, &secrets, error));
    VX_TRY(vx_token_mint(secrets.all, &grant, &token, error));
    puts(token);
    free(token);
    return fflush(stdout) == 0 ? VX_OK : vx_fail(error, VX_STORAGE, "cannot print the token");
}

static enum vx_code rotate(const struct vx_settings *settings, struct vx_error *error)
{
    VX_TRY(vx_secrets_rotate(settings->data, settings->secret_file, 1000 * settings->grace, error));
    printf("The new secret is in %s/secret.\n"
           "A running server keeps to the old one until it gets SIGHUP.\n",
           settings->data);
    return VX_OK;
}

static int exit_status(enum vx_code code)
{
    return code == VX_OK ? EXIT_SUCCESS : code == VX_INVALID ? EXIT_WRONG_CALL : EXIT_FAILURE;
}

static int conclude(enum vx_code code, const struct vx_error *error)
{
    if (code != VX_OK)
        fprintf(stderr, "voxsyncd: %s\n", error->message);
    return exit_status(code);
}

/* All that a server prints on standard error is its log, a failure too. */
static int serve(const struct vx_settings *settings)
{
    struct vx_error error;
    if (vx_log_start(settings->log_level, settings->log_format, &error) != VX_OK)
        return conclude(error.code, &error);
    vx_settings_warn_of_strays();
    enum vx_code code = vx_daemon_run(settings, &error);
    if (code == VX_OK)
        vx_log(VX_LOG_INFO, "stopped", VX_LOG_TEXT("data", settings->data));
    else
        vx_log(VX_LOG_ERROR, "failed", VX_LOG_TEXT("message", error.message));
    vx_log_stop();
    return exit_status(code);
}

static enum vx_code run_command(const struct vx_settings *settings, struct vx_error *error)
{
    if (settings->action == VX_MINT)
        return print_token(settings, error);
    if (settings->action == VX_ROTATE)
        return rotate(settings, error);
    if (settings->action == VX_FSCK)
        return vx_fsck(settings, error);
    if (settings->action == VX_INSPECT)
        return vx_inspect(settings, error);
    if (settings->action == VX_HELP)
        vx_settings_help(stdout);
    else
        puts("voxsyncd " VOXSYNC_VERSION);
    return VX_OK;
}

int main(int argc, char **argv)
{
#ifdef M_ARENA_MAX
    /* With an arena for each thread, what one worker evicts from the cache is of no use to the
     * next, and the process grows to several times its budget. */
    mallopt(M_ARENA_MAX, 1);
#endif
    umask(077);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* A file size limit is a failed write like any other. */
    struct vx_error error;
    struct vx_settings settings;
    enum vx_code code = vx_settings_read(&settings, argc, argv, &error);
    if (code == VX_OK && settings.action < VX_HELP)
        code = vx_act_as_owner(settings.path ? settings.path : settings.data, &error);
    int status = code != VX_OK                 ? conclude(code, &error)
                 : settings.action == VX_SERVE ? serve(&settings)
                                               : conclude(run_command(&settings, &error), &error);
    vx_settings_free(&settings);
    return status;
}
