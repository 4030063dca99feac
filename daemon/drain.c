#include "daemon/drain.h"

#include "daemon/http.h"

static const struct vx_error stopping = {VX_BUSY, .message = "the server is stopping"};

void vx_drain_begin(struct vx_connections *connections)
{
    connections->health.is_draining = true;
    for (struct vx_connection *each = connections->all; each; each = each->next)
        if (each->is_socket)
            vx_session_wind_down(each->session, &stopping);
}

/* Monitors may go on asking, and the program of a running import or export calls back. */
static bool is_needed(struct vx_connection *connection)
{
    struct lws *wsi = connection->wsi;
    char space[VX_HEADER_BYTES];
    return strcmp(vx_http_header(wsi, WSI_TOKEN_GET_URI, space), VX_METRICS_PATH) == 0 ||
           strcmp(vx_http_header(wsi, WSI_TOKEN_POST_URI, space), VX_ADMIN_PATH "status") == 0 ||
           vx_transfers_use(&connection->owner->transfers, vx_http_token(wsi, space));
}

void vx_drain_screen(struct vx_connection *connection)
{
    if (connection->owner->health.is_draining && !is_needed(connection))
        vx_session_end(connection->session, &stopping);
}

bool vx_drain_is_done(const struct vx_connections *connections)
{
    for (const struct vx_connection *each = connections->all; each; each = each->next)
        if (!each->is_socket || !vx_session_is_settled(each->session))
            return false;
    return true;
}
