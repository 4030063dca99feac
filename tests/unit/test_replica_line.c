/* What a replica does about a server that is away, silent, refusing or wrong. */
#include "support/check.h"
#include "support/puppet.h"
#include "support/script.h"

#define ERROR(code, retry) "{'type':'error','code':'" code "','message':'no','retry':" #retry "}"

static const struct vx_replica_options mirroring = {.mirrors = true};

static void request(uint64_t tag)
{
    struct vx_error error;
    assert_ok(vx_replica_request(puppet.replica, vx_str("info"), NULL, tag, &error), &error);
}

static int64_t voxel_count(void)
{
    struct vx_buf bytes = {0};
    struct vx_arena arena = {0};
    struct vx_value result;
    struct vx_error error;
    assert_ok(vx_replica_read(puppet.replica, vx_str("count"), NULL, &bytes, &error), &error);
    assert_ok(vx_value_parse(vx_buf_str(&bytes), &arena, &result, &error), &error);
    int64_t total = optional_at(&result, "total");
    vx_arena_free(&arena);
    vx_buf_free(&bytes);
    return total;
}

TEST(a_wrong_digest_is_reported_and_brings_a_fresh_state)
{
    puppet_start(mirroring);
    join();
    pass_ms(29999);
    assert_string_equal(say(), "");
    pass_ms(1);
    assert_string_equal(say(), "[{'type':'check'}]");
    hear("[{'type':'revisions','last':2,'entries':[[2,1,[1,0,0,0,7,0]]]},"
         "{'type':'checked','revision':2,'digest':'0123456789abcdef'}]");
    assert_events("diverged;hang up;connecting;");
    assert_int_equal(voxel_count(), 1);

    assert_null(strstr(greet(), "resume"));
    admit("ada", 0);
    hear("[{'type':'chunks','layerId':'a','min':" AT(0) ",'max':{'x':1,'y':1,'z':1},'chunks':[]},"
                                                        "{'type':'synced','revision':1}]");
    assert_int_equal(voxel_count(), 0);
    assert_true(vx_replica_progress(puppet.replica).is_synced);
}

TEST(a_command_that_does_not_apply_is_a_divergence_too)
{
    puppet_start(mirroring);
    join();
    hear("{'type':'revisions','last':2,'entries':[[2,1," REMOVE("b") "]]}");
    assert_events("diverged;hang up;connecting;");
    assert_null(strstr(greet(), "resume"));
}

TEST(an_own_edit_and_those_of_others_show_while_its_chunks_are_awaited)
{
    puppet_start(mirroring);
    join();
    puppet_submit(1, ROW("a", 0, 10, 1));
    assert_int_equal(voxel_count(), 10);
    say();
    hear("[{'type':'revisions','last':4,'entries':[[2,1,[1,20,0,0,7,0]],[1,1," COMMAND(
        "stale", "a",
        "'handle':1,'min':" AT(
            0) ",'max':{'x':1,'y':1,'z':1}") "],[2,2,[1,21,0,0,7,0]]]},"
                                             "{'type':'ack','seq':1,'revision':3}]");
    assert_events("submit 1 done;");
    assert_int_equal(voxel_count(), 12);
}

TEST(a_rejected_edit_leaves_the_view_and_those_after_it_stay)
{
    puppet_start(mirroring);
    join();
    puppet_submit(1, ROW("a", 0, 10, 1));
    puppet_submit(2, SET("a", 20, 1));
    assert_int_equal(voxel_count(), 11);
    say();
    hear("{'type':'rejected','seq':1,'code':'forbidden','message':'no'}");
    assert_events("submit 1 forbidden;");
    assert_int_equal(voxel_count(), 1);
}

TEST(backoff_grows_is_jittered_and_starts_over_after_success)
{
    static const int64_t least_ms[] = {20, 100, 200, 400, 800, 1600, 1600, 1600};
    for (size_t attempt = 0; attempt < COUNT_OF(least_ms); attempt++) {
        int64_t shortest = INT64_MAX, longest = 0, least = least_ms[attempt];
        for (uint64_t seed = 0; seed < 50; seed++) {
            puppet_start((struct vx_replica_options){.random = {seed}});
            int64_t ms = await_dial();
            assert_int_equal(ms, 0);
            for (size_t i = 0; i <= attempt; i++, ms = await_dial())
                lose_connection();
            shortest = ms < shortest ? ms : shortest;
            longest = ms > longest ? ms : longest;
        }
        assert_in_range(shortest, least, least + least / 4);
        assert_in_range(longest, 2 * least - least / 4, 2 * least);
    }
    lose_connection();
    join();
    lose_connection();
    assert_in_range(await_dial(), 20, 40);
}

TEST(a_server_that_welcomes_but_settles_nothing_is_not_hammered)
{
    puppet_start((struct vx_replica_options){0});
    puppet_submit(1, SET("a", 0, 1));
    for (unsigned i = 0; i < 6; i++) {
        join();
        hear(ERROR("storage", true));
    }
    assert_in_range(await_dial(), 1600, 3200);
}

TEST(a_final_error_stops_it_and_ends_what_is_open)
{
    puppet_start(mirroring);
    join();
    puppet_submit(1, SET("a", 0, 1));
    request(2);
    say();
    request(3);
    hear(ERROR("not-found", false));
    assert_events("hang up;stopped;submit 1 abandoned;request 2 abandoned;request 3 abandoned;");
    assert_int_equal(puppet_submit(4, SET("a", 1, 1)), VX_NOT_FOUND);
    assert_int_equal(puppet.due_ms, INT64_MAX);
    lose_connection();
    pass_ms(1000000);
    assert_events("");
}

TEST(only_a_request_that_was_sent_is_abandoned_with_its_connection)
{
    puppet_start(mirroring);
    join();
    request(1);
    say();
    request(2);
    hear(ERROR("busy", true));
    assert_events("hang up;connecting;request 1 abandoned;");
    join();
    assert_string_equal(say(), "[{'type':'request','id':2,'method':'info','params':{}}]");
}

TEST(an_expired_token_is_replaced_and_a_fresh_one_that_is_refused_stops_it)
{
    puppet_start((struct vx_replica_options){.asks_for_tokens = true});
    join();
    hear("{'type':'expiring'}");
    vx_replica_set_token(puppet.replica, vx_str("second"));
    assert_string_equal(say(), "[{'type':'token','token':'second'}]");
    hear(ERROR("unauthorized", false));
    vx_replica_set_token(puppet.replica, vx_str(""));
    pass_ms(60000);
    assert_events("token;hang up;connecting;token;token;");
    vx_replica_set_token(puppet.replica, vx_str("third"));
    assert_non_null(strstr(greet(), "'token':'third'"));
    hear(ERROR("unauthorized", false));
    assert_events("dial;hang up;stopped;");

    puppet_start(mirroring);
    join();
    hear(ERROR("unauthorized", false));
    assert_events("hang up;stopped;");
}

TEST(a_server_that_has_lost_or_gained_submits_stops_it)
{
    for (int seq = 0; seq <= 2; seq += 2) {
        puppet_start(mirroring);
        join();
        puppet_submit(1, SET("a", 0, 1));
        say();
        hear("{'type':'ack','seq':1,'revision':1}");
        lose_connection();
        greet();
        admit("ada", seq);
        assert_events("submit 1 done;connecting;dial;welcome;hang up;stopped;");
        assert_non_null(strstr(puppet.cause.error.message, seq ? "another client" : "has lost"));
    }
}

TEST(no_more_submits_are_in_flight_than_the_welcome_allows)
{
    puppet_start(mirroring);
    join();
    for (uint64_t tag = 1; tag <= 4; tag++)
        puppet_submit(tag, SET("a", 0, 1));
    assert_null(strstr(say(), "'seq':4"));
    assert_string_equal(say(), "");
    hear("{'type':'ack','seq':1,'revision':1}");
    assert_non_null(strstr(say(), "'seq':4"));
}

TEST(it_hangs_up_on_silence_and_on_a_dial_that_does_not_end)
{
    puppet_start((struct vx_replica_options){0});
    join();
    pass_ms(64000);
    hear("{'type':'alive'}");
    pass_ms(64999);
    assert_events("");
    pass_ms(1);
    assert_events("hang up;connecting;");
    await_dial();
    pass_ms(19999);
    assert_events("dial;");
    pass_ms(1);
    assert_events("hang up;connecting;");
}

TEST(after_a_pause_it_reads_what_has_come_before_it_hangs_up)
{
    puppet_start((struct vx_replica_options){0});
    join();
    puppet.now_ms += 3600000;
    pass_ms(100);
    hear("{'type':'alive'}");
    pass_ms(10000);
    assert_events("");
}

TEST(the_timeout_counts_from_the_loss_of_the_last_good_connection)
{
    puppet_start((struct vx_replica_options){.timeout_ms = 5000});
    join();
    pass_ms(50000);
    puppet_submit(1, SET("a", 0, 1));
    lose_connection();
    pass_ms(4999);
    assert_events("connecting;dial;");
    pass_ms(1);
    assert_events("hang up;stopped;submit 1 abandoned;");
    assert_string_equal(puppet.cause.error.message, "gave up after 5 s: no route");
}

TEST(an_error_in_json_before_the_hello_has_arrived_is_tried_again)
{
    puppet_start(mirroring);
    greet();
    vx_replica_take_frame(puppet.replica, puppet.connection,
                          vx_str("{\"type\":\"error\",\"code\":\"busy\"}"));
    assert_events("dial;hang up;connecting;");
}

TEST(an_area_is_cut_off_at_the_edge_of_the_world)
{
    puppet_start(mirroring);
    join();
    vx_replica_set_area(puppet.replica,
                        &(struct vx_area){VX_AREA_BOX, {{0, 0, 0}, {1, INT32_MAX, 1}}});
    assert_string_equal(
        say(), "[{'type':'area','area':{'min':" AT(0) ",'max':{'x':1,'y':67108864,'z':1}}}]");
}

TEST(a_message_that_breaks_the_protocol_stops_it_and_is_named)
{
    static const char *const rows[][2] = {
        {"7", "type"},
        {"{'type':'welcome'}", "one welcome"},
        {"{'type':'ack','seq':1,'revision':1}", "seq"},
        {"{'type':'rejected','seq':1,'code':'invalid','message':''}", "seq"},
        {"{'type':'response','id':1}", "id"},
        {"{'type':'revisions','last':3,'entries':[[2,1]]}", "entries"},
        {"{'type':'revisions','last':2,'entries':[7]}", "entries"},
        {"{'type':'chunks','layerId':'b'}", "layerId"},
        {"{'type':'state','revision':1,'document':{}}", "document.nextHandle"},
        {"{'type':'area','area':'some'}", "none"},
        {"{'type':'synced'}", "revision"},
        {"{'type':'error'}", "code"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        puppet_start(mirroring);
        join();
        hear("[{'type':'of a later server'},%s]", rows[i][0]);
        assert_events("hang up;stopped;");
        assert_int_equal(puppet.cause.blame, VX_BLAME_PROTOCOL);
        require(strstr(puppet.cause.error.message, rows[i][1]), "%s", puppet.cause.error.message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PUPPET_TEST(a_wrong_digest_is_reported_and_brings_a_fresh_state),
        PUPPET_TEST(a_command_that_does_not_apply_is_a_divergence_too),
        PUPPET_TEST(an_own_edit_and_those_of_others_show_while_its_chunks_are_awaited),
        PUPPET_TEST(a_rejected_edit_leaves_the_view_and_those_after_it_stay),
        PUPPET_TEST(backoff_grows_is_jittered_and_starts_over_after_success),
        PUPPET_TEST(a_server_that_welcomes_but_settles_nothing_is_not_hammered),
        PUPPET_TEST(a_final_error_stops_it_and_ends_what_is_open),
        PUPPET_TEST(only_a_request_that_was_sent_is_abandoned_with_its_connection),
        PUPPET_TEST(an_expired_token_is_replaced_and_a_fresh_one_that_is_refused_stops_it),
        PUPPET_TEST(a_server_that_has_lost_or_gained_submits_stops_it),
        PUPPET_TEST(no_more_submits_are_in_flight_than_the_welcome_allows),
        PUPPET_TEST(it_hangs_up_on_silence_and_on_a_dial_that_does_not_end),
        PUPPET_TEST(after_a_pause_it_reads_what_has_come_before_it_hangs_up),
        PUPPET_TEST(the_timeout_counts_from_the_loss_of_the_last_good_connection),
        PUPPET_TEST(an_error_in_json_before_the_hello_has_arrived_is_tried_again),
        PUPPET_TEST(an_area_is_cut_off_at_the_edge_of_the_world),
        PUPPET_TEST(a_message_that_breaks_the_protocol_stops_it_and_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
