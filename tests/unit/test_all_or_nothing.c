/* A submit that fails leaves the document as it was, wherever and for whatever cause it fails. */
#include "doc/carry.h"
#include "support/check.h"
#include "support/document.h"
#include "support/scarcity.h"
#include "support/scene.h"

enum {
    SEEDS = 5,
    SUBMITS = 60,
};

/* Applies the commands under a hindrance that eases with `attempt`, which counts from 1. */
typedef enum vx_code hindered(struct document *document, const struct vx_value *commands,
                              unsigned attempt);

static enum vx_code without_memory(struct document *document, const struct vx_value *commands,
                                   unsigned attempt)
{
    vx_change_free(&document->change); /* So that its buffers have to grow again. */
    allocations_left = attempt;
    enum vx_code code = apply_values(document, commands->items, commands->size);
    allocations_left = 0;
    return code;
}

static enum vx_code without_time(struct document *document, const struct vx_value *commands,
                                 unsigned attempt)
{
    document->budget_ns = (int64_t)attempt * attempt * attempt * 10;
    return apply_values(document, commands->items, commands->size);
}

static enum vx_code with_a_bad_end(struct document *document, const struct vx_value *commands,
                                   unsigned attempt)
{
    struct vx_value longer[4] = {0};
    memcpy(longer, commands->items, commands->size * sizeof *longer);
    enum vx_code code = apply_values(document, longer, commands->size + (attempt == 1));
    assert_true(attempt > 1 || vx_is_refusal(code));
    return attempt == 1 ? VX_WAIT : code;
}

/* Each submit is tried until it no longer gives `again`, beside a document that has no trouble. */
static void retry_submits(uint64_t seed, hindered *apply, enum vx_code again)
{
    struct scene scene = scene_of(seed);
    struct document document = document_new(), untroubled = document_new();
    struct vx_arena arena = {0};
    unsigned failures = 0;
    for (unsigned i = 0; i < SUBMITS; i++) {
        struct vx_buf text = {0};
        print(&text, "[");
        scene_commands(&scene, i % 2 ? 1 : 3, &text);
        print(&text, "]");
        struct vx_value commands = parse_json(&arena, vx_buf_str(&text));
        vx_buf_free(&text);

        enum vx_code code = VX_OK;
        for (unsigned attempt = 1; (code = apply(&document, &commands, attempt)) == again;
             attempt++, failures++) {
            assert_int_equal(document.change.command_count, 0);
            assert_int_equal(digest_of(&document), digest_of(&untroubled));
        }
        assert_int_equal(code, apply_values(&untroubled, commands.items, commands.size));
        assert_same_bytes(vx_buf_str(&document.change.commands),
                          vx_buf_str(&untroubled.change.commands));
        assert_int_equal(digest_of(&document), digest_of(&untroubled));
    }
    assert_true(failures >= SUBMITS);
    vx_arena_free(&arena);
    document_free(&untroubled);
    document_free(&document);
}

static void run_out_of_memory(uint64_t seed)
{
    retry_submits(seed, without_memory, VX_BUSY);
}

TEST(a_failed_allocation_changes_nothing)
{
    each_seed(SEEDS, run_out_of_memory);
}

static void run_out_of_time(uint64_t seed)
{
    retry_submits(seed, without_time, VX_SLOW);
}

TEST(a_spent_budget_changes_nothing)
{
    each_seed(SEEDS, run_out_of_time);
}

static void run_into_a_bad_command(uint64_t seed)
{
    retry_submits(seed, with_a_bad_end, VX_WAIT);
}

TEST(a_bad_last_command_takes_back_those_before_it)
{
    each_seed(SEEDS, run_into_a_bad_command);
}

TEST(a_failed_allocation_leaves_no_terrain)
{
    struct document document = document_new();
    submit(&document, COMMAND("added", "a", "'name':'a','options':{'generator':{'name':'flat'}}"));
    uint64_t digest = digest_of(&document);
    struct vx_value write = parse_json(&document.arena, vx_str("[[1,0,0,0,5,0]]"));
    unsigned attempt = 1;
    while (without_memory(&document, &write, attempt++) == VX_BUSY) {
        assert_int_equal(digest_of(&document), digest);
        assert_null(document.doc->layers[0].observed);
    }
    assert_true(attempt > 10 && document.doc->layers[0].observed);
    document_free(&document);
}

static enum vx_code undo(struct document *document, const struct document *after,
                         const struct document *before)
{
    struct vx_work work = work_on(document);
    vx_change_free(&document->change);
    enum vx_code code = vx_change_begin(&document->change, &document->doc, &work);
    if (code == VX_OK)
        code = vx_carry_change(&(struct vx_carry){.doc = document->doc, .work = &work}, after->doc,
                               before->doc);
    return vx_change_end(&document->change, &document->doc, "undo", code, &work);
}

static void undo_without_memory(uint64_t seed)
{
    struct scene scene = scene_of(seed);
    struct document document = document_new();
    scene_play(&scene, &document, SUBMITS);
    struct document before = document_copy(&document);
    scene_play(&scene, &document, SUBMITS / 3);
    struct document after = document_copy(&document);
    scene_play(&scene, &document, SUBMITS / 3);
    struct document untroubled = document_copy(&document);
    uint64_t digest = digest_of(&document);
    assert_ok(undo(&untroubled, &after, &before), &untroubled.error);
    enum vx_code code = VX_BUSY;
    for (unsigned attempt = 1; code == VX_BUSY; attempt++) {
        assert_int_equal(digest_of(&document), digest);
        allocations_left = attempt;
        code = undo(&document, &after, &before);
        allocations_left = 0;
    }
    assert_ok(code, &document.error);
    assert_int_equal(digest_of(&document), digest_of(&untroubled));
    assert_same_bytes(vx_buf_str(&document.change.commands),
                      vx_buf_str(&untroubled.change.commands));
    document_free(&untroubled);
    document_free(&after);
    document_free(&before);
    document_free(&document);
}

TEST(an_undo_whose_allocation_fails_changes_nothing)
{
    each_seed(SEEDS, undo_without_memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_allocation_changes_nothing),
        cmocka_unit_test(a_spent_budget_changes_nothing),
        cmocka_unit_test(a_bad_last_command_takes_back_those_before_it),
        cmocka_unit_test(a_failed_allocation_leaves_no_terrain),
        cmocka_unit_test(an_undo_whose_allocation_fails_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
