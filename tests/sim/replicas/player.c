#include "player.h"

#include <inttypes.h>

#include "support/chunks.h"

struct intent *find_intent(const struct player *player, struct vx_str commands)
{
    for (size_t i = intent_count(player); i-- > 0;)
        if (vx_str_equal(vx_buf_str(&intent_at(player, i)->commands), commands))
            return intent_at(player, i);
    return NULL;
}

const struct submit *outcome_of(const struct player *player, const struct intent *intent)
{
    if (!intent->seq || intent->seq > player->account->settled)
        return NULL;
    const struct submit *submit = submit_of(player->account, intent->seq);
    return vx_str_equal(vx_buf_str(&submit->commands), vx_buf_str(&intent->commands)) ? submit
                                                                                      : NULL;
}

static void launch(struct player *player)
{
    /* Without a file it would be a new peer, and the ledger knows one for each user. */
    if (player->keeper.file.size || !player->options.random[0])
        player->options.random[0] = random_next(chance(player));
    player->replica = vx_replica_new(&player->options);
    player->has_quit = player->owes_token = player->mark.is_watched = false;
    player->asked.size = player->picture.size = player->heard = player->abandoned = 0;
    player->has_had_all = player->options.area.kind == VX_AREA_ALL;
    keeper_restore(player);
    player_serve(player);
}

void player_start(struct player *player, struct sim *sim, const struct weather *weather,
                  unsigned index)
{
    *player = (struct player){
        .sim = sim, .weather = weather, .account = &sim->ledger.accounts[CLIENTS + index]};
    struct vx_replica_options *options = &player->options;
    *options = (struct vx_replica_options){.document = vx_str(SIM_DOC),
                                           .asks_for_tokens = true,
                                           .inflate = inflate_chunk,
                                           .notify = take_event,
                                           .context = player};
    options->mirrors = !strikes(player, 8);
    options->area = some_area(player);
    options->lists_revisions = strikes(player, 2);
    options->wants_effects = strikes(player, 2);
    options->keeps = !strikes(player, 5);
    options->check_ms = strikes(player, 2) ? 1500 : UINT32_MAX;
    if (!options->keeps || strikes(player, 4))
        options->client_id = vx_str("same for all");
    player->token_ms = strikes(player, 2) ? 12000 : 3600000;
    launch(player);
}

void player_restart(struct player *player)
{
    for (size_t i = player->abandoned;
         player->replica->status == VX_STOPPED && i < intent_count(player); i++)
        require(!intent_at(player, i)->is_open, "it has stopped, and not told of a submit");
    met.restart++;
    vx_replica_free(player->replica);
    links_orphan(player);
    launch(player);
}

void player_free(struct player *player)
{
    vx_replica_free(player->replica);
    links_free(player);
    for (size_t i = 0; i < intent_count(player); i++)
        vx_buf_free(&intent_at(player, i)->commands);
    vx_buf_free(&player->intents);
    vx_buf_free(&player->asked);
    vx_buf_free(&player->picture);
    vx_buf_free(&player->keeper.file);
    vx_buf_free(&player->keeper.replacement);
}

void player_serve(struct player *player)
{
    player->due_ms = vx_replica_tick(player->replica, now_of(player));
    assert_true(player->due_ms > now_of(player));
    keeper_save(player);
    link_send(player);
}

void give_token(struct player *player)
{
    char token[48] = "";
    if (!strikes(player, player->weather->bad_tokens)) {
        bool is_refused = strikes(player, player->weather->bad_tokens);
        player->token_ends_ms = now_of(player) + (is_refused ? 0 : player->token_ms);
        snprintf(token, sizeof token, "%s@%" PRId64, player->account->user, player->token_ends_ms);
        met.token_renewed += player->replica->status == VX_ONLINE;
    }
    player->owes_token = false;
    vx_replica_set_token(player->replica, vx_str(token));
}

void player_step(struct player *player)
{
    if (player->replica->status == VX_STOPPED || strikes(player, player->weather->restarts))
        player_restart(player);
    if (strikes(player, player->weather->outages))
        player->offline_until_ms = now_of(player) + random_between(chance(player), 100, 15000);
    if (now_of(player) >= player->due_ms)
        player_serve(player);
    if (player->owes_token && strikes(player, 4)) {
        give_token(player);
        player_serve(player);
    }
    keeper_step(player);
    link_step(player);
}

bool player_is_current(const struct player *player)
{
    struct vx_progress progress = vx_replica_progress(player->replica);
    return progress.is_synced && progress.revision == player->sim->ledger.revision &&
           !progress.open_bytes;
}
