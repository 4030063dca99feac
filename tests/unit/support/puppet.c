#include "support/puppet.h"

#include <inttypes.h>

#include "doc/pack.h"
#include "support/check.h"
#include "support/chunks.h"
#include "sync/json.h"

struct puppet puppet;

static void note_event(void *context, const struct vx_event *event)
{
    static const char *const statuses[] = {"connecting", "online", "stopped"};
    static const char *const names[] = {
        [VX_EVENT_DIAL] = "dial",        [VX_EVENT_HANG_UP] = "hang up",
        [VX_EVENT_TOKEN] = "token",      [VX_EVENT_WELCOME] = "welcome",
        [VX_EVENT_SYNCED] = "synced",    [VX_EVENT_SUBMITTED] = "submit",
        [VX_EVENT_ANSWERED] = "request", [VX_EVENT_REVISION] = "revision",
        [VX_EVENT_SKIPPED] = "skipped",  [VX_EVENT_DIVERGED] = "diverged",
        [VX_EVENT_PEERS] = "peers",
    };
    (void)context;
    struct vx_buf *log = &puppet.log;
    print(log, "%s", event->kind == VX_EVENT_STATUS ? statuses[event->status] : names[event->kind]);
    if (event->kind == VX_EVENT_SUBMITTED || event->kind == VX_EVENT_ANSWERED)
        print(log, " %" PRIu64 " %s", event->tag,
              !event->cause                               ? "done"
              : event->cause->blame == VX_BLAME_ABANDONED ? "abandoned"
                                                          : vx_code_name(event->cause->error.code));
    else if (event->cause)
        puppet.cause = *event->cause;
    print(log, ";");
    if (event->kind == VX_EVENT_DIAL)
        puppet.connection = event->connection;
}

void puppet_start(struct vx_replica_options options)
{
    vx_replica_free(puppet.replica);
    options.document = options.document.size ? options.document : vx_str("world");
    options.token = options.token.size ? options.token : vx_str("ada");
    options.inflate = inflate_chunk;
    options.notify = note_event;
    puppet = (struct puppet){vx_replica_new(&options), .log = puppet.log, .file = puppet.file};
    puppet.log.size = 0;
    /* An event then needs no memory of the project's. */
    assert_true(vx_buf_reserve(&puppet.log, 4096));
}

int puppet_tear_down(void **state)
{
    (void)state;
    vx_replica_free(puppet.replica);
    vx_buf_free(&puppet.log);
    vx_buf_free(&puppet.file);
    puppet = (struct puppet){0};
    return 0;
}

void assert_events(const char *expected)
{
    assert_string_equal(puppet.log.size ? puppet.log.bytes : "", expected);
    puppet.log.size = 0;
}

static void tick(void)
{
    puppet.due_ms = vx_replica_tick(puppet.replica, puppet.now_ms);
}

void pass_ms(int64_t ms)
{
    int64_t end_ms = puppet.now_ms + ms;
    for (tick(); puppet.due_ms <= end_ms; tick())
        puppet.now_ms = puppet.due_ms;
    puppet.now_ms = end_ms;
}

int64_t await_dial(void)
{
    uint32_t last = puppet.connection;
    int64_t start_ms = puppet.now_ms;
    for (tick(); puppet.connection == last; tick()) {
        require(puppet.due_ms < INT64_MAX, "it will never dial");
        puppet.now_ms = puppet.due_ms;
    }
    return puppet.now_ms - start_ms;
}

const char *greet(void)
{
    await_dial();
    vx_replica_opened(puppet.replica, puppet.connection);
    return say();
}

void hear(const char *format, ...)
{
    struct vx_buf text = {0}, frame = {0};
    struct vx_arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    vprint(&text, format, arguments);
    va_end(arguments);
    struct vx_value value = parse_json(&arena, vx_buf_str(&text));
    vx_put_value(&frame, &value);
    vx_replica_take_frame(puppet.replica, puppet.connection, vx_buf_str(&frame));
    tick();
    vx_arena_free(&arena);
    vx_buf_free(&frame);
    vx_buf_free(&text);
}

const char *say(void)
{
    static char text[1024];
    struct vx_buf frame = {0}, json = {0};
    struct vx_arena arena = {0};
    struct vx_value value;
    struct vx_error error;
    if (!vx_replica_can_send(puppet.replica))
        return "";
    vx_replica_put_frame(puppet.replica, &frame);
    assert_ok(vx_value_parse(vx_buf_str(&frame), &arena, &value, &error), &error);
    vx_put_json(&json, &value);
    snprintf(text, sizeof text, "%.*s", (int)json.size, json.bytes);
    for (char *quote = text; (quote = strchr(quote, '"'));)
        *quote = '\'';
    vx_arena_free(&arena);
    vx_buf_free(&json);
    vx_buf_free(&frame);
    return text;
}

void lose_connection(void)
{
    vx_replica_closed(puppet.replica, puppet.connection,
                      &(struct vx_cause){VX_BLAME_NETWORK, {VX_BUSY, .message = "no route"}});
    tick();
}

void save_all(void)
{
    struct vx_buf bytes = {0};
    enum vx_saving saving = vx_replica_save(puppet.replica, &bytes);
    if (saving == VX_SAVE_REPLACE) {
        puppet.file.size = 0;
        vx_replica_saved(puppet.replica, true);
    }
    vx_buf_append_str(&puppet.file, vx_buf_str(&bytes));
    vx_buf_free(&bytes);
}

enum vx_code puppet_submit(uint64_t tag, const char *commands)
{
    struct vx_buf text = {0};
    struct vx_arena arena = {0};
    struct vx_error error;
    print(&text, "[%s]", commands);
    struct vx_value value = parse_json(&arena, vx_buf_str(&text));
    enum vx_code code = vx_replica_submit(puppet.replica, &value, vx_str(""), tag, &error);
    vx_arena_free(&arena);
    vx_buf_free(&text);
    return code;
}

void admit(const char *user, int seq)
{
    hear("[" WELCOME ",{'type':'state','revision':1,'document':{'nextHandle':2,'layers':[{'id':'a',"
         "'handle':1,'name':'a','rank':'V'}],'templates':[],'objectLayers':[],'blocks':[],"
         "'blocksets':[],'materialGroups':[],'blendGroups':[],'protections':[]}},{'type':'synced','"
         "revision':1}]",
         user, 1, seq);
}

void join(void)
{
    greet();
    admit("ada", 0);
    assert_int_equal(vx_replica_progress(puppet.replica).status, VX_ONLINE);
    puppet.log.size = 0;
}
