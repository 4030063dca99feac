#include "daemon/address.h"

#include <arpa/inet.h>

#include "daemon/setting.h"

enum {
    V6_BITS = 128,
    V4_BITS = 32,
    V4_OFFSET = 12,
    HEADER_BYTES = 32 << 10,
};

static struct in6_addr mapped(struct in_addr v4)
{
    struct in6_addr address = {.s6_addr = {[V4_OFFSET - 2] = 0xff, 0xff}};
    memcpy(address.s6_addr + V4_OFFSET, &v4, sizeof v4);
    return address;
}

/* Gives the bits of its kind of address, or 0 if it is none. */
static unsigned parse(struct vx_str word, struct in6_addr *address)
{
    char text[INET6_ADDRSTRLEN];
    struct in_addr v4;
    word = vx_str_trimmed(word);
    if ((size_t)snprintf(text, sizeof text, "%.*s", (int)word.size, word.bytes) >= sizeof text)
        return 0;
    if (inet_pton(AF_INET, text, &v4) != 1)
        return inet_pton(AF_INET6, text, address) == 1 ? V6_BITS : 0;
    *address = mapped(v4);
    return V4_BITS;
}

static bool parse_network(struct vx_str word, struct vx_network *network)
{
    const char *slash = memchr(word.bytes, '/', word.size), *end = word.bytes + word.size;
    unsigned most = parse((struct vx_str){word.bytes, (size_t)((slash ? slash : end) - word.bytes)},
                          &network->address);
    char *stop = NULL;
    unsigned long bits = slash ? strtoul(slash + 1, &stop, 10) : most;
    network->bits = V6_BITS - most + (unsigned)bits;
    return most && bits <= most && (!slash || (stop == end && stop > slash + 1));
}

enum vx_code vx_proxies_read(struct vx_proxies *proxies, const char *list, struct vx_error *error)
{
    for (proxies->count = 0; list && *list; list += *list == ',') {
        struct vx_str word = {list, strcspn(list, ",")};
        if (proxies->count == VX_MAX_PROXIES ||
            !parse_network(vx_str_trimmed(word), &proxies->networks[proxies->count++]))
            return vx_fail(error, VX_INVALID,
                           "--trusted-proxies: expected up to %d of ADDRESS or ADDRESS/BITS, with "
                           "commas between, not \"%.*s\"",
                           VX_MAX_PROXIES, VX_QUOTE(word));
        list += word.size;
    }
    return VX_OK;
}

static bool is_trusted(const struct vx_proxies *proxies, const struct in6_addr *address)
{
    for (size_t i = 0; i < proxies->count; i++) {
        const uint8_t *ours = proxies->networks[i].address.s6_addr, *theirs = address->s6_addr;
        unsigned whole = proxies->networks[i].bits / 8, rest = proxies->networks[i].bits % 8;
        if (memcmp(ours, theirs, whole) == 0 &&
            (!rest || (ours[whole] ^ theirs[whole]) >> (8 - rest) == 0))
            return true;
    }
    return false;
}

/* Each proxy appends whom it heard from. What lies before the last stranger is anybody's word. */
static void follow_proxies(const struct vx_proxies *proxies, struct lws *wsi,
                           struct in6_addr *address)
{
    char header[HEADER_BYTES];
    int size = lws_hdr_copy(wsi, header, sizeof header, WSI_TOKEN_X_FORWARDED_FOR);
    while (size > 0 && is_trusted(proxies, address)) {
        const char *comma = memrchr(header, ',', (size_t)size), *start = comma ? comma + 1 : header;
        struct in6_addr before;
        if (!parse((struct vx_str){start, (size_t)(header + size - start)}, &before))
            return;
        *address = before;
        size = (int)(start - header) - 1;
    }
}

void vx_client_address(const struct vx_proxies *proxies, struct lws *wsi,
                       char text[INET6_ADDRSTRLEN])
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } peer = {.v6 = {0}};
    text[0] = '\0';
    if (getpeername(lws_get_socket_fd(wsi), &peer.any, &(socklen_t){sizeof peer}) != 0)
        return;
    struct in6_addr address =
        peer.any.sa_family == AF_INET ? mapped(peer.v4.sin_addr) : peer.v6.sin6_addr;
    if (proxies->count)
        follow_proxies(proxies, wsi, &address);
    if (IN6_IS_ADDR_V4MAPPED(&address))
        inet_ntop(AF_INET, address.s6_addr + V4_OFFSET, text, INET6_ADDRSTRLEN);
    else
        inet_ntop(AF_INET6, &address, text, INET6_ADDRSTRLEN);
}
