#include "witness.h"

#include "support/check.h"
#include "support/chunks.h"

enum {
    CHECK_MS = 1000,
    LONGEST_BACKOFF_MS = 40000,
};

static void notify(void *context, const struct vx_event *event)
{
    struct witness *witness = context;
    if (event->kind == VX_EVENT_DIAL)
        witness->number = event->connection;
    if (event->kind == VX_EVENT_HANG_UP)
        witness->number = 0;
    if (event->cause)
        require(event->kind != VX_EVENT_DIVERGED && event->cause->blame != VX_BLAME_PROTOCOL, "%s",
                event->cause->error.message);
}

void witness_start(struct witness *witness, struct vx_area area, struct vx_buf *heard)
{
    *witness = (struct witness){.heard = heard};
    witness->replica = vx_replica_new(&(struct vx_replica_options){.document = vx_str(desk.doc),
                                                                   .token = vx_str("witness"),
                                                                   .mirrors = true,
                                                                   .area = area,
                                                                   .check_ms = CHECK_MS,
                                                                   .inflate = inflate_chunk,
                                                                   .notify = notify,
                                                                   .context = witness});
}

void witness_hang_up(struct witness *witness)
{
    static const struct vx_cause cause = {VX_BLAME_NETWORK, {VX_BUSY, .message = "hung up"}};
    if (!witness->connection.session)
        return;
    vx_session_close(witness->connection.session);
    witness->connection = (struct connection){0};
    if (witness->number == witness->connected)
        witness->number = 0;
    vx_replica_closed(witness->replica, witness->connected, &cause);
}

void witness_free(struct witness *witness)
{
    witness_hang_up(witness);
    vx_replica_free(witness->replica);
}

static bool pass_frames(struct witness *witness, struct vx_buf *frame)
{
    vx_replica_tick(witness->replica, witness->now_ms);
    if (witness->number != witness->connected)
        witness_hang_up(witness);
    if (witness->number && !witness->connection.session) {
        witness->connection.session =
            vx_session_open(desk.hub, vx_str(desk.doc), &witness->connection);
        vx_replica_opened(witness->replica, witness->connected = witness->number);
    }
    struct vx_session *session = witness->connection.session;
    if (session && vx_replica_can_send(witness->replica)) {
        vx_replica_put_frame(witness->replica, frame);
        vx_session_receive(session, VX_MSGPACK, vx_buf_str(frame), true);
        return true;
    }
    host_drain(&desk.host, desk.hub);
    if (!session || !witness->connection.woken)
        return false;
    witness->connection.woken = false;
    struct vx_output output = vx_session_output(session, frame);
    if (output.frame.size)
        vx_replica_take_frame(witness->replica, witness->connected, output.frame);
    if (witness->heard)
        vx_buf_append_str(witness->heard, output.frame);
    if (output.is_last)
        witness_hang_up(witness);
    return true;
}

bool witness_exchange(struct witness *witness)
{
    struct vx_buf frame = {0};
    bool was_busy = false;
    for (; pass_frames(witness, &frame); frame.size = 0)
        was_busy = true;
    vx_buf_free(&frame);
    return was_busy;
}

bool witness_check(struct witness *witness)
{
    witness_exchange(witness);
    if (!witness->connection.session) {
        witness->now_ms += LONGEST_BACKOFF_MS;
        witness_exchange(witness);
    }
    witness->now_ms += CHECK_MS + 1;
    witness_exchange(witness);
    struct vx_progress progress = vx_replica_progress(witness->replica);
    require(progress.status == VX_STOPPED || progress.is_synced, "the witness is stuck");
    return progress.status != VX_STOPPED;
}
