/* The model's worked cases, which are kept beside the repository. */
#include <stdio.h>

#include "support/check.h"
#include "support/twin.h"

static struct vx_buf read_all(FILE *file)
{
    struct vx_buf text = {0};
    char block[4096];
    while (!feof(file) && !ferror(file))
        vx_buf_append(&text, block, fread(block, 1, sizeof block, file));
    fclose(file);
    return text;
}

static void put_cells(struct twin_layer *layer, const struct vx_value *cells)
{
    for (size_t i = 0; i < cells->size; i++) {
        const struct vx_value *items = cells->items[i].items;
        twin_put(layer, vx_point_in(items), twin_voxel_in(&items[3]),
                 cells->items[i].size > 5 ? twin_voxel_in(&items[5]) : 0);
    }
}

static struct twin twin_of(const struct vx_value *layers)
{
    struct twin twin = {.layer_count = layers->size};
    assert_in_range(layers->size, 0, COUNT_OF(twin.layers));
    for (size_t i = 0; i < layers->size; i++) {
        const struct vx_value *expected = &layers->items[i];
        struct twin_layer *layer = &twin.layers[i];
        COPY_TEXT(layer->id, str_at(expected, "id"));
        COPY_TEXT(layer->name, str_at(expected, "name"));
        COPY_TEXT(layer->rank, str_at(expected, "rank"));
        layer->visible = optional_at(expected, "visible");
        layer->position = point_at(expected, "position");
        put_cells(layer, field(expected, "cells"));
        const struct vx_value *bounds = vx_field(expected, "worldBounds");
        assert_true(vx_box_equal(twin_bounds(layer), bounds ? box_at(bounds) : (struct vx_box){0}));
        assert_int_equal(HASH_COUNT(layer->cells), number_at(expected, "voxelCount"));
        assert_int_equal(i, number_at(expected, "order"));
    }
    return twin;
}

static void run_submit(struct document *document, const struct vx_value *submit)
{
    const struct vx_value *commands = field(submit, "commands");
    uint64_t before = digest_of(document);
    enum vx_code code = apply_values(document, commands->items, commands->size);
    if (!vx_field(submit, "refused")) {
        assert_ok(code, &document->error);
        return;
    }
    assert_same_bytes(vx_str(vx_code_name(code)), str_at(submit, "refused"));
    assert_int_equal(digest_of(document), before);
}

static void run_case(const struct vx_value *expected)
{
    const struct vx_value *submits = field(expected, "submits");
    struct document document = document_new();
    for (size_t i = 0; i < submits->size; i++)
        run_submit(&document, &submits->items[i]);

    struct twin stack = twin_of(field(expected, "layers"));
    assert_same_info(&stack, &document);
    for (size_t i = 0; i < stack.layer_count; i++)
        assert_same_box(&stack, &document, &stack.layers[i], vx_world_box());
    struct twin world = {.layers[0].visible = true, .layer_count = 1};
    put_cells(world.layers, field(expected, "world"));
    assert_same_box(&world, &document, NULL, vx_world_box());
    twin_free(&world);
    twin_free(&stack);
    document_free(&document);
}

TEST(each_worked_case_ends_as_the_model_says)
{
    const char *chosen = getenv("VOXSYNC_VECTORS");
    FILE *file = fopen(chosen ? chosen : DEFAULT_VECTORS, "rb");
    if (!file) {
        require(!chosen, "cannot open %s", chosen);
        print_message("skipped: there is no %s, and no VOXSYNC_VECTORS\n", DEFAULT_VECTORS);
        skip();
        return;
    }
    struct vx_buf text = read_all(file);
    struct vx_arena arena = {0};
    struct vx_value vectors = parse_json(&arena, vx_buf_str(&text));
    const struct vx_value *cases = field(&vectors, "cases");
    assert_true(cases->size > 0);
    for (unsigned i = 0; i < cases->size; i++) {
        print_message("case %u\n", i);
        run_case(&cases->items[i]);
    }
    vx_arena_free(&arena);
    vx_buf_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_worked_case_ends_as_the_model_says)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
