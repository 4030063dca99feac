/* The bytes in which a replica's open submits outlive it. */
#include <xxhash.h>

#include "doc/bytes.h"
#include "support/check.h"
#include "support/puppet.h"
#include "support/script.h"
#include "sync/replica/kept.h"

enum {
    HEAD_BYTES = 8
};

static const struct vx_replica_options keeping = {.keeps = true, .random = {1}};
static struct vx_error error;

/* Gives the file's size at first and after each step: submit 1, submit 2, ack 1, submit 3. */
static void write_history(size_t ends[5])
{
    puppet_start(keeping);
    join();
    for (unsigned step = 0; step < 5; step++) {
        if (step == 3)
            hear("{'type':'ack','seq':1,'revision':1}");
        else if (step)
            puppet_submit(step, step == 1   ? SET("a", 1, 1)
                                : step == 2 ? SET("a", 2, 1)
                                            : SET("a", 3, 1));
        save_all();
        say();
        ends[step] = puppet.file.size;
    }
}

static enum vx_code restart(struct vx_replica_options options, size_t size)
{
    options.random[0] = 2;
    puppet_start(options);
    return vx_replica_restore(puppet.replica, (struct vx_str){puppet.file.bytes, size}, &error);
}

static size_t open_submits(void)
{
    return vx_replica_progress(puppet.replica).open_submits;
}

TEST(a_cut_at_any_length_or_a_wrong_byte_loses_only_the_end)
{
    static const size_t open_after[] = {0, 1, 2, 1, 2};
    size_t ends[5];
    write_history(ends);
    for (size_t size = 1; size < ends[0]; size++)
        assert_fails(restart(keeping, size), &error, VX_STORAGE, "damaged");
    for (size_t size = ends[0], step = 0; size <= ends[4]; size++) {
        step += step < 4 && size == ends[step + 1];
        assert_ok(restart(keeping, size), &error);
        assert_int_equal(open_submits(), open_after[step]);
        assert_non_null(strstr(greet(), "'clientId':'0000000000000001"));
        if (size == ends[4])
            break;
        puppet.file.bytes[size] ^= 1;
        assert_ok(restart(keeping, ends[4]), &error);
        assert_int_equal(open_submits(), open_after[step]);
        puppet.file.bytes[size] ^= 1;
    }
}

TEST(a_new_submit_takes_no_number_of_a_lost_one_and_waits_until_its_own_is_saved)
{
    size_t ends[5];
    write_history(ends);
    assert_ok(restart(keeping, ends[1]), &error);
    puppet_submit(9, SET("a", 9, 1));
    save_all();
    greet();
    admit("ada", 3);
    assert_events("dial;welcome;submit 0 done;online;synced;");
    assert_string_equal(say(), "");
    save_all();
    assert_string_equal(say(), "[{'type':'submit','seq':4,'commands':[" SET("a", 9, 1) "]}]");
}

TEST(edits_of_another_user_stop_it_and_stay_kept)
{
    size_t ends[5];
    write_history(ends);
    assert_ok(restart(keeping, ends[4]), &error);
    greet();
    admit("eve", 0);
    assert_events("dial;welcome;hang up;stopped;submit 0 abandoned;submit 0 abandoned;");
    assert_int_equal(puppet.cause.error.code, VX_FORBIDDEN);
    assert_string_equal(say(), "");
    save_all();
    assert_ok(restart(keeping, puppet.file.size), &error);
    assert_int_equal(open_submits(), 2);
}

TEST(edits_for_another_document_are_refused)
{
    size_t ends[5];
    write_history(ends);
    assert_fails(restart((struct vx_replica_options){.document = vx_str("other")}, ends[4]), &error,
                 VX_CONFLICT, "for the document \"world\"");
    assert_int_equal(open_submits(), 0);
}

TEST(with_nothing_open_any_user_and_document_may_go_on)
{
    size_t ends[5];
    write_history(ends);
    assert_ok(restart((struct vx_replica_options){.document = vx_str("other")}, ends[0]), &error);
    assert_ok(restart(keeping, ends[0]), &error);
    greet();
    admit("eve", 0);
    assert_events("dial;welcome;online;synced;");
}

static void append_record(struct vx_str body)
{
    uint8_t head[HEAD_BYTES];
    vx_write_le(vx_write_le(head, body.size, 4), XXH3_64bits(body.bytes, body.size), 4);
    vx_buf_append(&puppet.file, head, sizeof head);
    vx_buf_append_str(&puppet.file, body);
}

TEST(foreign_bytes_and_those_of_a_later_version_are_refused)
{
    static const struct {
        struct vx_str record;
        const char *words;
    } rows[] = {
        {BYTES("\x92\xadvoxsync edits\x02"), "later version"},
        {BYTES("\x92\xadvoxsync edits\x01"), "no file of kept edits"},
        {BYTES("\x92\xadvoxsync audio\x02"), "no file of kept edits"},
        {BYTES("\x07"), "no file of kept edits"},
        {BYTES("\xc1"), "no file of kept edits"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        puppet.file.size = 0;
        append_record(rows[i].record);
        assert_fails(restart(keeping, puppet.file.size), &error, VX_STORAGE, rows[i].words);
    }
    puppet.file.size = 0;
    print(&puppet.file, "Dear diary, this is the file that I must not lose.");
    assert_fails(restart(keeping, puppet.file.size), &error, VX_STORAGE, "no file of kept edits");
}

TEST(a_gap_in_the_numbers_is_refused)
{
    size_t ends[5];
    write_history(ends);
    append_record((struct vx_str)BYTES("\x93\x05\xa0\xc4\x01\x90"));
    assert_fails(restart(keeping, puppet.file.size), &error, VX_STORAGE, "out of order");
}

TEST(an_edit_that_passes_its_checksum_and_is_malformed_is_refused)
{
    struct vx_queue queue;
    vx_queue_init(&queue, true);
    assert_ok(vx_queue_submit(&queue, vx_str(""), vx_str("\x92\x01"), 1, &error), &error);
    vx_kept_save(&(struct vx_kept){0}, &(struct vx_owner){0}, &queue, &puppet.file);
    vx_queue_free(&queue);
    assert_fails(restart(keeping, puppet.file.size), &error, VX_STORAGE, "malformed");
}

TEST(settled_submits_do_not_pile_up)
{
    struct vx_buf command = {0};
    print(&command, OPTIONS("a", "'properties':{'note':'%050000u'}"), 0);
    puppet_start(keeping);
    join();
    save_all();
    for (int seq = 1; seq <= 50; seq++) {
        puppet_submit(1, command.bytes);
        save_all();
        say();
        hear("{'type':'ack','seq':%d,'revision':1}", seq);
        assert_events("submit 1 done;");
        assert_in_range(puppet.file.size, 0, 1300000);
    }
    vx_buf_free(&command);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PUPPET_TEST(a_cut_at_any_length_or_a_wrong_byte_loses_only_the_end),
        PUPPET_TEST(a_new_submit_takes_no_number_of_a_lost_one_and_waits_until_its_own_is_saved),
        PUPPET_TEST(edits_of_another_user_stop_it_and_stay_kept),
        PUPPET_TEST(edits_for_another_document_are_refused),
        PUPPET_TEST(with_nothing_open_any_user_and_document_may_go_on),
        PUPPET_TEST(foreign_bytes_and_those_of_a_later_version_are_refused),
        PUPPET_TEST(a_gap_in_the_numbers_is_refused),
        PUPPET_TEST(an_edit_that_passes_its_checksum_and_is_malformed_is_refused),
        PUPPET_TEST(settled_submits_do_not_pile_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
