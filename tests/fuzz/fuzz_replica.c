/* What a replica takes from its server and from its file of kept edits. The script's values are:
 *
 *     {kept, plain?, area?}   a new replica, which restores these records, each with its checksum
 *     {do: "wait"}            time passes
 *     {do: "leave"}           the connection is lost
 *     {method, params}        a read of its view, and a request
 *     a command               its own submit
 *     anything else           a frame from the server
 *
 * Its own frames must be well formed, and what it keeps must give the same open submits again.
 */
#include <xxhash.h>

#include "doc/bytes.h"
#include "doc/pack.h"
#include "fuzz.h"
#include "lines.h"
#include "script.h"
#include "support/puppet.h"
#include "support/script.h"
#include "witness.h"

enum {
    WAIT_MS = 31000
};

static struct vx_replica_options options;
static uint32_t opened;

static void put_record(struct vx_buf *file, const struct vx_value *record)
{
    struct vx_buf bytes = {0};
    uint8_t head[8];
    script_put(&bytes, VX_MSGPACK, record);
    vx_write_le(vx_write_le(head, bytes.size, 4), XXH3_64bits(bytes.bytes, bytes.size), 4);
    vx_buf_append(file, head, sizeof head);
    vx_buf_append_str(file, vx_buf_str(&bytes));
    vx_buf_free(&bytes);
}

static enum vx_code restart(void)
{
    struct vx_error error;
    puppet_start(options);
    opened = 0;
    return puppet.file.size ? vx_replica_restore(puppet.replica, vx_buf_str(&puppet.file), &error)
                            : VX_OK;
}

static void start(const struct vx_value *wish)
{
    struct vx_error error;
    const struct vx_value *kept = vx_field(wish, "kept");
    options = (struct vx_replica_options){
        .mirrors = !vx_field(wish, "plain"), .lists_revisions = true, .keeps = true};
    if (vx_read_area(vx_field(wish, "area"), &options.area, &error) != VX_OK)
        options.area = (struct vx_area){0};
    puppet.file.size = 0;
    for (size_t i = 0; kept && kept->type == VX_ARRAY && i < kept->size; i++) {
        if (kept->items[i].type == VX_BIN)
            vx_buf_append_str(&puppet.file, vx_value_str(&kept->items[i]));
        else
            put_record(&puppet.file, &kept->items[i]);
    }
    if (restart() != VX_OK)
        start(NULL);
}

/* Does what a host does after each call. */
static void serve(void)
{
    struct vx_buf out = {0};
    struct vx_arena arena = {0};
    struct vx_value frame;
    struct vx_error error;
    pass_ms(0);
    if (opened != puppet.connection)
        vx_replica_opened(puppet.replica, opened = puppet.connection);
    save_all();
    for (; vx_replica_can_send(puppet.replica); out.size = 0) {
        vx_replica_put_frame(puppet.replica, &out);
        assert_ok(vx_value_parse(vx_buf_str(&out), &arena, &frame, &error), &error);
    }
    if (options.mirrors)
        vx_replica_changes(puppet.replica, &out, &error);
    vx_arena_free(&arena);
    vx_buf_free(&out);
}

static void read_and_ask(struct vx_str method, const struct vx_value *params)
{
    struct vx_buf out = {0};
    struct vx_error error;
    if (options.mirrors)
        vx_replica_read(puppet.replica, method, params, &out, &error);
    vx_replica_request(puppet.replica, method, params, 1, &error);
    vx_buf_free(&out);
}

static void take_cue(struct cue *cue)
{
    struct vx_error error;
    const struct vx_value *value = &cue->value;
    if (vx_field(value, "kept"))
        start(value);
    else if (vx_field_is(value, "do", "wait"))
        pass_ms(WAIT_MS);
    else if (vx_field_is(value, "do", "leave"))
        lose_connection();
    else if (vx_field(value, "method"))
        read_and_ask(vx_field_str(value, "method"), vx_field(value, "params"));
    else if (is_command(value))
        vx_replica_submit(puppet.replica, &(struct vx_value){VX_ARRAY, 1, .items = &cue->value},
                          vx_str(""), 1, &error);
    else
        vx_replica_take_frame(puppet.replica, puppet.connection, cue->bytes);
}

static void run(struct vx_str input)
{
    struct script script = script_of(input);
    start(NULL);
    serve();
    for (struct cue cue; script_next(&script, &cue); serve())
        take_cue(&cue);
    read_and_ask(vx_str("info"), NULL);
    read_and_ask(vx_str("count"), NULL);
    save_all();
    struct vx_progress before = vx_replica_progress(puppet.replica);
    if (before.status != VX_STOPPED) {
        assert_int_equal(restart(), VX_OK);
        assert_int_equal(vx_replica_progress(puppet.replica).open_submits, before.open_submits);
    }
    puppet_tear_down(NULL);
    vx_arena_free(&script.arena);
}

static void add_lines(struct vx_buf *seed, const char *text)
{
    struct vx_buf lines = {0};
    print(&lines, "%s", text);
    script_respell(seed, VX_MSGPACK, vx_buf_str(&lines));
    vx_buf_free(&lines);
}

/* A seed is what a real server sends: the state after `early` commands, and then the others. Every
 * third of those is also the replica's own. */
static void sow_session(struct vx_buf *commands, unsigned early, bool has_box)
{
    static const struct vx_area box = {VX_AREA_BOX, {{0, -1, 0}, {16, 16, 16}}};
    struct vx_buf seed = {0};
    struct witness witness = {0};
    struct script script = script_of(vx_buf_str(commands));
    struct cue cue;
    desk_clear();
    if (has_box)
        add_lines(&seed, "{'kept':[],'area':{'min':{'x':0,'y':-1,'z':0},"
                         "'max':{'x':16,'y':16,'z':16}}}");
    for (unsigned i = 0; script_next(&script, &cue); i++) {
        struct vx_error error;
        if (i == early)
            witness_start(&witness, has_box ? box : (struct vx_area){0}, &seed);
        if (i > early && i % 3 == 0) {
            script_put(&seed, VX_MSGPACK, &cue.value);
            vx_replica_submit(witness.replica, &(struct vx_value){VX_ARRAY, 1, .items = &cue.value},
                              vx_str(""), 1, &error);
        } else {
            try_call("ada", "submit", COMMANDS("%.*s"), (int)cue.bytes.size, cue.bytes.bytes);
        }
        if (i >= early)
            witness_exchange(&witness);
    }
    witness_check(&witness);
    witness_free(&witness);
    sow(&seed);
    vx_arena_free(&script.arena);
    vx_buf_free(commands);
}

#define JOINED(seq, rejected)                                                                      \
    "[{'type':'welcome','peer':1,'user':'ada','epoch':'e','revision':1,'seq':" #seq ","            \
    "'rejected':[" rejected "],'limits':{'messageBytes':999,'submitsInFlight':3}},"                \
    "{'type':'state','revision':1,'more':false,'document':{'nextHandle':2,'layers':[{'id':'a',"    \
    "'handle':1,'name':'a','rank':'V'}],'templates':[],'objectLayers':[],'blocks':[],"             \
    "'blocksets':[],'materialGroups':[],'blendGroups':[],'protections':[]}},"                      \
    "{'type':'synced','revision':1}]"
#define CAUSE "'code':'invalid','message':'no'"

/* What a session without trouble does not have. NULL ends a script. */
static const char *const troubles[] = {
    JOINED(0, ""),
    SET("a", 1, 2),
    UNDO,
    "{'type':'rejected','seq':1," CAUSE "}",
    "{'type':'ack','seq':2,'revision':1,'leftAlone':1}",
    "{'method':'get','params':{'position':" AT(1) "}}",
    "{'type':'response','id':1,'error':{" CAUSE "}}",
    "{'type':'area','area':'none'}",
    "{'type':'expiring'}",
    NULL,
    "{'kept':[],'plain':true}",
    JOINED(0, ""),
    DO("wait"),
    JOINED(0, ""),
    "{'type':'revisions','last':2,'entries':[[2,1,{'action':'reset'}]]}",
    "{'type':'error','retry':true," CAUSE "}",
    NULL,
    JOINED(0, ""),
    SET("a", 1, 2),
    MOVE("a", 2),
    DO("leave"),
    DO("wait"),
    JOINED(1, "{'seq':1," CAUSE "}"),
    "{'type':'peers','joined':[],'left':[]}",
    NULL,
};

static void sow_kept(unsigned first_seq)
{
    struct vx_buf seed = {0}, commands = {0};
    add_lines(&commands, "[" SET("a", 1, 2) "," MOVE("a", 2) "]");
    vx_put_map(&seed, 1);
    vx_put_array(vx_key(&seed, "kept"), 4);
    add_lines(&seed, "['voxsync edits',1,'world','c','ada']\n[4]");
    for (unsigned i = 0; i < 2; i++) {
        vx_put_array(&seed, 3);
        vx_put_uint(&seed, i ? 0 : first_seq);
        vx_put_text(&seed, "group");
        vx_put_bin(&seed, vx_buf_str(&commands));
    }
    add_lines(&seed, JOINED(4, "") "\n{'type':'ack','seq':5,'revision':1}");
    sow(&seed);
    vx_buf_free(&commands);
}

static void make_seeds(void)
{
    struct vx_buf lines = {0};
    desk_set_up(NULL);
    for (unsigned i = 0; i < 4; i++) {
        print_furniture(&lines);
        sow_session(&lines, i < 2 ? 1 : 11, i % 2);
    }
    for (unsigned i = 0; i < 12; i++) {
        print_commands(&lines, 5 * (uint64_t)i, 10);
        sow_session(&lines, 5, i % 2);
    }
    desk_tear_down(NULL);
    for (size_t i = 0; i < COUNT_OF(troubles); i++) {
        if (troubles[i])
            add_lines(&lines, troubles[i]);
        else
            sow(&lines);
    }
    sow_kept(0);
    sow_kept(5);
}

const struct target target = {run, make_seeds, .takes_scripts = true};
