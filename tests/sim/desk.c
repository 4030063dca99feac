#include "desk.h"

#include "disk.h"
#include "storage/storage.h"
#include "support/check.h"

struct desk desk;

static void start_hub(void)
{
    desk.hub = vx_hub_new(&desk.host.host, desk.store,
                          (struct vx_checkpoint_policy){.after_ms = 5000, .after_bytes = 64 << 20});
}

enum vx_code desk_start(void)
{
    VX_TRY(vx_storage_open(desk.folder.text, 1 << 20, &desk.store, &desk.error));
    start_hub();
    return VX_OK;
}

static enum vx_code save_nothing(struct vx_stored *stored, struct vx_doc *doc,
                                 struct vx_address *address, struct vx_error *error)
{
    (void)stored;
    (void)doc;
    (void)address;
    return vx_fail(error, VX_STORAGE, DISK_FAULT);
}

static void stop_hub(bool crashes)
{
    host_drain(&desk.host, desk.hub);
    if (crashes)
        desk.store->save_root = save_nothing;
    vx_hub_stop(desk.hub);
    host_drain(&desk.host, desk.hub);
    assert_true(vx_hub_is_idle(desk.hub));
    vx_hub_free(desk.hub);
}

void desk_stop(bool crashes)
{
    stop_hub(crashes);
    vx_storage_close(desk.store);
}

void desk_crash_hub(void)
{
    struct vx_store sound = *desk.store;
    stop_hub(true);
    *desk.store = sound;
    start_hub();
}

void desk_restart(bool crashes)
{
    desk_stop(crashes);
    assert_ok(desk_start(), &desk.error);
    assert_ok(vx_hub_load_rules(desk.hub, &desk.error), &desk.error);
}

int desk_set_up(void **state)
{
    (void)state;
    desk = (struct desk){.host = host_new(&desk.random), .folder = folder_new(), .doc = "world"};
    assert_ok(desk_start(), &desk.error);
    call("admin", "create", " ");
    return 0;
}

int desk_tear_down(void **state)
{
    (void)state;
    desk_stop(true);
    host_free(&desk.host);
    vx_arena_free(&desk.arena);
    folder_remove(&desk.folder);
    return 0;
}

void desk_clear(void)
{
    desk_tear_down(NULL);
    desk_set_up(NULL);
}

/* The result is appended to `raw`, or else becomes the desk's `answer`. */
static enum vx_code exchange(vx_call_starter *start, const char *user, struct vx_str what,
                             struct vx_str body, struct vx_buf *raw)
{
    struct connection connection = {0};
    struct vx_session *session = vx_session_open(desk.hub, vx_str(desk.doc), &connection);
    struct vx_buf space = {0};
    struct vx_output output = {0};
    start(session, VX_JSON, vx_str(user), what);
    host_drain(&desk.host, desk.hub);
    vx_session_receive(session, VX_JSON, body, true);
    while (!output.is_last) {
        host_drain(&desk.host, desk.hub);
        require(connection.woken, "the call \"%.*s\" is stuck", VX_QUOTE(what));
        connection.woken = false;
        output = vx_session_output(session, &space);
    }
    vx_arena_reset(&desk.arena);
    if (raw && output.code == VX_OK)
        vx_buf_append_str(raw, output.frame);
    else
        desk.answer = parse_json(&desk.arena, output.frame);
    if (output.code != VX_OK) {
        struct vx_str message = str_at(field(&desk.answer, "error"), "message");
        vx_error_set(&desk.error, output.code, "%.*s", (int)message.size, message.bytes);
    }
    vx_session_close(session);
    vx_buf_free(&space);
    return output.code;
}

enum vx_code try_call(const char *user, const char *method, const char *format, ...)
{
    struct vx_buf params = {0};
    va_list arguments;
    va_start(arguments, format);
    print(&params, "{");
    vprint(&params, format, arguments);
    print(&params, "}");
    va_end(arguments);

    enum vx_code code = exchange(vx_session_call, user, vx_str(method), vx_buf_str(&params), NULL);
    vx_buf_free(&params);
    return code;
}

void call_admin(const char *user, const char *method, const char *params)
{
    const char *doc = desk.doc;
    desk.doc = "";
    assert_ok(exchange(vx_session_call_admin, user, vx_str(method), vx_str(params), NULL),
              &desk.error);
    desk.doc = doc;
}

enum vx_code try_upload(const char *user, struct vx_str image)
{
    return exchange(vx_session_call_asset, user, (struct vx_str){0}, image, NULL);
}

enum vx_code try_download(const char *user, const char *hash, struct vx_buf *image)
{
    return exchange(vx_session_call_asset, user, vx_str(hash), vx_str(""), image);
}

struct vx_session *desk_greet(struct connection *connection, const char *area)
{
    struct vx_buf hello = {0};
    struct vx_session *session = vx_session_open(desk.hub, vx_str(desk.doc), connection);
    print(&hello, "{'type':'hello','token':'eve','clientId':'eve','area':'%s'}", area);
    vx_session_receive(session, VX_JSON, vx_buf_str(&hello), true);
    host_drain(&desk.host, desk.hub);
    vx_buf_free(&hello);
    return session;
}

void desk_edit_quickly(unsigned count)
{
    struct connection connection = {0};
    struct vx_session *session = desk_greet(&connection, "none");
    struct vx_buf frame = {0};
    for (unsigned seq = 1; seq <= count; seq++) {
        frame.size = 0;
        print(&frame, "{'type':'submit','seq':%u," COMMANDS("['a',%u,%u,-1,1,0]") "}", seq,
              seq % 256, seq / 256);
        vx_session_receive(session, VX_JSON, vx_buf_str(&frame), true);
        for (bool has_output = seq % 256 == 0; has_output;) {
            host_drain(&desk.host, desk.hub);
            frame.size = 0;
            has_output = vx_session_output(session, &frame).frame.size;
        }
    }
    vx_session_close(session);
    vx_buf_free(&frame);
}

uint64_t desk_digest(void)
{
    call("admin", "digest", " ");
    return hex_at(&desk.answer, "digest");
}

void assert_desk_holds(const char *commands)
{
    struct document expected = document_new();
    submit(&expected, "%s", commands);
    assert_int_equal(desk_digest(), digest_of(&expected));
    document_free(&expected);
}
