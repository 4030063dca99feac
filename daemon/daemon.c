#include "daemon/daemon.h"

#include <malloc.h>

#include "daemon/drain.h"
#include "daemon/host.h"
#include "daemon/ports.h"
#include "daemon/rekey.h"
#include "daemon/supervisor.h"
#include "storage/storage.h"

enum {
    TICK_MS = 1000,
    TICKS_FOR_A_TRIM = 10,
    GRACE_MS = 2000, /* For peers to read their last frames when the server stops. */
};

struct daemon {
    uv_loop_t loop;
    struct vx_store *store;
    struct vx_real_host host;
    struct vx_connections connections;
    struct vx_ports ports;
    const struct vx_settings *settings;
    uv_prepare_t before_sleep;
    uv_timer_t tick, grace, wake;
    uv_signal_t signals[2], hangup;
    struct vx_reload *reloads;
    struct vx_rekey rekey;
    enum {
        SERVING,
        DRAINING,
        STOPPING,
    } phase;
};

/* Waking the loop is all it takes: before_sleep does the rest. */
static void wake_loop(uv_timer_t *handle)
{
    (void)handle;
}

static void hang_up(uv_timer_t *handle)
{
    struct daemon *daemon = handle->loop->data;
    while (daemon->connections.all)
        vx_connection_close(daemon->connections.all->wsi);
}

/* `cause` is what cuts it short, or NULL. */
static void end_drain(struct daemon *daemon, const char *cause)
{
    if (cause)
        vx_log(VX_LOG_WARN, "drain-cut-short", VX_LOG_TEXT("by", cause));
    daemon->phase = STOPPING;
    vx_ports_close(&daemon->ports);
    vx_hub_stop(daemon->connections.hub);
    uv_timer_start(&daemon->grace, hang_up, GRACE_MS, GRACE_MS);
}

static void on_drain_timeout(uv_timer_t *handle)
{
    end_drain(handle->loop->data, "--drain-seconds");
}

static void before_sleep(uv_prepare_t *handle)
{
    struct daemon *daemon = handle->loop->data;
    struct vx_hub *hub = daemon->connections.hub;
    if (daemon->phase == DRAINING && vx_drain_is_done(&daemon->connections))
        end_drain(daemon, NULL);
    vx_hub_flush(hub);
    vx_hub_publish(hub);
    vx_connections_flush(&daemon->connections);
    vx_hub_flush(hub); /* A session that has sent may have taken up its input again. */
    int64_t publish_ms = vx_hub_publish(hub); /* Or it may have been welcomed, which is news. */
    if (daemon->connections.due)
        uv_timer_start(&daemon->wake, wake_loop, 0, 0);
    else if (publish_ms)
        uv_timer_start(&daemon->wake, wake_loop, (uint64_t)publish_ms, 0);
    if (daemon->phase == STOPPING && vx_hub_is_idle(hub) && !daemon->connections.transfers.all)
        uv_stop(handle->loop);
}

/* By itself glibc gives back only the top of its heap, so each burst would leave the server larger.
 */
static void trim_heap(void)
{
#ifdef __GLIBC__
    static unsigned ticks;
    if (++ticks % TICKS_FOR_A_TRIM == 0)
        malloc_trim(0);
#endif
}

static void on_tick(uv_timer_t *handle)
{
    struct daemon *daemon = handle->loop->data;
    vx_hub_tick(daemon->connections.hub);
    vx_health_tick(&daemon->connections.health);
    vx_ports_tick(&daemon->ports);
    trim_heap();
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct daemon *daemon = handle->loop->data;
    if (daemon->phase == SERVING) {
        daemon->phase = DRAINING;
        vx_log(VX_LOG_INFO, "draining",
               VX_LOG_TEXT("signal", number == SIGINT ? "SIGINT" : "SIGTERM"));
        vx_drain_begin(&daemon->connections);
        uv_timer_start(&daemon->grace, on_drain_timeout,
                       (uint64_t)daemon->settings->drain_seconds * 1000, 0);
    } else if (daemon->phase == DRAINING) {
        end_drain(daemon, "a second signal");
    }
}

static void on_hangup(uv_signal_t *handle, int number)
{
    (void)number;
    struct daemon *daemon = handle->loop->data;
    vx_reload_all(daemon->reloads);
}

static enum vx_code start(struct daemon *daemon, const struct vx_settings *settings,
                          struct vx_error *error)
{
    VX_TRY(vx_listener_check(settings->listen, error));
    uv_signal_start(&daemon->signals[0], on_signal, SIGTERM);
    uv_signal_start(&daemon->signals[1], on_signal, SIGINT);
    uv_signal_start(&daemon->hangup, on_hangup, SIGHUP);
    VX_TRY(vx_proxies_read(&daemon->connections.proxies, settings->trusted_proxies, error));
    VX_TRY(vx_tls_load(&daemon->connections.tls, settings, &daemon->reloads, error));
    VX_TRY(vx_storage_open(settings->data, (size_t)settings->cache_bytes, &daemon->store, error));
    VX_TRY(vx_host_start(&daemon->host, &daemon->loop, settings->data, error));
    if (vx_storage_trouble(daemon->store))
        daemon->host.host.report(&daemon->host.host, "", vx_storage_trouble(daemon->store));
    struct vx_checkpoint_policy policy = {settings->checkpoint_seconds * 1000,
                                          (uint64_t)settings->checkpoint_bytes};
    if (!(daemon->connections.hub = vx_hub_new(&daemon->host.host, daemon->store, policy)))
        return vx_out_of_memory(error);
    VX_TRY(vx_hub_load_rules(daemon->connections.hub, error));
    *vx_hub_limits(daemon->connections.hub) = settings->limits;
    VX_TRY(vx_health_start(&daemon->connections.health, &daemon->loop, daemon->store, settings,
                           error));
    VX_TRY(vx_ports_open(&daemon->ports, &daemon->loop, &daemon->connections, settings, error));
    VX_TRY(vx_transfers_start(&daemon->connections.transfers, &daemon->loop, settings->data,
                              daemon->ports.local_url, error));
    VX_TRY(vx_rekey_start(&daemon->rekey, &daemon->host, daemon->connections.hub, settings->data,
                          daemon->ports.local_url, error));
    vx_reload_add(&daemon->reloads, &daemon->rekey.reload);
    uv_prepare_start(&daemon->before_sleep, before_sleep);
    uv_timer_start(&daemon->tick, on_tick, TICK_MS, TICK_MS);
    vx_log(VX_LOG_INFO, "started", VX_LOG_TEXT("version", VOXSYNC_VERSION),
           VX_LOG_TEXT("url", daemon->ports.public.url), VX_LOG_TEXT("data", settings->data));
    printf("listening on %s\n", daemon->ports.public.url);
    fflush(stdout);
    vx_supervisor_tell_ready();
    return VX_OK;
}

static void stop(struct daemon *daemon)
{
    void *handles[] = {&daemon->before_sleep, &daemon->tick,       &daemon->grace, &daemon->wake,
                       &daemon->signals[0],   &daemon->signals[1], &daemon->hangup};
    /* Once the handlers are gone, a second signal would end the process with a failure. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    vx_ports_close(&daemon->ports);
    vx_health_stop(&daemon->connections.health);
    vx_workers_stop(&daemon->connections.transfers.workers);
    vx_host_stop(&daemon->host);
    if (daemon->store)
        vx_storage_close(daemon->store);
    for (size_t i = 0; i < sizeof handles / sizeof *handles; i++)
        uv_close(handles[i], NULL);
    vx_ports_free(&daemon->ports, &daemon->loop);
    vx_tls_free(&daemon->connections.tls);
    uv_loop_close(&daemon->loop);
    if (daemon->connections.hub)
        vx_hub_free(daemon->connections.hub);
    vx_buf_free(&daemon->connections.space);
}

enum vx_code vx_daemon_run(const struct vx_settings *settings, struct vx_error *error)
{
    struct daemon daemon = {.settings = settings, .connections.started_ms = vx_clock_ms()};
    int status = uv_loop_init(&daemon.loop);
    if (status != 0)
        return vx_fail(error, VX_BUSY, "cannot start the event loop: %s", uv_strerror(status));
    daemon.loop.data = &daemon;
    uv_prepare_init(&daemon.loop, &daemon.before_sleep);
    uv_timer_init(&daemon.loop, &daemon.tick);
    uv_timer_init(&daemon.loop, &daemon.grace);
    uv_timer_init(&daemon.loop, &daemon.wake);
    uv_signal_init(&daemon.loop, &daemon.signals[0]);
    uv_signal_init(&daemon.loop, &daemon.signals[1]);
    uv_signal_init(&daemon.loop, &daemon.hangup);
    enum vx_code code = start(&daemon, settings, error);
    if (code == VX_OK)
        uv_run(&daemon.loop, UV_RUN_DEFAULT);
    if (code == VX_OK && vx_hub_stop_failed(daemon.connections.hub))
        code = vx_fail(error, VX_STORAGE,
                       "a checkpoint failed; every acknowledged edit is in the log");
    stop(&daemon);
    return code;
}
