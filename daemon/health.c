#include "daemon/health.h"

#include <inttypes.h>
#include <sys/statvfs.h>

#include "daemon/log.h"

const char *vx_condition_name(enum vx_condition condition)
{
    static const char *const names[] = {[VX_HEALTHY] = "ok",
                                        [VX_DISK_FULL] = "disk-full",
                                        [VX_DISK_FAILING] = "disk-failing",
                                        [VX_DISK_STALLED] = "disk-stalled",
                                        [VX_DRAINING] = "draining"};
    return names[condition];
}

/* Some file systems have no size. They count as having room, and the trial write decides. */
static void measure_room(struct vx_health *health)
{
    struct statvfs disk;
    bool is_known = statvfs(health->settings->data, &disk) == 0 && disk.f_blocks;
    health->free_bytes = is_known ? (int64_t)(disk.f_bavail * disk.f_frsize) : INT64_MAX;
}

static void run_trial(struct vx_job *job)
{
    struct vx_health *health = (struct vx_health *)job;
    measure_room(health);
    if (health->must_write)
        vx_storage_try_disk(health->store);
}

static void end_trial(struct vx_job *job)
{
    ((struct vx_health *)job)->is_trying = false;
}

enum vx_code vx_health_start(struct vx_health *health, uv_loop_t *loop, struct vx_store *store,
                             const struct vx_settings *settings, struct vx_error *error)
{
    health->trial = (struct vx_job){.run = run_trial, .done = end_trial};
    health->store = store;
    health->settings = settings;
    health->tried_ns = uv_hrtime();
    measure_room(health);
    return vx_workers_start(&health->worker, loop, 1, error);
}

static bool is_overdue(const struct vx_health *health)
{
    return (uv_hrtime() - health->tried_ns) / 1000000000 >=
           (uint64_t)health->settings->health_seconds;
}

enum vx_condition vx_health_judge(struct vx_health *health, struct vx_error *cause)
{
    struct vx_storage_figures figures;
    vx_storage_measure(health->store, &figures);
    int64_t free_bytes = health->free_bytes;
    if (health->is_draining) {
        vx_error_set(cause, VX_BUSY, "the server is stopping");
        return VX_DRAINING;
    }
    /* A commit that hangs holds up the trial too. */
    if (health->is_trying && is_overdue(health)) {
        vx_error_set(cause, VX_STORAGE, "a write has not ended within %" PRId64 " s",
                     health->settings->health_seconds);
        return VX_DISK_STALLED;
    }
    if (free_bytes < health->settings->min_free_bytes) {
        vx_error_set(cause, VX_STORAGE, "%" PRId64 " bytes are free, less than --min-free-bytes",
                     free_bytes);
        return VX_DISK_FULL;
    }
    *cause = figures.failure.code == VX_OK ? (struct vx_error){0} : figures.failure;
    return cause->code == VX_OK ? VX_HEALTHY : VX_DISK_FAILING;
}

void vx_health_tick(struct vx_health *health)
{
    struct vx_error cause;
    enum vx_condition condition = vx_health_judge(health, &cause);
    if (condition == VX_DRAINING)
        return;
    if (condition != health->logged)
        vx_log(condition == VX_HEALTHY ? VX_LOG_WARN : VX_LOG_ERROR, "health",
               VX_LOG_TEXT("status", vx_condition_name(condition)),
               VX_LOG_TEXT("message", cause.message));
    health->logged = condition;
    struct vx_storage_figures figures;
    vx_storage_measure(health->store, &figures);
    bool has_failed = figures.failure.code != VX_OK;
    if (health->is_trying || !(has_failed || is_overdue(health)))
        return;
    /* Commits that succeed are trial enough. */
    health->must_write = has_failed || figures.commits.count == health->commits;
    health->commits = figures.commits.count;
    health->tried_ns = uv_hrtime();
    health->is_trying = true;
    vx_workers_add(&health->worker, &health->trial);
}

void vx_health_stop(struct vx_health *health)
{
    vx_workers_stop(&health->worker);
}
