#include "doc/rank.h"
#include "support/check.h"
#include "support/random.h"

static struct vx_error error;

static enum vx_code read_rank(struct vx_str text)
{
    struct vx_value pair[] = {{.type = VX_STR, .size = 4, .bytes = "rank"},
                              {.type = VX_STR, .size = (uint32_t)text.size, .bytes = text.bytes}};
    struct vx_str rank;
    return vx_get_rank(&(struct vx_value){.type = VX_MAP, .size = 1, .items = pair}, VX_REQUIRED,
                       &rank, &error);
}

static struct vx_str between(struct vx_str low, struct vx_str high, char *space)
{
    struct vx_str rank = {0};
    assert_ok(vx_rank_between(low, high, space, &rank, &error), &error);
    assert_ok(read_rank(rank), &error);
    assert_true(vx_str_compare(low, rank) < 0);
    assert_true(!high.size || vx_str_compare(rank, high) < 0);
    return rank;
}

static void insert_anywhere(uint64_t seed)
{
    enum {
        RANKS = 400
    };
    static char spaces[RANKS][VX_MAX_RANK_BYTES];
    struct vx_str ranks[RANKS + 2] = {0}; /* In order, between two empty ones. */
    struct random random = {seed};
    for (size_t count = 0, gap = 0; count < RANKS; count++) {
        gap = one_in(&random, 20) ? random_below(&random, count + 1) : gap + one_in(&random, 2);
        gap = gap > count ? count : gap;
        struct vx_str rank = between(ranks[gap], ranks[gap + 1], spaces[count]);
        memmove(&ranks[gap + 2], &ranks[gap + 1], (count - gap) * sizeof *ranks);
        ranks[gap + 1] = rank;
    }
}

TEST(there_is_a_valid_rank_in_every_gap)
{
    each_seed(10, insert_anywhere);
}

TEST(ranks_stay_short_when_layers_are_piled_on_top)
{
    char spaces[2][VX_MAX_RANK_BYTES];
    struct vx_str none = {0}, top = none;
    for (unsigned i = 0; i < 4096; i++)
        top = between(top, none, spaces[i % 2]);
    assert_in_range(top.size, 1, 70);
}

TEST(nothing_lies_above_the_highest_rank)
{
    char highest[VX_MAX_RANK_BYTES], space[VX_MAX_RANK_BYTES];
    memset(highest, 'z', sizeof highest);
    struct vx_str rank, top = {highest, sizeof highest}, none = {0};
    assert_fails(vx_rank_between(top, none, space, &rank, &error), &error, VX_TOO_LARGE,
                 "no rank is left");
}

TEST(malformed_ranks_are_refused)
{
    static const struct vx_str ranks[] = {BYTES(""), BYTES("a0"), BYTES("a-"), BYTES("a\0b"),
                                          BYTES("é")};
    for (size_t i = 0; i < COUNT_OF(ranks); i++)
        assert_fails(read_rank(ranks[i]), &error, VX_INVALID, "rank: expected");
    char too_long[VX_MAX_RANK_BYTES + 1];
    memset(too_long, 'a', sizeof too_long);
    assert_int_equal(read_rank((struct vx_str){too_long, sizeof too_long}), VX_INVALID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(there_is_a_valid_rank_in_every_gap),
        cmocka_unit_test(ranks_stay_short_when_layers_are_piled_on_top),
        cmocka_unit_test(nothing_lies_above_the_highest_rank),
        cmocka_unit_test(malformed_ranks_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
