/* What the runs have met with, so that the test fails if it stops covering a case. */
#pragma once

#include <stdint.h>

/* clang-format off */
#define CASES(X)                                                                                   \
    X(edit)                                                                                        \
    X(generation) X(generating_submit) X(synced_in_terrain) X(undo) X(redo) X(restore) X(revert)   \
        X(rollback) X(stage) X(grouped_submit) X(revision_past_a_frame) X(reset) X(applied)        \
            X(rejected) X(left_alone) X(settled_by_welcome) X(rejected_by_welcome) X(resent)       \
                X(offline_submit) X(submit_in_callback) X(stop_in_callback) X(abandoned_submit)    \
                    X(answered_digest) X(abandoned_request) X(synced_all) X(synced_none)           \
                        X(synced_box) X(synced_with_effects) X(area_move) X(layer_through_box)     \
                            X(awaited_stale_box) X(resume_with_box) X(fresh_state) X(many_chunks)  \
                                X(checked) X(listed_revision) X(drop) X(silence) X(late_frame)     \
                                    X(late_close) X(late_hello) X(error_before_hello)              \
                                        X(refused_dial) X(token_renewed) X(token_expired)          \
                                            X(token_refused) X(disk_fault) X(server_crash)         \
                                                X(server_restart) X(restart) X(restored_submit)    \
                                                    X(lost_submit) X(torn_tail) X(failed_save)     \
                                                        X(restart_amid_replacement)                \
                                                            X(view_with_submits) X(own_edit_shown) \
                                                                X(own_edit_while_awaited)          \
                                                                    X(change_listed)
/* clang-format on */

#define CASE_FIELD(name) uint64_t name;

extern struct cases {
    CASES(CASE_FIELD)
} met;

void print_cases(void);
void assert_all_met(void);
