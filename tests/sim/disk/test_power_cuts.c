/* Power cuts at every moment of a workload. */
#include "desk.h"
#include "support/check.h"
#include "workload.h"

/* Gives the first moment at which a cut loses something, or 0. */
static size_t first_loss(const struct act *act, enum sync_kind ignored)
{
    const struct event *events = VX_ITEMS(&act->trace.events, struct event);
    size_t end = trace_length(&act->trace);
    struct random random = {act->seed};
    for (size_t moment = act->trace.first + 1; moment <= end; moment++) {
        /* To drop all that is not synced leaves the same until the next sync, and the most has
         * been promised just before that. */
        bool drops_all = moment == end || events[moment].kind == EVENT_SYNC;
        if ((drops_all && !act_survives(act, &(struct cut){&act->trace, moment, NULL, ignored})) ||
            !act_survives(act, &(struct cut){&act->trace, moment, &random, ignored}))
            return moment;
    }
    return 0;
}

static void cut_everywhere(uint64_t seed)
{
    struct act acts[ACTS];
    workload_record(acts, seed);
    for (size_t i = 0; i < ACTS; i++) {
        print_message("act %zu: %zu cut points\n", i,
                      trace_length(&acts[i].trace) - acts[i].trace.first);
        size_t moment = first_loss(&acts[i], NO_SYNC);
        require(!moment, "a cut after event %zu: %s", moment, desk.error.message);
    }
    workload_free(acts);
}

TEST(what_was_acknowledged_survives_a_power_cut_at_any_moment)
{
    each_seed(1, cut_everywhere);
}

TEST(a_power_cut_loses_something_if_any_kind_of_sync_is_left_out)
{
    struct act acts[ACTS];
    workload_record(acts, 1);
    for (enum sync_kind ignored = REGION_SYNC; ignored <= SQLITE_SYNC; ignored++) {
        assert_int_not_equal(first_loss(&acts[1], ignored), 0);
        print_message("%s\n", desk.error.message);
    }
    workload_free(acts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_was_acknowledged_survives_a_power_cut_at_any_moment),
        cmocka_unit_test(a_power_cut_loses_something_if_any_kind_of_sync_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
