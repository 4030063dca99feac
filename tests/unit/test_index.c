/* The store's index: the log, peers and epochs, and the guards on a data folder. */
#include <stdio.h>
#include <unistd.h>

#include "storage/db.h"
#include "storage/storage.h"
#include "support/check.h"
#include "support/saved.h"
#include "sync/replay.h"

/* [peer, seq, [1, x, 0, 0, 7, 0]] */
#define SET_AT(x) "\x93\1\1\x96\1" x "\0\0\7\0"

static struct vx_write log_row(uint64_t last, uint32_t count, struct vx_str entries)
{
    return (struct vx_write){
        .doc = saved.stored->number,
        .kind = VX_WRITE_LOG,
        .log = {.last = last, .count = count, .entries = entries, .details = vx_str("\xc0")}};
}

static void commit(struct vx_write write)
{
    assert_ok(saved_commit(write), &saved.error);
}

/* A checkpoint with an empty layer at revision 1, and then a voxel for each revision up to 5. */
static void write_history(void)
{
    submit(&saved.document, ADD_LAYER("a"));
    saved_save();
    commit(log_row(3, 2, (struct vx_str)BYTES(SET_AT("\2") SET_AT("\3"))));
    commit(log_row(4, 1, (struct vx_str)BYTES(SET_AT("\4"))));
    commit(log_row(5, 1, (struct vx_str)BYTES(SET_AT("\5"))));
}

static enum vx_code replay(uint64_t revision)
{
    struct vx_work work = work_on(&saved.document);
    struct vx_version version = {0};
    enum vx_code code = vx_replay(saved.stored, &version, revision, &work);
    vx_doc_release(saved.document.doc);
    saved.document.doc = version.doc;
    return code;
}

TEST(checkpoint_plus_log_gives_every_revision)
{
    write_history();
    saved_reopen();
    assert_int_equal(saved.head.revision, 5);
    for (uint64_t revision = 1; revision <= 5; revision++) {
        assert_ok(replay(revision), &saved.document.error);
        ask(&saved.document, vx_query_count, " ");
        assert_int_equal(number_at(&saved.document.answer, "total"), revision - 1);
    }
}

TEST(a_gap_in_the_log_is_refused)
{
    write_history();
    saved_tamper("DELETE FROM log WHERE key & 255 = 4");
    assert_fails(replay(5), &saved.document.error, VX_STORAGE, "lacks revision 4");
}

TEST(a_changed_row_of_the_log_is_refused)
{
    write_history();
    saved_tamper("UPDATE log SET entries = (SELECT entries FROM log WHERE key & 255 = 5)"
                 " WHERE key & 255 = 4");
    assert_fails(replay(5), &saved.document.error, VX_STORAGE, "revision 4 of the log fails");
}

TEST(a_batch_with_a_failing_write_leaves_none_of_its_writes)
{
    write_history();
    struct vx_write taken = log_row(5, 1, (struct vx_str)BYTES(SET_AT("\7")));
    struct vx_write batch = log_row(6, 1, (struct vx_str)BYTES(SET_AT("\6")));
    batch.next = &taken;
    assert_int_equal(saved_commit(batch), VX_STORAGE);
    commit((struct vx_write){.kind = VX_WRITE_EPOCH});
    saved_reopen();
    assert_int_equal(saved.head.revision, 5);
}

static struct vx_peer_row find_peer(const char *user, const char *client_id,
                                    struct vx_buf *rejections)
{
    struct vx_peer_row peer = {.user = vx_str(user), .client_id = vx_str(client_id)};
    assert_ok(saved.store->find_peer(saved.stored, &peer, rejections, &saved.error), &saved.error);
    return peer;
}

TEST(a_peer_is_found_again_with_its_latest_rejections)
{
    struct vx_peer_row peer = {
        .number = 7, .user = vx_str("ada"), .client_id = vx_str("k"), .hash = UINT64_MAX};
    struct vx_rejection rejection = {.peer = peer.number};
    vx_error_set(&rejection.error, VX_EXISTS, "taken");
    while (peer.seq < VX_KEPT_REJECTIONS + 2) {
        rejection.seq = ++peer.seq;
        commit((struct vx_write){.kind = VX_WRITE_REJECTION, .rejection = &rejection});
    }
    commit((struct vx_write){.kind = VX_WRITE_PEER, .peer = peer});
    saved_reopen();

    struct vx_buf rejections = {0};
    assert_int_equal(saved.head.last_peer, 7);
    assert_int_equal(find_peer("bob", "k", &rejections).number, 0);
    struct vx_peer_row found = find_peer("ada", "k", &rejections);
    assert_true(found.number == 7 && found.seq == peer.seq && found.hash == peer.hash);
    assert_int_equal(VX_COUNT(&rejections, rejection), VX_KEPT_REJECTIONS);
    const struct vx_rejection *oldest = VX_ITEMS(&rejections, struct vx_rejection);
    assert_int_equal(oldest->seq, 3);
    assert_fails(oldest->error.code, &oldest->error, VX_EXISTS, "taken");
    vx_buf_free(&rejections);
}

TEST(the_latest_epochs_are_kept_in_their_order)
{
    for (uint64_t start = 0; start <= VX_KEPT_EPOCHS; start++)
        commit((struct vx_write){.kind = VX_WRITE_EPOCH, .epoch = {.id = ~start, .start = start}});
    saved_reopen();
    assert_int_equal(VX_COUNT(&saved.head.epochs, struct vx_epoch), VX_KEPT_EPOCHS);
    for (uint64_t i = 0; i < VX_KEPT_EPOCHS; i++) {
        struct vx_epoch epoch = VX_ITEMS(&saved.head.epochs, struct vx_epoch)[i];
        assert_true(epoch.start == i + 1 && epoch.id == ~epoch.start);
    }
}

static enum vx_code add_to_list(void *list, const char *name, uint64_t revision)
{
    print(list, "%s at %u; ", name, (unsigned)revision);
    return VX_OK;
}

TEST(documents_are_listed_by_name_each_at_its_own_revision)
{
    struct vx_buf list = {0};
    write_history();
    assert_ok(saved.store->create(saved.store, "another", &(struct vx_log_row){0},
                                  (struct vx_str){0}, &saved.error),
              &saved.error);
    assert_ok(saved.store->list(saved.store, false, add_to_list, &list, &saved.error),
              &saved.error);
    assert_string_equal(list.bytes, "another at 0; doc at 5; ");
    vx_buf_free(&list);
}

static void write_every_table(void)
{
    struct vx_rejection rejection = {.peer = 7, .seq = 3};
    vx_error_set(&rejection.error, VX_EXISTS, "taken");
    write_history();
    commit((struct vx_write){.kind = VX_WRITE_REJECTION, .rejection = &rejection});
    commit((struct vx_write){.kind = VX_WRITE_PEER,
                             .peer = {7, vx_str("ada"), vx_str("k"), .seq = 3, .undo_top = 5}});
    commit((struct vx_write){.kind = VX_WRITE_EPOCH, .epoch = {.id = 99, .start = 2}});
    commit((struct vx_write){.kind = VX_WRITE_SNAPSHOT,
                             .snapshot = &(struct vx_snapshot){"kept", .revision = 1}});
}

static enum vx_code print_row(void *out, sqlite3_stmt *row)
{
    for (int column = 0; column < sqlite3_column_count(row); column++) {
        vx_buf_append_str(out, vx_column_str(row, column));
        vx_buf_append(out, ",", 1);
    }
    return VX_OK;
}

/* Puts `bytes` in the place of the index, and reads all its tables. */
static enum vx_code dump(struct vx_str bytes, struct vx_buf *out)
{
    static const char sql[] = "SELECT * FROM docs, log, roots, snapshots, rejections, epochs,"
                              " peers INDEXED BY peers_by_client WHERE client_id = 'k'";
    struct vx_path path = vx_path(saved.folder.text, "index.sqlite");
    FILE *file = fopen(path.text, "r+b");
    assert_int_equal(fwrite(bytes.bytes, 1, bytes.size, file), bytes.size);
    fclose(file);
    struct vx_db *db = NULL;
    out->size = 0;
    enum vx_code code = vx_db_view(path.text, VX_DB_CLOSED, &db, &saved.error);
    if (code == VX_OK)
        code = vx_db_query(db, sql, VX_NO_ARGUMENTS, print_row, out, &saved.error);
    vx_db_close(db);
    return code;
}

TEST(a_flipped_bit_in_the_index_is_corrected_and_worse_damage_is_named)
{
    struct vx_buf bytes = {0}, expected = {0}, found = {0};
    unsigned refusals = 0;
    write_every_table();
    saved_close();
    assert_ok(vx_read_whole(vx_path(saved.folder.text, "index.sqlite").text, &bytes, &saved.error),
              &saved.error);
    assert_ok(dump(vx_buf_str(&bytes), &expected), &saved.error);
    assert_int_not_equal(expected.size, 0);
    for (size_t at = 0; at < bytes.size; at++) {
        /* The ends of a page hold its head, its seal and its rows. */
        if ((at + 40) % 4096 >= 40 + (at < 4096 ? 112 : 12))
            continue;
        for (unsigned bits = 1; bits <= 3; bits += 2) {
            ((uint8_t *)bytes.bytes)[at] ^= (uint8_t)(bits << at % 7);
            if (dump(vx_buf_str(&bytes), &found) == VX_OK) {
                require(vx_str_equal(vx_buf_str(&found), vx_buf_str(&expected)), "byte %zu", at);
            } else {
                require(bits > 1, "byte %zu: %s", at, saved.error.message);
                assert_fails(saved.error.code, &saved.error, VX_STORAGE, "index.sqlite");
                refusals++;
            }
            ((uint8_t *)bytes.bytes)[at] ^= (uint8_t)(bits << at % 7);
        }
    }
    assert_in_range(refusals, 400, bytes.size);
    vx_buf_free(&bytes);
    vx_buf_free(&expected);
    vx_buf_free(&found);
}

TEST(a_second_store_on_the_folder_is_refused_until_the_first_closes)
{
    struct vx_store *second = NULL;
    assert_fails(vx_storage_open(saved.folder.text, 0, &second, &saved.error), &saved.error,
                 VX_CONFLICT, "another voxsyncd");
    saved_reopen();
}

TEST(an_index_from_the_future_or_of_another_program_is_refused)
{
    saved_tamper("PRAGMA user_version = 99");
    assert_fails(saved_try_reopen(), &saved.error, VX_STORAGE, "format version 99");
    saved_tamper("PRAGMA application_id = 1");
    assert_fails(saved_try_reopen(), &saved.error, VX_STORAGE, "not a voxsync index");
}

TEST(a_lost_index_is_not_made_anew_beside_region_files)
{
    write_history();
    saved_close();
    assert_int_equal(unlink(vx_path(saved.folder.text, "index.sqlite").text), 0);
    for (unsigned attempt = 0; attempt < 2; attempt++)
        assert_fails(saved_try_reopen(), &saved.error, VX_STORAGE, "region files are there");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAVED_TEST(checkpoint_plus_log_gives_every_revision),
        SAVED_TEST(a_gap_in_the_log_is_refused),
        SAVED_TEST(a_changed_row_of_the_log_is_refused),
        SAVED_TEST(a_batch_with_a_failing_write_leaves_none_of_its_writes),
        SAVED_TEST(a_peer_is_found_again_with_its_latest_rejections),
        SAVED_TEST(the_latest_epochs_are_kept_in_their_order),
        SAVED_TEST(documents_are_listed_by_name_each_at_its_own_revision),
        SAVED_TEST(a_flipped_bit_in_the_index_is_corrected_and_worse_damage_is_named),
        SAVED_TEST(a_second_store_on_the_folder_is_refused_until_the_first_closes),
        SAVED_TEST(an_index_from_the_future_or_of_another_program_is_refused),
        SAVED_TEST(a_lost_index_is_not_made_anew_beside_region_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
