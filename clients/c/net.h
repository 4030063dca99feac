/* An event loop of libwebsockets for one connection at a time to one endpoint. */
#pragma once

#include <libwebsockets.h>

#include "doc/buf.h"
#include "endpoint.h"

/* Times are milliseconds of vxc_now_ms(). */
#define VXC_NEVER INT64_MAX

/* It must stay where it is from vxc_net_open to vxc_net_close. */
struct vxc_net {
    struct vxc_endpoint endpoint;
    struct lws_context *context;
    struct lws_protocols protocols[2];
    lws_sorted_usec_list_t alarm;
    bool open;                  /* From vxc_net_dial until the connection has ended. */
    struct voxsync_error cause; /* Why it ended. */
    /* Gets the events of libwebsockets, and returns non-zero to hang up. */
    int (*on_event)(struct vxc_net *net, struct lws *wsi, enum lws_callback_reasons reason,
                    void *in, size_t size);
};

int64_t vxc_now_ms(void);

/* The time `timeout_ms` from now; VXC_NEVER for 0. */
int64_t vxc_deadline_ms(uint32_t timeout_ms);

/* Needs `endpoint` and `on_event`. The server has `answer_s` to send its HTTP headers. */
enum voxsync_code vxc_net_open(struct vxc_net *net, unsigned answer_s, struct voxsync_error *error);

/* Also safe on a net that is zeroed or failed to open. */
void vxc_net_close(struct vxc_net *net);

/* Starts an HTTP exchange, or a WebSocket if `http_method` is NULL. */
void vxc_net_dial(struct vxc_net *net, const char *http_method);

/* Handles the events that are due, or else waits for one, at most until `until_ms`. */
void vxc_net_serve(struct vxc_net *net, int64_t until_ms);

/* Notes as the cause of the end that this is no answer of voxsyncd's. */
void vxc_net_blame_status(struct vxc_net *net, unsigned http_status);

/* Reports that the server has said nothing for `timeout_ms`. */
void vxc_net_blame_silence(const struct vxc_net *net, uint32_t timeout_ms,
                           struct voxsync_error *error);

/* Empties `out` but for the room that libwebsockets needs in front of what it sends. */
void vxc_net_begin(struct vx_buf *out);

/* Sends what follows that room, and may garble it. Gives false if the connection is of no use. */
bool vxc_net_send(struct lws *wsi, struct vx_buf *out, enum lws_write_protocol kind);
