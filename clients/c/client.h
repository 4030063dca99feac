/* A client: a replica, with a socket, a clock and a file for it. */
#pragma once

#include "doc/fields.h"
#include "edits_file.h"
#include "failure.h"
#include "socket.h"
#include "translate.h"

/* The request for which voxsync_call waits. */
struct vxc_call {
    uint64_t number; /* Requests end in their order, and so are counted. */
    char *result;
    struct voxsync_error error;
};

struct voxsync_client {
    struct voxsync_options options; /* Its strings must not be used. */
    struct vx_replica *replica;
    struct vxc_socket socket;
    struct vxc_edits_file edits;
    int64_t save_ms, sync_ms; /* Neither is done before its time. */
    struct libdeflate_decompressor *inflater;

    bool is_calling_back; /* Or about to. */
    bool is_online;
    bool had_news; /* It has called back in this poll. */
    uint64_t peer;
    uint64_t requests_queued, requests_ended;
    struct vxc_call call;
    char group[VX_MAX_NAME_BYTES + 1];
    struct voxsync_error setback; /* Why the last attempt or connection failed. */
    struct voxsync_error failure; /* Once set, the client is of no more use. */

    struct vx_arena arena; /* For the call at hand. */
    struct vx_buf text;    /* For the event at hand. */
};

/* client.c: writes the edits file, and tells on_status if that fails. */
void vxc_save(struct voxsync_client *client);

/* events.c */
void vxc_on_event(void *client, const struct vx_event *event);
void vxc_tell_status(struct voxsync_client *client, enum voxsync_status status, uint64_t revision,
                     const struct voxsync_error *cause);

/* copy.c */
enum voxsync_code vxc_read_area(struct voxsync_area given, struct vx_area *area,
                                struct voxsync_error *error);
bool vxc_inflate(void *client, struct vx_str stream, char *plain, size_t *size);

/* updates.c: calls on_update for all that has changed since the last time. */
void vxc_tell_updates(struct voxsync_client *client);

static inline enum voxsync_code vxc_pass_on(const struct voxsync_error *cause,
                                            struct voxsync_error *error)
{
    if (cause->code != VOXSYNC_OK)
        *error = *cause;
    return cause->code;
}
