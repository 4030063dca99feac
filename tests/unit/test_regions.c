/* Saving a document's parts to region files, loading them, and finding damage. */
#include <fcntl.h>
#include <unistd.h>

#include "doc/compare.h"
#include "doc/tree.h"
#include "storage/pointers.h"
#include "support/check.h"
#include "support/saved.h"
#include "support/scene.h"

#define FIRST_CELL "'position':{'x':0,'y':0,'z':0}"

static struct document *const document = &saved.document;

/* Saves a layer with a row of chunks, each with a voxel of its own. */
static void save_row(int32_t chunks)
{
    submit(document, ADD_LAYER("a"));
    for (int32_t i = 0; i < chunks; i++)
        submit(document, "['a',%d,0,0,%d,0]", i * VX_CHUNK_EDGE, i + 1);
    saved_save();
}

/* A digest comes from the summaries in pointers, so `count` has to read the chunks themselves. */
static void assert_same_content(struct document *expected)
{
    assert_int_equal(digest_of(document), digest_of(expected));
    assert_int_equal(document->doc->next_handle, expected->doc->next_handle);
    ask(document, vx_query_count, " ");
    ask(expected, vx_query_count, " ");
    assert_same_bytes(vx_buf_str(&document->result), vx_buf_str(&expected->result));
}

static void edit_and_save(uint64_t seed)
{
    struct scene scene = scene_of(seed);
    struct document in_memory = document_new();
    struct vx_buf command = {0};
    saved.cache_bytes = seed % 2 ? 0 : 16 << 10;
    saved_reopen();
    vx_doc_release(document->doc);
    document->doc = vx_doc_new();
    for (unsigned i = 1; i <= 150; i++) {
        command.size = 0;
        scene_command(&scene, &command);
        assert_int_equal(try_submit(document, "%s", command.bytes),
                         try_submit(&in_memory, "%s", command.bytes));
        if (i % 5 == 0)
            saved_save();
        if (i % 30 == 0) {
            saved_reopen();
            assert_same_content(&in_memory);
        }
    }
    vx_buf_free(&command);
    document_free(&in_memory);
}

TEST(a_document_on_disk_with_a_tiny_cache_behaves_like_one_in_memory)
{
    each_seed(6, edit_and_save);
}

TEST(a_save_costs_what_changed)
{
    save_row(1000);
    size_t whole = saved_region_size();
    saved_reopen();
    submit(document, "['a',1,0,0,5,0]");
    saved_save();
    size_t after_edit = saved_region_size();
    assert_in_range(after_edit - whole, 1, whole / 50);
    saved_save();
    assert_in_range(saved_region_size() - after_edit, 1, 128);
}

static struct vx_address address_of_chunk(int32_t x)
{
    struct vx_work work = work_on(document);
    struct vx_part *leaf = NULL;
    assert_ok(vx_tree_get(document->doc->layers->chunks, (struct vx_point){x, 0, 0}, &work, &leaf),
              work.error);
    struct vx_address address = vx_address_of(leaf);
    vx_release(leaf);
    return address;
}

TEST(a_save_leaves_the_records_of_other_chunks_untouched)
{
    struct vx_buf before = {0}, after = {0};
    save_row(1000);
    assert_ok(vx_read_whole(saved.region.text, &before, &saved.error), &saved.error);
    submit(document, "['a',1,0,0,5,0]");
    saved_save();
    saved_reopen();
    assert_ok(vx_read_whole(saved.region.text, &after, &saved.error), &saved.error);
    assert_memory_equal(after.bytes, before.bytes, before.size);
    for (int32_t x = 0; x < 1000; x++)
        assert_int_equal(address_of_chunk(x).offset >= before.size, x == 0);
    vx_buf_free(&before);
    vx_buf_free(&after);
}

TEST(chunks_that_share_their_content_share_a_record)
{
    submit(document, ADD_LAYER("a") "," COMMAND("box-filled", "a", BOX ",'blockId':1"),
           CORNERS(vx_cube(vx_point_all(0), 256)));
    saved_save();
    assert_in_range(saved_region_size(), 1, 4096 * 4);
}

TEST(chunks_load_on_demand_and_never_on_the_loop)
{
    save_row(100);
    uint64_t digest = digest_of(document);
    saved_reopen();
    document->budget_ns = 1000000;
    ask(document, vx_query_info, " ");
    assert_int_equal(try_ask(document, vx_query_get, FIRST_CELL), VX_SLOW);
    assert_int_equal(try_submit(document, "['a',0,0,0,9,0]"), VX_SLOW);
    assert_int_equal(digest_of(document), digest);

    document->budget_ns = VX_UNLIMITED;
    ask(document, vx_query_get, FIRST_CELL);
    document->budget_ns = 1000000;
    ask(document, vx_query_get, FIRST_CELL);
    assert_int_equal(try_ask(document, vx_query_get, "'position':{'x':16,'y':0,'z':0}"), VX_SLOW);
}

TEST(a_comparison_reads_nothing_of_what_only_one_version_has)
{
    submit(document, ADD_LAYER("a"));
    struct vx_doc *empty = vx_doc_retain(document->doc);
    submit(document, "['a',3,4,5,1,0,3000,-2,7,1,0,3001,9,7,1,0]");
    saved_save();
    saved_reopen();
    document->budget_ns = 1000000;
    struct vx_work work = work_on(document);
    struct vx_difference found;
    assert_ok(vx_compare_layers(empty->layers, document->doc->layers, &work, &found), work.error);
    assert_int_equal(found.cells, 3);
    assert_memory_equal(&found.bounds, (&(struct vx_box){{3, -2, 5}, {3002, 10, 8}}),
                        sizeof found.bounds);
    vx_doc_release(empty);
}

TEST(what_a_stage_saves_stays_out_of_the_cache)
{
    save_row(1);
    submit(document, "['a',16,0,0,9,0]");
    assert_ok(saved.store->save_root(saved.stored, document->doc, NULL, &saved.error),
              &saved.error);
    uint64_t digest = digest_of(document);
    vx_doc_settle(document->doc);
    document->budget_ns = 1000000;
    assert_int_equal(try_ask(document, vx_query_get, "'position':{'x':16,'y':0,'z':0}"), VX_SLOW);

    document->budget_ns = VX_UNLIMITED;
    submit(document, "['a',16,0,0,8,0]");
    submit(document, "['a',16,0,0,9,0]");
    assert_int_equal(digest_of(document), digest);
}

TEST(so_do_the_nodes_that_it_loads)
{
    save_row(1);
    submit(document, "['a',16,0,0,9,0]");
    assert_ok(saved.store->save_root(saved.stored, document->doc, NULL, &saved.error),
              &saved.error);
    vx_doc_settle(document->doc);
    for (int is_staging = 1; is_staging >= 0; is_staging--) {
        struct vx_work work = vx_blocking_work(&saved.stored->source, &saved.error);
        struct vx_part *node = NULL;
        work.is_staging = is_staging;
        assert_ok(vx_load(document->doc->layers[0].chunks, &work, &node), &saved.error);
        vx_release(node);
        work.budget_ns = 1000000;
        assert_int_equal(vx_load(document->doc->layers[0].chunks, &work, &node),
                         is_staging ? VX_SLOW : VX_OK);
        vx_release(node);
    }
}

TEST(the_cache_keeps_to_its_budget)
{
    save_row(100);
    saved.cache_bytes = 8 << 10;
    saved_reopen();
    ask(document, vx_query_count, " ");
    document->budget_ns = 1000000;
    assert_int_equal(try_ask(document, vx_query_get, FIRST_CELL), VX_SLOW);
}

TEST(an_earlier_version_stays_readable_after_later_saves)
{
    save_row(2);
    submit(document, "['a',0,0,0,9,0]");
    saved_save();
    saved.revision = 1;
    saved_reopen();
    ask(document, vx_query_get, FIRST_CELL);
    assert_int_equal(number_at(&document->answer, "blockId"), 1);
}

/* Writes to the region file, and leaves in `bytes` what was there. */
static void swap_bytes(size_t offset, char *bytes, size_t size)
{
    char old[256] = {0};
    int file = open(saved.region.text, O_RDWR);
    require(file >= 0 && size <= sizeof old, "cannot change %s", saved.region.text);
    assert_true(pread(file, old, size, (off_t)offset) >= 0);
    assert_int_equal(pwrite(file, bytes, size, (off_t)offset), size);
    memcpy(bytes, old, size);
    close(file);
}

static enum vx_code read_everything(void)
{
    VX_TRY(saved_try_reopen());
    enum vx_code code = try_ask(document, vx_query_count, " ");
    saved.error = document->error;
    return code;
}

TEST(damage_to_any_byte_is_found)
{
    save_row(2);
    for (size_t offset = 0; offset < saved_region_size(); offset++) {
        char byte = 0;
        swap_bytes(offset, &byte, 1);
        swap_bytes(offset, &(char){(char)(byte ^ 1 << offset % 8)}, 1);
        assert_fails(read_everything(), &saved.error, VX_STORAGE, "1.vxr");
        swap_bytes(offset, &byte, 1);
    }
    assert_ok(read_everything(), &saved.error);
}

TEST(a_whole_record_in_the_wrong_place_is_found)
{
    submit(document, ADD_LAYER("a"));
    /* Uniform chunks of the blocks 2 and 3, whose records compress to the same size. */
    for (int32_t i = 0; i < 2; i++)
        submit(document, COMMAND("box-filled", "a", BOX ",'blockId':%d"),
               CORNERS(vx_cells_of(vx_cube((struct vx_point){i, 0, 0}, 1))), i + 2);
    saved_save();
    struct vx_address first = address_of_chunk(0), second = address_of_chunk(1);
    assert_int_equal(first.size, second.size);
    char record[256] = {0};
    size_t size = second.offset - first.offset;
    swap_bytes(first.offset, record, size);
    swap_bytes(second.offset, record, size);
    swap_bytes(first.offset, record, size);
    assert_fails(read_everything(), &saved.error, VX_STORAGE, "fails its checksum");
}

TEST(the_cache_gives_no_record_as_another_kind)
{
    struct vx_work work = work_on(document);
    struct vx_part *loaded = NULL;
    save_row(1);
    ask(document, vx_query_count, " ");
    const struct vx_part *node = document->doc->layers->chunks;
    struct vx_part *forged = vx_stub_new(node, &node->summary, address_of_chunk(0));
    assert_fails(vx_load(forged, &work, &loaded), work.error, VX_STORAGE, "fails its checksum");
    vx_release(forged);
}

TEST(a_node_that_does_not_add_up_to_its_pointer_is_refused)
{
    struct vx_part *loaded = NULL;
    save_row(2);
    saved_reopen();
    const struct vx_part *node = document->doc->layers->chunks;
    struct vx_summary fewer = node->summary;
    fewer.leaves--;
    struct vx_part *forged = vx_stub_new(node, &fewer, vx_address_of(node));
    struct vx_work work = work_on(document);
    assert_fails(vx_load(forged, &work, &loaded), work.error, VX_STORAGE, "match its summary");
    vx_release(forged);
}

static void assert_no_pointer(const struct vx_part *like, struct vx_summary summary)
{
    struct vx_part *forged = vx_stub_new(like, &summary, address_of_chunk(0)), *read = NULL;
    struct vx_value value;
    vx_buf_reset(&document->result);
    vx_put_pointer(&document->result, forged);
    assert_ok(vx_value_parse(vx_buf_str(&document->result), &document->arena, &value, &saved.error),
              &saved.error);
    assert_fails(vx_read_pointer(&value, &read, &saved.error), &saved.error, VX_INVALID,
                 "what cannot be");
    vx_release(forged);
}

TEST(a_pointer_off_its_grid_or_with_a_summary_beyond_its_part_is_refused)
{
    save_row(1);
    const struct vx_part *node = document->doc->layers->chunks;
    struct vx_summary wide = node->summary, far = node->summary, crowded = node->summary;
    crowded.leaves = 2;
    wide.keys.max.x = 5;
    far.bounds.max.y = 17;
    assert_no_pointer(node, wide);
    assert_no_pointer(node, far);
    assert_no_pointer(node, crowded);
    assert_no_pointer(&(struct vx_part){.kind = VX_CHUNK}, far);
    assert_no_pointer(&(struct vx_part){.kind = VX_NODE, .height = 1, .origin.x = -1},
                      node->summary);
}

TEST(a_layer_without_a_handle_of_its_own_is_refused)
{
    for (uint32_t handle = 0; handle < 2; handle++) {
        saved_tear_down(NULL);
        saved_set_up(NULL);
        submit(document, ADD_LAYER("a") "," ADD_LAYER("b"));
        document->doc->layers[1].handle = handle;
        saved_save();
        assert_fails(saved_try_reopen(), &saved.error, VX_STORAGE, "no handle of its own");
    }
}

TEST(a_layer_far_outside_the_world_is_refused)
{
    submit(document, ADD_LAYER("a"));
    struct vx_layer_fields fields = document->doc->layers->fields;
    fields.position.y = INT32_MIN;
    assert_ok(vx_layer_write(document->doc->layers, &fields, &saved.error), &saved.error);
    saved_save();
    assert_fails(saved_try_reopen(), &saved.error, VX_STORAGE, "far outside the world");
}

TEST(a_page_in_the_wrong_place_ends_a_walk)
{
    struct vx_work work = work_on(document);
    struct vx_row row = {0, vx_str("id"), BYTES("\x80")};
    assert_ok(vx_page_put(&document->doc->lists->rows, 1 << 27, row, false, false, &work),
              work.error);
    assert_fails(try_ask(document, vx_query_info, " "), work.error, VX_STORAGE, "wrong place");
}

TEST(a_damaged_chunk_refuses_edits_and_spares_its_neighbours)
{
    save_row(2);
    swap_bytes(address_of_chunk(0).offset, (char[4]){0}, 4);
    saved_reopen();
    assert_int_equal(try_submit(document, "['a',16,0,0,9,0, 1,0,0,9,0]"), VX_STORAGE);
    ask(document, vx_query_get, "'position':{'x':16,'y':0,'z':0}");
    assert_int_equal(number_at(&document->answer, "blockId"), 2);
}

TEST(a_truncated_or_missing_file_is_refused)
{
    save_row(2);
    assert_int_equal(truncate(saved.region.text, (off_t)saved_region_size() - 1), 0);
    assert_fails(read_everything(), &saved.error, VX_STORAGE, "ends too early");
    assert_int_equal(unlink(saved.region.text), 0);
    assert_fails(read_everything(), &saved.error, VX_STORAGE, "cannot open");
}

TEST(a_region_file_from_the_future_is_refused_by_its_version)
{
    save_row(2);
    swap_bytes(strlen("VOXSYNCR"), &(char){99}, 1);
    assert_fails(read_everything(), &saved.error, VX_STORAGE, "format version 99");
}

static void assert_saves_go_on(void)
{
    saved_reopen();
    submit(document, "['a',1,0,0,9,0]");
    saved_save();
    assert_ok(read_everything(), &saved.error);
    assert_int_equal(number_at(&document->answer, "total"), 3);
}

TEST(half_a_record_from_a_crash_does_no_harm)
{
    save_row(2);
    swap_bytes(saved_region_size(), (char[]){"torn"}, 4);
    assert_saves_go_on();
}

TEST(an_empty_file_from_a_crash_does_no_harm)
{
    save_row(2);
    close(creat(vx_path(saved.folder.text, "regions/1/2.vxr").text, 0600));
    assert_saves_go_on();
}

TEST(no_save_follows_a_failed_one_until_the_document_is_opened_again)
{
    struct vx_path obstacle = vx_path(saved.folder.text, "regions");
    struct vx_address address;
    close(creat(obstacle.text, 0600));
    for (unsigned attempt = 0; attempt < 2; attempt++) {
        assert_fails(saved.store->save_root(saved.stored, document->doc, &address, &saved.error),
                     &saved.error, VX_STORAGE, "cannot create the folder");
        unlink(obstacle.text);
    }
    saved_reopen();
    save_row(2);
    assert_saves_go_on();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAVED_TEST(a_document_on_disk_with_a_tiny_cache_behaves_like_one_in_memory),
        SAVED_TEST(a_save_costs_what_changed),
        SAVED_TEST(a_save_leaves_the_records_of_other_chunks_untouched),
        SAVED_TEST(chunks_that_share_their_content_share_a_record),
        SAVED_TEST(chunks_load_on_demand_and_never_on_the_loop),
        SAVED_TEST(a_comparison_reads_nothing_of_what_only_one_version_has),
        SAVED_TEST(what_a_stage_saves_stays_out_of_the_cache),
        SAVED_TEST(so_do_the_nodes_that_it_loads),
        SAVED_TEST(the_cache_keeps_to_its_budget),
        SAVED_TEST(an_earlier_version_stays_readable_after_later_saves),
        SAVED_TEST(damage_to_any_byte_is_found),
        SAVED_TEST(a_whole_record_in_the_wrong_place_is_found),
        SAVED_TEST(the_cache_gives_no_record_as_another_kind),
        SAVED_TEST(a_node_that_does_not_add_up_to_its_pointer_is_refused),
        SAVED_TEST(a_pointer_off_its_grid_or_with_a_summary_beyond_its_part_is_refused),
        SAVED_TEST(a_layer_without_a_handle_of_its_own_is_refused),
        SAVED_TEST(a_layer_far_outside_the_world_is_refused),
        SAVED_TEST(a_page_in_the_wrong_place_ends_a_walk),
        SAVED_TEST(a_damaged_chunk_refuses_edits_and_spares_its_neighbours),
        SAVED_TEST(a_truncated_or_missing_file_is_refused),
        SAVED_TEST(a_region_file_from_the_future_is_refused_by_its_version),
        SAVED_TEST(half_a_record_from_a_crash_does_no_harm),
        SAVED_TEST(an_empty_file_from_a_crash_does_no_harm),
        SAVED_TEST(no_save_follows_a_failed_one_until_the_document_is_opened_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
