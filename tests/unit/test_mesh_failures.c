/* Meshing that runs out of memory or time says so, and gives the usual result when run again. */
#include "support/mesh_world.h"
#include "support/saved.h"
#include "support/scarcity.h"

/* Makes the work harder by less as `attempt` rises from 1. Gives the code of a failure. */
typedef enum vx_code hindrance(struct vx_work *work, unsigned attempt);

static enum vx_code short_of_memory(struct vx_work *work, unsigned attempt)
{
    (void)work;
    allocations_left = attempt;
    return VX_BUSY;
}

static enum vx_code short_of_time(struct vx_work *work, unsigned attempt)
{
    work->budget_ns = (int64_t)attempt * attempt * 20;
    return VX_SLOW;
}

static hindrance *const hindrances[] = {short_of_memory, short_of_time};

static struct document world_with_every_block(void)
{
    struct document world = world_new();
    move(&world, 'b', vx_point_all(3));
    for (int32_t block = STONE; block <= SHALLOWS; block++) {
        put(&world, 'a', (struct vx_point){block, 2, 2}, (unsigned)block, 0);
        put(&world, 'a', (struct vx_point){block, 2, 2}, POLE, (unsigned)block);
        put(&world, 'b', (struct vx_point){block, 3, 2}, (unsigned)block, 1);
    }
    return world;
}

/* Says whether the hindered attempt failed. Either way, the mesher then gives `hash`. */
static bool meshing_fails(struct document *world, hindrance *hinder, unsigned attempt,
                          uint64_t *hash)
{
    struct vx_mesh_place place = {world->doc->layers[0].handle, {0, 0, 0}};
    struct vx_mesher *mesher = vx_mesher_new(world->doc, (struct vx_mesh_options){true, true});
    struct vx_mesh mesh = {0};
    struct vx_work work = work_on(world);
    enum vx_code failure = hinder(&work, attempt),
                 code = vx_mesh_chunk(mesher, place, &work, &mesh);
    allocations_left = 0;
    if (code != VX_OK) {
        assert_int_equal(code, failure);
        assert_int_equal(hash_of(&mesh), 0);
        work = work_on(world);
        assert_ok(vx_mesh_chunk(mesher, place, &work, &mesh), work.error);
    }
    *hash = hash_of(&mesh);
    vx_mesh_free(&mesh);
    vx_mesher_free(mesher);
    return code != VX_OK;
}

static bool marking_fails(struct document *world, hindrance *hinder, unsigned attempt,
                          uint64_t *count)
{
    struct document later = document_copy(world);
    struct vx_mesh_dirty dirty = {0};
    struct vx_work work = work_on(world);
    submit(&later, DEFINE(""), SHALLOWS);
    move(&later, 'b', vx_point_all(4));
    fill(&later, 'a', vx_cube(vx_point_all(5), 40), STONE);
    enum vx_code failure = hinder(&work, attempt);
    enum vx_code code = vx_mesh_dirty_between(&dirty, world->doc, later.doc, &work);
    allocations_left = 0;
    if (code != VX_OK) {
        assert_int_equal(code, failure);
        work = work_on(world);
        assert_ok(vx_mesh_dirty_between(&dirty, world->doc, later.doc, &work), work.error);
    }
    *count = VX_COUNT(&dirty.places, struct vx_mesh_place);
    vx_mesh_dirty_free(&dirty);
    document_free(&later);
    return code != VX_OK;
}

static void retry(bool (*fails)(struct document *, hindrance *, unsigned, uint64_t *))
{
    struct document world = world_with_every_block();
    uint64_t usual = 0, result = 0;
    assert_false(fails(&world, short_of_memory, 0, &usual));
    assert_int_not_equal(usual, 0);
    for (size_t i = 0; i < COUNT_OF(hindrances); i++) {
        unsigned attempt = 0;
        for (bool failed = true; failed;) {
            failed = fails(&world, hindrances[i], ++attempt, &result);
            assert_int_equal(result, usual);
        }
        assert_true(attempt > 5);
    }
    document_free(&world);
}

TEST(a_mesher_that_fails_leaves_an_empty_mesh_and_works_again)
{
    retry(meshing_fails);
}

TEST(a_dirty_set_that_fails_is_completed_by_the_next_call)
{
    retry(marking_fails);
}

TEST(there_is_no_mesher_without_memory)
{
    struct document world = document_new();
    allocations_left = 1;
    assert_null(vx_mesher_new(world.doc, (struct vx_mesh_options){0}));
    document_free(&world);
}

TEST(chunks_on_disk_are_too_slow_for_a_budget_and_else_give_the_same_mesh)
{
    struct document *stored = &saved.document;
    struct vx_source *disk = stored->source;
    document_free(stored);
    *stored = world_with_every_block();
    stored->source = disk;
    uint64_t in_memory = 0, from_disk = 0;
    assert_false(meshing_fails(stored, short_of_memory, 0, &in_memory));
    saved_save();
    saved_reopen();
    assert_true(meshing_fails(stored, short_of_time, 1000000, &from_disk));
    assert_int_equal(from_disk, in_memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mesher_that_fails_leaves_an_empty_mesh_and_works_again),
        cmocka_unit_test(a_dirty_set_that_fails_is_completed_by_the_next_call),
        cmocka_unit_test(there_is_no_mesher_without_memory),
        SAVED_TEST(chunks_on_disk_are_too_slow_for_a_budget_and_else_give_the_same_mesh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
