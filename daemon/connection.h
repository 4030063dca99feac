/* Joins libwebsockets' connections to the hub's sessions. */
#pragma once

#include <libwebsockets.h>

#include "daemon/address.h"
#include "daemon/health.h"
#include "daemon/lobby.h"
#include "daemon/tls.h"
#include "daemon/transfer.h"
#include "sync/server.h"

#define VX_DOCS_PATH "/v1/docs"

struct vx_connections {
    struct vx_hub *hub;
    struct vx_transfers transfers;
    struct vx_health health;
    struct vx_lobby lobby;
    struct vx_tls tls;
    struct vx_proxies proxies;
    int64_t started_ms;
    uint64_t errors[VX_STOP + 1]; /* That clients were given, by code. */
    struct vx_connection *all, *due;
    bool flushing;
    uint64_t interrupted_ns; /* When the last flush left some that were due, or 0. */
    struct vx_buf space;     /* For the frame that is being sent. */
};

/* A WebSocket, or one request on an HTTP connection. */
struct vx_connection {
    struct vx_connections *owner;
    struct vx_connection *prev, *next, *prev_due, *next_due;
    struct lws *wsi;
    struct vx_session *session;
    char address[INET6_ADDRSTRLEN]; /* The client's. */
    bool is_socket, is_due, is_paused;
    bool is_unread; /* A frame or a body has not all arrived. */
    /* Of a socket: */
    enum lws_close_status close_status; /* Once its last frame is sent. */
    bool is_closing;
    /* Of an HTTP request: */
    enum vx_spelling spelling;
    bool has_body;
    bool is_download, is_scrape;
    struct vx_transfer *transfer; /* Of an import or an export. */
    bool has_sent_head, has_replied;
};

static inline struct vx_connections *vx_connections_of(struct lws *wsi)
{
    return lws_context_user(lws_get_context(wsi));
}

/* Opens a session with the document `name`. NULL if memory ran out. */
struct vx_connection *vx_connection_open(struct lws *wsi, struct vx_str name);

/* Closes the session, if `wsi` has one. */
void vx_connection_close(struct lws *wsi);

/* Has the connection looked at by the next vx_connections_flush. */
void vx_connection_wake(struct vx_connection *connection);

/* Sends what sockets have to send, and pauses or resumes their input. If it leaves some `due`,
 * the loop must not sleep. */
void vx_connections_flush(struct vx_connections *connections);

/* The session's next frame, with the room in front of it that lws_write needs. */
struct vx_output vx_connection_output(struct vx_connection *connection);

/* The callback of the one protocol. */
lws_callback_function vx_on_event;

/* news.c: the host's `hear`. */
void vx_connection_hear(void *context, const struct vx_news *news);

/* socket.c. Those that give an int give what the callback should. */
int vx_socket_confirm(struct lws *wsi, char *upgrade);
int vx_socket_open(struct lws *wsi);
void vx_socket_receive(struct vx_connection *connection, struct vx_str piece);
void vx_socket_send(struct vx_connection *connection);
void vx_socket_close(struct vx_connection *connection);

/* http.c */
int vx_http_start(struct lws *wsi, struct vx_str path);
int vx_http_receive(struct vx_connection *connection, struct vx_str piece, bool is_last);
int vx_http_send(struct vx_connection *connection);
int vx_http_refuse(struct lws *wsi, const struct vx_error *error);
