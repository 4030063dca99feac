#include "daemon/lobby.h"

#include <sys/resource.h>

#include <uthash.h>

#include "daemon/connection.h"
#include "daemon/log.h"

enum {
    MAX_DESCRIPTORS = 1 << 17,
    OWN_DESCRIPTORS = 256, /* For files, children, and connections that are being closed. */
    STRANGERS = 256,       /* There is room for these beside all who have shown a token. */
};

struct vx_visitor {
    struct lws *wsi;
    UT_hash_handle hh;
};

void vx_lobby_open(struct vx_lobby *lobby, struct vx_limits *limits)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max < MAX_DESCRIPTORS ? limit.rlim_max : MAX_DESCRIPTORS;
    setrlimit(RLIMIT_NOFILE, &limit);
    int64_t descriptors = (int64_t)limit.rlim_cur;
    int64_t room = descriptors - OWN_DESCRIPTORS - STRANGERS;
    room = room > descriptors / 4 ? room : descriptors / 4;
    if (limits->connections > room) {
        limits->connections = room;
        vx_log(VX_LOG_WARN, "few-descriptors", VX_LOG_NUMBER("connections", room),
               VX_LOG_TEXT("message", "the limit on open files allows no more connections"));
    }
    lobby->capacity = (size_t)(limits->connections + (room < STRANGERS ? room : STRANGERS));
}

static bool add(struct vx_lobby *lobby, struct lws *wsi)
{
    struct vx_visitor *visitor = calloc(1, sizeof *visitor);
    if (!visitor)
        return false;
    visitor->wsi = wsi;
    HASH_ADD_PTR(lobby->visitors, wsi, visitor);
    if (visitor->hh.tbl)
        return true;
    free(visitor);
    return false;
}

static void turn_away(struct lws *wsi)
{
    lws_set_timeout(wsi, PENDING_TIMEOUT_KILLED_BY_PARENT, LWS_TO_KILL_SYNC);
}

void vx_lobby_enter(struct vx_lobby *lobby, struct lws *wsi)
{
    if (!add(lobby, wsi))
        turn_away(wsi);
    /* The newcomer has shown no token, so this ends. Those who have go to the back. */
    while (HASH_COUNT(lobby->visitors) > lobby->capacity) {
        struct lws *oldest = lobby->visitors->wsi;
        const struct vx_connection *connection = lws_get_opaque_user_data(oldest);
        vx_lobby_leave(lobby, oldest);
        if (!connection || !vx_session_is_known(connection->session) || !add(lobby, oldest))
            turn_away(oldest);
    }
}

void vx_lobby_leave(struct vx_lobby *lobby, struct lws *wsi)
{
    struct vx_visitor *visitor = NULL;
    HASH_FIND_PTR(lobby->visitors, &wsi, visitor);
    if (visitor)
        HASH_DEL(lobby->visitors, visitor);
    free(visitor);
}
