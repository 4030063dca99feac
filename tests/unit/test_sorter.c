#include "formats/sorter.h"
#include "support/check.h"
#include "support/random.h"

enum {
    RECORDS = 2000,
    MOST_BYTES = 20000,
};

static struct vx_error error;

/* Interleaves the bits of places from -128 to 127, and appends the rank and the tag. */
static uint64_t place_in_order(const struct vx_sorted *record)
{
    uint64_t bits = 0;
    struct vx_point at = vx_add(record->at, vx_point_all(128));
    for (int bit = 7; bit >= 0; bit--)
        bits = bits << 3 |
               (uint64_t)((at.y >> bit & 1) << 2 | (at.z >> bit & 1) << 1 | (at.x >> bit & 1));
    return bits << 32 | (uint64_t)record->rank << 16 | record->tag;
}

static void sort_records(struct vx_sorter sorter, struct random *random)
{
    static struct vx_sorted records[RECORDS];
    static char noise[MOST_BYTES + RECORDS];
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (char)random_next(random);
    int32_t reach = 1 << random_below(random, 8);
    for (uint32_t i = 0; i < RECORDS; i++) {
        records[i] = (struct vx_sorted){.tag = i, .bytes.bytes = noise + i};
        records[i].at = random_point(random, vx_cube(vx_point_all(-reach), 2 * reach));
        records[i].rank = random_below(random, 3);
        size_t most = one_in(random, 100) ? MOST_BYTES : 20;
        records[i].bytes.size = random_below(random, most);
        assert_ok(vx_sorter_add(&sorter, &records[i], &error), &error);
    }
    assert_int_equal(sorter.file != NULL, sorter.batch_bytes != 0);
    struct vx_sorted record;
    for (uint64_t i = 0, least = 0; i < RECORDS; i++) {
        assert_ok(vx_sorter_next(&sorter, &record, &error), &error);
        assert_true(place_in_order(&record) >= least);
        assert_int_equal(place_in_order(&record), place_in_order(&records[record.tag]));
        assert_same_bytes(record.bytes, records[record.tag].bytes);
        least = place_in_order(&record) + 1;
    }
    assert_int_equal(vx_sorter_next(&sorter, &record, &error), VX_STOP);
    vx_sorter_free(&sorter);
}

static void sort_in_each_way(uint64_t seed)
{
    struct random random = {seed};
    sort_records((struct vx_sorter){0}, &random);
    sort_records((struct vx_sorter){.batch_bytes = 30000}, &random);
    sort_records((struct vx_sorter){.batch_bytes = 1000, .fan_in = 3}, &random);
}

TEST(records_come_out_in_order_from_memory_one_merge_or_several)
{
    each_seed(10, sort_in_each_way);
}

TEST(a_folder_that_takes_no_file_is_an_error)
{
    struct vx_sorter sorter = {.batch_bytes = 1};
    setenv("TMPDIR", "/dev/null", true);
    assert_ok(vx_sorter_add(&sorter, &(struct vx_sorted){0}, &error), &error);
    assert_fails(vx_sorter_add(&sorter, &(struct vx_sorted){0}, &error), &error, VX_STORAGE,
                 "TMPDIR");
    vx_sorter_free(&sorter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_come_out_in_order_from_memory_one_merge_or_several),
        cmocka_unit_test(a_folder_that_takes_no_file_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
