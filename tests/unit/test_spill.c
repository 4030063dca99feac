/* A command that outgrows memory goes to disk as it runs, and gives what it would in memory. */
#include "doc/chunk_codec.h"
#include "doc/pack.h"
#include "storage/compression.h"
#include "support/check.h"
#include "support/saved.h"
#include "support/scene.h"

enum {
    LARGE_CHUNKS = 1500, /* Each takes over 48 KiB of memory. */
};

static struct vx_work spilling_work(void)
{
    struct vx_work work = work_on(&saved.document);
    work.spills = true;
    return work;
}

static enum vx_code apply_with(struct vx_work *work, const struct vx_value *command)
{
    vx_change_reset(&saved.document.change);
    return vx_apply(&saved.document.doc, command, 1, &saved.document.change, work);
}

/* All its cells differ. */
static struct vx_record *large_chunk(uint32_t first_block)
{
    static vx_cell palette[VX_CHUNK_CELLS];
    uint16_t entries[VX_CHUNK_CELLS];
    for (unsigned i = 0; i < VX_CHUNK_CELLS; i++) {
        palette[i] = vx_cell_of(vx_voxel_of(first_block + i / 32, i % 32), 0);
        entries[i] = (uint16_t)i;
    }
    struct vx_chunk *chunk = vx_chunk_new(palette, VX_CHUNK_CELLS, entries);
    struct vx_buf plain = {0};
    vx_chunk_encode(chunk, &plain);
    struct vx_record *packed = vx_deflate(vx_buf_str(&plain));
    vx_buf_free(&plain);
    vx_release(chunk);
    return packed;
}

static void put_import(struct vx_buf *out)
{
    struct vx_record *kinds[] = {large_chunk(1), large_chunk(500)};
    vx_put_map(out, 3);
    vx_put_text(vx_key(out, "action"), "chunks-replaced");
    vx_put_text(vx_key(out, "layerId"), "a");
    vx_put_map(vx_key(out, "metadata"), 1);
    vx_put_array(vx_key(out, "chunks"), LARGE_CHUNKS);
    for (int32_t i = 0; i < LARGE_CHUNKS; i++)
        vx_put_keyed_chunk(out, (struct vx_point){i % 40 - 20, 0, i / 40 - 20},
                           vx_record_str(kinds[i % 2]));
    vx_release(kinds[0]);
    vx_release(kinds[1]);
}

TEST(an_import_past_the_threshold_is_spilled_and_whole)
{
    struct vx_buf bytes = {0};
    struct vx_arena arena = {0};
    struct vx_value command;
    struct vx_work work = spilling_work();
    put_import(&bytes);
    assert_ok(vx_value_parse(vx_buf_str(&bytes), &arena, &command, work.error), work.error);
    submit(&saved.document, ADD_LAYER("a"));
    struct document in_memory = document_copy(&saved.document);
    assert_ok(apply_values(&in_memory, &command, 1), &in_memory.error);
    assert_ok(apply_with(&work, &command), work.error);
    assert_true(work.spilled_bytes > 0);
    assert_int_equal(digest_of(&saved.document), digest_of(&in_memory));
    ask(&in_memory, vx_query_count, " ");
    ask(&saved.document, vx_query_count, " ");
    assert_same_bytes(vx_buf_str(&saved.document.result), vx_buf_str(&in_memory.result));
    document_free(&in_memory);
    vx_arena_free(&arena);
    vx_buf_free(&bytes);
}

static struct vx_work *work_at_hand;
static struct vx_source real_source;
static unsigned spills;

/* Has the work spill again at the next chunk. */
static enum vx_code spill_again(struct vx_source *source, struct vx_part *tree,
                                struct vx_error *error)
{
    spills++;
    work_at_hand->spilled_bytes = 0;
    return real_source.spill(source, tree, error);
}

static void spill_all_the_time(uint64_t seed)
{
    saved_tear_down(NULL);
    saved_set_up(NULL);
    real_source = *saved.document.source;
    saved.document.source->spill = spill_again;
    struct scene scene = scene_of(seed);
    struct document in_memory = document_new();
    struct vx_buf text = {0};
    struct vx_arena arena = {0};
    scene.omits = SCENE_ENTRIES;
    for (unsigned i = 0; i < 100; i++) {
        text.size = 0;
        scene_command(&scene, &text);
        struct vx_value command = parse_json(&arena, vx_buf_str(&text));
        struct vx_work work = spilling_work();
        work.grown_bytes = UINT32_MAX;
        work_at_hand = &work;
        assert_int_equal(apply_with(&work, &command), apply_values(&in_memory, &command, 1));
        work_at_hand = NULL;
        assert_int_equal(digest_of(&saved.document), digest_of(&in_memory));
    }
    saved_save();
    saved_reopen();
    ask(&in_memory, vx_query_chunks, " ");
    ask(&saved.document, vx_query_chunks, " ");
    assert_same_bytes(vx_buf_str(&saved.document.result), vx_buf_str(&in_memory.result));
    vx_arena_free(&arena);
    vx_buf_free(&text);
    document_free(&in_memory);
}

TEST(any_command_may_spill_after_any_chunk)
{
    each_seed(5, spill_all_the_time);
    assert_true(spills > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAVED_TEST(an_import_past_the_threshold_is_spilled_and_whole),
        SAVED_TEST(any_command_may_spill_after_any_chunk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
