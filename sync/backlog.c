#include "sync/backlog.h"

#include <utlist.h>

#include "sync/replay.h"
#include "sync/task.h"

enum {
    FETCHED_BYTES = 512 << 10
};

struct fetch {
    struct vx_task task;
    uint64_t after, last;
    enum vx_diet diet;
    enum vx_spelling spelling;
    struct vx_segment *segments;
    size_t bytes;
};

static enum vx_code add_row(void *context, const struct vx_log_row *row)
{
    struct fetch *fetch = context;
    struct vx_segment *segment = NULL;
    VX_TRY(vx_segment_new(row, fetch->after, &segment, &fetch->task.error));
    DL_APPEND(fetch->segments, segment);
    vx_segment_view(segment, fetch->diet, fetch->spelling, NULL); /* Spares the loop the work. */
    fetch->after = row->last;
    fetch->bytes += sizeof *segment + row->entries.size;
    return fetch->bytes < FETCHED_BYTES ? VX_OK : VX_STOP;
}

static enum vx_code read_log(struct vx_task *task)
{
    struct fetch *fetch = (struct fetch *)task;
    enum vx_code code = vx_read_revisions(task->authority->stored, fetch->after, fetch->last,
                                          add_row, fetch, &task->error);
    /* The peer gets a fresh state when it comes back. */
    return code == VX_NOT_FOUND ? (task->error.code = VX_BUSY) : code;
}

static enum vx_code fetched(struct vx_task *task)
{
    struct fetch *fetch = (struct fetch *)task;
    if (task->code == VX_OK && task->session->authority)
        task->session->backlog = fetch->segments;
    else
        vx_segments_free(&fetch->segments);
    return task->code;
}

enum vx_code vx_backlog_fetch(struct vx_session *session)
{
    struct fetch *fetch = NULL;
    VX_TRY(vx_await_worker(session));
    VX_TRY(vx_session_task(session, VX_OUTPUT, sizeof *fetch, read_log, fetched, &fetch));
    fetch->after = session->sent;
    fetch->last = session->authority->durable_revision;
    fetch->diet = vx_feed_diet(&session->feed);
    fetch->spelling = session->spelling;
    return vx_task_start(&fetch->task);
}
