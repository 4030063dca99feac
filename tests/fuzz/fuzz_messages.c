/* What peers send, through real sessions of a hub on a real store. The cues of the script are:
 *
 *     a command             submitted with the next `seq`
 *     {method, params}      a call, as over HTTP
 *     {do: "switch"}        the other peer goes on, and "leave" has this one reconnect
 *     {do: "wait"}          some seconds pass
 *     {do: "crash"}         a new hub replays the log
 *     anything else         a frame as it is
 *
 * A rejected submit must change nothing, all that comes back must decode, a replica must not
 * diverge, and at the end the log must give the same digest.
 */
#include <inttypes.h>

#include "disk.h"
#include "doc/pack.h"
#include "fuzz.h"
#include "lines.h"
#include "script.h"
#include "support/script.h"
#include "witness.h"

/* As long as the id that it stands for. */
#define LAST_STAGE "(the last stage)"

enum {
    WAIT_MS = 6000
};

struct peer {
    const char *user;
    struct connection connection;
    uint64_t seq;
    bool was_rejected;
};

static struct peer peers[2], *acting;
static struct witness witness;
static enum vx_spelling spelling;
static char last_stage[sizeof LAST_STAGE];

static void hang_up(struct peer *peer)
{
    if (peer->connection.session)
        vx_session_close(peer->connection.session);
    peer->connection = (struct connection){0};
}

static void take_message(struct peer *peer, const struct vx_value *message)
{
    if (vx_field_is(message, "type", "welcome") || vx_field_is(message, "type", "ack"))
        peer->seq = number_at(message, "seq");
    struct vx_str stage = vx_field_str(vx_field(message, "result"), "stage");
    if (stage.size) {
        assert_int_equal(stage.size, strlen(LAST_STAGE));
        COPY_TEXT(last_stage, stage);
    }
    peer->was_rejected |= vx_field_is(message, "type", "rejected");
    const struct vx_value *failure = vx_field(message, "error");
    failure = failure ? failure : message;
    require(!vx_field_is(failure, "code", "storage"), "%.*s", (int)str_at(failure, "message").size,
            str_at(failure, "message").bytes);
}

static bool read_frame(struct peer *peer, bool is_call)
{
    struct vx_buf space = {0};
    struct vx_arena arena = {0};
    struct vx_error error;
    struct vx_value frame = {0};
    if (!peer->connection.woken)
        return false;
    peer->connection.woken = false;
    struct vx_output output = vx_session_output(peer->connection.session, &space);
    assert_true(is_call || output.frame.size <= VX_MAX_FRAME_BYTES);
    if (output.frame.size)
        assert_ok(vx_decode(output.spelling, output.frame, &arena, &frame, &error), &error);
    for (size_t i = 0; i < (frame.type == VX_ARRAY ? frame.size : 1); i++)
        take_message(peer, frame.type == VX_ARRAY ? &frame.items[i] : &frame);
    if (output.is_last)
        hang_up(peer);
    vx_arena_free(&arena);
    vx_buf_free(&space);
    return true;
}

static void settle(void)
{
    for (bool is_busy = true; is_busy;) {
        is_busy = witness_exchange(&witness);
        vx_hub_publish(desk.hub);
        for (size_t i = 0; i < COUNT_OF(peers); i++)
            is_busy |= read_frame(&peers[i], false);
    }
}

static void pass_time(void)
{
    desk.host.now_ms += WAIT_MS;
    vx_hub_tick(desk.hub);
    settle();
}

static void open_session(struct peer *peer)
{
    peer->connection.session = vx_session_open(desk.hub, vx_str(desk.doc), &peer->connection);
}

/* It comes in pieces, of which one may be the id of the last stage. */
static void send_frame(struct peer *peer, struct vx_str frame)
{
    struct vx_session *session = peer->connection.session;
    if (!session)
        return;
    const char *mark = memmem(frame.bytes, frame.size, LAST_STAGE, strlen(LAST_STAGE));
    size_t at = mark ? (size_t)(mark - frame.bytes) : frame.size / 2;
    vx_session_receive(session, spelling, (struct vx_str){frame.bytes, at}, false);
    if (mark) {
        vx_session_receive(session, spelling, vx_str(last_stage), false);
        at += strlen(LAST_STAGE);
    }
    vx_session_receive(session, spelling, (struct vx_str){frame.bytes + at, frame.size - at}, true);
    settle();
}

/* Frees the JSON. */
static void send_spelled(struct peer *peer, struct vx_buf *json)
{
    struct vx_buf frame = {0};
    script_respell(&frame, spelling, vx_buf_str(json));
    send_frame(peer, vx_buf_str(&frame));
    vx_buf_free(&frame);
    vx_buf_free(json);
}

static void greet(struct peer *peer)
{
    struct vx_buf hello = {0};
    open_session(peer);
    print(&hello, "{'type':'hello','token':'%s','clientId':'c','effects':%s}", peer->user,
          peer == peers ? "false" : "true");
    send_spelled(peer, &hello);
}

/* 0 if the document is gone. */
static uint64_t digest(void)
{
    enum vx_code code = try_call("admin", "digest", " ");
    require(code == VX_OK || code == VX_NOT_FOUND, "%s", desk.error.message);
    return code == VX_OK ? hex_at(&desk.answer, "digest") : 0;
}

static void submit_command(struct peer *peer, struct vx_str command)
{
    struct vx_buf frame = {0};
    if (spelling == VX_JSON) {
        print(&frame, "{'type':'submit','seq':%" PRIu64 ",'commands':[", peer->seq + 1);
    } else {
        vx_put_map(&frame, 3);
        vx_put_text(vx_key(&frame, "type"), "submit");
        vx_put_uint(vx_key(&frame, "seq"), peer->seq + 1);
        vx_put_array(vx_key(&frame, "commands"), 1);
    }
    vx_buf_append_str(&frame, command);
    vx_buf_append_str(&frame, vx_str(spelling == VX_JSON ? "]}" : ""));
    uint64_t before = digest();
    peer->was_rejected = false;
    send_frame(peer, vx_buf_str(&frame));
    if (peer->was_rejected)
        assert_int_equal(digest(), before);
    vx_buf_free(&frame);
}

static void make_call(const struct vx_value *cue)
{
    struct peer caller = {0};
    struct vx_buf body = {0};
    open_session(&caller);
    vx_session_call(caller.connection.session, spelling, vx_str(acting->user),
                    vx_field_str(cue, "method"));
    if (vx_field(cue, "params"))
        script_put(&body, spelling, vx_field(cue, "params"));
    send_frame(&caller, body.size ? vx_buf_str(&body) : vx_str(""));
    for (unsigned waits = 0; caller.connection.session; settle()) {
        require(waits < 3, "the call is stuck");
        if (!read_frame(&caller, true)) {
            pass_time();
            waits++;
        }
    }
    vx_buf_free(&body);
}

static void crash(void)
{
    settle();
    uint64_t before = digest();
    witness_hang_up(&witness);
    for (size_t i = 0; i < COUNT_OF(peers); i++)
        hang_up(&peers[i]);
    desk_crash_hub();
    assert_int_equal(digest(), before);
}

static void take_cue(const struct cue *cue)
{
    const struct vx_value *value = &cue->value;
    if (vx_field_is(value, "do", "switch")) {
        acting = &peers[acting == peers];
    } else if (vx_field_is(value, "do", "leave")) {
        hang_up(acting);
    } else if (vx_field_is(value, "do", "wait")) {
        pass_time();
    } else if (vx_field_is(value, "do", "crash")) {
        crash();
        witness_check(&witness);
    } else if (vx_field(value, "method") && !vx_field(value, "type")) {
        make_call(value);
    } else {
        if (!acting->connection.session && vx_field_is(value, "type", "hello"))
            open_session(acting);
        else if (!acting->connection.session)
            greet(acting);
        if (is_command(value))
            submit_command(acting, cue->bytes);
        else
            send_frame(acting, cue->bytes);
    }
}

/* Bob is only an editor, so that protections bind him. */
static enum vx_code verify(struct vx_host *host, struct vx_str token, struct vx_grant *grant,
                           struct vx_error *error)
{
    VX_TRY(host_new(NULL).host.verify(host, token, grant, error));
    if (strcmp(grant->user, "bob") == 0)
        grant->role = VX_EDITOR;
    return VX_OK;
}

static void tear_down(void)
{
    desk_tear_down(NULL);
}

static void make_document(void)
{
    static unsigned runs;
    static char name[32];
    if (runs == 0) {
        desk_set_up(NULL);
        atexit(tear_down);
    } else if (runs % RUNS_FOR_A_STORE == 0) {
        desk_clear();
    }
    snprintf(name, sizeof name, "run-%u", runs++);
    desk.doc = name;
    desk.host.host.verify = verify;
    desk.random = (struct random){0};
    call("admin", "create", " ");
}

static void run(struct vx_str input)
{
    static const struct vx_area areas[] = {{.kind = VX_AREA_ALL},
                                           {VX_AREA_BOX, {{0, -1, 0}, {16, 16, 16}}}};
    struct script script = script_of(input);
    make_document();
    spelling = script.spelling;
    peers[0] = (struct peer){.user = "ada"};
    peers[1] = (struct peer){.user = "bob"};
    acting = peers;
    strcpy(last_stage, LAST_STAGE);
    witness_start(&witness, areas[input.size % 2], NULL);
    settle();
    for (struct cue cue; script_next(&script, &cue);)
        take_cue(&cue);
    /* A peer may have to wait for its terrain. */
    pass_time();
    witness_check(&witness);
    crash();
    witness_free(&witness);
    desk_crash_hub();
    vx_arena_free(&script.arena);
}

#define CUBE "'min':{'x':-20,'y':-20,'z':-20},'max':{'x':20,'y':20,'z':20}"
#define CALL(method, params) "{'method':'" method "','params':{" params "}}"
#define ASK(method, params) "{'type':'request','id':1,'method':'" method "','params':{" params "}}"
#define PROTECT(fields) "{'action':'protection-defined','protection':{" fields "}}"

/* NULL ends a script. Each runs on a furnished document, and on an empty one. */
static const char *const lines[] = {
    CALL("info", ""),
    ASK("get", "'position':" AT(1) ",'layerId':'a'"),
    ASK("read", CUBE),
    CALL("count", CUBE ",'templateId':'t'"),
    ASK("digest", CUBE ",'revision':2"),
    CALL("chunks", CUBE ",'layerId':'a','cursor':null"),
    ASK("collide", CUBE),
    CALL("raycast", "'origin':" AT(-9.5) ",'direction':" AT(1) ",'maxDistance':50"),
    NULL,
    UNDO,
    REDO,
    CALL("snapshot.create", "'name':'s'"),
    DO("switch"),
    SET("a", 1, 2),
    MIRROR("a"),
    DO("switch"),
    UNDO,
    "{'action':'reverted','revision':2}",
    "{'action':'rolled-back','users':['bob'],'since':0,'until':20," CUBE "}",
    "{'action':'restored','snapshot':'s'}",
    "{'action':'restored','revision':3," CUBE "}",
    NULL,
    CALL("history", "'before':9,'limit':5,'user':'ada'," CUBE),
    ASK("blame", "'position':" AT(1)),
    CALL("diff", "'from':1,'to':9"),
    CALL("checkpoint", ""),
    ASK("compact", ""),
    DO("crash"),
    CALL("snapshot.list", ""),
    CALL("snapshot.delete", "'name':'s'"),
    CALL("asset.list", ""),
    CALL("asset.delete", "'hash':'0'"),
    NULL,
    CALL("configure", "'frozen':true,'snapshotSeconds':1,'retentionSeconds':1"),
    DO("wait"),
    SET("a", 1, 2),
    DO("wait"),
    CALL("fork", "'name':'f','revision':2"),
    CALL("delete", ""),
    CALL("undelete", ""),
    CALL("delete", ""),
    CALL("purge", ""),
    CALL("create", "'preset':'classic','generator':{'name':'classic','seed':1}"),
    NULL,
    ASK("stage.open", ""),
    ASK("stage.put", "'stage':'" LAST_STAGE "','commands':[" MOVE("a", 3) "]"),
    SET("a", 1, 2),
    ASK("stage.commit", "'stage':'" LAST_STAGE "','dryRun':false"),
    ASK("stage.abort", "'stage':'" LAST_STAGE "'"),
    CALL("submit", "'commands':[" REBASE("a", 5) "," REMOVE("a") "],'dryRun':true"),
    CALL("submit", "'commands':[" UNDO "],'clientId':'c2','seq':1"),
    NULL,
    DO("switch"),
    "{'type':'hello','token':'bob@999999999','clientId':'c','effects':true,"
    "'resume':{'epoch':'0','revision':1},'area':{" CUBE "}}",
    "[{'type':'submit','seq':1,'group':'g','ifRevision':12,'commands':[" MOVE("a", 17) "," SET(
        "a", 1, 2) "]},{'type':'check'}]",
    "{'type':'presence','state':{'cursor':[4,0,7]}}",
    "{'type':'area','area':'none'}",
    DO("wait"),
    "{'type':'token','token':'bob'}",
    DO("leave"),
    NULL,
    PROTECT("'id':'p'," CUBE ",'users':['eve']"),
    PROTECT("'id':'q','layerId':'land','users':[]"),
    DO("switch"),
    SET("a", 1, 2),
    SET("a", 40, 2),
    MOVE("a", 50),
    REMOVE("land"),
    UNDO,
    DO("switch"),
    "{'action':'protection-removed','protectionId':'q'}",
    CALL("invite.create", "'role':'editor','ttl':60"),
    CALL("invite.list", ""),
    CALL("invite.revoke", "'id':'0'"),
    NULL,
};

static void make_seeds(void)
{
    struct vx_buf seed = {0};
    for (size_t i = 0; i < 2 * COUNT_OF(lines); i++) {
        const char *line = lines[i % COUNT_OF(lines)];
        if (!seed.size && i < COUNT_OF(lines))
            print_furniture(&seed);
        if (line)
            print(&seed, "%s\n", line);
        else
            sow_in_both_spellings(&seed);
    }
    for (uint64_t i = 0; i < 20; i++) {
        print_commands(&seed, i, 12);
        sow_in_both_spellings(&seed);
    }
}

const struct target target = {run, make_seeds, .takes_scripts = true};
