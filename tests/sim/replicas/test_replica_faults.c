/* One conversation between a replica and a real hub, again and again: with each allocation of the
 * replica failing in turn, and with each value from the server being wrong in turn. */
#include "desk.h"
#include "doc/pack.h"
#include "support/check.h"
#include "support/puppet.h"
#include "support/scarcity.h"
#include "support/script.h"

static const struct vx_area area = {VX_AREA_BOX, {{0, 0, 0}, {40, 1, 1}}};

static struct connection connection;
static uint32_t served;         /* The replica's number for it. */
static unsigned replica_budget; /* Stands in for `allocations_left` between calls of the replica. */
static struct vx_buf heard;     /* All frames from the server. */

#define SCARCELY(call)                                                                             \
    (allocations_left = replica_budget, (call), replica_budget = allocations_left,                 \
     allocations_left = 0)

static void lay_ground(void)
{
    call(
        "eve", "submit",
        COMMANDS(ADD_LAYER("a") "," ROW("a", 0, 70, 1) "," ON_OBJECTS("layer-added", "") "," OBJECT(
            "p", 1,
            2) "," BLOCK(1, "rock") "," BLOCKSET("s") "," COMMAND("template-captured", "a",
                                                                  "'templateId':'t','name':'t'")));
}

static void hang_up(void)
{
    if (connection.session)
        vx_session_close(connection.session);
    connection = (struct connection){0};
}

static void save_scarcely(void)
{
    struct vx_buf bytes = {0};
    enum vx_saving saving = VX_SAVE_NOTHING;
    SCARCELY(saving = vx_replica_save(puppet.replica, &bytes));
    if (saving == VX_SAVE_REPLACE || bytes.failed)
        vx_replica_saved(puppet.replica, !bytes.failed);
    vx_buf_free(&bytes);
}

static void exchange_frames(void)
{
    struct vx_buf bytes = {0};
    if (vx_replica_can_send(puppet.replica))
        SCARCELY(vx_replica_put_frame(puppet.replica, &bytes));
    if (bytes.failed)
        lose_connection();
    else if (bytes.size)
        vx_session_receive(connection.session, VX_MSGPACK, vx_buf_str(&bytes), true);
    vx_buf_free(&bytes);
    host_drain(&desk.host, desk.hub);
    struct vx_str frame = vx_session_output(connection.session, &bytes).frame;
    vx_buf_append_str(&heard, frame);
    if (frame.size)
        SCARCELY(vx_replica_take_frame(puppet.replica, served, frame));
    vx_buf_free(&bytes);
}

/* Plays the host until the replica has nothing left to do. */
static void converse(void)
{
    struct vx_buf changes = {0};
    struct vx_error error;
    for (unsigned step = 0, calm = 0; calm < 3; step++) {
        require(step < 100, "it is stuck after %s", puppet.log.bytes);
        SCARCELY(pass_ms(50));
        if (served != puppet.connection) {
            hang_up();
            connection.session = vx_session_open(desk.hub, vx_str(desk.doc), &connection);
            vx_replica_opened(puppet.replica, served = puppet.connection);
        }
        SCARCELY(vx_replica_changes(puppet.replica, &changes, &error));
        vx_buf_free(&changes);
        save_scarcely();
        exchange_frames();
        struct vx_progress progress = vx_replica_progress(puppet.replica);
        calm = progress.is_synced && !progress.open_bytes ? calm + 1 : 0;
    }
}

static void submit_scarcely(uint64_t tag, const char *commands)
{
    struct vx_arena arena = {0};
    struct vx_buf text = {0};
    struct vx_error error;
    print(&text, "[%s]", commands);
    struct vx_value value = parse_json(&arena, vx_buf_str(&text));
    for (enum vx_code code = VX_BUSY; code != VX_OK;) {
        assert_int_equal(code, VX_BUSY);
        SCARCELY(code = vx_replica_submit(puppet.replica, &value, vx_str(""), tag, &error));
    }
    vx_buf_free(&text);
    vx_arena_free(&arena);
}

/* It makes four revisions, and leaves the document as it was. */
static void hold_conversation(uint64_t number)
{
    puppet_start((struct vx_replica_options){.random = {number},
                                             .mirrors = true,
                                             .area = area,
                                             .wants_effects = true,
                                             .keeps = true,
                                             .check_ms = 200});
    served = 0;
    heard.size = 0;
    submit_scarcely(1, MOVE("a", 20) "," SET("a", 20, 2) "," OBJECT("q", 3, 4));
    submit_scarcely(2, REMOVE("missing"));
    converse();
    call("eve", "submit", COMMANDS(BLOCK(2, "sand") "," CLONE("a", "b")));
    submit_scarcely(
        3, COMMAND("box-filled", "a", "'min':" AT(0) ",'max':{'x':17,'y':17,'z':17},'blockId':3"));
    converse();
    submit_scarcely(4, "{'action':'restored','revision':1}");
    vx_replica_set_area(puppet.replica, &(struct vx_area){.kind = VX_AREA_ALL});
    converse();
    hang_up();
}

static void assert_told_once(const char *outcome)
{
    const char *first = strstr(puppet.log.bytes, outcome);
    require(first && !strstr(first + 1, outcome), "%s in %s", outcome, puppet.log.bytes);
}

static int tear_down(void **state)
{
    vx_buf_free(&heard);
    puppet_tear_down(state);
    return desk_tear_down(state);
}

TEST(whichever_allocation_fails_it_ends_with_the_right_view_and_outcomes)
{
    struct vx_doc *view = NULL;
    struct vx_error error;
    unsigned failing = 0;
    lay_ground();
    do {
        replica_budget = ++failing;
        hold_conversation(failing);
        require(!strstr(puppet.log.bytes, "diverged"), "%s", puppet.cause.error.message);
        assert_told_once("submit 1 done;");
        assert_told_once("submit 2 not-found;");
        assert_told_once("submit 3 done;");
        assert_told_once("submit 4 done;");
        assert_int_equal(vx_replica_progress(puppet.replica).revision, 1 + 4 * failing);
        assert_ok(vx_replica_view(puppet.replica, &view, &error), &error);
        assert_int_equal(digest_in(view, NULL), desk_digest());
    } while (!replica_budget);
    replica_budget = 0;
    print_message("%u allocations\n", failing - 1);
    assert_true(failing > 100);
}

struct replay {
    struct vx_value frames;
    unsigned stopped, diverged, tolerated;
};

/* The replica must survive, and if it stops, say that the server is to blame. */
static void replay(struct replay *run)
{
    struct vx_buf bytes = {0};
    struct vx_error error;
    puppet_start((struct vx_replica_options){.mirrors = true, .area = area});
    puppet_submit(1, MOVE("a", 20));
    puppet_submit(2, REMOVE("missing"));
    puppet_submit(3, ROW("a", 0, 17, 3));
    puppet_submit(4, UNDO);
    greet();
    for (size_t i = 0; i < run->frames.size; i++) {
        vx_put_value(&bytes, &run->frames.items[i]);
        vx_replica_take_frame(puppet.replica, puppet.connection, vx_buf_str(&bytes));
        assert_ok(vx_replica_changes(puppet.replica, &bytes, &error), &error);
        if (vx_replica_can_send(puppet.replica))
            vx_replica_put_frame(puppet.replica, &bytes);
        vx_buf_free(&bytes);
    }
    if (strstr(puppet.log.bytes, "stopped")) {
        require(puppet.cause.blame == VX_BLAME_PROTOCOL ||
                    strstr(puppet.cause.error.message, "another client"),
                "%s", puppet.cause.error.message);
        run->stopped++;
    } else {
        ++*(strstr(puppet.log.bytes, "diverged") ? &run->diverged : &run->tolerated);
    }
}

static void spoil_each(struct replay *run, struct vx_value *value)
{
    static struct vx_value nothing[1];
    const struct vx_value right = *value, wrong[] = {
                                              {.type = VX_NIL},
                                              {VX_INT, .integer = -1},
                                              {VX_INT, .integer = 2},
                                              {VX_INT, .integer = INT32_MAX},
                                              {VX_STR, .bytes = ""},
                                              {VX_BIN, 3, .bytes = "abc"},
                                              {VX_ARRAY, .items = nothing},
                                              {VX_MAP, .items = nothing},
                                          };
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        *value = wrong[i];
        replay(run);
    }
    *value = right;
    for (size_t i = 0; right.type >= VX_ARRAY && i < right.size && i < 12; i++)
        spoil_each(run, &right.items[right.type == VX_MAP ? 2 * i + 1 : i]);
}

TEST(no_wrong_value_from_the_server_does_harm)
{
    struct vx_value frames[64];
    struct replay run = {.frames = {VX_ARRAY, .items = frames}};
    struct vx_arena arena = {0};
    struct vx_error error;
    lay_ground();
    hold_conversation(1);
    for (struct vx_str rest = vx_buf_str(&heard); rest.size; run.frames.size++) {
        assert_true(run.frames.size < COUNT_OF(frames));
        assert_ok(vx_value_next(&rest, &arena, &frames[run.frames.size], &error), &error);
    }
    replay(&run);
    assert_int_equal(run.tolerated, 1);
    assert_told_once("submit 4 done;");
    for (size_t i = 0; i < run.frames.size; i++)
        spoil_each(&run, &frames[i]);
    print_message("%u stopped, %u diverged, %u tolerated\n", run.stopped, run.diverged,
                  run.tolerated);
    assert_true(run.stopped && run.diverged);
    vx_arena_free(&arena);
}

#define FAULT_TEST(name) cmocka_unit_test_setup_teardown(name, desk_set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAULT_TEST(whichever_allocation_fails_it_ends_with_the_right_view_and_outcomes),
        FAULT_TEST(no_wrong_value_from_the_server_does_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
