#include "sync/feed.h"

#include "doc/announce.h"
#include "sync/entry.h"
#include "sync/message.h"
#include "sync/pages.h"
#include "sync/task.h"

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

/* `shown` is the version from which the area is served. Later ones may have come meanwhile. */
static void start_exploring(struct vx_session *session, const struct vx_doc *shown)
{
    session->feed.explores =
        session->feed.area.kind == VX_AREA_BOX &&
        (vx_has_new_terrain(NULL, shown) || vx_has_new_terrain(NULL, session->authority->doc));
}

enum vx_code vx_feed_release(struct vx_session *session)
{
    return session->feed.owes_synced ? queue_chunks(session) : VX_OK;
}

enum vx_code vx_feed_start(struct vx_session *session, bool with_state)
{
    start_exploring(session, session->authority->doc);
    session->feed.lacks_state = false;
    session->feed.state = (struct vx_describing){0};
    if (with_state && !session->ended) {
        VX_TRY(queue(session, VX_ITEM_STATE));
        vx_want(&session->feed.wanted, VX_EVERY_LAYER, vx_all_keys());
        session->feed.is_awaited = true;
    }
    return queue_chunks(session);
}

enum vx_code vx_on_area(struct vx_session *session, const struct vx_value *message)
{
    struct vx_error *error = &session->error;
    VX_TRY(vx_within(vx_read_area(vx_field(message, "area"), &session->feed.next_area, error),
                     error, "area"));
    session->feed.area_changes = true;
    return queue_chunks(session);
}

enum vx_code vx_on_check(struct vx_session *session, const struct vx_value *message)
{
    (void)message;
    session->feed.checks = true;
    return queue_chunks(session);
}

bool vx_feed_switch(struct vx_session *session)
{
    struct vx_feed *feed = &session->feed;
    const struct vx_item *item = session->outbox.items;
    if (!feed->area_changes || item->kind != VX_ITEM_CHUNKS)
        return false;
    vx_want_area(&feed->wanted, item->doc, &feed->area, &feed->next_area);
    feed->area = feed->next_area;
    feed->area_changes = false;
    feed->is_awaited = true;
    start_exploring(session, item->doc);
    struct vx_buf *out = &session->hub->message;
    vx_put_message(out, "area", 1);
    vx_put_area(vx_key(out, "area"), &feed->area);
    return true;
}

static void follow_commands(struct vx_feed *feed, const struct vx_value *commands, size_t count)
{
    for (const struct vx_value *command = commands; command < commands + count; command++) {
        const struct vx_value *effects = vx_field(command, "effects");
        struct vx_wanted stale;
        struct vx_point from, to;
        if (effects) {
            follow_commands(feed, effects->items, effects->size);
        } else if (vx_field_is(command, "action", "reset")) {
            feed->is_awaited = feed->lacks_state = true;
        } else if (vx_field_is(command, "action", "cloned") && feed->is_awaited &&
                   !feed->wants_effects) {
            /* The peer clones what it has, which may lack chunks and have others that are gone. */
            const struct vx_value *handle = vx_field(vx_field(command, "metadata"), "handle");
            vx_want(&feed->wanted, (uint32_t)handle->integer, vx_all_keys());
        } else if (feed->area.kind != VX_AREA_NONE &&
                   vx_read_stale(command, &stale.handle, &stale.keys)) {
            vx_want(&feed->wanted, stale.handle, stale.keys);
            feed->is_awaited = true;
        } else if (vx_read_move(command, &stale.handle, &from, &to)) {
            struct vx_box held = vx_area_keys_at(&feed->area, from);
            vx_want_more(&feed->wanted, stale.handle, held, vx_area_keys_at(&feed->area, to));
            feed->is_awaited |= !vx_box_equal(held, vx_area_keys_at(&feed->area, to));
        }
    }
}

static enum vx_code follow(struct vx_session *session, const struct vx_segment *segment,
                           struct vx_arena *arena)
{
    struct vx_feed *feed = &session->feed;
    struct vx_str entries = vx_segment_entries(segment), effects = vx_buf_str(&segment->effects);
    while (entries.size) {
        struct vx_entry entry;
        VX_TRY(vx_read_entry(&entries, arena, &entry, &session->error));
        follow_commands(feed, entry.commands, entry.command_count);
    }
    while (feed->wants_effects && effects.size) {
        struct vx_value numbered;
        VX_TRY(vx_value_next(&effects, arena, &numbered, &session->error));
        follow_commands(feed, numbered.items[1].items, numbered.items[1].size);
    }
    return feed->is_awaited ? queue_chunks(session) : VX_OK;
}

enum vx_code vx_feed_follow(struct vx_session *session, const struct vx_segment *segment)
{
    struct vx_arena arena = {0};
    enum vx_code code = follow(session, segment, &arena);
    vx_arena_free(&arena);
    return code;
}

/* The making of one item's bytes, with all that it needs of the feed. */
struct making {
    struct vx_task task;
    enum vx_item_kind kind;
    bool checks;
    struct vx_page page;
    struct vx_describing state;
    struct vx_buf wanted;
};

static enum vx_code make(struct making *making, struct vx_work *work)
{
    if (making->kind == VX_ITEM_STATE)
        return vx_page_of_state(&making->page, &making->state, work);
    return making->checks ? vx_page_of_digest(&making->page, work)
                          : vx_page_of_chunks(&making->page, &making->wanted, work);
}

static void lend(struct vx_session *session, struct making *making)
{
    struct vx_item *item = session->outbox.items;
    making->kind = item->kind;
    making->checks = item->kind == VX_ITEM_CHUNKS && session->feed.checks &&
                     !session->feed.wanted.size && !session->feed.lacks_state;
    making->page = (struct vx_page){.doc = vx_doc_retain(item->doc),
                                    .revision = item->revision,
                                    .area = session->feed.area,
                                    .spelling = session->spelling};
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

    if (code != VX_OK || !item) {
        vx_buf_free(&making->page.bytes);
        return;
    }
    session->feed.state = making->state;
    session->feed.checks &= !making->checks;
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
        return vx_feed_start(session, true);
    bool is_served = !feed->wanted.size && !feed->area_changes;
    feed->owes_synced = is_served && feed->explores && vx_can_write(session->authority);
    *synced = is_served && !feed->owes_synced;
    feed->is_awaited &= !*synced;
    if (!is_served || feed->checks)
        return queue_chunks(session);
    vx_buf_free(&feed->wanted);
    return VX_OK;
}

void vx_feed_free(struct vx_feed *feed)
{
    vx_buf_free(&feed->wanted);
}
