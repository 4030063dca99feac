#include "daemon/ports.h"

#include "daemon/client_file.h"
#include "daemon/web_reading.h"

enum {
    READ_BYTES = 64 << 10,
    HEADERS_BYTES = 32 << 10, /* Browsers send large cookies to localhost. */
};

static struct lws_vhost *start_library(struct vx_ports *ports, uv_loop_t *loop,
                                       struct vx_connections *connections)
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
    struct vx_limits *limits = vx_hub_limits(connections->hub);
    void *loops[] = {loop};
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS,
        .foreign_loops = loops,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .user = connections,
        .pt_serv_buf_size = READ_BYTES,
        .max_http_header_data2 = HEADERS_BYTES,
        .retry_and_idle_policy = &pings,
        .keepalive_timeout = 60,
        .timeout_secs = 20,
        .timeout_secs_ah_idle = (unsigned)limits->hello_seconds,
        .alpn = "http/1.1", /* Input cannot be paused over HTTP/2. */
        .gid = -1,
        .uid = -1,
    };
    if (connections->tls.loaded)
        info.options |=
            LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT | LWS_SERVER_OPTION_CREATE_VHOST_SSL_CTX;
    /* libwebsockets sizes its tables by the limit on descriptors, so this comes first. */
    vx_lobby_open(&connections->lobby, limits);
    if (!(ports->lws = lws_create_context(&info)))
        return NULL;
    vx_web_reading_install(ports->lws);
    return lws_create_vhost(ports->lws, &info);
}

/* On the port of the last run if that is free, so that a running `voxsync` finds its way back. */
static enum vx_code open_local(struct vx_ports *ports, uv_loop_t *loop, const char *data,
                               struct vx_error *error)
{
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%d", vx_client_file_port(data));
    ports->local_url = ports->local.url;
    if (vx_listener_open(&ports->local, address, loop, ports->public.vhost, error) == VX_OK)
        return VX_OK;
    return vx_listener_open(&ports->local, "127.0.0.1:0", loop, ports->public.vhost, error);
}

enum vx_code vx_ports_open(struct vx_ports *ports, uv_loop_t *loop,
                           struct vx_connections *connections, const struct vx_settings *settings,
                           struct vx_error *error)
{
    struct lws_vhost *vhost = start_library(ports, loop, connections);
    if (!vhost)
        return vx_fail(error, VX_BUSY,
                       "cannot start libwebsockets: is its libuv plugin installed?");
    ports->public.handshake_seconds =
        connections->tls.loaded ? (int)settings->limits.hello_seconds : 0;
    VX_TRY(vx_listener_open(&ports->public, settings->listen, loop, vhost, error));
    if (connections->tls.loaded)
        return open_local(ports, loop, settings->data, error);
    ports->local_url = ports->public.local_url;
    if (!ports->public.is_loopback && !connections->proxies.count)
        vx_log(VX_LOG_WARN, "unencrypted",
               VX_LOG_TEXT("message", "tokens cross the network in the clear: give --tls-cert and "
                                      "--tls-key, or --trusted-proxies behind a proxy"));
    return VX_OK;
}

void vx_ports_tick(struct vx_ports *ports)
{
    vx_listener_resume(&ports->public);
    vx_listener_resume(&ports->local);
    /* libwebsockets sets its timer only after an event of its own, and an accept of ours is none.
     */
    lws_cancel_service(ports->lws);
}

void vx_ports_close(struct vx_ports *ports)
{
    vx_listener_close(&ports->public);
    vx_listener_close(&ports->local);
}

void vx_ports_free(struct vx_ports *ports, uv_loop_t *loop)
{
    /* On a loop of ours, libwebsockets first closes its handles and then frees itself. */
    if (ports->lws)
        lws_context_destroy(ports->lws);
    uv_run(loop, UV_RUN_DEFAULT);
    if (ports->lws)
        lws_context_destroy(ports->lws);
}
