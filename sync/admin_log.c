#include "sync/admin_log.h"

#include <stdio.h>
#include <stdlib.h>

#include "doc/credentials.h"
#include "doc/pack.h"
#include "sync/rules.h"

#define LEFT_OUT "..."

enum {
    DETAIL_BYTES = 4096,
    VALUE_BYTES = 9, /* The most that a number or the head of a string or container takes. */
    MAX_TEXT_BYTES = 1024,
    MAX_DEPTH = 4,
    USUAL_ENTRIES = 100,
    MAX_ENTRIES = 1000,
};

struct vx_pending_action {
    struct vx_admin_action action;
    char user[VX_MAX_NAME_BYTES + 1], doc[VX_MAX_DOC_NAME_BYTES + 1];
    struct vx_buf details;
};

static bool take_room(size_t *room, size_t bytes)
{
    bool fits = bytes <= *room;
    *room -= fits ? bytes : 0;
    return fits;
}

static void put_text(struct vx_buf *out, const struct vx_value *value, size_t *room)
{
    char text[MAX_TEXT_BYTES + 1] = LEFT_OUT;
    if (value->size <= MAX_TEXT_BYTES && take_room(room, value->size))
        snprintf(text, sizeof text, "%.*s", (int)value->size, value->bytes);
    vx_hide_credentials(text);
    vx_put_text(out, text);
}

/* Copies as much as there is room for, and no credential: a token becomes its id. */
static void put_details(struct vx_buf *out, const struct vx_value *value, size_t *room,
                        unsigned depth)
{
    size_t items = (value->type == VX_MAP ? 2 : 1) * (size_t)value->size;
    if (value->type == VX_STR) {
        put_text(out, value, room);
    } else if (value->type < VX_STR) {
        vx_put_value(out, value);
    } else if (value->type == VX_BIN || depth == MAX_DEPTH ||
               !take_room(room, VALUE_BYTES * items)) {
        vx_put_text(out, LEFT_OUT);
    } else {
        (value->type == VX_MAP ? vx_put_map : vx_put_array)(out, value->size);
        for (size_t i = 0; i < items; i++) {
            const struct vx_value *item = &value->items[i];
            char id[VX_ID_BYTES + 1];
            if (value->type == VX_MAP && i % 2 && item->type == VX_STR &&
                vx_str_is(vx_value_str(item - 1), "token")) {
                vx_token_id(vx_value_str(item), id);
                vx_put_text(out, id);
            } else {
                put_details(out, item, room, depth + 1);
            }
        }
    }
}

/* Without a `session` it is the server's own. NULL if memory ran out. */
static struct vx_pending_action *describe(struct vx_hub *hub, const struct vx_session *session,
                                          const char *name, const struct vx_value *params)
{
    struct vx_pending_action *pending = calloc(1, sizeof *pending);
    if (!pending)
        return NULL;
    put_details(&pending->details, params ? params : &(struct vx_value){.type = VX_MAP},
                &(size_t){DETAIL_BYTES}, 0);
    if (pending->details.failed) {
        vx_buf_free(&pending->details);
        free(pending);
        return NULL;
    }
    if (session) {
        memcpy(pending->user, session->grant.user, sizeof pending->user);
        memcpy(pending->doc, session->name, sizeof pending->doc);
    }
    pending->action = (struct vx_admin_action){.time_ms = vx_now_ms(hub),
                                               .user = vx_str(pending->user),
                                               .doc = vx_str(pending->doc),
                                               .name = vx_str(name),
                                               .details = vx_buf_str(&pending->details)};
    return pending;
}

static void discard(struct vx_pending_action *pending)
{
    vx_buf_free(&pending->details);
    free(pending);
}

struct filing {
    struct vx_task task;
    struct vx_pending_action *pending;
};

static enum vx_code file(struct vx_task *task)
{
    struct vx_store *store = task->hub->store;
    return store->put_action(store, &((struct filing *)task)->pending->action, &task->error);
}

static enum vx_code filed_ahead(struct vx_task *task)
{
    (void)task;
    return VX_WAIT;
}

static enum vx_code filed_outcome(struct vx_task *task)
{
    if (task->code != VX_OK)
        task->hub->host->report(task->hub->host, "", &task->error);
    discard(((struct filing *)task)->pending);
    return VX_OK;
}

enum vx_code vx_await_logged(struct vx_session *session, const char *name,
                             const struct vx_value *params)
{
    struct filing *filing = NULL;
    if (session->action)
        return VX_OK;
    if (!(session->action = describe(session->hub, session, name, params)))
        return vx_out_of_memory(&session->error);
    VX_TRY(vx_session_task(session, VX_INPUT, sizeof *filing, file, filed_ahead, &filing));
    filing->pending = session->action;
    return vx_task_start_in_line(&filing->task);
}

/* With an `authority`, the outcome stands or falls with its open batch. Takes `pending`. */
static void conclude(struct vx_hub *hub, struct vx_authority *authority,
                     struct vx_pending_action *pending, enum vx_code code)
{
    struct filing *filing = NULL;
    if (code != VX_STOP)
        pending->action.outcome = vx_str(vx_code_name(code));
    if (hub->host->announce)
        hub->host->announce(hub->host, &pending->action);
    if (authority)
        vx_journal_add(authority,
                       (struct vx_write){.kind = VX_WRITE_ACTION, .action = &pending->action});
    else if (code != VX_STOP)
        filing = vx_hub_task(sizeof *filing, hub, file, filed_outcome);
    if (filing) {
        filing->pending = pending;
        vx_task_start_in_line(&filing->task);
    } else {
        discard(pending);
    }
}

void vx_log_outcome(struct vx_session *session, enum vx_code code)
{
    struct vx_pending_action *pending = session->action;
    struct vx_authority *authority = session->authority;
    if (!pending || code == VX_WAIT || code == VX_SLOW)
        return;
    session->action = NULL;
    bool has_written =
        code == VX_OK && authority && authority->last_batch == session->hub->journal.open;
    conclude(session->hub, has_written ? authority : NULL, pending, code);
}

void vx_log_command(struct vx_session *session, const char *name, const struct vx_value *command)
{
    struct vx_pending_action *pending = describe(session->hub, session, name, command);
    if (pending)
        conclude(session->hub, session->authority, pending, VX_OK);
    else
        vx_journal_spoil(&session->hub->journal);
}

void vx_hub_log_action(struct vx_hub *hub, const char *name)
{
    struct vx_pending_action *pending = hub->stopping ? NULL : describe(hub, NULL, name, NULL);
    if (pending)
        conclude(hub, NULL, pending, VX_OK);
}

struct reading {
    struct vx_task task;
    struct vx_request request;
    struct vx_action_query query;
    size_t count;
    struct vx_buf result, reply;
};

static enum vx_code put_entry(void *context, const struct vx_admin_action *action)
{
    struct reading *reading = context;
    struct vx_buf *out = &reading->result;
    reading->count++;
    vx_put_map(out, 7);
    vx_put_uint(vx_key(out, "number"), action->number);
    vx_put_int(vx_key(out, "time"), action->time_ms);
    vx_put_str(vx_key(out, "user"), action->user);
    vx_put_str(vx_key(out, "doc"), action->doc);
    vx_put_str(vx_key(out, "action"), action->name);
    vx_buf_append_str(vx_key(out, "params"), action->details);
    vx_put_str(vx_key(out, "outcome"), action->outcome.size ? action->outcome : vx_str("unknown"));
    return VX_OK;
}

static enum vx_code read_entries(struct vx_task *task)
{
    struct reading *reading = (struct reading *)task;
    struct vx_store *store = task->hub->store;
    vx_put_map(&reading->result, 1);
    size_t mark = vx_open_array(vx_key(&reading->result, "entries"));
    VX_TRY(store->read_actions(store, &reading->query, put_entry, reading, &task->error));
    vx_close_array(&reading->result, mark, reading->count);
    return vx_put_reply(&reading->reply, &reading->request, &reading->result, &task->error);
}

static enum vx_code have_read(struct vx_task *task)
{
    struct reading *reading = (struct reading *)task;
    vx_buf_free(&reading->result);
    return vx_conclude_task(task, &reading->request, &reading->reply);
}

/* Its own entry has waited in line behind the outcomes of all earlier ones. */
enum vx_code vx_serve_audit(struct vx_session *session, const struct vx_request *request)
{
    struct vx_error *error = &session->error;
    struct reading *reading = NULL;
    uint64_t own = session->action->action.number;
    struct vx_action_query query = {.before = own ? own : VX_MAX_SAFE_INTEGER,
                                    .limit = USUAL_ENTRIES};
    VX_TRY(vx_get_count(request->params, "before", VX_OPTIONAL, &query.before, error));
    VX_TRY(vx_get_int(request->params, "limit", VX_OPTIONAL, 1, MAX_ENTRIES,
                      (int64_t *)&query.limit, error));
    VX_TRY(vx_get_name(request->params, "user", VX_OPTIONAL, &query.user, error));
    if (session->name[0])
        query.doc = vx_str(session->name);
    else
        VX_TRY(vx_get_name(request->params, "doc", VX_OPTIONAL, &query.doc, error));
    VX_TRY(vx_await_worker(session));
    VX_TRY(vx_session_task(session, VX_INPUT, sizeof *reading, read_entries, have_read, &reading));
    reading->request = *request;
    reading->query = query;
    return vx_task_start(&reading->task);
}
