/* An application around a real replica, with its own network and its own file of kept edits. */
#pragma once

#include "cases.h"
#include "sim.h"
#include "support/check.h"
#include "sync/replica/core.h"

enum {
    PLAYERS = ACCOUNTS - CLIENTS,
    LINKS = 4,
};

/* One chance in so many brings each of these; none if it is 0. */
struct weather {
    unsigned edits, drops, outages, pauses, bad_tokens, failed_saves, restarts, quits;
    unsigned disk_faults, server_crashes, server_restarts;
    unsigned terrain;
};

/* A submit as the application meant it. No two of a player have the same commands. */
struct intent {
    struct vx_buf commands; /* A MessagePack array. */
    uint64_t seq;           /* 0 until it has been sent. */
    bool is_open;           /* The present replica owes its outcome. */
    bool is_restored;
    size_t kept_at; /* The file has it if it is this long; 0 if it has not. */
};

/* Frames on their way, each a struct vx_buf. */
struct pipe {
    struct vx_buf frames;
};

struct link {
    uint32_t number; /* 0 if its replica is no more. */
    bool is_used, is_dialling, has_greeted;
    bool is_given_up;      /* By the replica. */
    bool is_mute;          /* Nothing gets through, and neither end is told. */
    int64_t held_until_ms; /* What goes up is delayed. */
    struct connection end; /* The server's. */
    struct pipe up, down;
};

struct keeper {
    struct vx_buf file;
    size_t synced; /* No crash takes these bytes. */
    struct vx_buf replacement;
    size_t replaced_intents; /* How many there were when that was made. */
    bool is_pausing;         /* After a failure. */
};

/* The latest edit of the layer "tally", which must not leave the view without cause. */
struct mark {
    bool is_watched;
    size_t intent;
    struct vx_point cell;
    uint32_t block_id;
};

struct player {
    struct sim *sim;
    const struct weather *weather;
    struct account *account;
    struct vx_replica_options options;
    struct vx_replica *replica;
    int64_t due_ms, offline_until_ms;
    bool is_in_callback, has_quit;
    size_t abandoned; /* The intents before this one have been told so. */
    bool has_had_all; /* Its replica has never asked for less than the area "all". */

    bool owes_token;
    int64_t token_ms, token_ends_ms;

    struct vx_buf intents; /* Of struct intent. */
    struct vx_buf asked;   /* Of struct question (edits.c): the open requests. */
    uint64_t last_question;
    uint64_t heard; /* The last revision that was listed or skipped. */
    struct link links[LINKS];
    struct keeper keeper;
    struct mark mark;
    struct vx_buf picture; /* The view, as vx_replica_changes has last described it. */
};

static inline struct random *chance(const struct player *player)
{
    return &player->sim->scene.random;
}

static inline bool strikes(const struct player *player, unsigned rarity)
{
    return rarity && one_in(chance(player), rarity);
}

static inline int64_t now_of(const struct player *player)
{
    return player->sim->host.now_ms;
}

static inline size_t intent_count(const struct player *player)
{
    return VX_COUNT(&player->intents, struct intent);
}

static inline struct intent *intent_at(const struct player *player, size_t index)
{
    return &VX_ITEMS(&player->intents, struct intent)[index];
}

/* player.c */

void player_start(struct player *player, struct sim *sim, const struct weather *weather,
                  unsigned index);
void player_free(struct player *player);
/* As after a crash of the application. */
void player_restart(struct player *player);
/* Lets the application, its disk or its network take a step. */
void player_step(struct player *player);
void give_token(struct player *player);
/* What a host owes its replica after each call. */
void player_serve(struct player *player);
/* Whether nothing is open, and it is synced at the ledger's revision. */
bool player_is_current(const struct player *player);
/* NULL if it has none with these commands. */
struct intent *find_intent(const struct player *player, struct vx_str commands);
/* The ledger's account of it if that is settled, else NULL. */
const struct submit *outcome_of(const struct player *player, const struct intent *intent);

/* edits.c */

/* Submits, asks or moves its area. */
void player_act(struct player *player);
void move_area(struct player *player);
void submit_something(struct player *player);
void submit_past_a_frame(struct player *player, bool resets);
struct vx_area some_area(struct player *player);
void take_answer(struct player *player, const struct vx_event *event);

/* events.c */

void take_event(void *context, const struct vx_event *event);

/* link.c */

void link_dial(struct player *player, uint32_t number);
void link_hang_up(struct player *player, uint32_t number);
void link_send(struct player *player);
void link_step(struct player *player);
/* The server's ends are gone. */
void links_sever(struct player *player);
/* The replica is gone, but not what it has sent. */
void links_orphan(struct player *player);
void links_free(struct player *player);

/* keeper.c */

void keeper_save(struct player *player);
void keeper_step(struct player *player);
/* Does to the file what a crash may, and gives it to the new replica. */
void keeper_restore(struct player *player);

/* sight.c */

/* Of the area that the player has last asked for. */
uint64_t digest_asked(const struct player *player, const struct vx_doc *version);
/* The mirror has the ledger's content. */
void check_mirror(const struct player *player);
/* Looks at the view as an application would, and checks it. */
void check_view(struct player *player);
bool holds_cell(const struct vx_area *area, struct vx_point cell);

/* picture.c */

/* Whatever differs from the last call is named by vx_replica_changes. */
void check_changes(struct player *player, const struct vx_doc *view);
