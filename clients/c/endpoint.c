#include "endpoint.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <strings.h>

#include <libwebsockets.h>

#include "failure.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-"

enum {
    MAX_NAME_BYTES = 64
};

/* Whether `text` is one word of `characters` that fits in `room` bytes with its NUL. What goes into
 * an HTTP header must not be able to end it. */
static bool is_word(const char *text, const char *characters, size_t room)
{
    size_t size = text ? strspn(text, characters) : 0;
    return size > 0 && size < room && text[size] == '\0';
}

static bool parse_url(struct vxc_endpoint *endpoint, const char *url)
{
    char pieces[VXC_MAX_URL_BYTES];
    const char *scheme, *host, *prefix;
    if (!is_word(url, NAME_CHARACTERS ":/[]%~", sizeof pieces))
        return false;
    snprintf(pieces, sizeof pieces, "%s", url);
    if (lws_parse_uri(pieces, &scheme, &host, &endpoint->port, &prefix) != 0)
        return false;
    endpoint->secure = strcmp(scheme, "https") == 0 || strcmp(scheme, "wss") == 0;
    bool plain = strcmp(scheme, "http") == 0 || strcmp(scheme, "ws") == 0;
    if (!(plain || endpoint->secure) || !*host || endpoint->port < 1 || endpoint->port > UINT16_MAX)
        return false;

    snprintf(endpoint->host, sizeof endpoint->host, "%s", host);
    snprintf(endpoint->authority, sizeof endpoint->authority,
             strchr(host, ':') ? "[%s]:%d" : "%s:%d", host, endpoint->port);
    prefix += strspn(prefix, "/");
    bool needs_slash = *prefix && prefix[strlen(prefix) - 1] != '/';
    snprintf(endpoint->path, sizeof endpoint->path, "/%s%sv1/docs", prefix, needs_slash ? "/" : "");
    return true;
}

enum voxsync_code vxc_check_token(const char *token, struct voxsync_error *error)
{
    return is_word(token, NAME_CHARACTERS "~+/=", VXC_MAX_TOKEN_BYTES)
               ? VOXSYNC_OK
               : vxc_fail(error, VOXSYNC_MISUSE,
                          "bad token: expected 1 to %d of A-Za-z0-9._-~+/= and no white space",
                          VXC_MAX_TOKEN_BYTES - 1);
}

static enum voxsync_code take_url(struct vxc_endpoint *endpoint,
                                  const struct voxsync_server *server, struct voxsync_error *error)
{
    *endpoint = (struct vxc_endpoint){0};
    if (!parse_url(endpoint, server->url))
        return vxc_fail(error, VOXSYNC_MISUSE,
                        "bad URL \"%.200s\": expected http[s]://HOST[:PORT][/PREFIX]",
                        server->url ? server->url : "");
    return VOXSYNC_OK;
}

enum voxsync_code vxc_endpoint_init_health(struct vxc_endpoint *endpoint,
                                           const struct voxsync_server *server,
                                           struct voxsync_error *error)
{
    VXC_TRY(take_url(endpoint, server, error));
    memcpy(endpoint->path + strlen(endpoint->path) - strlen("v1/docs"), "healthz",
           sizeof "healthz");
    return VOXSYNC_OK;
}

enum voxsync_code vxc_endpoint_init(struct vxc_endpoint *endpoint,
                                    const struct voxsync_server *server,
                                    struct voxsync_error *error)
{
    VXC_TRY(take_url(endpoint, server, error));
    VXC_TRY(vxc_check_token(server->token, error));
    snprintf(endpoint->token, sizeof endpoint->token, "%s", server->token);
    return VOXSYNC_OK;
}

void vxc_endpoint_to_admin(struct vxc_endpoint *endpoint)
{
    memcpy(strrchr(endpoint->path, '/'), "/admin", sizeof "/admin");
}

enum voxsync_code vxc_endpoint_descend(struct vxc_endpoint *endpoint, const char *what,
                                       const char *name, struct voxsync_error *error)
{
    if (!is_word(name, NAME_CHARACTERS, MAX_NAME_BYTES + 1) || name[0] == '.')
        return vxc_fail(error, VOXSYNC_MISUSE,
                        "bad %s name \"%.200s\": expected 1 to %d of A-Za-z0-9._- with no dot "
                        "at the start",
                        what, name ? name : "", MAX_NAME_BYTES);
    size_t used = strlen(endpoint->path);
    snprintf(endpoint->path + used, sizeof endpoint->path - used, "/%s", name);
    return VOXSYNC_OK;
}

bool vxc_endpoint_is_local(const struct vxc_endpoint *endpoint)
{
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, endpoint->host, &v4) == 1)
        return v4.s_addr == INADDR_ANY || ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    if (inet_pton(AF_INET6, endpoint->host, &v6) == 1)
        return IN6_IS_ADDR_UNSPECIFIED(&v6) || IN6_IS_ADDR_LOOPBACK(&v6);
    return strcasecmp(endpoint->host, "localhost") == 0;
}

bool voxsync_is_remote(const struct voxsync_server *server)
{
    struct vxc_endpoint endpoint = {0};
    return parse_url(&endpoint, server->url) && !vxc_endpoint_is_local(&endpoint);
}
