/* Pruning, compaction and waypoints beside all else that goes on in a document. */
#include <errno.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "desk.h"
#include "disk.h"
#include "storage/region.h"
#include "storage/storage.h"
#include "support/check.h"
#include "support/script.h"

#define MINUTE_MS INT64_C(60000)

static struct trial {
    struct vx_store real;
    void (*start_job)(struct vx_host *host, struct vx_job *job);
    struct vx_job **holder; /* Takes the next job, which then does not run. */
    struct vx_job *held;
    bool is_disk_full, are_files_stuck;
    unsigned complaints, closings;
    uint64_t replayed_from;
} trial;

int __real_statvfs(const char *path, struct statvfs *disk);
int __real_remove(const char *path);

int __wrap_statvfs(const char *path, struct statvfs *disk)
{
    int status = __real_statvfs(path, disk);
    if (trial.is_disk_full)
        disk->f_bavail = 1;
    return status;
}

int __wrap_remove(const char *path)
{
    errno = EACCES;
    return trial.are_files_stuck ? -1 : __real_remove(path);
}

static void start_or_hold(struct vx_host *host, struct vx_job *job)
{
    if (trial.holder)
        *trial.holder = job;
    else
        trial.start_job(host, job);
    trial.holder = NULL;
}

static void count_complaint(struct vx_host *host, const char *doc, const struct vx_error *error)
{
    (void)host;
    (void)doc;
    (void)error;
    trial.complaints++;
}

static void edit(unsigned block_id)
{
    call("ada", "submit", COMMANDS("['a',0,0,0,%u,0]"), block_id);
}

/* The chunk takes some kilobytes however it is compressed. */
static void print_noise(struct vx_buf *out)
{
    print(out, "['a'");
    for (unsigned i = 0; i < 4096; i++)
        print(out, ",%u,%u,%u,%u,0", i % 16, i / 16 % 16, i / 256,
              1 + (unsigned)random_below(&desk.random, 200));
    print(out, "]");
}

static int set_up(void **state)
{
    desk_set_up(state);
    trial = (struct trial){.real = *desk.store, .start_job = desk.host.host.start_job};
    desk.host.host.start_job = start_or_hold;
    desk.host.now_ms = 100 * MINUTE_MS;
    struct vx_buf noise = {0};
    print_noise(&noise);
    call("ada", "submit", COMMANDS(LAYER("a", "1") ",%s"), noise.bytes);
    call("ada", "checkpoint", " ");
    vx_buf_free(&noise);
    return 0;
}

#define UPKEEP_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, desk_tear_down)

/* The call keeps the document open. */
static void pass_time(int64_t ms)
{
    desk.host.now_ms += ms;
    vx_hub_tick(desk.hub);
    call("ada", "info", " ");
}

static struct vx_region_survey survey(void)
{
    struct vx_path folder = vx_path(desk.folder.text, "regions/1");
    struct vx_region_survey files;
    assert_ok(
        vx_regions_survey(&(struct vx_regions){.folder = folder.text}, 0, &files, &desk.error),
        &desk.error);
    return files;
}

static bool has_first_file(void)
{
    return access(vx_path(desk.folder.text, "regions/1/1.vxr").text, F_OK) == 0;
}

static void make_garbage(void)
{
    for (unsigned i = 0; i < 100; i++) {
        edit(1000 + i);
        call("ada", "checkpoint", " ");
    }
}

struct pending {
    struct connection connection;
    struct vx_job *job;
};

/* Starts a call, and holds back its first job. */
static void begin(struct pending *call, const char *doc, const char *method, const char *params)
{
    *call = (struct pending){0};
    trial.holder = &call->job;
    call->connection.session = vx_session_open(desk.hub, vx_str(doc), &call->connection);
    vx_session_call(call->connection.session, VX_JSON, vx_str("ada"), vx_str(method));
    vx_session_receive(call->connection.session, VX_JSON, vx_str(params), true);
    assert_non_null(call->job);
}

static void complete(struct pending *call)
{
    struct vx_buf space = {0};
    call->job->done(call->job);
    host_drain(&desk.host, desk.hub);
    struct vx_output output = vx_session_output(call->connection.session, &space);
    assert_true(output.is_last);
    assert_int_equal(output.code, VX_OK);
    vx_session_close(call->connection.session);
    vx_buf_free(&space);
}

static void run_and_complete(struct pending *call)
{
    call->job->run(call->job);
    complete(call);
}

static enum vx_code prune_unnoticed(struct vx_stored *stored, struct vx_thinning *thinning,
                                    struct vx_error *error)
{
    VX_TRY(trial.real.thin(stored, thinning, error));
    return vx_fail(error, VX_STORAGE, DISK_FAULT);
}

static enum vx_code fail_to_prune(struct vx_stored *stored, struct vx_thinning *thinning,
                                  struct vx_error *error)
{
    (void)stored;
    thinning->floor = 3;
    return vx_fail(error, VX_STORAGE, DISK_FAULT);
}

/* Revision 3 is to be the floor of 4. */
static void outlive_retention(void)
{
    call("ada", "configure", "'retentionSeconds':10");
    edit(1001);
    edit(1002);
    call("ada", "checkpoint", " ");
    desk.host.now_ms += 11000;
    edit(1003);
    pass_time(0);
}

TEST(a_read_that_meets_pruned_history_ends_there_or_is_not_found)
{
    desk.store->thin = prune_unnoticed;
    outlive_retention();
    call("ada", "history", " ");
    assert_int_equal(field(&desk.answer, "revisions")->size, 1);
    call("ada", "blame", "'position':{'x':1,'y':0,'z':0}");
    assert_int_equal(desk.answer.type, VX_NIL);
    assert_fails(try_call("ada", "digest", "'revision':2"), &desk.error, VX_NOT_FOUND, "retention");
}

TEST(a_failed_pruning_leaves_all_history_readable)
{
    desk.store->thin = fail_to_prune;
    outlive_retention();
    call("ada", "history", " ");
    assert_int_equal(field(&desk.answer, "revisions")->size, 4);
    call("ada", "digest", "'revision':2");
}

TEST(ten_thousand_rewrites_of_a_chunk_keep_the_files_small)
{
    for (unsigned i = 0; i < 10000; i++) {
        edit(1000 + i % 2);
        call("ada", "checkpoint", " ");
        if (i % 20 == 0) {
            pass_time(1000);
            assert_in_range(survey().bytes, 1, 512 << 10);
        }
    }
    uint64_t digest = desk_digest();
    desk_restart(true);
    assert_int_equal(desk_digest(), digest);
}

TEST(a_compaction_without_room_writes_nothing_and_is_tried_ever_more_rarely)
{
    desk.host.host.report = count_complaint;
    trial.is_disk_full = true;
    make_garbage();
    for (unsigned i = 0; i < 40; i++) {
        edit(i + 1);
        pass_time(MINUTE_MS / 6);
    }
    assert_int_equal(trial.complaints, 3);
    assert_fails(try_call("ada", "compact", " "), &desk.error, VX_STORAGE, "free bytes");
    assert_int_not_equal(access(vx_path(desk.folder.text, "drafts").text, F_OK), 0);
    trial.is_disk_full = false;
    for (unsigned i = 0; i < 20; i++)
        pass_time(MINUTE_MS / 2);
    assert_false(has_first_file());
}

TEST(old_files_go_although_reads_always_overlap)
{
    struct pending early, late;
    begin(&early, desk.doc, "history", "{}");
    call("ada", "compact", " ");
    begin(&late, desk.doc, "history", "{}");
    pass_time(1000);
    assert_true(has_first_file());
    run_and_complete(&early);
    pass_time(1000);
    assert_false(has_first_file());
    run_and_complete(&late);
}

TEST(a_joiner_that_stops_reading_keeps_old_files_only_for_a_while)
{
    struct connection connection = {0};
    struct vx_session *joiner = desk_greet(&connection, "all");
    call("ada", "compact", " ");
    pass_time(4 * MINUTE_MS);
    assert_true(has_first_file());
    pass_time(MINUTE_MS);
    assert_false(has_first_file());
    vx_session_close(joiner);
}

static enum vx_code thin_and_hold_the_copy(struct vx_stored *stored, struct vx_thinning *thinning,
                                           struct vx_error *error)
{
    desk.store->thin = trial.real.thin;
    trial.holder = &trial.held;
    return trial.real.thin(stored, thinning, error);
}

TEST(a_stage_that_stays_open_does_not_hold_up_pruning)
{
    make_garbage();
    desk.store->thin = thin_and_hold_the_copy;
    pass_time(1000);
    call("ada", "stage.open", " ");
    trial.start_job(&desk.host.host, trial.held);
    call("ada", "configure", "'retentionSeconds':1");
    pass_time(2 * MINUTE_MS);
    pass_time(1000);
    assert_fails(try_call("ada", "digest", "'revision':2"), &desk.error, VX_NOT_FOUND, "retention");
    assert_true(has_first_file());
}

TEST(a_fork_writes_nothing_to_its_source)
{
    edit(1001);
    uint64_t bytes = survey().bytes, digest = desk_digest();
    assert_int_equal(try_call("ada", "fork", "'name':'world'"), VX_EXISTS);
    assert_int_not_equal(access(vx_path(desk.folder.text, "drafts").text, F_OK), 0);
    call("ada", "fork", "'name':'copy'");
    assert_int_equal(survey().bytes, bytes);
    desk.doc = "copy";
    assert_int_equal(desk_digest(), digest);
}

TEST(a_fork_is_found_by_a_call_that_was_already_looking_for_it)
{
    struct pending fork, info;
    begin(&fork, desk.doc, "fork", "{\"name\":\"copy\"}");
    begin(&info, "copy", "info", "{}");
    info.job->run(info.job);
    run_and_complete(&fork);
    complete(&info);
}

TEST(what_a_purge_cannot_remove_does_not_stop_the_start)
{
    desk.host.host.report = count_complaint;
    call("ada", "delete", " ");
    trial.are_files_stuck = true;
    assert_int_equal(try_call("ada", "purge", " "), VX_STORAGE);
    desk_restart(false);
    assert_non_null(strstr(vx_storage_trouble(desk.store)->message, "regions/1"));
    call("ada", "create", " ");
    trial.are_files_stuck = false;
    desk_restart(false);
    assert_null(vx_storage_trouble(desk.store));
    assert_false(has_first_file());
}

TEST(automatic_snapshots_thin_out_with_age_and_named_ones_stay)
{
    const int64_t hour_ms = 60 * MINUTE_MS;
    const unsigned hours = 240;
    for (unsigned i = 0; i < hours; i++) {
        desk.host.now_ms += hour_ms;
        edit(1000 + i);
        call("ada", "checkpoint", " ");
        if (i < 2)
            call("ada", "snapshot.create", "'name':'named-%u'", i);
    }
    call("ada", "compact", " ");
    for (unsigned i = 0; i < 2; i++) {
        call("ada", "get", "'snapshot':'named-%u','position':{'x':0,'y':0,'z':0}", i);
        assert_int_equal(number_at(&desk.answer, "blockId"), 1000 + i);
    }
    call("ada", "snapshot.list", " ");
    const struct vx_value *snapshots = field(&desk.answer, "snapshots");
    assert_in_range(snapshots->size, 24, hours / 3);
    for (unsigned i = 1; i < snapshots->size; i++) {
        int64_t time_ms = (int64_t)number_at(&snapshots->items[i], "time");
        int64_t gap_ms = time_ms - (int64_t)number_at(&snapshots->items[i - 1], "time");
        assert_in_range(gap_ms, 0, hour_ms + (desk.host.now_ms - time_ms) / 8);
    }
}

static void close_counting(struct vx_stored *stored)
{
    trial.closings++;
    trial.real.close(stored);
}

TEST(an_idle_document_closes_and_comes_back_as_it_was)
{
    desk.store->close = close_counting;
    edit(1000);
    uint64_t digest = desk_digest();
    pass_time(MINUTE_MS / 2);
    assert_int_equal(trial.closings, 0);
    for (unsigned seconds = 0; seconds < 70; seconds++) {
        desk.host.now_ms += 1000;
        vx_hub_tick(desk.hub);
        host_drain(&desk.host, desk.hub);
    }
    assert_int_equal(trial.closings, 1);
    assert_int_equal(desk_digest(), digest);
}

TEST(an_automatic_snapshot_has_the_time_of_its_state)
{
    for (unsigned i = 0; i < 2; i++) {
        int64_t saved_ms = desk.host.now_ms;
        desk.host.now_ms += 100 * MINUTE_MS;
        edit(1000 + i);
        call("ada", "checkpoint", " ");
        call("ada", "snapshot.list", " ");
        const struct vx_value *snapshots = field(&desk.answer, "snapshots");
        assert_int_equal(snapshots->size, i + 1);
        assert_int_equal(number_at(&snapshots->items[i], "time"), saved_ms);
        desk_restart(false);
    }
}

static enum vx_code read_log_noting(struct vx_stored *stored, uint64_t after, vx_log_visitor *visit,
                                    void *context, struct vx_error *error)
{
    trial.replayed_from = after;
    return trial.real.read_log(stored, after, visit, context, error);
}

TEST(no_read_of_a_long_past_replays_much)
{
    const unsigned edits = 2 * VX_REPLAYED_REVISIONS + 256;
    desk_edit_quickly(edits);
    call("ada", "checkpoint", " ");
    for (unsigned i = 0; i < 8; i++) {
        edit(1000 + i);
        pass_time(5000);
    }
    call("ada", "compact", " ");
    desk_restart(true);
    desk.store->read_log = read_log_noting;
    call("ada", "info", " ");
    for (unsigned revision = 20000; revision <= edits; revision += 25000) {
        call("ada", "count", "'revision':%u", revision);
        assert_int_equal(number_at(&desk.answer, "total"), 4096 + revision - 1);
        assert_in_range(revision - trial.replayed_from, 1, VX_REPLAYED_REVISIONS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UPKEEP_TEST(a_read_that_meets_pruned_history_ends_there_or_is_not_found),
        UPKEEP_TEST(a_failed_pruning_leaves_all_history_readable),
        UPKEEP_TEST(ten_thousand_rewrites_of_a_chunk_keep_the_files_small),
        UPKEEP_TEST(a_compaction_without_room_writes_nothing_and_is_tried_ever_more_rarely),
        UPKEEP_TEST(old_files_go_although_reads_always_overlap),
        UPKEEP_TEST(a_joiner_that_stops_reading_keeps_old_files_only_for_a_while),
        UPKEEP_TEST(a_stage_that_stays_open_does_not_hold_up_pruning),
        UPKEEP_TEST(a_fork_writes_nothing_to_its_source),
        UPKEEP_TEST(a_fork_is_found_by_a_call_that_was_already_looking_for_it),
        UPKEEP_TEST(what_a_purge_cannot_remove_does_not_stop_the_start),
        UPKEEP_TEST(automatic_snapshots_thin_out_with_age_and_named_ones_stay),
        UPKEEP_TEST(an_idle_document_closes_and_comes_back_as_it_was),
        UPKEEP_TEST(an_automatic_snapshot_has_the_time_of_its_state),
        UPKEEP_TEST(no_read_of_a_long_past_replays_much),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
