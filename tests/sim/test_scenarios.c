/* Orders of events that chance seldom comes upon. */
#include "sim.h"
#include "support/check.h"
#include "support/script.h"

TEST(a_failed_document_reopens_while_a_refused_peer_lingers)
{
    struct sim sim;
    sim_start(&sim, 1);
    struct client *writer = &sim.clients[0], *lingerer = &sim.clients[1];
    sim.disk.is_dead = true;
    client_queue(writer, "['tally',0,0,0,1,0]");
    client_submit(writer, 1);
    vx_hub_flush(sim.hub);
    while (host_step(&sim.host))
        continue;
    sim.disk.is_dead = false;

    /* It arrives before the sweep, and then neither reads nor hangs up. */
    client_connect(lingerer, sim.hub, true);
    sim_drain(&sim);
    client_connect(writer, sim.hub, true);
    sim_drain(&sim);
    client_read(writer);
    assert_true(writer->welcomed);
    sim_free(&sim);
}

TEST(a_large_submit_that_undoes_itself_makes_no_revision)
{
    struct sim sim;
    sim_start(&sim, 1);
    struct vx_buf text = {0};
    print_bulk(&text, VX_MAX_BLOCK_ID);
    print(&text, ",");
    print_bulk(&text, 0);
    client_queue(sim.clients, text.bytes)->may_idle = true;
    vx_buf_free(&text);
    sim_settle(&sim);
    assert_int_equal(sim.ledger.revision, 1);
    sim_free(&sim);
}

TEST(a_peer_that_falls_off_the_stream_catches_up_from_the_log)
{
    struct sim sim;
    sim_start(&sim, 2);
    struct client *writer = sim.clients;
    sim.tally.states = 0;
    /* Together they outgrow the 4 MiB of revisions that stay in memory. */
    for (unsigned i = 0; i < 100; i++) {
        struct vx_buf text = {0};
        print(&text, COMMAND("updated", "bulk", "'options':{'properties':{'note':'%050000u'}}"), i);
        client_queue(writer, text.bytes);
        vx_buf_free(&text);
        client_submit(writer, 1);
        sim_drain(&sim);
        client_read(writer);
    }
    sim_settle(&sim);
    assert_int_equal(sim.ledger.revision, 101);
    assert_int_equal(sim.tally.states + sim.tally.errors, 0);
    sim_free(&sim);
}

TEST(a_submit_on_a_worker_counts_once_when_its_peer_reconnects)
{
    struct sim sim;
    sim_start(&sim, 2);
    struct client *writer = sim.clients;
    client_queue(writer,
                 COMMAND("position-updated", "bulk", "'delta':{'x':1,'y':0,'z':0}") "," COMMAND(
                     "box-filled", "tally",
                     "'min':{'x':0,'y':0,'z':0},'max':{'x':400,'y':400,'z':400},'blockId':1"));
    client_submit(writer, 1);
    assert_true(sim.host.jobs.size > 0);
    client_connect(writer, sim.hub, true);
    sim_settle(&sim);
    assert_int_equal(sim.ledger.revision, 2);
    sim_free(&sim);
}

TEST(a_revision_whose_effects_fit_no_frame_brings_a_fresh_state)
{
    struct sim sim;
    sim_start(&sim, 2);
    struct vx_buf text = {0};
    print(&text, ON_OBJECTS("layer-added", "") "," ROW("bulk", 0, 40, 1));
    for (unsigned i = 0; i < 30; i++)
        print(&text,
              "," ON_OBJECTS("added", "'object':{'id':'%u','x':0,'y':0,'z':0,'note':'%050000u'}"),
              i, i);
    sim.tally.states = 0;
    client_queue(sim.clients, text.bytes);
    client_queue(sim.clients, SET("bulk", 0, 2));
    vx_buf_free(&text);
    sim_settle(&sim);
    assert_true(sim.tally.states >= CLIENTS);

    client_queue(sim.clients, ON_OBJECTS("layer-removed", ""));
    sim_settle(&sim);
    sim.tally.states = 0;
    client_queue(sim.clients, UNDO);
    sim_settle(&sim);
    assert_true(sim.tally.states >= CLIENTS);
    assert_int_equal(ledger_digest(&sim.ledger, 5), ledger_digest(&sim.ledger, 3));
    sim_free(&sim);
}

static void clone_behind_a_peers_back(uint64_t seed)
{
    struct sim sim;
    sim_start(&sim, seed);
    struct client *writer = sim.clients, *resumer = &sim.clients[2];
    struct vx_buf text = {0};
    print_bulk(&text, 1);
    client_queue(writer, text.bytes);
    vx_buf_free(&text);
    sim_settle(&sim);

    close_connection(resumer->connection);
    client_queue(writer, CLONE("bulk", "first"));
    client_submit(writer, 1);
    sim_drain(&sim);
    client_connect(resumer, sim.hub, true);
    sim_settle(&sim);

    /* This one clones a layer that peers have just been told is stale, or are still joining.
     * The former have chunks at keys where the layer has none any more. */
    resumer->mirror.is_whole = false;
    client_connect(resumer, sim.hub, true);
    client_queue(writer, REBASE("bulk", -640));
    client_queue(writer, CLONE("bulk", "second") "," REMOVE("bulk"));
    client_submit(writer, 2);
    sim_drain(&sim);
    sim_settle(&sim);
    assert_int_equal(sim.ledger.revision, 5);
    sim_free(&sim);
}

TEST(a_clone_is_sent_whole_to_peers_that_await_chunks_and_to_no_others)
{
    each_seed(2, clone_behind_a_peers_back);
}

TEST(a_rebase_lists_no_cell_outside_the_world)
{
    struct sim sim;
    sim_start(&sim, 2);
    client_queue(sim.clients, SET("tally", 60000000, 1));
    client_queue(sim.clients, REBASE("tally", 30000000));
    sim_settle(&sim);
    assert_int_equal(sim.ledger.revision, 3);
    sim_free(&sim);
}

TEST(the_late_hello_of_an_older_connection_ends_only_that)
{
    struct sim sim;
    sim_start(&sim, 2);
    struct connection older = {0};
    struct vx_buf bytes = {0};
    older.session = vx_session_open(sim.hub, vx_str(SIM_DOC), &older);
    client_connect(sim.clients, sim.hub, true);
    sim_settle(&sim);
    print(&bytes, "{'type':'hello','token':'user0','clientId':'same for all'}");
    vx_session_receive(older.session, VX_JSON, vx_buf_str(&bytes), true);
    client_queue(sim.clients, SET("tally", 0, 1));
    sim_settle(&sim);
    assert_int_equal(sim.tally.errors, 0);
    assert_int_equal(vx_session_output(older.session, &bytes).code, VX_CONFLICT);
    close_connection(&older);
    vx_buf_free(&bytes);
    sim_free(&sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_document_reopens_while_a_refused_peer_lingers),
        cmocka_unit_test(a_large_submit_that_undoes_itself_makes_no_revision),
        cmocka_unit_test(a_peer_that_falls_off_the_stream_catches_up_from_the_log),
        cmocka_unit_test(a_submit_on_a_worker_counts_once_when_its_peer_reconnects),
        cmocka_unit_test(a_revision_whose_effects_fit_no_frame_brings_a_fresh_state),
        cmocka_unit_test(a_clone_is_sent_whole_to_peers_that_await_chunks_and_to_no_others),
        cmocka_unit_test(a_rebase_lists_no_cell_outside_the_world),
        cmocka_unit_test(the_late_hello_of_an_older_connection_ends_only_that),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
