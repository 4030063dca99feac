/* HTTP: the routes, and a request's way into a session and out again. */
#include "daemon/http.h"

#include <strings.h>

#include "daemon/connection.h"
#include "daemon/web.h"
#include "sync/image.h"

#define INVITES_PATH "/v1/invites"
#define BEARER "Bearer "
#define METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"
#define MSGPACK_TYPE "application/msgpack"

enum {
    REPLY_HEAD_BYTES = 1024,
    STALLED_DOWNLOAD_SECONDS = 60,
};

static unsigned status_of(enum vx_code code)
{
    static const unsigned statuses[] = {
        [VX_OK] = 200,       [VX_INVALID] = 400,      [VX_NOT_FOUND] = 404, [VX_EXISTS] = 409,
        [VX_CONFLICT] = 409, [VX_UNAUTHORIZED] = 401, [VX_FORBIDDEN] = 403, [VX_TOO_LARGE] = 413,
        [VX_BUSY] = 503,     [VX_STORAGE] = 503,
    };
    return statuses[code];
}

struct header {
    const char *name, *value;
};

/* Only a token opens anything, and a browser never adds one by itself. So any origin may ask. */
static const struct header common_headers[] = {
    {"access-control-allow-origin:", "*"}, {"x-content-type-options:", "nosniff"}, {0}};

static const struct header preflight_headers[] = {
    {"access-control-allow-methods:", "GET, POST, PUT"},
    {"access-control-allow-headers:", "authorization, content-type, *"},
    {"access-control-max-age:", "86400"},
    {0}};

static const struct header fleeting[] = {{"cache-control:", "no-store"}, {0}};

struct reply {
    enum vx_code code;
    const char *type;
    const struct header *headers; /* Up to one without a name. */
    struct vx_str body;           /* With LWS_PRE bytes in front. */
    bool hang_up;                 /* The client is told not to ask again. */
    uint64_t later_bytes;         /* Of a body that the caller sends itself. */
};

static bool add_headers(struct lws *wsi, const struct header *header, unsigned char **at,
                        unsigned char *end)
{
    for (; header->name; header++)
        if (lws_add_http_header_by_name(wsi, (const unsigned char *)header->name,
                                        (const unsigned char *)header->value,
                                        (int)strlen(header->value), at, end) != 0)
            return false;
    return true;
}

static bool send_reply(struct lws *wsi, struct reply reply)
{
    static const struct header challenge[] = {{"www-authenticate:", "Bearer"}, {0}},
                               closing[] = {{"connection:", "close"}, {0}};
    unsigned char head[LWS_PRE + REPLY_HEAD_BYTES], *start = head + LWS_PRE, *at = start;
    unsigned char *end = head + sizeof head;
    bool wants_body = reply.body.size && !lws_hdr_total_length(wsi, WSI_TOKEN_HEAD_URI);
    return lws_add_http_common_headers(wsi, status_of(reply.code), reply.type,
                                       reply.body.size + reply.later_bytes, &at, end) == 0 &&
           add_headers(wsi, common_headers, &at, end) &&
           add_headers(wsi, reply.headers, &at, end) &&
           (reply.code != VX_UNAUTHORIZED || add_headers(wsi, challenge, &at, end)) &&
           (!reply.hang_up || add_headers(wsi, closing, &at, end)) &&
           lws_finalize_write_http_header(wsi, start, &at, end) == 0 &&
           (!wants_body || lws_write(wsi, (unsigned char *)reply.body.bytes, reply.body.size,
                                     LWS_WRITE_HTTP_FINAL) >= 0);
}

static bool reply(struct lws *wsi, struct vx_output output, bool hang_up)
{
    const char *type = output.spelling == VX_JSON ? "application/json" : MSGPACK_TYPE;
    return send_reply(wsi, (struct reply){output.code, type, fleeting, output.frame, hang_up, 0});
}

/* The bytes are a user's, and may be a page or a script besides. */
static bool reply_with_image(struct lws *wsi, struct vx_str image, bool hang_up)
{
    static const struct header lasting[] = {
        {"cache-control:", "private, max-age=31536000, immutable"},
        {"content-security-policy:", "default-src 'none'; sandbox"},
        {0}};
    return send_reply(wsi, (struct reply){VX_OK, vx_image_type(image), lasting, image, hang_up, 0});
}

static int finish(struct lws *wsi, bool replied)
{
    return replied && lws_http_transaction_completed(wsi) == 0 ? 0 : -1;
}

/* Answers with JSON that needs no session: `text`, or else `error`. */
static bool reply_at_once(struct lws *wsi, const char *text, const struct vx_error *error)
{
    static const char room[LWS_PRE];
    struct vx_buf body = {0};
    vx_buf_append(&body, room, sizeof room);
    if (text)
        vx_buf_append_str(&body, vx_str(text));
    else
        vx_put_failure(&body, VX_JSON, error);
    vx_connections_of(wsi)->errors[text ? VX_OK : error->code]++;
    bool replied = !body.failed &&
                   reply(wsi,
                         (struct vx_output){.frame = {body.bytes + LWS_PRE, body.size - LWS_PRE},
                                            .spelling = VX_JSON,
                                            .code = text ? VX_OK : error->code},
                         !text);
    vx_buf_free(&body);
    return replied;
}

static bool reply_with_health(struct lws *wsi)
{
    struct vx_error cause;
    enum vx_condition condition = vx_health_judge(&vx_connections_of(wsi)->health, &cause);
    char space[LWS_PRE + 64], *body = space + LWS_PRE;
    int size = snprintf(body, 64, "{\"status\":\"%s\"}", vx_condition_name(condition));
    return reply(wsi, (struct vx_output){{body, (size_t)size}, VX_JSON, .code = cause.code}, false);
}

int vx_http_refuse(struct lws *wsi, const struct vx_error *error)
{
    return reply_at_once(wsi, NULL, error) ? 0 : -1;
}

/* The request lasts until the kernel has all of its reply, so that a drain waits for that. */
static int conclude(struct vx_connection *connection, bool replied)
{
    struct lws *wsi = connection->wsi;
    connection->has_replied = true;
    if (replied && lws_partial_buffered(wsi)) {
        lws_callback_on_writable(wsi);
        return 0;
    }
    vx_connection_close(wsi);
    return finish(wsi, replied);
}

static bool send_file_head(struct vx_connection *connection, struct vx_transfer_output file)
{
    char disposition[128];
    snprintf(disposition, sizeof disposition, "attachment; filename=\"%s\"", file.name);
    const struct header headers[] = {{"cache-control:", "no-store"},
                                     {"content-disposition:", disposition},
                                     {"access-control-expose-headers:", "content-disposition"},
                                     {0}};
    return send_reply(
        connection->wsi,
        (struct reply){.type = file.type, headers, .hang_up = connection->is_unread, file.total});
}

static int send_transfer(struct vx_connection *connection)
{
    struct lws *wsi = connection->wsi;
    struct vx_transfer_output output = vx_transfer_output(connection->transfer);
    if (!output.summary && !output.piece.bytes)
        return 0;
    if (!output.summary && !connection->has_sent_head) {
        connection->has_sent_head = true;
        lws_callback_on_writable(wsi);
        return send_file_head(connection, output) ? 0 : -1;
    }
    bool is_last = output.offset + output.piece.size == output.total;
    lws_set_timeout(wsi, PENDING_TIMEOUT_HTTP_CONTENT, STALLED_DOWNLOAD_SECONDS);
    bool sent = output.summary
                    ? reply_at_once(wsi, output.summary, NULL)
                    : lws_write(wsi, (unsigned char *)output.piece.bytes, output.piece.size,
                                is_last ? LWS_WRITE_HTTP_FINAL : LWS_WRITE_HTTP) >= 0;
    if (sent && !is_last) {
        vx_transfer_advance(connection->transfer);
        return 0;
    }
    return conclude(connection, sent);
}

static bool send_result(const struct vx_connection *connection, struct vx_output output)
{
    struct lws *wsi = connection->wsi;
    if (output.code == VX_OK && connection->is_download)
        return reply_with_image(wsi, output.frame, connection->is_unread);
    if (output.code == VX_OK && connection->is_scrape)
        return send_reply(wsi, (struct reply){VX_OK, METRICS_TYPE, fleeting, output.frame,
                                              connection->is_unread, 0});
    return reply(wsi, output, connection->is_unread);
}

int vx_http_send(struct vx_connection *connection)
{
    if (connection->has_replied)
        return conclude(connection, true);
    struct vx_output output = vx_connection_output(connection);
    if (!output.is_last)
        return connection->transfer ? send_transfer(connection) : 0;
    if (connection->has_sent_head)
        return -1;
    return conclude(connection, output.frame.size && send_result(connection, output));
}

int vx_http_receive(struct vx_connection *connection, struct vx_str piece, bool is_last)
{
    /* For bytes that follow a body, libwebsockets reports its end again, for ever. */
    if (connection->has_body)
        return -1;
    connection->has_body = is_last;
    connection->is_unread = !is_last;
    /* An answer may take any time, but libwebsockets ends its wait only for a body with bytes. */
    if (is_last)
        lws_set_timeout(connection->wsi, NO_PENDING_TIMEOUT, 0);
    if (connection->transfer)
        vx_transfer_receive(connection->transfer, piece, is_last);
    else
        vx_session_receive(connection->session, connection->spelling, piece, is_last);
    if (!vx_session_wants_input(connection->session))
        vx_connection_wake(connection);
    return 0;
}

const char *vx_http_header(struct lws *wsi, enum lws_token_indexes name,
                           char space[VX_HEADER_BYTES])
{
    if (lws_hdr_copy(wsi, space, VX_HEADER_BYTES, name) <= 0)
        space[0] = '\0';
    return space;
}

static bool starts_with(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

static enum vx_code body_size(struct lws *wsi, unsigned limit, unsigned long long *size,
                              struct vx_error *error)
{
    char space[VX_HEADER_BYTES];
    if (lws_hdr_total_length(wsi, WSI_TOKEN_HTTP_TRANSFER_ENCODING))
        return vx_fail(error, VX_INVALID, "a body needs a Content-Length, not a Transfer-Encoding");
    const char *length = vx_http_header(wsi, WSI_TOKEN_HTTP_CONTENT_LENGTH, space);
    if (length[strspn(length, "0123456789")])
        return vx_fail(error, VX_INVALID, "the Content-Length is no number");
    if ((*size = strtoull(length, NULL, 10)) > limit)
        return vx_fail(error, VX_TOO_LARGE, "the body is larger than %u bytes", limit);
    return VX_OK;
}

struct vx_str vx_http_token(struct lws *wsi, char space[VX_HEADER_BYTES])
{
    const char *token = vx_http_header(wsi, WSI_TOKEN_HTTP_AUTHORIZATION, space);
    token = starts_with(token, BEARER) ? token + strlen(BEARER) : "";
    return vx_str(token + strspn(token, " "));
}

static int await_body(struct vx_connection *connection, unsigned limit)
{
    struct lws *wsi = connection->wsi;
    char space[VX_HEADER_BYTES];
    struct vx_error error;
    unsigned long long size = 0;
    bool is_post = lws_hdr_total_length(wsi, WSI_TOKEN_POST_URI);
    bool has_length = lws_hdr_total_length(wsi, WSI_TOKEN_HTTP_CONTENT_LENGTH);
    connection->is_unread = true;
    if (body_size(wsi, limit, &size, &error) != VX_OK) {
        vx_session_end(connection->session, &error);
        vx_transfer_end(connection->transfer);
        connection->transfer = NULL;
    } else if (size == 0 && !(is_post && has_length)) {
        vx_http_receive(connection, (struct vx_str){0}, true);
        /* libwebsockets takes whatever follows a POST or PUT without a length for its body. */
        connection->is_unread = is_post || lws_hdr_total_length(wsi, WSI_TOKEN_PUT_URI);
    } else if (starts_with(vx_http_header(wsi, WSI_TOKEN_HTTP_EXPECT, space), "100-continue")) {
        char go_on[LWS_PRE + 32];
        int length = snprintf(go_on + LWS_PRE, 32, "HTTP/1.1 100 Continue\r\n\r\n");
        return lws_write(wsi, (unsigned char *)go_on + LWS_PRE, (size_t)length, LWS_WRITE_HTTP) < 0;
    }
    return 0;
}

static int start_call(struct lws *wsi, vx_call_starter *start, struct vx_str name,
                      struct vx_str method)
{
    struct vx_connection *connection = vx_connection_open(wsi, name);
    if (!connection)
        return -1;
    char space[VX_HEADER_BYTES];
    connection->spelling =
        starts_with(vx_http_header(wsi, WSI_TOKEN_HTTP_CONTENT_TYPE, space), MSGPACK_TYPE)
            ? VX_MSGPACK
            : VX_JSON;
    start(connection->session, connection->spelling, vx_http_token(wsi, space), method);
    bool is_asset = start == vx_session_call_asset;
    connection->is_scrape = start == vx_session_call_metrics;
    connection->is_download = is_asset && method.bytes;
    if (start == vx_session_call_redeem)
        return await_body(connection, VX_MAX_REDEEMING_BYTES);
    return await_body(connection,
                      is_asset ? VX_MAX_ASSET_BYTES
                               : (unsigned)vx_hub_limits(connection->owner->hub)->message_bytes);
}

static int start_transfer(struct lws *wsi, bool is_import, struct vx_str name)
{
    struct vx_connection *connection = vx_connection_open(wsi, name);
    if (!connection)
        return -1;
    char space[VX_HEADER_BYTES];
    vx_transfer_begin(connection, is_import, name, vx_http_token(wsi, space));
    return await_body(connection, is_import ? VX_MAX_IMPORT_BYTES : 0);
}

/* Takes `start` off the path, if it has that and more. */
static bool skip(struct vx_str *path, const char *start)
{
    size_t size = strlen(start);
    if (path->size <= size || memcmp(path->bytes, start, size) != 0)
        return false;
    *path = (struct vx_str){path->bytes + size, path->size - size};
    return true;
}

int vx_http_start(struct lws *wsi, struct vx_str path)
{
    bool is_get = lws_hdr_total_length(wsi, WSI_TOKEN_GET_URI);
    bool is_post = lws_hdr_total_length(wsi, WSI_TOKEN_POST_URI);
    if (lws_get_opaque_user_data(wsi))
        return -1;
    if (lws_hdr_total_length(wsi, WSI_TOKEN_OPTIONS_URI))
        return finish(wsi, send_reply(wsi, (struct reply){.type = "text/plain",
                                                          .headers = preflight_headers}));
    if (!is_post && vx_str_is(path, "/healthz"))
        return finish(wsi, reply_with_health(wsi));
    if (is_get && vx_str_is(path, VX_METRICS_PATH))
        return start_call(wsi, vx_session_call_metrics, vx_str(""), (struct vx_str){0});
    if (is_get && vx_str_is(path, VX_DOCS_PATH))
        return start_call(wsi, vx_session_call, vx_str(""), (struct vx_str){0});
    struct vx_str rest = path;
    if (is_post && skip(&rest, VX_ADMIN_PATH))
        return start_call(wsi, vx_session_call_admin, vx_str(""), rest);
    if (is_post && vx_str_is(path, INVITES_PATH))
        return start_call(wsi, vx_session_call_redeem, vx_str(""), (struct vx_str){0});
    if (is_post && skip(&rest, INVITES_PATH "/"))
        return start_call(wsi, vx_session_call_redeem, vx_str(""), rest);

    const char *slash = skip(&rest, VX_DOCS_PATH "/") ? memchr(rest.bytes, '/', rest.size) : NULL;
    if (slash) {
        struct vx_str name = {rest.bytes, (size_t)(slash - rest.bytes)};
        rest = (struct vx_str){slash + 1, rest.size - name.size - 1};
        if (is_post)
            return start_call(wsi, vx_session_call, name, rest);
        if (lws_hdr_total_length(wsi, WSI_TOKEN_PUT_URI) && vx_str_is(rest, "assets"))
            return start_call(wsi, vx_session_call_asset, name, (struct vx_str){0});
        if (lws_hdr_total_length(wsi, WSI_TOKEN_PUT_URI) && vx_str_is(rest, "import"))
            return start_transfer(wsi, true, name);
        if (is_get && vx_str_is(rest, "export"))
            return start_transfer(wsi, false, name);
        if (is_get && skip(&rest, "assets/"))
            return start_call(wsi, vx_session_call_asset, name, rest);
    }
    int result = 0;
    if ((is_get || lws_hdr_total_length(wsi, WSI_TOKEN_HEAD_URI)) &&
        vx_web_serve(wsi, path, &result))
        return result;
    struct vx_error error;
    vx_error_set(&error, VX_NOT_FOUND,
                 "there is nothing at \"%.*s\": a request is POST " VX_DOCS_PATH "/NAME/METHOD",
                 VX_QUOTE(path));
    return finish(wsi, reply_at_once(wsi, NULL, &error));
}
