#include "daemon/host.h"

#include "daemon/figures.h"
#include "daemon/log.h"
#include "daemon/token.h"
#include "sync/json.h"

int64_t vx_clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

uint64_t vx_random_number(void)
{
    uint64_t number = 0;
    if (uv_random(NULL, NULL, &number, sizeof number, 0, NULL) != 0)
        abort(); /* A repeated epoch could pass one history off as another. */
    return number;
}

static void start_job(struct vx_host *host, struct vx_job *job)
{
    vx_workers_add(&((struct vx_real_host *)host)->workers, job);
}

static void start_commit(struct vx_host *host, struct vx_job *job)
{
    vx_workers_add(&((struct vx_real_host *)host)->committer, job);
}

static void wake(struct vx_host *host, void *connection)
{
    (void)host;
    vx_connection_wake(connection);
}

static const char *address_of(void *connection)
{
    return ((const struct vx_connection *)connection)->address;
}

static enum vx_code verify(struct vx_host *host, struct vx_str token, struct vx_grant *grant,
                           struct vx_error *error)
{
    return vx_token_verify(&((struct vx_real_host *)host)->secrets, token, grant, error);
}

static enum vx_code mint(struct vx_host *host, const struct vx_grant *grant, char **token,
                         struct vx_error *error)
{
    return vx_token_mint(((struct vx_real_host *)host)->secrets.all, grant, token, error);
}

static int64_t trusted_ms(struct vx_host *host, const char *secret_id)
{
    const struct vx_secrets *secrets = &((struct vx_real_host *)host)->secrets;
    for (size_t i = 0; i < secrets->count; i++)
        if (strcmp(secrets->all[i].id, secret_id) == 0)
            return secrets->all[i].trusted_ms;
    return 0;
}

static void announce(struct vx_host *host, const struct vx_admin_action *action)
{
    (void)host;
    struct vx_buf params = {0};
    vx_put_json_of(&params, action->details);
    vx_log_always("admin", VX_LOG_STR("user", action->user), VX_LOG_STR("doc", action->doc),
                  VX_LOG_STR("action", action->name), VX_LOG_STR("outcome", action->outcome),
                  VX_LOG_STR("params", vx_buf_str(&params)));
    vx_buf_free(&params);
}

static int64_t now_ms(struct vx_host *host)
{
    (void)host;
    return vx_clock_ms();
}

static uint64_t random_number(struct vx_host *host)
{
    (void)host;
    return vx_random_number();
}

static void report(struct vx_host *host, const char *doc, const struct vx_error *error)
{
    (void)host;
    vx_log(VX_LOG_ERROR, "trouble", VX_LOG_TEXT("doc", doc), VX_LOG_FAILURE(error));
}

enum vx_code vx_host_start(struct vx_real_host *host, uv_loop_t *loop, const char *folder,
                           struct vx_error *error)
{
    host->host = (struct vx_host){.start_job = start_job,
                                  .start_commit = start_commit,
                                  .wake = wake,
                                  .hear = vx_connection_hear,
                                  .put_status = vx_put_status,
                                  .put_metrics = vx_put_metrics,
                                  .verify = verify,
                                  .address_of = address_of,
                                  .mint = mint,
                                  .trusted_ms = trusted_ms,
                                  .announce = announce,
                                  .now_ms = now_ms,
                                  .random = random_number,
                                  .report = report};
    VX_TRY(vx_secrets_load(folder, &host->secrets, error));
    VX_TRY(vx_workers_start(&host->committer, loop, 1, error));
    return vx_workers_start(&host->workers, loop, VX_MAX_WORKERS, error);
}

void vx_host_stop(struct vx_real_host *host)
{
    vx_workers_stop(&host->workers);
    vx_workers_stop(&host->committer);
}
