/* The single calls: one HTTP exchange each. Unlike a socket, that costs the server no peer number
 * and no state, and the size of the result is not bound by a frame's. */
#include <stdio.h>

#include "failure.h"
#include "net.h"
#include "sync/image.h"
#include "sync/spelling.h"
#include "translate.h"

#define MSGPACK_TYPE "application/msgpack"

enum {
    MAX_REPLY_BYTES = 1 << 30,
    ANSWER_S = 30 * 24 * 3600, /* Out of the way of the caller's own timeout. */
};

struct exchange {
    struct vxc_net net;
    struct vx_arena arena;
    struct vx_buf body; /* Empty for a GET, and once it is sent. */
    bool is_upload, is_health;
    size_t *raw_size; /* If the result is the reply as it is: an image, or MessagePack. */
    struct vx_buf reply;
    enum vx_spelling spelling;
    unsigned status;
    bool complete;
};

static int add_header(struct lws *wsi, const char *name, const char *value, unsigned char **at,
                      unsigned char *end)
{
    return lws_add_http_header_by_name(wsi, (const unsigned char *)name,
                                       (const unsigned char *)value, (int)strlen(value), at, end);
}

static int add_headers(struct exchange *exchange, struct lws *wsi, unsigned char **at, size_t room)
{
    unsigned char *end = *at + room;
    char bearer[sizeof "Bearer " + VXC_MAX_TOKEN_BYTES];
    snprintf(bearer, sizeof bearer, "Bearer %s", exchange->net.endpoint.token);
    if (!exchange->is_health && add_header(wsi, "authorization:", bearer, at, end))
        return -1;
    if (exchange->body.size == 0)
        return 0;
    lws_client_http_body_pending(wsi, 1);
    return add_header(wsi, "content-type:",
                      exchange->is_upload ? "application/octet-stream" : MSGPACK_TYPE, at, end) ||
           lws_add_http_header_content_length(wsi, exchange->body.size - LWS_PRE, at, end);
}

static int send_body(struct exchange *exchange, struct lws *wsi)
{
    if (exchange->body.size) {
        if (!vxc_net_send(wsi, &exchange->body, LWS_WRITE_HTTP_FINAL))
            return -1;
        exchange->body.size = 0;
    }
    if (lws_partial_buffered(wsi))
        lws_callback_on_writable(wsi);
    else
        lws_client_http_body_pending(wsi, 0);
    return 0;
}

static int take_headers(struct exchange *exchange, struct lws *wsi)
{
    char type[64] = "";
    lws_hdr_copy(wsi, type, sizeof type, WSI_TOKEN_HTTP_CONTENT_TYPE);
    exchange->spelling = strcmp(type, MSGPACK_TYPE) == 0 ? VX_MSGPACK : VX_JSON;
    exchange->status = lws_http_client_http_response(wsi);
    return 0;
}

static int ask_for_reply(struct lws *wsi)
{
    char space[LWS_PRE + (16 << 10)];
    char *at = space + LWS_PRE;
    int size = sizeof space - LWS_PRE;
    return lws_http_client_read(wsi, &at, &size);
}

static int take_reply(struct exchange *exchange, const void *piece, size_t size)
{
    vx_buf_append(&exchange->reply, piece, size);
    if (!exchange->reply.failed && exchange->reply.size <= MAX_REPLY_BYTES)
        return 0;
    vxc_error_set(&exchange->net.cause, VOXSYNC_TOO_LARGE, "the reply is too large to hold");
    return -1;
}

static int on_event(struct vxc_net *net, struct lws *wsi, enum lws_callback_reasons reason,
                    void *in, size_t size)
{
    struct exchange *exchange = lws_container_of(net, struct exchange, net);
    switch (reason) {
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
        return add_headers(exchange, wsi, in, size);
    case LWS_CALLBACK_CLIENT_HTTP_WRITEABLE:
        return send_body(exchange, wsi);
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
        return take_headers(exchange, wsi);
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP:
        return ask_for_reply(wsi);
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ:
        return take_reply(exchange, in, size);
    case LWS_CALLBACK_COMPLETED_CLIENT_HTTP:
        exchange->complete = true;
        return 0;
    default:
        return 0;
    }
}

static char *take_raw(struct exchange *exchange)
{
    struct vx_buf raw = exchange->reply;
    if (exchange->spelling != VX_MSGPACK && !vx_image_type(vx_buf_str(&raw))) {
        vxc_net_blame_status(&exchange->net, exchange->status);
        return NULL;
    }
    exchange->reply = (struct vx_buf){0};
    *exchange->raw_size = raw.size;
    return raw.bytes;
}

/* Gives the result, or leaves the cause in the net. */
static char *read_reply(struct exchange *exchange)
{
    if (exchange->raw_size && exchange->status == HTTP_STATUS_OK)
        return take_raw(exchange);
    struct vx_value reply;
    struct vx_error fault;
    struct vx_buf text = {0};
    enum vx_code code = vx_decode(exchange->spelling, vx_buf_str(&exchange->reply),
                                  &exchange->arena, &reply, &fault);
    if (code == VX_OK && (exchange->is_health ? vx_field(&reply, "status") != NULL
                                              : exchange->status == HTTP_STATUS_OK))
        code = vxc_spell(&text, &reply, &fault);
    else if (code == VX_OK)
        code = vxc_read_error(vx_field(&reply, "error"), &exchange->net.cause, &fault);
    if (code == VX_OK)
        return text.bytes;
    vx_buf_free(&text);
    if (code == VX_BUSY)
        vxc_blame_server(&exchange->net.cause, &fault);
    else
        vxc_net_blame_status(&exchange->net, exchange->status);
    return NULL;
}

static enum voxsync_code perform(struct exchange *exchange, uint32_t timeout_ms, char **result,
                                 struct voxsync_error *error)
{
    struct vxc_net *net = &exchange->net;
    int64_t deadline_ms = vxc_deadline_ms(timeout_ms);
    net->on_event = on_event;
    VXC_TRY(vxc_net_open(net, ANSWER_S, error));
    vxc_net_dial(net, exchange->is_upload ? "PUT" : exchange->body.size ? "POST" : "GET");
    while (net->open && !exchange->complete) {
        if (vxc_now_ms() >= deadline_ms) {
            vxc_net_blame_silence(net, timeout_ms, error);
            return error->code;
        }
        vxc_net_serve(net, deadline_ms);
    }
    if (exchange->complete && (*result = read_reply(exchange)))
        return VOXSYNC_OK;
    *error = net->cause;
    return error->code;
}

/* Performs the exchange if `prepared` says that it is ready, and frees it either way. */
static enum voxsync_code finish(struct exchange *exchange, enum voxsync_code prepared,
                                const struct voxsync_server *server, char **result,
                                struct voxsync_error *error)
{
    *result = NULL;
    enum voxsync_code code =
        prepared == VOXSYNC_OK ? perform(exchange, server->timeout_ms, result, error) : prepared;
    vxc_net_close(&exchange->net);
    vx_buf_free(&exchange->reply);
    vx_buf_free(&exchange->body);
    vx_arena_free(&exchange->arena);
    return code;
}

enum voxsync_code voxsync_list(const struct voxsync_server *server, char **result,
                               struct voxsync_error *error)
{
    struct exchange exchange = {0};
    enum voxsync_code prepared = vxc_endpoint_init(&exchange.net.endpoint, server, error);
    return finish(&exchange, prepared, server, result, error);
}

enum voxsync_code voxsync_health(const struct voxsync_server *server, char **result,
                                 struct voxsync_error *error)
{
    struct exchange exchange = {.is_health = true};
    enum voxsync_code prepared = vxc_endpoint_init_health(&exchange.net.endpoint, server, error);
    return finish(&exchange, prepared, server, result, error);
}

static enum voxsync_code aim_at_document(struct exchange *exchange,
                                         const struct voxsync_server *server, const char *document,
                                         struct voxsync_error *error)
{
    VXC_TRY(vxc_endpoint_init(&exchange->net.endpoint, server, error));
    return vxc_endpoint_descend(&exchange->net.endpoint, "document", document, error);
}

/* Goes on from where the endpoint points. */
static enum voxsync_code prepare_post(struct exchange *exchange, const char *method,
                                      const char *params, struct voxsync_error *error)
{
    VXC_TRY(vxc_endpoint_descend(&exchange->net.endpoint, "method", method, error));
    vxc_net_begin(&exchange->body);
    return vxc_put_params(&exchange->body, params, &exchange->arena, error);
}

enum voxsync_code voxsync_post(const struct voxsync_server *server, const char *document,
                               const char *method, const char *params, char **result,
                               struct voxsync_error *error)
{
    struct exchange exchange = {0};
    enum voxsync_code prepared = aim_at_document(&exchange, server, document, error);
    if (prepared == VOXSYNC_OK)
        prepared = prepare_post(&exchange, method, params, error);
    return finish(&exchange, prepared, server, result, error);
}

enum voxsync_code voxsync_post_msgpack(const struct voxsync_server *server, const char *document,
                                       const char *method, const void *params, size_t params_size,
                                       void **result, size_t *result_size,
                                       struct voxsync_error *error)
{
    struct exchange exchange = {.raw_size = result_size};
    char *reply = NULL;
    *result_size = 0;
    vxc_net_begin(&exchange.body);
    vx_buf_append(&exchange.body, params, params_size);
    enum voxsync_code prepared = aim_at_document(&exchange, server, document, error);
    if (exchange.body.failed)
        prepared = vxc_out_of_memory(error);
    if (prepared == VOXSYNC_OK)
        prepared = vxc_endpoint_descend(&exchange.net.endpoint, "method", method, error);
    enum voxsync_code code = finish(&exchange, prepared, server, &reply, error);
    *result = reply;
    return code;
}

enum voxsync_code voxsync_admin(const struct voxsync_server *server, const char *method,
                                const char *params, char **result, struct voxsync_error *error)
{
    struct exchange exchange = {0};
    enum voxsync_code prepared = vxc_endpoint_init(&exchange.net.endpoint, server, error);
    if (prepared == VOXSYNC_OK) {
        vxc_endpoint_to_admin(&exchange.net.endpoint);
        prepared = prepare_post(&exchange, method, params, error);
    }
    return finish(&exchange, prepared, server, result, error);
}

static enum voxsync_code aim_at_assets(struct exchange *exchange,
                                       const struct voxsync_server *server, const char *document,
                                       struct voxsync_error *error)
{
    VXC_TRY(aim_at_document(exchange, server, document, error));
    return vxc_endpoint_descend(&exchange->net.endpoint, "method", "assets", error);
}

static enum voxsync_code prepare_upload(struct exchange *exchange, const void *image, size_t size,
                                        struct voxsync_error *error)
{
    if (size > VOXSYNC_MAX_ASSET_BYTES)
        return vxc_fail(error, VOXSYNC_TOO_LARGE, "an asset may have at most %d bytes",
                        VOXSYNC_MAX_ASSET_BYTES);
    vxc_net_begin(&exchange->body);
    vx_buf_append(&exchange->body, image, size);
    return exchange->body.failed ? vxc_out_of_memory(error) : VOXSYNC_OK;
}

enum voxsync_code voxsync_put_asset(const struct voxsync_server *server, const char *document,
                                    const void *image, size_t size, char **result,
                                    struct voxsync_error *error)
{
    struct exchange exchange = {.is_upload = true};
    enum voxsync_code prepared = aim_at_assets(&exchange, server, document, error);
    if (prepared == VOXSYNC_OK)
        prepared = prepare_upload(&exchange, image, size, error);
    return finish(&exchange, prepared, server, result, error);
}

enum voxsync_code voxsync_get_asset(const struct voxsync_server *server, const char *document,
                                    const char *hash, void **image, size_t *size,
                                    struct voxsync_error *error)
{
    struct exchange exchange = {.raw_size = size};
    char *result = NULL;
    *size = 0;
    enum voxsync_code prepared = aim_at_assets(&exchange, server, document, error);
    if (prepared == VOXSYNC_OK)
        prepared = vxc_endpoint_descend(&exchange.net.endpoint, "asset", hash, error);
    enum voxsync_code code = finish(&exchange, prepared, server, &result, error);
    *image = result;
    return code;
}
