/* sync/replica/replica.h for JavaScript. Numbers of 64 bits cross as doubles. */
#include "clients/js/wasm/binding.h"
#include "doc/fields.h"

/* `detail` is the status or the connection. `code` is NULL without a cause. */
IMPORT("notify")
void notify_host(enum vx_event_kind kind, uint32_t detail, double tag, double revision,
                 double left_alone, double peer, const struct vx_value *value, const char *code,
                 const char *message);

static const char *code_of(const struct vx_cause *cause)
{
    static const char *const blames[] = {[VX_BLAME_NETWORK] = "network",
                                         [VX_BLAME_PROTOCOL] = "protocol",
                                         [VX_BLAME_ABANDONED] = "abandoned"};
    return cause->blame == VX_BLAME_REFUSAL ? vx_code_name(cause->error.code)
                                            : blames[cause->blame];
}

static void notify(void *context, const struct vx_event *event)
{
    (void)context;
    const struct vx_cause *cause = event->cause;
    notify_host(event->kind, event->kind == VX_EVENT_STATUS ? event->status : event->connection,
                (double)event->tag, (double)event->revision, (double)event->left_alone,
                (double)event->peer, event->value, cause ? code_of(cause) : NULL,
                cause ? cause->error.message : NULL);
}

static struct vx_cause cause_of(enum vx_blame blame, const struct vx_value *message)
{
    struct vx_cause cause = {.blame = blame};
    vx_error_set(&cause.error, VX_BUSY, "%.*s", (int)message->size, message->bytes);
    return cause;
}

static enum vx_code create(const struct vx_value *given, struct vx_error *error)
{
    struct vx_replica_options options = {.inflate = vx_js_inflate, .notify = notify};
    int64_t check_ms = 0;
    memcpy(options.random, vx_field(given, "random")->bytes, sizeof options.random);
    VX_TRY(vx_get_name(given, "document", VX_REQUIRED, &options.document, error));
    VX_TRY(vx_get_str(given, "token", VX_OPTIONAL, &options.token, error));
    VX_TRY(vx_get_name(given, "clientId", VX_OPTIONAL, &options.client_id, error));
    VX_TRY(vx_get_bool(given, "mirrors", &options.mirrors, error));
    VX_TRY(vx_get_bool(given, "asksForTokens", &options.asks_for_tokens, error));
    VX_TRY(vx_get_bool(given, "keeps", &options.keeps, error));
    VX_TRY(vx_get_int(given, "checkMs", VX_OPTIONAL, 1, INT32_MAX, &check_ms, error));
    VX_TRY(vx_within(vx_read_area(vx_field(given, "area"), &options.area, error), error, "area"));
    options.check_ms = (uint32_t)check_ms;
    options.lists_revisions = options.mirrors;
    vx_js.replica = vx_replica_new(&options);
    return vx_js.replica ? VX_OK : vx_out_of_memory(error);
}

EXPORT("start") const struct vx_value *start(const struct vx_value *options)
{
    return vx_js_outcome(create(options, &vx_js.error));
}

EXPORT("stop") void stop(const struct vx_value *message)
{
    struct vx_cause cause = cause_of(VX_BLAME_ABANDONED, message);
    vx_replica_stop(vx_js.replica, &cause);
}

/* For the host. */

EXPORT("tick") double tick(double now_ms)
{
    return (double)vx_replica_tick(vx_js.replica, (int64_t)now_ms);
}

EXPORT("opened") void opened(uint32_t connection)
{
    vx_replica_opened(vx_js.replica, connection);
}

EXPORT("takeFrame") void take_frame(uint32_t connection, const struct vx_value *frame)
{
    vx_replica_take_frame(vx_js.replica, connection, vx_value_str(frame));
}

EXPORT("closed") void closed(uint32_t connection, const struct vx_value *message)
{
    struct vx_cause cause = cause_of(VX_BLAME_NETWORK, message);
    vx_replica_closed(vx_js.replica, connection, &cause);
}

EXPORT("canSend") bool can_send(void)
{
    return vx_replica_can_send(vx_js.replica);
}

EXPORT("nextFrame") const struct vx_value *next_frame(void)
{
    vx_replica_put_frame(vx_js.replica, vx_js_out());
    return vx_js_bytes();
}

EXPORT("setToken") void set_token(const struct vx_value *token)
{
    vx_replica_set_token(vx_js.replica, vx_value_str(token));
}

EXPORT("restore") const struct vx_value *restore(const struct vx_value *bytes)
{
    return vx_js_outcome(vx_replica_restore(vx_js.replica, vx_value_str(bytes), &vx_js.error));
}

EXPORT("save") enum vx_saving save(void)
{
    return vx_replica_save(vx_js.replica, vx_js_out());
}

/* Of the `save` just before. */
EXPORT("bytesToSave") const struct vx_value *bytes_to_save(void)
{
    return vx_js_bytes();
}

EXPORT("saved") void saved(bool succeeded)
{
    vx_replica_saved(vx_js.replica, succeeded);
}

/* For the application. */

EXPORT("submit")
const struct vx_value *submit(const struct vx_value *commands, const struct vx_value *group,
                              double tag)
{
    return vx_js_outcome(vx_replica_submit(vx_js.replica, commands, vx_value_str(group),
                                           (uint64_t)tag, &vx_js.error));
}

EXPORT("draft") const struct vx_value *draft(const struct vx_value *commands)
{
    return vx_js_outcome(vx_replica_draft(vx_js.replica, commands, &vx_js.error));
}

static enum vx_code expect_method(const struct vx_value *method)
{
    return vx_within(vx_expect(method, VX_STR, &vx_js.error), &vx_js.error, "method");
}

EXPORT("request")
const struct vx_value *request(const struct vx_value *method, const struct vx_value *params,
                               double tag)
{
    enum vx_code code = expect_method(method);
    if (code == VX_OK)
        code = vx_replica_request(vx_js.replica, vx_value_str(method), vx_js_optional(params),
                                  (uint64_t)tag, &vx_js.error);
    return vx_js_outcome(code);
}

EXPORT("setArea") const struct vx_value *set_area(const struct vx_value *value)
{
    struct vx_area area;
    enum vx_code code = vx_read_area(value, &area, &vx_js.error);
    if (code == VX_OK)
        vx_replica_set_area(vx_js.replica, &area);
    return vx_js_outcome(code);
}

EXPORT("setPresence") const struct vx_value *set_presence(const struct vx_value *state)
{
    return vx_js_outcome(vx_replica_set_presence(vx_js.replica, state, &vx_js.error));
}

EXPORT("isClipped") bool is_clipped(void)
{
    return vx_replica_progress(vx_js.replica).is_clipped;
}

EXPORT("isSynced") bool is_synced(void)
{
    return vx_replica_progress(vx_js.replica).is_synced;
}

EXPORT("revision") double revision(void)
{
    return (double)vx_replica_progress(vx_js.replica).revision;
}

EXPORT("openSubmits") size_t open_submits(void)
{
    return vx_replica_progress(vx_js.replica).open_submits;
}

EXPORT("changes") const struct vx_value *changes(void)
{
    return vx_js_result(vx_replica_changes(vx_js.replica, vx_js_out(), &vx_js.error));
}
