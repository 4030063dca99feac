/* `history` and `blame`: who did what, and when. */
#include <stdlib.h>

#include "doc/pack.h"
#include "doc/query.h"
#include "sync/replay.h"
#include "sync/search.h"
#include "sync/snapshots.h"

enum {
    USUAL_LIMIT = 100,
    MAX_LIMIT = 10000,
    MAX_ACTIONS = 64,
};

struct author {
    uint64_t revision;
    int64_t time_ms;
    uint64_t peer;
};

struct inquiry {
    struct vx_task task;
    struct vx_request request;
    enum vx_code (*answer)(struct inquiry *inquiry);
    uint64_t first, last;
    struct vx_doc *doc; /* For `blame`: the latest version, unless it asks about the past. */
    struct vx_buf peers, spots, result, reply;
    struct vx_buf suspects;  /* Of struct author, newest first, */
    uint64_t saved_revision; /* and the checkpoint before them. */
    struct vx_arena arena;
    int64_t count, limit;
    uint64_t named_peer;
    char user[VX_MAX_NAME_BYTES + 1];
};

static enum vx_code put_revision(struct inquiry *inquiry, struct author author, size_t more_pairs)
{
    struct vx_stored *stored = inquiry->task.authority->stored;
    struct vx_buf *out = &inquiry->result;
    if (author.peer != inquiry->named_peer)
        VX_TRY(stored->store->name_peer(stored, author.peer, inquiry->user, &inquiry->task.error));
    inquiry->named_peer = author.peer;
    inquiry->count++;
    vx_put_map(out, 3 + more_pairs);
    vx_put_uint(vx_key(out, "revision"), author.revision);
    vx_put_int(vx_key(out, "time"), author.time_ms);
    if (inquiry->user[0])
        vx_put_text(vx_key(out, "user"), inquiry->user);
    else
        vx_put_nil(vx_key(out, "user"));
    return VX_OK;
}

static void put_actions(struct vx_buf *out, const struct vx_entry *entry)
{
    struct vx_str names[MAX_ACTIONS];
    size_t count = 0;
    for (size_t i = 0; i < entry->command_count && count < MAX_ACTIONS - 8; i++) {
        const struct vx_value *action = vx_field(&entry->commands[i], "action");
        if (!action || vx_field_is(&entry->commands[i], "action", "stale") ||
            vx_field_is(&entry->commands[i], "action", "voxels-patched"))
            continue;
        size_t known = 0;
        while (known < count && !vx_str_equal(names[known], vx_value_str(action)))
            known++;
        if (known == count)
            names[count++] = vx_value_str(action);
    }
    for (unsigned bit = 0; vx_plain_actions[bit]; bit++)
        if (entry->plain_actions >> bit & 1)
            names[count++] = vx_str(vx_plain_actions[bit]);
    vx_put_array(out, count);
    for (size_t i = 0; i < count; i++)
        vx_put_str(out, names[i]);
}

static enum vx_code list_revision(void *context, const struct vx_logged *logged, int64_t time_ms)
{
    struct inquiry *inquiry = context;
    struct vx_entry entry;
    vx_arena_reset(&inquiry->arena);
    VX_TRY(vx_read_logged(*logged, &inquiry->arena, &entry, &inquiry->task.error));
    VX_TRY(put_revision(inquiry, (struct author){logged->revision, time_ms, entry.peer}, 1));
    put_actions(vx_key(&inquiry->result, "actions"), &entry);
    return inquiry->count == inquiry->limit ? VX_STOP : VX_OK;
}

static enum vx_code list_history(struct inquiry *inquiry)
{
    const struct vx_value *params = inquiry->request.params;
    struct vx_stored *stored = inquiry->task.authority->stored;
    struct vx_error *error = &inquiry->task.error;
    struct vx_box box = vx_world_box();
    struct vx_str user = {0};
    uint64_t before = inquiry->last + 1;
    inquiry->limit = USUAL_LIMIT;
    VX_TRY(vx_get_count(params, "before", VX_OPTIONAL, &before, error));
    VX_TRY(vx_get_int(params, "limit", VX_OPTIONAL, 1, MAX_LIMIT, &inquiry->limit, error));
    VX_TRY(vx_get_name(params, "user", VX_OPTIONAL, &user, error));
    VX_TRY(vx_get_box(params, VX_OPTIONAL, &box, error));
    if (user.bytes)
        VX_TRY(vx_add_user(stored, user, &inquiry->peers, error));
    struct vx_search search = {.peers = user.bytes ? &inquiry->peers : NULL,
                               .box = vx_field(params, "min") || vx_field(params, "max") ? &box
                                                                                         : NULL};
    vx_put_map(&inquiry->result, inquiry->first > 1 ? 2 : 1);
    if (inquiry->first > 1)
        vx_put_uint(vx_key(&inquiry->result, "oldest"), inquiry->first);
    size_t mark = vx_open_array(vx_key(&inquiry->result, "revisions"));
    if (before)
        VX_TRY(vx_search_log(stored, search, inquiry->first,
                             before <= inquiry->last ? before - 1 : inquiry->last, list_revision,
                             inquiry, &inquiry->task.work));
    vx_close_array(&inquiry->result, mark, (size_t)inquiry->count);
    return VX_OK;
}

/* What `blame` watches of a spot. Of the view, that is only whether it shows a voxel. */
static enum vx_code look_at(const struct vx_doc *doc, const struct vx_spot *spot,
                            struct vx_work *work, vx_cell *cell)
{
    const struct vx_layer *layer = vx_doc_layer_by_handle(doc, spot->handle);
    *cell = VX_AIR;
    if (layer)
        return vx_layer_get(layer, vx_add(spot->box.min, vx_layer_shift(layer)), work, cell);
    if (spot->handle == VX_VIEW)
        VX_TRY(vx_query_cell(&(struct vx_query){.doc = doc, .work = work}, NULL, spot->box.min,
                             &layer, cell));
    *cell = *cell != VX_AIR;
    return VX_OK;
}

/* Brings `version` to `revision`, and says whether the spots differ from when it last looked. */
static enum vx_code look_again(struct inquiry *inquiry, struct vx_version *version,
                               uint64_t revision, vx_cell *cells, bool *changed)
{
    const struct vx_spot *spots = VX_ITEMS(&inquiry->spots, struct vx_spot);
    VX_TRY(vx_replay(inquiry->task.authority->stored, version, revision, &inquiry->task.work));
    *changed = false;
    for (size_t i = 0; i < VX_COUNT(&inquiry->spots, *spots); i++) {
        vx_cell old = cells[i];
        VX_TRY(look_at(version->doc, &spots[i], &inquiry->task.work, &cells[i]));
        *changed |= cells[i] != old;
    }
    return VX_OK;
}

/* A footprint is only a box, so the versions around each suspect must tell. They all follow one
 * checkpoint, so one replay serves. */
static enum vx_code try_suspects(struct inquiry *inquiry)
{
    const struct author *suspects = VX_ITEMS(&inquiry->suspects, struct author), *culprit = NULL;
    size_t left = VX_COUNT(&inquiry->suspects, *suspects);
    struct vx_version version = {0};
    vx_cell *cells = calloc(VX_COUNT(&inquiry->spots, struct vx_spot) + 1, sizeof *cells);
    enum vx_code code = cells ? VX_OK : vx_out_of_memory(&inquiry->task.error);
    for (bool changed = false; cells && code == VX_OK && left--;) {
        code = look_again(inquiry, &version, suspects[left].revision - 1, cells, &changed);
        if (code == VX_OK)
            code = look_again(inquiry, &version, suspects[left].revision, cells, &changed);
        culprit = changed ? &suspects[left] : culprit;
    }
    free(cells);
    vx_doc_release(version.doc);
    inquiry->suspects.size = 0;
    return code == VX_OK && culprit ? put_revision(inquiry, *culprit, 0) : code;
}

static enum vx_code accuse(void *context, const struct vx_logged *logged, int64_t time_ms)
{
    struct inquiry *inquiry = context;
    struct vx_error *error = &inquiry->task.error;
    struct vx_entry entry;
    vx_arena_reset(&inquiry->arena);
    VX_TRY(vx_read_logged(*logged, &inquiry->arena, &entry, error));
    struct author author = {logged->revision, time_ms, entry.peer};
    if (entry.is_plain || author.revision <= inquiry->saved_revision)
        VX_TRY(try_suspects(inquiry));
    if (!inquiry->count && entry.is_plain)
        VX_TRY(put_revision(inquiry, author, 0));
    if (inquiry->count)
        return VX_STOP;
    if (!inquiry->suspects.size)
        VX_TRY(vx_saved_revision(inquiry->task.authority->stored, author.revision - 1,
                                 &inquiry->saved_revision, error));
    vx_buf_append(&inquiry->suspects, &author, sizeof author);
    return vx_buf_check(&inquiry->suspects, error);
}

static enum vx_code find_blame(struct inquiry *inquiry)
{
    struct vx_stored *stored = inquiry->task.authority->stored;
    struct vx_work *work = &inquiry->task.work;
    struct vx_version version = {.doc = inquiry->doc};
    enum vx_code code = version.doc ? VX_OK : vx_replay(stored, &version, inquiry->last, work);
    inquiry->doc = version.doc;
    VX_TRY(code);
    struct vx_query query = {.doc = inquiry->doc, .params = inquiry->request.params, .work = work};
    struct vx_point position = {0};
    struct vx_layer *named = NULL;
    const struct vx_layer *shown = NULL;
    vx_cell cell = VX_AIR;
    VX_TRY(vx_get_position(query.params, "position", VX_REQUIRED, &position, work->error));
    VX_TRY(vx_get_layer(query.doc, VX_LAYER, query.params, "layerId", VX_OPTIONAL, &named,
                        work->error));
    VX_TRY(vx_query_cell(&query, named, position, &shown, &cell));
    /* Any of the layers may be the one that last had a voxel where there is air. */
    for (uint32_t i = 0; i < query.doc->layer_count; i++) {
        const struct vx_layer *layer = &query.doc->layers[i];
        struct vx_spot spot = {layer->handle, vx_cube(vx_sub(position, vx_layer_shift(layer)), 1)};
        if (vx_query_shows(cell == VX_AIR ? named : shown, layer))
            vx_buf_append(&inquiry->spots, &spot, sizeof spot);
    }
    if (cell == VX_AIR && !named)
        vx_buf_append(&inquiry->spots, &(struct vx_spot){VX_VIEW, vx_cube(position, 1)},
                      sizeof(struct vx_spot));
    VX_TRY(vx_buf_check(&inquiry->spots, work->error));
    VX_TRY(vx_search_log(stored, (struct vx_search){.spots = &inquiry->spots}, inquiry->first,
                         inquiry->last, accuse, inquiry, work));
    VX_TRY(try_suspects(inquiry));
    if (!inquiry->count)
        vx_put_nil(&inquiry->result);
    return VX_OK;
}

static enum vx_code inquire(struct vx_task *task)
{
    struct inquiry *inquiry = (struct inquiry *)task;
    enum vx_code code = inquiry->answer(inquiry);
    if (code == VX_OK)
        code = vx_put_reply(&inquiry->reply, &inquiry->request, &inquiry->result, &task->error);
    vx_doc_release(inquiry->doc);
    vx_buf_free(&inquiry->peers);
    vx_buf_free(&inquiry->spots);
    vx_buf_free(&inquiry->suspects);
    vx_buf_free(&inquiry->result);
    vx_arena_free(&inquiry->arena);
    return code;
}

static enum vx_code inquired(struct vx_task *task)
{
    struct inquiry *inquiry = (struct inquiry *)task;
    return vx_conclude_task(task, &inquiry->request, &inquiry->reply);
}

static enum vx_code start(struct vx_session *session, const struct vx_request *request,
                          enum vx_code (*answer)(struct inquiry *inquiry))
{
    struct vx_authority *authority = session->authority;
    struct inquiry *inquiry = NULL;
    uint64_t last = 0;
    VX_TRY(vx_await_asked(session, request->params, &last));
    VX_TRY(vx_await_worker(session));
    VX_TRY(vx_session_task(session, VX_INPUT, sizeof *inquiry, inquire, inquired, &inquiry));
    inquiry->request = *request;
    inquiry->answer = answer;
    inquiry->first = authority->floor + 1;
    inquiry->last = last;
    inquiry->doc = last == authority->revision ? vx_doc_retain(authority->doc) : NULL;
    return vx_task_start(&inquiry->task);
}

enum vx_code vx_serve_history(struct vx_session *session, const struct vx_request *request)
{
    return start(session, request, list_history);
}

enum vx_code vx_serve_blame(struct vx_session *session, const struct vx_request *request)
{
    return start(session, request, find_blame);
}
