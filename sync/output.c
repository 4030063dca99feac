/* Makes a session's next frame: durable revisions, with the outbox's items at their places. */
#include <inttypes.h>
#include <stdio.h>

#include <utlist.h>

#include "doc/pack.h"
#include "doc/terrain.h"
#include "sync/backlog.h"
#include "sync/explore.h"
#include "sync/message.h"
#include "sync/requests.h"

/* A step that adds to the frame gives VX_OK, VX_STOP if the frame is full, VX_WAIT or VX_SLOW if it
 * has nothing yet, or an error. */
struct frame {
    struct vx_session *session;
    struct vx_buf *out;
    size_t start;
    unsigned messages;
    bool is_json;
};

static bool has_room(const struct frame *frame, size_t bytes)
{
    size_t used = frame->out->size - frame->start;
    return used + bytes <= VX_MAX_CONTENT_BYTES || (!frame->messages && used == 0);
}

static void begin_messages(struct frame *frame, unsigned count)
{
    if (frame->is_json && frame->messages && count)
        vx_buf_append(frame->out, ",", 1);
    frame->messages += count;
}

/* Adds the hub's `message`, which is short, and empties it. */
static void add_message(struct frame *frame)
{
    struct vx_buf *message = &frame->session->hub->message;
    begin_messages(frame, 1);
    vx_put_spelled(frame->out, frame->session->spelling, message);
    vx_buf_reset(message);
}

static struct vx_buf *start_message(struct frame *frame, const char *type, size_t more_pairs)
{
    return vx_put_message(&frame->session->hub->message, type, more_pairs);
}

static bool is_settled(const struct vx_session *session, uint64_t batch)
{
    return batch <= session->hub->journal.settled;
}

static const struct vx_view *view_of(const struct vx_session *session, struct vx_segment *segment)
{
    const struct vx_authority *authority = session->authority;
    bool stands = !session->backlog && segment->after >= authority->stream.moved;
    return vx_segment_view(segment, vx_feed_diet(&session->feed), session->spelling,
                           stands ? authority->doc : NULL);
}

/* Writes one `revisions` message that brings the peer to `sent`, with the segments from `first` up
 * to `end`. A peer with a box is spared one that has nothing for it. */
static void put_revisions(struct frame *frame, struct vx_segment *first, struct vx_segment *end)
{
    struct vx_session *session = frame->session;
    struct vx_buf *out = frame->out;
    size_t start = out->size, entries = 0, list = 0;
    begin_messages(frame, 1);
    if (frame->is_json) {
        char head[80];
        snprintf(head, sizeof head, "{\"type\":\"revisions\",\"last\":%" PRIu64 ",\"entries\":[",
                 session->sent);
        vx_buf_append_str(out, vx_str(head));
    } else {
        vx_put_message(out, "revisions", 2);
        vx_put_uint(vx_key(out, "last"), session->sent);
        list = vx_open_array(vx_key(out, "entries"));
    }
    for (struct vx_segment *segment = first; segment != end; segment = segment->next)
        vx_put_view(out, view_of(session, segment), &session->feed.area, session->spelling,
                    &entries);
    if (frame->is_json)
        vx_buf_append(out, "]}", 2);
    else
        vx_close_array(out, list, entries);
    if (first && !entries && session->feed.area.kind == VX_AREA_BOX) {
        out->size = start;
        frame->messages--;
    } else {
        session->told = session->sent;
    }
}

/* Tells a peer with a box of the revisions that it was spared. */
static void catch_up(struct frame *frame)
{
    if (frame->session->told < frame->session->sent)
        put_revisions(frame, NULL, NULL);
}

static void drop_sent_backlog(struct vx_session *session)
{
    struct vx_segment *segment = NULL;
    while ((segment = session->backlog) && segment->last <= session->sent) {
        DL_DELETE(session->backlog, segment);
        vx_segment_free(segment);
    }
}

/* Adds revisions until the peer is at `goal`, or past it if no segment ends there. */
static enum vx_code add_revisions(struct frame *frame, uint64_t goal)
{
    struct vx_session *session = frame->session;
    struct vx_segment *first = session->backlog, *last = NULL;
    if (!first && session->sent >= session->authority->durable_revision)
        return VX_SLOW;
    if (!first && !(first = vx_stream_after(&session->authority->stream, session->sent)))
        return vx_backlog_fetch(session);
    size_t bytes = 0;
    bool is_notable = false;
    for (struct vx_segment *segment = first;
         segment && segment->after < goal && is_settled(session, segment->batch);
         segment = segment->next) {
        const struct vx_view *view = view_of(session, segment);
        if (!view)
            return vx_out_of_memory(&session->error);
        bytes += view->bytes.size + 1;
        if (last ? frame->out->size - frame->start + bytes > VX_MAX_CONTENT_BYTES
                 : !has_room(frame, bytes))
            break;
        last = segment;
        if ((is_notable = segment->is_notable || view->has_moves))
            break;
    }
    if (!last)
        return VX_STOP;
    session->sent = last->last;
    put_revisions(frame, first, last->next);
    enum vx_code code =
        is_notable && session->told == session->sent ? vx_feed_follow(session, last) : VX_OK;
    drop_sent_backlog(session);
    return code;
}

static enum vx_code add_item(struct frame *frame, struct vx_item *item)
{
    struct vx_session *session = frame->session;
    catch_up(frame);
    if (!has_room(frame, item->bytes.size))
        return VX_STOP;
    if (item->kind == VX_ITEM_ACK) {
        struct vx_buf *out = start_message(frame, "ack", item->left_alone ? 3 : 2);
        vx_put_uint(vx_key(out, "seq"), item->seq);
        vx_put_uint(vx_key(out, "revision"), item->revision);
        if (item->left_alone)
            vx_put_uint(vx_key(out, "leftAlone"), item->left_alone);
        add_message(frame);
        vx_outbox_pop(&session->outbox);
        return VX_OK;
    }
    if (!item->made && vx_feed_switch(session))
        add_message(frame);
    if (!item->made)
        return vx_feed_make(session);
    begin_messages(frame, item->messages);
    vx_buf_append_str(frame->out, vx_buf_str(&item->bytes));
    bool synced = false, is_page = item->kind == VX_ITEM_CHUNKS && item->messages;
    VX_TRY(vx_feed_advance(session, &synced));
    if (synced) {
        bool is_clipped = session->feed.area.kind == VX_AREA_BOX &&
                          vx_clips_terrain(session->authority->doc, session->feed.area.box);
        struct vx_buf *out = start_message(frame, "synced", is_clipped ? 2 : 1);
        vx_put_uint(vx_key(out, "revision"), session->sent);
        if (is_clipped)
            vx_put_bool(vx_key(out, "clipped"), true);
        add_message(frame);
        vx_roster_follow(session);
    }
    /* A peer takes in a frame at one go, and one full of chunks would hold up a game for 20 ms. */
    return is_page && !synced ? VX_STOP : VX_OK;
}

static enum vx_code add_next(struct frame *frame)
{
    struct vx_session *session = frame->session;
    struct vx_item *item = session->outbox.items;
    if (session->busy[VX_OUTPUT] || (!item && (session->ended || !session->peer)))
        return VX_SLOW;
    if (!item && session->feed.explores && session->sent >= session->authority->durable_revision) {
        VX_TRY(vx_explore(session));
        item = session->outbox.items;
    }
    if (!item || session->sent < item->revision)
        return add_revisions(frame, item ? item->revision : UINT64_MAX);
    return is_settled(session, item->batch) ? add_item(frame, item) : VX_SLOW;
}

bool vx_session_is_settled(const struct vx_session *session)
{
    return session->ended && is_settled(session, session->farewell_batch);
}

static void add_farewell(struct frame *frame)
{
    const struct vx_error *error = &frame->session->farewell;
    struct vx_buf *out = start_message(frame, "error", VX_ERROR_PAIRS + 1);
    vx_put_error_pairs(out, error);
    vx_put_bool(vx_key(out, "retry"), !vx_is_refusal(error->code));
    add_message(frame);
}

static void add_pulse(struct frame *frame)
{
    struct vx_pulse *pulse = &frame->session->pulse;
    if (pulse->owes_revision)
        catch_up(frame);
    if (pulse->owes_alive && !frame->messages) {
        start_message(frame, "alive", 0);
        add_message(frame);
    }
    pulse->owes_alive = pulse->owes_revision = false;
    pulse->spoke |= frame->messages > 0;
}

static struct vx_str fill_frame(struct vx_session *session, struct vx_buf *out)
{
    struct frame frame = {session, out, .is_json = session->spelling == VX_JSON};
    size_t mark = out->size;
    if (frame.is_json)
        vx_buf_append(out, "[", 1);
    else
        vx_open_array(out);
    frame.start = out->size;

    enum vx_code code = VX_OK;
    while (code == VX_OK)
        code = add_next(&frame);
    if (code == VX_STOP) {
        vx_session_wake(session);
    } else if (code == VX_WAIT) {
        vx_session_wait(session);
    } else if (code != VX_SLOW) {
        vx_session_abort(session, &session->error);
    }
    size_t used = out->size - frame.start;
    frame.messages =
        vx_roster_put(session, out, used < VX_MAX_CONTENT_BYTES ? VX_MAX_CONTENT_BYTES - used : 0,
                      frame.messages);
    if (!session->ended)
        add_pulse(&frame);
    if (code != VX_STOP && !session->outbox.items && vx_session_is_settled(session)) {
        if (has_room(&frame, 2 * (size_t)VX_MESSAGE_SIZE)) {
            add_farewell(&frame);
            session->said_farewell = true;
        } else {
            vx_session_wake(session);
        }
    }

    if (frame.messages > 1 && frame.is_json)
        vx_buf_append(out, "]", 1);
    else if (frame.messages > 1)
        vx_close_array(out, mark, frame.messages);
    else
        mark = frame.start;
    return out->failed ? (struct vx_str){0} : (struct vx_str){out->bytes + mark, out->size - mark};
}

static struct vx_str answer_call(struct vx_session *session, struct vx_buf *out)
{
    if (!vx_session_is_settled(session))
        return (struct vx_str){0};
    size_t start = out->size;
    session->said_farewell = true;
    if (session->farewell.code == VX_OK)
        vx_buf_append_str(out, vx_buf_str(&session->outbox.items->bytes));
    else
        vx_put_failure(out, session->spelling, &session->farewell);
    return out->failed ? (struct vx_str){0}
                       : (struct vx_str){out->bytes + start, out->size - start};
}

struct vx_output vx_session_output(struct vx_session *session, struct vx_buf *space)
{
    struct vx_output output = {.spelling = session->spelling};
    session->woken = false;
    if (session->said_farewell)
        return output;
    vx_session_refill(session);

    output.frame = (session->is_call ? answer_call : fill_frame)(session, space);
    output.is_last = session->said_farewell || space->failed;
    output.code = space->failed ? VX_BUSY : session->farewell.code;
    vx_session_pump(session);
    return output;
}
