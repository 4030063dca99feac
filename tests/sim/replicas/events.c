/* What each event of a replica must satisfy. */
#include "doc/pack.h"
#include "player.h"

static void on_dial(struct player *player, const struct vx_event *event)
{
    link_dial(player, event->connection);
}

static void on_hang_up(struct player *player, const struct vx_event *event)
{
    link_hang_up(player, event->connection);
}

static void on_token(struct player *player, const struct vx_event *event)
{
    (void)event;
    assert_false(player->owes_token);
    player->owes_token = true;
    if (strikes(player, 3))
        give_token(player);
}

/* Nothing that happens here is a reason to stop, but a token that was no good when it was new. */
static void on_status(struct player *player, const struct vx_event *event)
{
    if (event->status == VX_ONLINE || player->has_quit)
        return;
    const struct vx_error *error = &event->cause->error;
    require(event->status != VX_STOPPED ||
                (error->code == VX_UNAUTHORIZED && player->token_ends_ms <= now_of(player)),
            "it has stopped: %s", error->message);
    met.token_refused += event->status == VX_STOPPED;
    met.token_expired += event->status != VX_STOPPED && error->code == VX_UNAUTHORIZED;
    met.silence += strstr(error->message, "does not answer") != NULL;
    met.disk_fault += error->code == VX_STORAGE;
}

static void on_welcome(struct player *player, const struct vx_event *event)
{
    const struct account *account = player->account;
    assert_int_equal(number_at(event->value, "peer"), account->peer);
    for (size_t i = 0; i < intent_count(player); i++) {
        const struct intent *intent = intent_at(player, i);
        const struct submit *outcome = intent->is_open ? outcome_of(player, intent) : NULL;
        met.settled_by_welcome += outcome != NULL;
        met.rejected_by_welcome += outcome && outcome->rejected;
    }
}

static void check_observed(const struct vx_doc *version, struct vx_box box)
{
    struct vx_error error;
    struct vx_work work = vx_blocking_work(NULL, &error);
    struct vx_plot plot;
    assert_ok(vx_find_unobserved(version, vx_box_intersection(box, vx_world_box()), &work, &plot),
              &error);
    require(!plot.handle, "a replica is synced before its terrain");
    met.synced_in_terrain += vx_has_new_terrain(NULL, version);
}

static void on_synced(struct player *player, const struct vx_event *event)
{
    const struct vx_area *area = &player->options.area;
    if (!player->options.mirrors)
        return;
    assert_int_equal(digest_in(player->replica->mirror.doc, NULL),
                     digest_asked(player, ledger_version(&player->sim->ledger, event->revision)));
    if (area->kind == VX_AREA_BOX && player->weather->terrain && !player->weather->disk_faults)
        check_observed(ledger_version(&player->sim->ledger, event->revision), area->box);
    met.synced_all += area->kind == VX_AREA_ALL;
    met.synced_none += area->kind == VX_AREA_NONE;
    met.synced_box += area->kind == VX_AREA_BOX;
    met.synced_with_effects += player->options.wants_effects;
    if (player->weather->edits && strikes(player, 20))
        move_area(player);
}

static void assert_handed_back(const struct intent *intent, const struct vx_event *event)
{
    struct vx_buf commands = {0};
    vx_put_value(&commands, event->value);
    assert_same_bytes(vx_buf_str(&commands), vx_buf_str(&intent->commands));
    vx_buf_free(&commands);
}

static void on_submitted(struct player *player, const struct vx_event *event)
{
    size_t index = player->abandoned;
    while (index < intent_count(player) && !intent_at(player, index)->is_open)
        index++;
    require(index < intent_count(player), "it tells of a submit that is not open");
    struct intent *intent = intent_at(player, index);
    const struct submit *outcome = outcome_of(player, intent);
    assert_int_equal(event->tag, intent->is_restored ? 0 : index + 1);
    if (event->cause && event->cause->blame == VX_BLAME_ABANDONED) {
        assert_int_equal(player->replica->status, VX_STOPPED);
        assert_handed_back(intent, event);
        player->abandoned = index + 1;
        met.abandoned_submit++;
        return;
    }
    require(outcome, "it tells of a submit that is not settled");
    assert_int_equal(event->cause != NULL, outcome->rejected);
    assert_in_range(event->revision, outcome->revision, player->replica->revision);
    if (event->cause)
        assert_handed_back(intent, event);
    intent->is_open = false;
    met.applied += outcome->revision > 0;
    met.rejected += outcome->rejected;
    met.left_alone += event->left_alone > 0;
    if (strikes(player, 10))
        check_view(player);
    if (player->weather->edits && strikes(player, 20)) {
        met.submit_in_callback++;
        submit_something(player);
    }
}

static void on_revision(struct player *player, const struct vx_event *event)
{
    const struct account *author = player->sim->ledger.accounts;
    while (event->peer && author->peer != event->peer)
        assert_true(++author < player->sim->ledger.accounts + ACCOUNTS);
    if (event->seq && event->revision)
        assert_int_equal(submit_of(author, event->seq)->revision, event->revision);
    if (!player->options.mirrors && player->heard)
        assert_int_equal(event->revision, player->heard + 1);
    player->heard = event->revision;
    met.listed_revision++;
    if (strikes(player, 20))
        check_view(player);
}

/* No history is ever lost here, so one that only follows misses nothing. */
static void on_skipped(struct player *player, const struct vx_event *event)
{
    (void)event;
    assert_true(player->options.mirrors);
}

static void on_diverged(struct player *player, const struct vx_event *event)
{
    require(false, "%s: %s", player->account->user, event->cause->error.message);
}

static void on_peers(struct player *player, const struct vx_event *event)
{
    (void)player;
    assert_int_equal(event->value->type, VX_MAP);
}

void take_event(void *context, const struct vx_event *event)
{
    static void (*const takers[])(struct player *, const struct vx_event *) = {
        [VX_EVENT_DIAL] = on_dial,           [VX_EVENT_HANG_UP] = on_hang_up,
        [VX_EVENT_TOKEN] = on_token,         [VX_EVENT_STATUS] = on_status,
        [VX_EVENT_WELCOME] = on_welcome,     [VX_EVENT_SYNCED] = on_synced,
        [VX_EVENT_SUBMITTED] = on_submitted, [VX_EVENT_ANSWERED] = take_answer,
        [VX_EVENT_REVISION] = on_revision,   [VX_EVENT_SKIPPED] = on_skipped,
        [VX_EVENT_DIVERGED] = on_diverged,   [VX_EVENT_PEERS] = on_peers,
    };
    struct player *player = context;
    bool is_nested = player->is_in_callback;
    player->is_in_callback = true;
    takers[event->kind](player, event);
    if (strikes(player, player->weather->quits)) {
        met.stop_in_callback++;
        player->has_quit = true;
        vx_replica_stop(player->replica, &(struct vx_cause){VX_BLAME_ABANDONED, {.code = VX_BUSY}});
    }
    player->is_in_callback = is_nested;
}
