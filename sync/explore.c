/* A peer's area is generated a tile at a time. The next follows when the peer has been sent the
 * last, so that other writers get their turns and a slow reader makes no work ahead. */
#include "sync/explore.h"

#include <utlist.h>

#include "sync/checkpoint.h"
#include "sync/search.h"
#include "sync/submit.h"

/* In columns. A connection gets less than its document, so that it cannot keep others waiting. */
enum {
    BURST = 4096,
    DOCUMENT_PER_SECOND = 2048,
    CONNECTION_PER_SECOND = 512,
};

/* `paid_ms` is when all that was generated so far would be done, at that rate. */
static bool may_generate(int64_t paid_ms, int64_t per_second, int64_t now_ms)
{
    return (paid_ms - now_ms) * per_second < INT64_C(1000) * BURST;
}

static void charge(int64_t *paid_ms, int64_t per_second, int64_t now_ms, int64_t columns)
{
    *paid_ms = (*paid_ms > now_ms ? *paid_ms : now_ms) + 1000 * columns / per_second;
}

/* Its link is on no stack, so it leads to the last edit. That tells `ifRevision` after a restart.
 */
void vx_publish_generation(struct vx_authority *authority, struct vx_doc **doc,
                           const struct vx_change *change, struct vx_address root, uint64_t weight)
{
    vx_doc_release(authority->doc);
    authority->doc = *doc;
    *doc = NULL;
    vx_checkpoint_settle(authority);
    vx_add_revision(authority,
                    (struct vx_authorship){.link = {authority->edited_revision, .continues = true}},
                    change, root, weight);
}

struct finding {
    uint64_t *edited;
    struct vx_error *error;
};

static enum vx_code follow_link(void *context, const struct vx_logged *logged, int64_t time_ms)
{
    (void)time_ms;
    const struct finding *finding = context;
    struct vx_arena arena = {0};
    struct vx_entry entry;
    enum vx_code code = vx_read_logged(*logged, &arena, &entry, finding->error);
    if (code == VX_OK && !entry.peer && entry.link.continues)
        *finding->edited = entry.link.below;
    vx_arena_free(&arena);
    return code;
}

enum vx_code vx_find_last_edit(struct vx_stored *stored, uint64_t *edited, struct vx_work *work)
{
    return vx_search_log(stored, (struct vx_search){0}, *edited, *edited, follow_link,
                         &(struct finding){edited, work->error}, work);
}

void vx_explore_after(struct vx_authority *authority, const struct vx_change *edit)
{
    struct vx_session *session = NULL;
    if (edit->beyond_cells && edit->before && vx_has_new_terrain(edit->before, authority->doc))
        DL_FOREACH2(authority->sessions, session, in_authority.next)
            session->feed.explores = session->feed.area.kind == VX_AREA_BOX;
}

void vx_explore_wake(struct vx_authority *authority)
{
    struct vx_session *session = NULL;
    if (!authority->has_waiting_explorer)
        return;
    authority->has_waiting_explorer = false;
    DL_FOREACH2(authority->sessions, session, in_authority.next)
        if (session->feed.explores)
            vx_session_wake(session);
}

struct exploring {
    struct vx_task task;
    struct vx_box box;
    struct vx_doc *doc;
    double columns;
    struct vx_change change;
};

static enum vx_code generate(struct vx_task *task)
{
    struct exploring *exploring = (struct exploring *)task;
    struct vx_plot plot;
    VX_TRY(vx_find_unobserved(exploring->doc, exploring->box, &task->work, &plot));
    if (!plot.handle)
        return VX_OK;
    VX_TRY(vx_count_unobserved(vx_doc_layer_by_handle(exploring->doc, plot.handle), plot.columns,
                               &task->work, &exploring->columns));
    return vx_generate(&exploring->doc, &plot, 1, &exploring->change, &task->work);
}

static enum vx_code generated(struct vx_task *task)
{
    struct exploring *exploring = (struct exploring *)task;
    struct vx_authority *authority = task->authority;
    struct vx_session *session = task->session;
    enum vx_code code = session->ended ? VX_OK : task->code;
    int64_t now_ms = vx_now_ms(task->hub), columns = (int64_t)exploring->columns;
    authority->writing = false;
    vx_share_yield(session);
    charge(&authority->terrain_paid_ms, DOCUMENT_PER_SECOND, now_ms, columns);
    charge(&session->feed.terrain_paid_ms, CONNECTION_PER_SECOND, now_ms, columns);
    if (!session->ended && code == VX_OK && columns) {
        vx_publish_generation(authority, &exploring->doc, &exploring->change,
                              (struct vx_address){0}, vx_work_weight(&task->work));
        session->feed.generated_revision = authority->revision;
    } else if (!session->ended && code == VX_OK) {
        session->feed.explores = false;
        code = vx_feed_release(session);
    }
    vx_change_free(&exploring->change);
    vx_doc_release(exploring->doc);
    return code;
}

static bool has_turn(struct vx_session *session)
{
    struct vx_authority *authority = session->authority;
    int64_t now_ms = vx_now_ms(session->hub);
    return !vx_writers_wait(authority) && vx_has_worker(authority) &&
           session->sent >= session->feed.generated_revision &&
           may_generate(authority->terrain_paid_ms, DOCUMENT_PER_SECOND, now_ms) &&
           may_generate(session->feed.terrain_paid_ms, CONNECTION_PER_SECOND, now_ms);
}

enum vx_code vx_explore(struct vx_session *session)
{
    struct vx_authority *authority = session->authority;
    struct vx_work work = vx_session_work(session);
    struct vx_plot plot;
    enum vx_code code = vx_find_unobserved(authority->doc, session->feed.area.box, &work, &plot);
    vx_session_charge(session, &work);
    if (code != VX_OK && code != VX_SLOW)
        return code;
    session->feed.explores = code == VX_SLOW || plot.handle;
    /* While the disk fails, a reader makes do with what there is. */
    if (!session->feed.explores || !vx_can_write(authority))
        return vx_feed_release(session);
    if (!has_turn(session)) {
        authority->has_waiting_explorer = true;
        return VX_OK;
    }
    struct exploring *exploring = NULL;
    VX_TRY(vx_session_task(session, VX_OUTPUT, sizeof *exploring, generate, generated, &exploring));
    exploring->box = session->feed.area.box;
    exploring->doc = vx_doc_retain(authority->doc);
    authority->writing = true;
    return vx_task_start(&exploring->task);
}
