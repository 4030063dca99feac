#include "workload.h"

#include <inttypes.h>
#include <unistd.h>

#include <sqlite3.h>
#include <xxhash.h>

#include "desk.h"
#include "doc/pack.h"
#include "storage/folder.h"
#include "support/check.h"
#include "support/script.h"
#include "sync/outline.h"

#define NEIGHBOUR "neighbour"
/* All edits lie in here, in three chunks. */
#define SITE "'min':{'x':-4,'y':0,'z':0},'max':{'x':40,'y':1,'z':2}"

struct promise {
    const char *doc;
    char version[80]; /* The field of a read that asks for it, or the hash of an asset. */
    uint64_t content;
    size_t moment; /* Of the answer, in its act's trace. */
};

struct script {
    void (*prepare)(void); /* Before the drive is mounted. */
    void (*play)(void);
    const char *proof; /* A query of the index, which is true if the act did what it is for. */
};

static struct play {
    const struct act *act;
    struct vx_buf *recording; /* NULL in a replay. */
    size_t promised;
    struct random random;
    bool owes_compaction;
} play;

static void check_complaint(const struct vx_error *error)
{
    struct vx_path file = drive.fault.path;
    char *name = strrchr(file.text, '/');
    require(name, "without a fault: %s", error->message);
    /* SQLite does not say which of its files it was, nor a removal which of a folder's. */
    if (strstr(name, "/index.sqlite"))
        name[strlen("/index.sqlite")] = '\0';
    if (strstr(error->message, "cannot remove") && strstr(file.text, "/drafts/"))
        strstr(file.text, "/drafts/")[strlen("/drafts")] = '\0';
    else if (strstr(error->message, "cannot remove") && !strstr(error->message, ".vxr") &&
             strstr(name, ".vxr"))
        *name = '\0';
    require(strstr(error->message, file.text), "operation %zu: \"%s\" does not name %s",
            drive.fault.operation, error->message, file.text);
}

/* Without the drive, the failure of a request tells of the trouble. */
static void report(struct vx_host *host, const char *doc, const struct vx_error *error)
{
    (void)host;
    (void)doc;
    if (drive.is_mounted)
        check_complaint(error);
}

static enum vx_code try_writes(void)
{
    desk.doc = NEIGHBOUR;
    enum vx_code code = try_call("bob", "create", " ");
    VX_TRY(code == VX_EXISTS ? VX_OK : code);
    VX_TRY(try_call("bob", "submit", COMMANDS(BLOCK(1, "%" PRIu64)), random_next(&desk.random)));
    return try_call("bob", "checkpoint", " ");
}

static void recover_from(enum vx_code code)
{
    require(code == VX_STORAGE && drive.fault.cause, "operation %zu, on %s: %s",
            drive.fault.operation, drive.fault.path.text, desk.error.message);
    check_complaint(&desk.error);
    if (desk.hub && strstr(drive.fault.path.text, ".vxr")) {
        const char *doc = desk.doc;
        assert_ok(try_writes(), &desk.error);
        desk.doc = doc;
    }
    drive.fault.cause = 0;
}

/* An attempt that failed may have made what it was to make all the same. */
static void insist(const char *method, const char *params)
{
    enum vx_code code = try_call("ada", method, "%s", params);
    if (code == VX_OK)
        return;
    recover_from(code);
    code = try_call("ada", method, "%s", params);
    require(code == VX_OK || code == VX_EXISTS, "operation %zu, on %s: %s stays down: %s",
            drive.fault.operation, drive.fault.path.text, method, desk.error.message);
}

static enum vx_code read_asset(const char *hash, uint64_t *content)
{
    struct vx_buf image = {0};
    enum vx_code code = try_download("ada", hash, &image);
    *content = XXH3_64bits(image.bytes, image.size);
    vx_buf_free(&image);
    return code;
}

/* The digest comes from the pointers alone, so the cells are read as well. */
static enum vx_code read_content(const char *version, uint64_t *content)
{
    if (version[0] != '\'')
        return read_asset(version, content);
    VX_TRY(try_call("ada", "digest", "%s", version));
    uint64_t digest = hex_at(&desk.answer, "digest");
    VX_TRY(try_call("ada", "read", SITE ",%s", version));
    struct vx_buf answer = {0};
    vx_put_value(&answer, &desk.answer);
    *content = XXH3_64bits_withSeed(answer.bytes, answer.size, digest);
    vx_buf_free(&answer);
    return VX_OK;
}

static void take_promise(struct promise made)
{
    made.doc = desk.doc;
    made.moment = trace_length(&drive.trace);
    enum vx_code code = read_content(made.version, &made.content);
    if (code != VX_OK) {
        recover_from(code);
        assert_ok(read_content(made.version, &made.content), &desk.error);
    }
    if (play.recording)
        vx_buf_append(play.recording, &made, sizeof made);
    const struct promise *first = &VX_ITEMS(&play.act->promises, struct promise)[play.promised++];
    require(strcmp(made.version, first->version) == 0 && made.content == first->content,
            "operation %zu, on %s: %s reads differently", drive.fault.operation,
            drive.fault.path.text, first->version);
}

static void promise_revision(uint64_t revision)
{
    struct promise made = {0};
    snprintf(made.version, sizeof made.version, "'revision':%" PRIu64, revision);
    take_promise(made);
}

/* The `seq` makes it safe to send again. */
static void edit(const char *commands)
{
    struct vx_buf params = {0};
    print(&params, "'clientId':'%zu','seq':1," COMMANDS("%s"), play.promised, commands);
    insist("submit", params.bytes);
    vx_buf_free(&params);
    promise_revision(number_at(&desk.answer, "revision"));
}

/* Each cell gets a block that it cannot have had, so that there is always a new revision. */
static void scatter(void)
{
    struct vx_buf command = {0};
    print(&command, "['a'");
    for (unsigned cells = 1 + random_below(&play.random, 8); cells > 0; cells--) {
        int32_t x = random_between(&play.random, -4, 39);
        print(&command, ",%d,0,0,%zu,0", x, 10 + play.promised);
    }
    print(&command, "]");
    edit(command.bytes);
    vx_buf_free(&command);
}

static void take_snapshot(const char *name)
{
    struct promise made = {0};
    char params[sizeof made.version];
    snprintf(params, sizeof params, "'name':'%s'", name);
    insist("snapshot.create", params);
    snprintf(made.version, sizeof made.version, "'snapshot':'%s'", name);
    take_promise(made);
}

/* It spans pages of the index. */
static struct promise upload_atlas(void)
{
    char image[6000] = "GIF89a";
    for (size_t i = strlen(image); i < sizeof image; i++)
        image[i] = (char)random_next(&play.random);
    enum vx_code code = try_upload("ada", (struct vx_str){image, sizeof image});
    if (code != VX_OK) {
        recover_from(code);
        assert_ok(try_upload("ada", (struct vx_str){image, sizeof image}), &desk.error);
    }
    struct promise made = {0};
    struct vx_str hash = str_at(&desk.answer, "hash");
    memcpy(made.version, hash.bytes, hash.size);
    take_promise(made);
    return made;
}

static void found_a_world(void)
{
    insist("create", "");
    edit(LAYER("a", "1") "," ROW("a", -4, 40, 1));
    take_snapshot("first");
    scatter();
}

/* A purge that failed may have passed its commit point, and then the next start ends it. */
static void fork_and_purge(void)
{
    insist("fork", "'name':'doomed'");
    desk.doc = "doomed";
    insist("delete", "");
    enum vx_code code = try_call("ada", "purge", " ");
    if (code != VX_OK)
        recover_from(code);
}

/* To take back a transform is a revision by reference. */
static void restore_and_fork(void)
{
    edit(MIRROR("a"));
    edit("{'action':'restored','snapshot':'first'}");
    scatter();
    struct promise atlas = upload_atlas();
    insist("fork", "'name':'copy'");
    desk.doc = "copy";
    take_promise(atlas);
    promise_revision(0);
    scatter();
    fork_and_purge();
}

/* Leaves more checkpoints than thinning keeps. */
static void pile_up_checkpoints(void)
{
    for (unsigned i = 0; i < 5; i++) {
        scatter();
        insist("checkpoint", "");
    }
}

static void thin_and_compact(void)
{
    scatter();
    take_snapshot("second");
    enum vx_code code = try_call("ada", "compact", " ");
    /* Not at once: the next checkpoint has to cope with what a failure has left. */
    play.owes_compaction = code != VX_OK;
    if (code != VX_OK)
        recover_from(code);
    scatter();
    insist("checkpoint", "");
}

static void fill_the_log(void)
{
    desk_edit_quickly(VX_PACK_REVISIONS);
}

static void pack_the_log(void)
{
    scatter();
    insist("checkpoint", "");
    vx_hub_tick(desk.hub);
    host_drain(&desk.host, desk.hub);
    scatter();
}

static const struct script scripts[ACTS] = {
    {NULL, found_a_world, "SELECT count(*) FROM snapshots"},
    {NULL, restore_and_fork, "SELECT count(*) FROM log WHERE by_reference"},
    {pile_up_checkpoints, thin_and_compact,
     "SELECT max(first_file) > 1 AND (1 << 40) + 7 NOT IN (SELECT key FROM roots) FROM docs"},
    {fill_the_log, pack_the_log, "SELECT count(*) FROM packs"},
};

static void set_desk(struct vx_path folder, uint64_t seed)
{
    desk = (struct desk){
        .random = {seed}, .host = host_new(&desk.random), .folder = folder, .doc = "world"};
    desk.host.host.report = report;
}

static void clear_desk(void)
{
    host_free(&desk.host);
    vx_arena_free(&desk.arena);
}

/* Gives the moment at which the script ended, or the last if the fault had yet to come. */
static size_t perform(const struct act *act, struct vx_buf *recording, struct vx_path folder,
                      struct fault fault)
{
    play = (struct play){act, recording, act->inherited, .random = {act->seed}};
    set_desk(folder, act->seed);
    drive_mount(folder.text, fault);
    enum vx_code code = desk_start();
    if (code != VX_OK) {
        recover_from(code);
        assert_ok(desk_start(), &desk.error);
    }
    act->script->play();
    size_t moment = drive.fault.path.text[0] ? trace_length(&drive.trace) : 0;
    if (play.owes_compaction)
        call("ada", "compact", " ");
    desk_stop(false);
    clear_desk();
    return moment ? moment : trace_length(&drive.trace);
}

static void prepare(struct act *act, struct vx_path folder)
{
    play = (struct play){act, &act->promises, VX_COUNT(&act->promises, struct promise),
                         .random = {~act->seed}};
    set_desk(folder, act->seed);
    assert_ok(desk_start(), &desk.error);
    act->script->prepare();
    desk_stop(false);
    clear_desk();
}

static void require_proof(const char *folder, const char *proof)
{
    sqlite3 *index = NULL;
    sqlite3_stmt *query = NULL;
    assert_int_equal(sqlite3_open(vx_path(folder, "index.sqlite").text, &index), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(index, proof, -1, &query, NULL), SQLITE_OK);
    require(sqlite3_step(query) == SQLITE_ROW && sqlite3_column_int(query, 0), "not %s", proof);
    sqlite3_finalize(query);
    sqlite3_close(index);
}

void workload_record(struct act acts[ACTS], uint64_t seed)
{
    struct vx_path folder = folder_new();
    struct random random = {seed};
    for (size_t i = 0; i < ACTS; i++) {
        struct act *act = &acts[i];
        *act = (struct act){.script = &scripts[i], .seed = random_next(&random)};
        if (i > 0)
            vx_buf_append_str(&act->promises, vx_buf_str(&acts[i - 1].promises));
        if (act->script->prepare)
            prepare(act, folder);
        act->inherited = VX_COUNT(&act->promises, struct promise);
        perform(act, &act->promises, folder, (struct fault){0});
        act->operations = drive.operations;
        act->trace = drive_unmount();
        require_proof(folder.text, act->script->proof);
    }
    folder_remove(&folder);
}

void workload_free(struct act acts[ACTS])
{
    for (size_t i = 0; i < ACTS; i++) {
        trace_free(&acts[i].trace);
        vx_buf_free(&acts[i].promises);
    }
}

/* Numbers are never given out again, so nothing would remove such a folder. */
static enum vx_code refuse_orphan(void *error, sqlite3_stmt *row)
{
    struct vx_path folder = vx_path(desk.folder.text, "regions/%" PRIu64, vx_column_number(row, 0));
    return access(folder.text, F_OK) == 0
               ? vx_fail(error, VX_STORAGE, "%s has outlived its document", folder.text)
               : VX_OK;
}

static enum vx_code check_promises(const struct act *act, size_t moment)
{
    const struct promise *all = VX_ITEMS(&act->promises, struct promise);
    for (size_t i = 0; i < VX_COUNT(&act->promises, *all); i++) {
        uint64_t content = 0;
        if (i >= act->inherited && all[i].moment > moment)
            break;
        desk.doc = all[i].doc;
        VX_TRY(read_content(all[i].version, &content));
        if (content != all[i].content)
            return vx_fail(&desk.error, VX_STORAGE, "%s of %s reads differently", all[i].version,
                           desk.doc);
    }
    VX_TRY(vx_store_query(
        desk.store, "SELECT seq FROM sqlite_sequence WHERE seq NOT IN (SELECT number FROM docs)",
        VX_NO_ARGUMENTS, refuse_orphan, &desk.error, &desk.error));
    return try_writes();
}

static bool keeps_promises(const struct act *act, size_t moment, const struct cut *cut)
{
    set_desk(cut_power(cut), act->seed);
    enum vx_code code = desk_start();
    if (code == VX_OK) {
        code = check_promises(act, moment);
        desk_stop(true);
    }
    clear_desk();
    folder_remove(&desk.folder);
    return code == VX_OK;
}

bool act_survives(const struct act *act, const struct cut *cut)
{
    return keeps_promises(act, cut->moment, cut);
}

void act_replay(const struct act *act, struct fault fault)
{
    struct vx_path folder = cut_power(&(struct cut){&act->trace, .moment = act->trace.first});
    size_t moment = perform(act, NULL, folder, fault);
    fault = drive.fault;
    struct trace trace = drive_unmount();
    folder_remove(&folder);
    require(fault.path.text[0], "operation %zu never came", fault.operation);
    require(keeps_promises(act, SIZE_MAX, &(struct cut){&trace, .moment = moment}),
            "operation %zu, on %s, and then a power cut: %s", fault.operation, fault.path.text,
            desk.error.message);
    trace_free(&trace);
}
