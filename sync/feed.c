#include "sync/feed.h"

#include "doc/announce.h"
#include "sync/entry.h"
#include "sync/pages.h"
#include "sync/task.h"

enum vx_code vx_get_area(const struct vx_value *message, enum vx_area *area, struct vx_error *error)
{
    static const char *const names[] = {[VX_AREA_ALL] = "all", [VX_AREA_NONE] = "none", NULL};
    unsigned choice = VX_AREA_ALL;
    VX_TRY(vx_get_choice(message, "area", names, &choice, error));
    *area = (enum vx_area)choice;
    return VX_OK;
}

/* The item shows the document as it is now, so revisions must be able to pause at this one. */
static enum vx_code queue(struct vx_session *session, enum vx_item_kind kind)
{
    struct vx_item *item = NULL;
    vx_stream_cut(session->authority);
    VX_TRY(vx_outbox_add(session, kind, &item));
    item->doc = vx_doc_retain(session->authority->doc);
    return VX_OK;
}

static enum vx_code queue_chunks(struct vx_session *session)
{
    VX_TRY(vx_buf_check(&session->feed.wanted, &session->error));
    if (session->feed.queued || session->ended)
        return VX_OK;
    session->feed.queued = true;
    session->feed.generation = session->authority->upkeep.generation;
    return queue(session, VX_ITEM_CHUNKS);
}

static enum vx_code set_area(struct vx_session *session, enum vx_area area, bool lacks_chunks)
{
    session->feed.area = area;
    if (area == VX_AREA_NONE)
        session->feed.wanted.size = 0;
    else if (lacks_chunks)
        vx_want(&session->feed.wanted, VX_EVERY_LAYER, vx_all_keys());
    return queue_chunks(session);
}

enum vx_code vx_feed_start(struct vx_session *session, enum vx_area area, bool with_state)
{
    session->feed.lacks_state = false;
    session->feed.state = (struct vx_describing){0};
    if (with_state && !session->ended)
        VX_TRY(queue(session, VX_ITEM_STATE));
    return set_area(session, area, with_state);
}

enum vx_code vx_on_area(struct vx_session *session, const struct vx_value *message)
{
    enum vx_area area = VX_AREA_ALL;
    VX_TRY(vx_get_area(message, &area, &session->error));
    /* One change at a time, so that each gets its own `synced`. */
    if (session->feed.queued && (area != VX_AREA_NONE || session->feed.area == VX_AREA_NONE))
        return VX_WAIT;
    return set_area(session, area, session->feed.area == VX_AREA_NONE);
}

/* Says whether the peer now awaits something. */
static bool follow_commands(struct vx_feed *feed, const struct vx_value *commands, size_t count)
{
    bool awaits = false;
    for (const struct vx_value *command = commands; command < commands + count; command++) {
        const struct vx_value *effects = vx_field(command, "effects");
        struct vx_wanted stale;
        if (effects) {
            awaits |= follow_commands(feed, effects->items, effects->size);
        } else if (vx_field_is(command, "action", "reset")) {
            awaits = feed->lacks_state = true;
        } else if (vx_field_is(command, "action", "cloned") && feed->wanted.size &&
                   vx_feed_diet(feed) == VX_AS_APPLIED) {
            /* The peer clones what it has, which may lack chunks and have others that are gone. */
            const struct vx_value *handle = vx_field(vx_field(command, "metadata"), "handle");
            vx_want(&feed->wanted, (uint32_t)handle->integer, vx_all_keys());
            awaits = true;
        } else if (feed->area != VX_AREA_NONE &&
                   vx_read_stale(command, &stale.handle, &stale.keys)) {
            vx_want(&feed->wanted, stale.handle, stale.keys);
            awaits = true;
        }
    }
    return awaits;
}

static enum vx_code follow(struct vx_session *session, const struct vx_segment *segment,
                           struct vx_arena *arena)
{
    struct vx_feed *feed = &session->feed;
    struct vx_str entries = vx_segment_entries(segment), effects = vx_buf_str(&segment->effects);
    struct vx_entry entry;
    VX_TRY(vx_read_entry(&entries, arena, &entry, &session->error));
    bool awaits = follow_commands(feed, entry.commands, entry.command_count);
    while (feed->wants_effects && effects.size) {
        struct vx_value numbered;
        VX_TRY(vx_value_next(&effects, arena, &numbered, &session->error));
        awaits |= follow_commands(feed, numbered.items[1].items, numbered.items[1].size);
    }
    return awaits ? queue_chunks(session) : VX_OK;
}

enum vx_code vx_feed_follow(struct vx_session *session, const struct vx_segment *segment)
{
    struct vx_arena arena = {0};
    enum vx_code code = segment->is_notable ? follow(session, segment, &arena) : VX_OK;
    vx_arena_free(&arena);
    return code;
}

/* The making of one item's bytes, with all that it needs of the feed. */
struct making {
    struct vx_task task;
    enum vx_item_kind kind;
    struct vx_page page;
    struct vx_describing state;
    struct vx_buf wanted;
};

static enum vx_code make(struct making *making, struct vx_work *work)
{
    if (making->kind == VX_ITEM_STATE)
        return vx_page_of_state(&making->page, &making->state, work);
    return vx_page_of_chunks(&making->page, &making->wanted, work);
}

static void lend(struct vx_session *session, struct making *making)
{
    struct vx_item *item = session->outbox.items;
    making->kind = item->kind;
    making->page = (struct vx_page){
        .doc = vx_doc_retain(item->doc), .revision = item->revision, .spelling = session->spelling};
    making->state = session->feed.state;
    making->wanted = session->feed.wanted;
    session->feed.wanted = (struct vx_buf){0};
}

static void take_back(struct vx_session *session, struct making *making, enum vx_code code)
{
    struct vx_item *item = session->outbox.items;
    vx_doc_release(making->page.doc);
    vx_buf_free(&session->feed.wanted);
    session->feed.wanted = making->wanted;
    if (session->feed.area == VX_AREA_NONE)
        session->feed.wanted.size = 0;
    if (code != VX_OK || !item) {
        vx_buf_free(&making->page.bytes);
        return;
    }
    session->feed.state = making->state;
    item->bytes = making->page.bytes;
    item->messages = making->page.messages;
    item->made = true;
}

static enum vx_code make_on_worker(struct vx_task *task)
{
    return make((struct making *)task, &task->work);
}

static enum vx_code made(struct vx_task *task)
{
    take_back(task->session, (struct making *)task, task->code);
    return task->code;
}

enum vx_code vx_feed_make(struct vx_session *session)
{
    struct making here, *there = NULL;
    struct vx_work work = vx_session_work(session);
    lend(session, &here);
    enum vx_code code = make(&here, &work);
    take_back(session, &here, code);
    vx_session_charge(session, &work);
    if (code != VX_SLOW)
        return code;
    VX_TRY(vx_await_worker(session));
    VX_TRY(vx_session_task(session, VX_OUTPUT, sizeof *there, make_on_worker, made, &there));
    lend(session, there);
    return vx_task_start(&there->task);
}

enum vx_code vx_feed_advance(struct vx_session *session, bool *synced)
{
    struct vx_item *item = session->outbox.items;
    struct vx_feed *feed = &session->feed;
    if (item->kind == VX_ITEM_STATE && !feed->state.done) {
        vx_buf_free(&item->bytes);
        item->made = false;
        return VX_OK;
    }
    bool was_chunks = item->kind == VX_ITEM_CHUNKS;
    vx_outbox_pop(&session->outbox);
    if (!was_chunks)
        return VX_OK;
    feed->queued = false;
    if (feed->lacks_state)
        return vx_feed_start(session, feed->area, true);
    *synced = !feed->wanted.size;
    if (!*synced)
        return queue_chunks(session);
    vx_buf_free(&feed->wanted);
    return VX_OK;
}

void vx_feed_free(struct vx_feed *feed)
{
    vx_buf_free(&feed->wanted);
}
