#include "daemon/listener.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

#include "daemon/connection.h"

enum {
    ACCEPTS_PER_TURN = 64,
    /* The kernel ends a connection that takes no byte for this long. HTTP has no pings, so a reply
     * that is never read would keep its memory for ever. */
    STALL_MS = 90000,
};

/* Closes the socket if it fails. */
static void adopt(const struct vx_listener *listener, int socket)
{
    lws_adoption_type type =
        LWS_ADOPT_SOCKET | LWS_ADOPT_HTTP | (listener->handshake_seconds ? LWS_ADOPT_ALLOW_SSL : 0);
    struct lws *wsi = lws_adopt_descriptor_vhost(
        listener->vhost, type, (lws_sock_file_fd_type){.sockfd = socket}, NULL, NULL);
    if (!wsi)
        return;
    if (listener->handshake_seconds)
        lws_set_timeout(wsi, PENDING_TIMEOUT_SSL_ACCEPT, listener->handshake_seconds);
    vx_lobby_enter(&vx_connections_of(wsi)->lobby, wsi);
}

static void accept_some(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    struct vx_listener *listener = poll->data;
    for (unsigned i = 0; i < ACCEPTS_PER_TURN; i++) {
        int socket = accept4(listener->socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket < 0) {
            if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM)
                uv_poll_stop(poll);
            return;
        }
        adopt(listener, socket);
    }
}

enum vx_code vx_listener_check(const char *address, struct vx_error *error)
{
    const char *colon = strrchr(address, ':');
    const char *port = colon ? colon + 1 : "";
    size_t digits = strspn(port, "0123456789");
    if (colon == address || digits == 0 || port[digits] || strtoul(port, NULL, 10) > UINT16_MAX)
        return vx_fail(error, VX_INVALID, "--listen: expected HOST:PORT, not \"%s\"", address);
    return VX_OK;
}

static enum vx_code resolve(const char *address, struct addrinfo **found, struct vx_error *error)
{
    const char *colon = strrchr(address, ':');
    bool bracketed = address[0] == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * bracketed,
             address + bracketed);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int status = getaddrinfo(host, colon + 1, &hints, found);
    return status ? vx_fail(error, VX_NOT_FOUND, "cannot listen on %s: %s", address,
                            gai_strerror(status))
                  : VX_OK;
}

/* Gives -1, with errno, if it fails. Accepted sockets inherit the TCP options. */
static int listen_on(const struct addrinfo *place)
{
    int on = 1, stall_ms = STALL_MS;
    int opened = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (opened < 0 ||
        (setsockopt(opened, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
         setsockopt(opened, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
         setsockopt(opened, IPPROTO_TCP, TCP_USER_TIMEOUT, &stall_ms, sizeof stall_ms) == 0 &&
         bind(opened, place->ai_addr, place->ai_addrlen) == 0 && listen(opened, SOMAXCONN) == 0))
        return opened;
    int cause = errno;
    close(opened);
    errno = cause;
    return -1;
}

static void spell_url(char url[VX_URL_BYTES], const char *scheme, const char *host,
                      const char *port)
{
    bool is_v6 = strchr(host, ':');
    snprintf(url, VX_URL_BYTES, "%s://%s%s%s:%s", scheme, is_v6 ? "[" : "", host, is_v6 ? "]" : "",
             port);
}

static void note_urls(struct vx_listener *listener)
{
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char host[NI_MAXHOST] = "", port[8] = "";
    getsockname(listener->socket, (struct sockaddr *)&bound, &size);
    getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    const char *scheme = listener->handshake_seconds ? "https" : "http";
    listener->is_loopback = strncmp(host, "127.", 4) == 0 || strcmp(host, "::1") == 0;
    spell_url(listener->url, scheme, host, port);
    spell_url(listener->local_url, scheme,
              strcmp(host, "0.0.0.0") == 0 ? "127.0.0.1"
              : strcmp(host, "::") == 0    ? "::1"
                                           : host,
              port);
}

enum vx_code vx_listener_open(struct vx_listener *listener, const char *address, uv_loop_t *loop,
                              struct lws_vhost *vhost, struct vx_error *error)
{
    struct addrinfo *found = NULL;
    VX_TRY(resolve(address, &found, error));
    listener->socket = listen_on(found);
    int status =
        listener->socket < 0 ? -errno : uv_poll_init(loop, &listener->poll, listener->socket);
    freeaddrinfo(found);
    if (status != 0)
        return vx_fail(error, VX_BUSY, "cannot listen on %s: %s", address, uv_strerror(status));
    listener->poll.data = listener;
    listener->vhost = vhost;
    note_urls(listener);
    vx_listener_resume(listener);
    return VX_OK;
}

void vx_listener_resume(struct vx_listener *listener)
{
    if (listener->vhost && !uv_is_active((uv_handle_t *)&listener->poll))
        uv_poll_start(&listener->poll, UV_READABLE, accept_some);
}

void vx_listener_close(struct vx_listener *listener)
{
    if (!listener->vhost)
        return;
    listener->vhost = NULL;
    uv_close((uv_handle_t *)&listener->poll, NULL);
    close(listener->socket);
}
