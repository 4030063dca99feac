/* Makes the frames for the server. */
#include "doc/pack.h"
#include "sync/message.h"
#include "sync/replica/core.h"

static void put_hello(struct vx_replica *replica, struct vx_buf *out)
{
    struct vx_line *line = &replica->line;
    bool resumes = replica->epoch.size && (!replica->options.mirrors || replica->mirror.is_whole);
    if (replica->options.mirrors)
        line->asked_area = resumes ? replica->mirror.area : replica->options.area;
    else
        line->asked_area.kind = resumes && vx_only_follows(replica) ? VX_AREA_ALL : VX_AREA_NONE;
    line->served_area = line->asked_area;
    line->owes_presence = replica->presence.size > 0;
    line->phase = VX_JOINING;

    vx_put_message(out, "hello", resumes ? 5 : 4);
    vx_put_str(vx_key(out, "token"), vx_buf_str(&replica->token));
    vx_put_str(vx_key(out, "clientId"), vx_name_str(&replica->owner.client_id));
    vx_put_bool(vx_key(out, "effects"), replica->options.wants_effects);
    vx_put_area(vx_key(out, "area"), &line->asked_area);
    if (resumes) {
        vx_put_map(vx_key(out, "resume"), 2);
        vx_put_str(vx_key(out, "epoch"), vx_name_str(&replica->epoch));
        vx_put_uint(vx_key(out, "revision"), replica->revision);
    }
}

static bool owes_area(const struct vx_replica *replica)
{
    return replica->options.mirrors &&
           !vx_area_equal(&replica->options.area, &replica->line.asked_area);
}

bool vx_replica_can_send(const struct vx_replica *replica)
{
    const struct vx_line *line = &replica->line;
    return line->phase == VX_GREETING ||
           (line->phase == VX_JOINED &&
            (line->owes_token || line->owes_presence || line->owes_check || owes_area(replica) ||
             vx_queue_can_send(&replica->queue)));
}

void vx_replica_put_frame(struct vx_replica *replica, struct vx_buf *out)
{
    struct vx_line *line = &replica->line;
    if (line->phase == VX_GREETING) {
        put_hello(replica, out);
        return;
    }
    /* A presence from before the welcome may be past its limits. */
    struct vx_error ignored;
    line->owes_presence =
        line->owes_presence && replica->presence.size <= replica->queue.max_presence_bytes &&
        !vx_queue_is_too_deep(&replica->queue, vx_buf_str(&replica->presence), &ignored);
    size_t mark = vx_open_array(out);
    size_t count = (size_t)line->owes_token + line->owes_presence + line->owes_check;
    if (line->owes_token)
        vx_put_str(vx_key(vx_put_message(out, "token", 1), "token"), vx_buf_str(&replica->token));
    if (line->owes_presence)
        vx_buf_append_str(vx_key(vx_put_message(out, "presence", 1), "state"),
                          vx_buf_str(&replica->presence));
    if (line->owes_check)
        vx_put_message(out, "check", 0);
    line->owes_token = line->owes_presence = line->owes_check = false;
    if (owes_area(replica)) {
        line->asked_area = replica->options.area;
        vx_put_area(vx_key(vx_put_message(out, "area", 1), "area"), &line->asked_area);
        count++;
    }
    vx_queue_put(&replica->queue, out, mark, &count);
    vx_close_array(out, mark, count);
}
