#include "net.h"

#include <openssl/x509.h>

#include "failure.h"

enum {
    READ_BYTES = 64 << 10,
    WRITE_BYTES = 1 << 20, /* By default a write is cut into pieces of 4 KiB. */
    DESCRIPTORS = 8,       /* By default the tables are as large as the process's file limit. */
};

static const lws_retry_bo_t keepalive = {.secs_since_valid_ping = 30,
                                         .secs_since_valid_hangup = 90};

int64_t vxc_now_ms(void)
{
    return lws_now_usecs() / LWS_US_PER_MS;
}

int64_t vxc_deadline_ms(uint32_t timeout_ms)
{
    return timeout_ms ? vxc_now_ms() + timeout_ms : VXC_NEVER;
}

static void end(struct vxc_net *net, const char *what, const char *detail)
{
    if (!net->open)
        return;
    net->open = false;
    if (net->cause.code == VOXSYNC_OK)
        vxc_error_set(&net->cause, VOXSYNC_UNREACHABLE, "%s %s%s%s", what, net->endpoint.authority,
                      detail ? ": " : "", detail ? detail : "");
}

/* libwebsockets would refuse a bad certificate too, but without saying why. */
static int check_certificate(struct vxc_net *net, X509_STORE_CTX *store)
{
    int verdict = X509_STORE_CTX_get_error(store);
    if (verdict == X509_V_OK)
        return 0;
    vxc_error_set(&net->cause, VOXSYNC_UNREACHABLE, "cannot trust %s: %s", net->endpoint.authority,
                  X509_verify_cert_error_string(verdict));
    return -1;
}

static int on_lws_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                        size_t size)
{
    /* Events that are not the connection's have other things in `user`, such as an SSL_CTX. */
    struct vxc_net *net = lws_context_user(lws_get_context(wsi));
    if (reason == LWS_CALLBACK_OPENSSL_PERFORM_SERVER_CERT_VERIFICATION)
        return check_certificate(net, user);
    if (user != net || !net->open)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        end(net, "no answer from", in);
        break;
    case LWS_CALLBACK_CLIENT_CLOSED:
    case LWS_CALLBACK_CLOSED_CLIENT_HTTP:
    case LWS_CALLBACK_WSI_DESTROY:
        end(net, "lost the connection to", NULL);
        break;
    default:
        return net->on_event(net, wsi, reason, in, size);
    }
    /* lws_service runs its timers first, and would sleep on if one of them ended the connection. */
    lws_cancel_service(net->context);
    return 0;
}

enum voxsync_code vxc_net_open(struct vxc_net *net, unsigned answer_s, struct voxsync_error *error)
{
    net->protocols[0] = (struct lws_protocols){
        .name = "voxsync",
        .callback = on_lws_event,
        .rx_buffer_size = READ_BYTES,
        .tx_packet_size = WRITE_BYTES,
    };
    struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = net->protocols,
        .user = net,
        .uid = -1,
        .gid = -1,
        .options = net->endpoint.secure ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0,
        .fd_limit_per_thread = DESCRIPTORS,
        .pt_serv_buf_size = READ_BYTES,
        .timeout_secs = answer_s,
        /* Naming a proxy, even none, keeps libwebsockets from reading `http_proxy`. */
        .http_proxy_address = vxc_endpoint_is_local(&net->endpoint) ? "" : NULL,
    };
    lws_set_log_level(0, NULL);
    net->context = lws_create_context(&info);
    return net->context ? VOXSYNC_OK
                        : vxc_fail(error, VOXSYNC_BUSY, "out of memory or of file descriptors");
}

void vxc_net_close(struct vxc_net *net)
{
    net->open = false;
    if (net->context)
        lws_context_destroy(net->context);
}

void vxc_net_dial(struct vxc_net *net, const char *http_method)
{
    const struct vxc_endpoint *endpoint = &net->endpoint;
    struct lws_client_connect_info info = {
        .context = net->context,
        .address = endpoint->host,
        .port = endpoint->port,
        .host = endpoint->authority,
        .path = endpoint->path,
        .method = http_method,
        .alpn = "http/1.1",
        /* A redirect would take the token to a host that the caller never named. */
        .ssl_connection = LCCSCF_HTTP_NO_FOLLOW_REDIRECT | (endpoint->secure ? LCCSCF_USE_SSL : 0),
        .local_protocol_name = net->protocols[0].name,
        .retry_and_idle_policy = &keepalive,
        .userdata = net,
    };
    net->open = true;
    net->cause.code = VOXSYNC_OK;
    if (!lws_client_connect_via_info(&info))
        end(net, "no answer from", NULL);
}

static void on_alarm(lws_sorted_usec_list_t *alarm)
{
    lws_cancel_service(lws_container_of(alarm, struct vxc_net, alarm)->context);
}

void vxc_net_serve(struct vxc_net *net, int64_t until_ms)
{
    /* lws_service ignores the length of its timeout: below 0 it returns at once, else it waits. */
    int64_t wait_ms = until_ms - vxc_now_ms();
    if (wait_ms > 0 && until_ms != VXC_NEVER)
        lws_sul_schedule(net->context, 0, &net->alarm, on_alarm, wait_ms * LWS_US_PER_MS);
    lws_service(net->context, wait_ms > 0 ? 0 : -1);
    lws_sul_cancel(&net->alarm);
}

void vxc_net_blame_status(struct vxc_net *net, unsigned http_status)
{
    vxc_error_set(&net->cause, VOXSYNC_PROTOCOL,
                  "%s%s answered with HTTP status %u, and not as a voxsync server",
                  net->endpoint.authority, net->endpoint.path, http_status);
}

void vxc_net_blame_silence(const struct vxc_net *net, uint32_t timeout_ms,
                           struct voxsync_error *error)
{
    vxc_error_set(error, VOXSYNC_UNREACHABLE, "no answer from %s within %g s",
                  net->endpoint.authority, timeout_ms / 1000.0);
}

void vxc_net_begin(struct vx_buf *out)
{
    static const char room[LWS_PRE];
    vx_buf_reset(out);
    vx_buf_append(out, room, sizeof room);
}

bool vxc_net_send(struct lws *wsi, struct vx_buf *out, enum lws_write_protocol kind)
{
    return !out->failed &&
           lws_write(wsi, (unsigned char *)out->bytes + LWS_PRE, out->size - LWS_PRE, kind) >= 0;
}
