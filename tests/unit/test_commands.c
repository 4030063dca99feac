/* Worked cases of commands and reads: their exact forms, their errors and their costs. */
#include "support/check.h"
#include "support/document.h"

#define ORIGIN "'position':{'x':0,'y':0,'z':0}"
#define FILL(layer, more) COMMAND("box-filled", layer, BOX "," more)

static struct document document;

static int start_with_a_layer(void **state)
{
    (void)state;
    document_free(&document);
    document = document_new();
    submit(&document, ADD_LAYER("a"));
    return 0;
}

static void assert_applied_as(const char *commands, const char *expected)
{
    submit(&document, "%s", commands);
    assert_json(as_applied(&document), expected);
}

TEST(cell_writes_go_out_in_the_shorthand_without_those_that_change_nothing)
{
    assert_applied_as(COMMAND("voxel-set", "a", ORIGIN ",'blockId':7,'rotation':-1,'flipY':true"),
                      "[[1,0,0,0,7,19]]");
    assert_applied_as("[1,0,0,0,7,19, 5,5,5,0,0, -1,0,0,2,0]", "[[1,-1,0,0,2,0]]");
    assert_applied_as("['a',-1,0,0,2,0]," COMMAND("updated", "a", "'options':{'visible':true}"),
                      "[]");
}

TEST(a_merged_cell_goes_out_as_a_patch_with_the_smaller_voxel_first)
{
    submit(&document, "['a',0,0,0,9,0]");
    assert_applied_as(
        COMMAND("voxel-set", "a", ORIGIN ",'blockId':3,'merge':true"),
        "[" COMMAND("voxels-patched", "a", "'cells':[0,0,0,3,0],'partners':[0,9,0]") "]");
}

TEST(a_new_layer_goes_on_top_with_a_free_name_and_an_unused_handle)
{
    submit(&document, ADD_LAYER("gone") "," COMMAND("removed", "gone", ""));
    submit(&document, COMMAND("added", "0", "'name':'a'"));
    const struct vx_value *metadata = field(as_applied(&document)->items, "metadata");
    assert_json(field(metadata, "name"), "'a (1)'");
    assert_int_equal(number_at(metadata, "handle"), 3);
    ask(&document, vx_query_info, " ");
    assert_json(field(&field(&document.answer, "layers")->items[1], "id"), "'0'");
}

TEST(a_refusal_names_its_cause_and_its_place)
{
    static const struct {
        const char *commands;
        enum vx_code code;
        const char *message;
    } cases[] = {
        {"['a'],7", VX_INVALID, "commands[1]: expected a command"},
        {"{'action':'stale'}", VX_INVALID, "commands[0].action: there is no action \"stale\""},
        {ADD_LAYER("a"), VX_EXISTS, "commands[0].layerId: there already is"},
        {COMMAND("removed", "b", ""), VX_NOT_FOUND, "commands[0].layerId: there is no layer"},
        {"[9,0,0,0,1,0]", VX_NOT_FOUND, "commands[0][0]: no layer has the handle 9"},
        {"['a',0,0,0,1]", VX_INVALID, "4 numbers are left over"},
        {"['a',67108864,0,0,1,0]", VX_INVALID, "commands[0][1]: expected an integer from"},
        {"['a',0,0,0,8388608,0]", VX_INVALID, "commands[0][4]: "},
        {COMMAND("voxel-set", "a", ORIGIN ",'blockId':0"), VX_INVALID, "metadata.blockId: "},
        {COMMAND("voxel-removed", "a", "'position':{'x':0,'y':0.5,'z':0}"), VX_INVALID,
         "commands[0].metadata.position.y: expected an integer"},
        {COMMAND("voxels-patched", "a", "'cells':[0,0,0,0,0],'partners':[0,1,0]"), VX_INVALID,
         "partners[0]: that cell is removed"},
        {COMMAND("position-updated", "a", ""), VX_INVALID, "either position or delta"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(try_submit(&document, "%s", cases[i].commands), &document.error, cases[i].code,
                     cases[i].message);
}

TEST(a_fill_costs_by_the_chunk_and_has_a_limit)
{
    struct vx_box box = vx_cube(vx_point_all(-100), 200);
    document.budget_ns = 2000000; /* A pass over each of its 2,744 chunks would take 22 ms. */
    submit(&document, FILL("a", "'blockId':1"), CORNERS(box));
    document.budget_ns = VX_UNLIMITED;
    ask(&document, vx_query_count, " ");
    assert_int_equal(number_at(&document.answer, "total"), 200 * 200 * 200);
    assert_fails(try_submit(&document, FILL("a", "'blockId':1"), CORNERS(vx_world_box())),
                 &document.error, VX_TOO_LARGE, "chunks");
}

TEST(reads_and_clearing_cost_by_content_and_not_by_volume)
{
    uint64_t empty = digest_of(&document);
    submit(&document, "['a',-67108864,0,5,1,0, 67108863,67108863,67108863,2,0]");
    document.budget_ns = 1000000;
    ask(&document, vx_query_read, BOX, CORNERS(vx_world_box()));
    assert_int_equal(field(&document.answer, "cells")->size, 10);
    submit(&document, FILL("a", "'blockId':0"), CORNERS(vx_world_box()));
    assert_int_equal(digest_of(&document), empty);
}

TEST(an_edit_of_one_chunk_of_a_fill_spares_those_that_share_it)
{
    submit(&document, FILL("a", "'blockId':1"), CORNERS(vx_cube(vx_point_all(0), 32)));
    submit(&document, "['a',0,0,0,2,0]");
    ask(&document, vx_query_count, " ");
    assert_json(field(&document.answer, "blocks"), "[[1,32767],[2,1]]");
}

TEST(the_digest_tells_every_difference_apart)
{
    static const char *const edits[] = {
        "['a',0,0,0,1,0]",
        "['a',0,0,0,1,1]",
        "['a',0,0,0,0,0, 16,0,0,1,1]",
        "['a',16,0,0,0,0, 0,16,0,1,1]",
        COMMAND("voxel-set", "a", "'position':{'x':0,'y':16,'z':0},'blockId':2,'merge':true"),
        COMMAND("updated", "a", "'options':{'name':'b'}"),
        COMMAND("updated", "a", "'options':{'visible':false}"),
        COMMAND("updated", "a", "'options':{'compositing':'replace'}"),
        COMMAND("updated", "a", "'options':{'properties':{'k':1}}"),
        COMMAND("layer-moved", "a", "'rank':'1'"),
        COMMAND("position-updated", "a", "'delta':{'x':1,'y':0,'z':0}"),
        ADD_LAYER("c"),
    };
    uint64_t digests[COUNT_OF(edits) + 1] = {digest_of(&document)};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        submit(&document, "%s", edits[i]);
        digests[i + 1] = digest_of(&document);
        for (size_t earlier = 0; earlier <= i; earlier++)
            assert_int_not_equal(digests[earlier], digests[i + 1]);
    }
}

#define RUN_TEST(name) cmocka_unit_test_setup(name, start_with_a_layer)

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN_TEST(cell_writes_go_out_in_the_shorthand_without_those_that_change_nothing),
        RUN_TEST(a_merged_cell_goes_out_as_a_patch_with_the_smaller_voxel_first),
        RUN_TEST(a_new_layer_goes_on_top_with_a_free_name_and_an_unused_handle),
        RUN_TEST(a_refusal_names_its_cause_and_its_place),
        RUN_TEST(a_fill_costs_by_the_chunk_and_has_a_limit),
        RUN_TEST(reads_and_clearing_cost_by_content_and_not_by_volume),
        RUN_TEST(an_edit_of_one_chunk_of_a_fill_spares_those_that_share_it),
        RUN_TEST(the_digest_tells_every_difference_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
