/* A fault at every operation of a workload. */
#include <errno.h>

#include "support/check.h"
#include "workload.h"

static void fail_everywhere(uint64_t seed)
{
    struct act acts[ACTS];
    workload_record(acts, seed);
    for (size_t i = 0; i < ACTS; i++) {
        print_message("act %zu: %zu operations\n", i, acts[i].operations);
        for (size_t operation = 1; operation <= acts[i].operations; operation++)
            act_replay(&acts[i],
                       (struct fault){operation, .cause = (operation + seed) % 2 ? EIO : ENOSPC});
    }
    workload_free(acts);
}

TEST(a_failed_operation_is_named_and_costs_nothing_that_was_acknowledged)
{
    each_seed(1, fail_everywhere);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_operation_is_named_and_costs_nothing_that_was_acknowledged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
