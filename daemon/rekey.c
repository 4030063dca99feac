#include "daemon/rekey.h"

#include "daemon/client_file.h"
#include "daemon/log.h"

static void warn_of(const struct vx_secrets *secrets)
{
    if (secrets->ignores_variable)
        vx_log(VX_LOG_WARN, "secret-retired",
               VX_LOG_TEXT("message", "VOXSYNC_SECRET has been rotated out: the data folder's "
                                      "secret is in use"));
    if (strlen(secrets->all->text) < VX_LEAST_SECRET_BYTES)
        vx_log(VX_LOG_WARN, "secret-short",
               VX_LOG_TEXT("message", "whoever has a token may guess the secret"),
               VX_LOG_NUMBER("least", VX_LEAST_SECRET_BYTES));
}

static bool is_new(const struct vx_rekey *rekey)
{
    return strcmp(rekey->loaded.all->id, rekey->host->secrets.all->id) != 0;
}

static void load(struct vx_job *job)
{
    struct vx_rekey *rekey = (struct vx_rekey *)job;
    rekey->code = vx_secrets_load(rekey->folder, &rekey->loaded, &rekey->error);
    rekey->has_loaded = rekey->code == VX_OK;
    if (rekey->has_loaded)
        rekey->code =
            vx_client_file_write(rekey->folder, rekey->url, rekey->loaded.all, &rekey->error);
}

static enum vx_code reload(void *context, struct vx_error *error)
{
    struct vx_rekey *rekey = context;
    (void)error;
    rekey->is_due = rekey->is_busy;
    if (!rekey->is_busy)
        vx_workers_add(&rekey->host->workers, &rekey->job);
    rekey->is_busy = true;
    return VX_WAIT;
}

/* A client file that cannot be written is no reason to go on trusting a secret. */
static void take_loaded(struct vx_job *job)
{
    struct vx_rekey *rekey = (struct vx_rekey *)job;
    if (rekey->has_loaded) {
        if (is_new(rekey))
            vx_hub_log_action(rekey->hub, "rotate");
        rekey->host->secrets = rekey->loaded;
        vx_hub_check_grants(rekey->hub);
        warn_of(&rekey->loaded);
    }
    vx_reload_tell(&rekey->reload, rekey->code, &rekey->error);
    rekey->is_busy = false;
    if (rekey->is_due)
        reload(rekey, NULL);
}

enum vx_code vx_rekey_start(struct vx_rekey *rekey, struct vx_real_host *host, struct vx_hub *hub,
                            const char *folder, const char *url, struct vx_error *error)
{
    *rekey = (struct vx_rekey){.job = {.run = load, .done = take_loaded},
                               .reload = {.what = "secret", .run = reload, .context = rekey},
                               .host = host,
                               .hub = hub,
                               .folder = folder,
                               .url = url};
    warn_of(&host->secrets);
    return vx_client_file_write(folder, url, host->secrets.all, error);
}
