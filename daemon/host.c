#include "daemon/host.h"

#include "daemon/figures.h"
#include "daemon/log.h"
#include "daemon/token.h"

int64_t vx_clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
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

static enum vx_code verify(struct vx_host *host, struct vx_str token, struct vx_grant *grant,
                           struct vx_error *error)
{
    return vx_token_verify(&((struct vx_real_host *)host)->secret, token, vx_clock_ms(), grant,
                           error);
}

static enum vx_code mint(struct vx_host *host, const struct vx_grant *grant, char **token,
                         struct vx_error *error)
{
    return vx_token_mint(&((struct vx_real_host *)host)->secret, grant, token, error);
}

static int64_t now_ms(struct vx_host *host)
{
    (void)host;
    return vx_clock_ms();
}

static uint64_t random_number(struct vx_host *host)
{
    (void)host;
    uint64_t number = 0;
    if (uv_random(NULL, NULL, &number, sizeof number, 0, NULL) != 0)
        abort(); /* A repeated epoch could pass one history off as another. */
    return number;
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
                                  .mint = mint,
                                  .now_ms = now_ms,
                                  .random = random_number,
                                  .report = report};
    VX_TRY(vx_secret_load(folder, &host->secret, error));
    VX_TRY(vx_workers_start(&host->committer, loop, 1, error));
    return vx_workers_start(&host->workers, loop, VX_MAX_WORKERS, error);
}

void vx_host_stop(struct vx_real_host *host)
{
    vx_workers_stop(&host->workers);
    vx_workers_stop(&host->committer);
}
