#include "daemon/daemon.h"

#include <sys/resource.h>

#include "daemon/client_file.h"
#include "daemon/connection.h"
#include "daemon/host.h"
#include "daemon/listener.h"
#include "daemon/reload.h"
#include "storage/storage.h"

enum {
    TICK_MS = 1000,
    GRACE_MS = 2000, /* For peers to read their last frames when the server stops. */

    READ_BYTES = 64 << 10,
    HEADERS_BYTES = 32 << 10, /* Browsers send large cookies to localhost. */
    MAX_DESCRIPTORS = 1 << 17,
};

struct daemon {
    uv_loop_t loop;
    struct vx_store *store;
    struct vx_real_host host;
    struct vx_connections connections;
    struct lws_context *lws;
    struct vx_listener listener;
    uv_prepare_t before_sleep;
    uv_timer_t tick, grace, wake;
    uv_signal_t signals[2], hangup;
    struct vx_reload *reloads;
    bool stopping;
};

/* Waking the loop is all it takes: before_sleep does the rest. */
static void wake_loop(uv_timer_t *handle)
{
    (void)handle;
}

static void before_sleep(uv_prepare_t *handle)
{
    struct daemon *daemon = handle->loop->data;
    struct vx_hub *hub = daemon->connections.hub;
    vx_hub_flush(hub);
    vx_hub_publish(hub);
    vx_connections_flush(&daemon->connections);
    vx_hub_flush(hub); /* A session that has sent may have taken up its input again. */
    int64_t publish_ms = vx_hub_publish(hub); /* Or it may have been welcomed, which is news. */
    if (daemon->connections.due)
        uv_timer_start(&daemon->wake, wake_loop, 0, 0);
    else if (publish_ms)
        uv_timer_start(&daemon->wake, wake_loop, (uint64_t)publish_ms, 0);
    if (daemon->stopping && vx_hub_is_idle(hub) && !daemon->connections.transfers.all)
        uv_stop(handle->loop);
}

static void on_tick(uv_timer_t *handle)
{
    struct daemon *daemon = handle->loop->data;
    vx_hub_tick(daemon->connections.hub);
    vx_listener_resume(&daemon->listener);
}

static void hang_up(uv_timer_t *handle)
{
    struct daemon *daemon = handle->loop->data;
    while (daemon->connections.all)
        vx_connection_close(daemon->connections.all->wsi);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    struct daemon *daemon = handle->loop->data;
    if (daemon->stopping)
        return;
    daemon->stopping = true;
    vx_listener_close(&daemon->listener);
    vx_hub_stop(daemon->connections.hub);
    uv_timer_start(&daemon->grace, hang_up, GRACE_MS, GRACE_MS);
}

static void on_hangup(uv_signal_t *handle, int number)
{
    (void)number;
    struct daemon *daemon = handle->loop->data;
    vx_reload_all(daemon->reloads);
}

/* libwebsockets sizes its tables by the limit, so this comes first. */
static void allow_many_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max < MAX_DESCRIPTORS ? limit.rlim_max : MAX_DESCRIPTORS;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static enum vx_code start_sockets(struct daemon *daemon, const char *address,
                                  struct vx_error *error)
{
    static const struct lws_protocols protocols[] = {
        {.name = "voxsync",
         .callback = vx_on_event,
         .rx_buffer_size = READ_BYTES,
         .tx_packet_size = 4 * (size_t)VX_MAX_FRAME_BYTES},
        {0},
    };
    static const lws_retry_bo_t pings = {.secs_since_valid_ping = 30,
                                         .secs_since_valid_hangup = 90};
    void *loops[] = {&daemon->loop};
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS,
        .foreign_loops = loops,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .user = &daemon->connections,
        .pt_serv_buf_size = READ_BYTES,
        .max_http_header_data2 = HEADERS_BYTES,
        .retry_and_idle_policy = &pings,
        .keepalive_timeout = 60,
        .timeout_secs = 20,
        .gid = -1,
        .uid = -1,
    };
    allow_many_descriptors();
    daemon->lws = lws_create_context(&info);
    struct lws_vhost *vhost = daemon->lws ? lws_create_vhost(daemon->lws, &info) : NULL;
    if (!vhost)
        return vx_fail(error, VX_BUSY,
                       "cannot start libwebsockets: is its libuv plugin installed?");
    return vx_listener_open(&daemon->listener, address, &daemon->loop, vhost, error);
}

static enum vx_code start(struct daemon *daemon, const struct vx_settings *settings,
                          struct vx_error *error)
{
    VX_TRY(vx_listener_check(settings->listen, error));
    uv_signal_start(&daemon->signals[0], on_signal, SIGTERM);
    uv_signal_start(&daemon->signals[1], on_signal, SIGINT);
    uv_signal_start(&daemon->hangup, on_hangup, SIGHUP);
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
    VX_TRY(start_sockets(daemon, settings->listen, error));
    VX_TRY(vx_transfers_start(&daemon->connections.transfers, &daemon->loop, settings->data,
                              daemon->listener.local_url, error));
    VX_TRY(vx_client_file_write(settings->data, daemon->listener.local_url, &daemon->host.secret,
                                error));
    uv_prepare_start(&daemon->before_sleep, before_sleep);
    uv_timer_start(&daemon->tick, on_tick, TICK_MS, TICK_MS);
    vx_log(VX_LOG_INFO, "started", VX_LOG_TEXT("version", VOXSYNC_VERSION),
           VX_LOG_TEXT("url", daemon->listener.url), VX_LOG_TEXT("data", settings->data));
    printf("listening on %s\n", daemon->listener.url);
    fflush(stdout);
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
    vx_listener_close(&daemon->listener);
    vx_workers_stop(&daemon->connections.transfers.workers);
    vx_host_stop(&daemon->host);
    if (daemon->store)
        vx_storage_close(daemon->store);
    for (size_t i = 0; i < sizeof handles / sizeof *handles; i++)
        uv_close(handles[i], NULL);
    /* On a loop of ours, libwebsockets first closes its handles and then frees itself. */
    if (daemon->lws)
        lws_context_destroy(daemon->lws);
    uv_run(&daemon->loop, UV_RUN_DEFAULT);
    if (daemon->lws)
        lws_context_destroy(daemon->lws);
    uv_loop_close(&daemon->loop);
    if (daemon->connections.hub)
        vx_hub_free(daemon->connections.hub);
    vx_buf_free(&daemon->connections.space);
}

enum vx_code vx_daemon_run(const struct vx_settings *settings, struct vx_error *error)
{
    struct daemon daemon = {0};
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
