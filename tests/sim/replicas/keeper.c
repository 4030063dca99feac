/* The file of kept edits, on a disk that is slow, fails and loses what was appended. */
#include "player.h"

/* The file as it is now has the first `count` intents, unless they are settled. */
static void note_kept(struct player *player, size_t count, bool is_replaced)
{
    for (size_t i = 0; i < count; i++)
        if (is_replaced || !intent_at(player, i)->kept_at)
            intent_at(player, i)->kept_at = player->keeper.file.size;
}

static void end_replacement(struct player *player, bool takes_effect)
{
    struct keeper *keeper = &player->keeper;
    if (takes_effect) {
        vx_buf_reset(&keeper->file);
        vx_buf_append_str(&keeper->file, vx_buf_str(&keeper->replacement));
        keeper->synced = keeper->file.size;
        note_kept(player, keeper->replaced_intents, true);
    }
    vx_buf_reset(&keeper->replacement);
}

static void fail_to_save(struct player *player)
{
    met.failed_save++;
    player->keeper.is_pausing = true;
    vx_replica_saved(player->replica, false);
}

void keeper_save(struct player *player)
{
    struct keeper *keeper = &player->keeper;
    struct vx_buf bytes = {0};
    enum vx_saving saving =
        keeper->is_pausing ? VX_SAVE_NOTHING : vx_replica_save(player->replica, &bytes);
    if (saving == VX_SAVE_REPLACE) {
        assert_int_equal(keeper->replacement.size, 0);
        vx_buf_append_str(&keeper->replacement, vx_buf_str(&bytes));
        keeper->replaced_intents = intent_count(player);
    } else if (saving == VX_SAVE_APPEND && strikes(player, player->weather->failed_saves)) {
        vx_buf_append(&keeper->file, bytes.bytes, random_below(chance(player), bytes.size));
        fail_to_save(player);
    } else if (saving == VX_SAVE_APPEND) {
        vx_buf_append_str(&keeper->file, vx_buf_str(&bytes));
        note_kept(player, intent_count(player), false);
    }
    vx_buf_free(&bytes);
}

void keeper_step(struct player *player)
{
    struct keeper *keeper = &player->keeper;
    if ((!keeper->is_pausing && !keeper->replacement.size) || !strikes(player, 12))
        return;
    if (keeper->is_pausing) {
        keeper->is_pausing = false;
    } else if (strikes(player, player->weather->failed_saves)) {
        end_replacement(player, strikes(player, 2));
        fail_to_save(player);
    } else {
        end_replacement(player, true);
        vx_replica_saved(player->replica, true);
    }
    player_serve(player);
}

/* Gives how many bytes are still good. */
static size_t crash(struct player *player)
{
    struct keeper *keeper = &player->keeper;
    met.restart_amid_replacement += keeper->replacement.size > 0;
    end_replacement(player, keeper->replacement.size && strikes(player, 2));
    keeper->is_pausing = false;
    size_t unsynced = keeper->file.size - keeper->synced;
    if (!unsynced || strikes(player, 3))
        return keeper->file.size;
    size_t good = keeper->synced + random_below(chance(player), unsynced);
    met.torn_tail++;
    if (strikes(player, 2))
        keeper->file.size = good;
    else
        memset(keeper->file.bytes + good, 0xc1, keeper->file.size - good);
    return good;
}

void keeper_restore(struct player *player)
{
    struct vx_error error;
    size_t good = crash(player);
    assert_ok(vx_replica_restore(player->replica, vx_buf_str(&player->keeper.file), &error),
              &error);
    player->keeper.synced = player->keeper.file.size;
    const struct vx_operation *restored = player->replica->queue.submits;
    for (size_t i = 0; i < intent_count(player); i++) {
        struct intent *intent = intent_at(player, i);
        intent->is_restored =
            restored && vx_str_equal(restored->body, vx_buf_str(&intent->commands));
        if (intent->is_restored) {
            met.restored_submit++;
            restored = restored->next;
        } else if (intent->is_open) {
            require(!intent->kept_at || intent->kept_at > good, "a saved submit is lost");
            met.lost_submit++;
        }
        intent->is_open = intent->is_restored;
    }
    require(!restored, "a submit is restored out of order");
}
