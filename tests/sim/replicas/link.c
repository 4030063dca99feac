/* A player's connections. Those that it has given up live on for a while, in both directions. */
#include <xxhash.h>

#include "doc/announce.h"
#include "doc/pack.h"
#include "player.h"
#include "sync/entry.h"

enum {
    WINDOW_FRAMES = 3 /* The server gets no further ahead of a reader. */
};

static size_t length_of(const struct pipe *pipe)
{
    return VX_COUNT(&pipe->frames, struct vx_buf);
}

static void push(struct player *player, struct pipe *pipe, struct vx_str bytes)
{
    struct vx_buf frame = {0};
    uint64_t *trace = &player->sim->tally.trace;
    *trace = XXH3_64bits_withSeed(bytes.bytes, bytes.size, *trace);
    vx_buf_append_str(&frame, bytes);
    vx_buf_append(&pipe->frames, &frame, sizeof frame);
}

static struct vx_buf pop(struct pipe *pipe)
{
    struct vx_buf frame = *VX_ITEMS(&pipe->frames, struct vx_buf);
    pipe->frames.size -= sizeof frame;
    memmove(pipe->frames.bytes, pipe->frames.bytes + sizeof frame, pipe->frames.size);
    return frame;
}

static void drain(struct pipe *pipe)
{
    for (size_t i = 0; i < length_of(pipe); i++)
        vx_buf_free(&VX_ITEMS(&pipe->frames, struct vx_buf)[i]);
    vx_buf_free(&pipe->frames);
}

static void clear(struct link *link)
{
    close_connection(&link->end);
    drain(&link->up);
    drain(&link->down);
    *link = (struct link){0};
}

static struct link *current_link(struct player *player)
{
    for (struct link *link = player->links; link < player->links + LINKS; link++)
        if (link->is_used && !link->is_given_up)
            return link;
    return NULL;
}

void link_dial(struct player *player, uint32_t number)
{
    require(!current_link(player), "it dials while it has a connection");
    struct link *link = &player->links[random_below(chance(player), LINKS)];
    clear(link);
    *link = (struct link){number, .is_used = true, .is_dialling = true};
}

void link_hang_up(struct player *player, uint32_t number)
{
    struct link *link = current_link(player);
    require(link && link->number == number, "it hangs up a connection that it has not");
    link->is_given_up = true;
}

void links_orphan(struct player *player)
{
    for (struct link *link = player->links; link < player->links + LINKS; link++) {
        link->is_given_up = true;
        link->number = 0;
    }
}

void links_sever(struct player *player)
{
    for (struct link *link = player->links; link < player->links + LINKS; link++) {
        close_connection(&link->end);
        link->is_mute |= link->is_used && strikes(player, 10);
    }
}

void links_free(struct player *player)
{
    for (struct link *link = player->links; link < player->links + LINKS; link++)
        clear(link);
}

/* A submit that always has the same `seq` is applied at most once, as the ledger settles each `seq`
 * once. That of a lost one may go to another. */
static void note_submit(struct player *player, const struct vx_value *message)
{
    struct account *account = player->account;
    struct submit submit = {.may_idle = true};
    uint64_t seq = number_at(message, "seq");
    vx_put_value(&submit.commands, field(message, "commands"));
    struct intent *intent = find_intent(player, vx_buf_str(&submit.commands));
    require(intent && intent->is_open, "it sends a submit that is not open");
    require(!intent->seq || intent->seq == seq, "it sends a submit under a second seq");
    assert_in_range(seq, account->settled + 1, last_seq(account) + 1);
    met.resent += intent->seq > 0;
    met.grouped_submit += vx_field(message, "group") != NULL;
    intent->seq = seq;
    if (seq > last_seq(account))
        vx_buf_append(&account->submits, &(struct submit){0}, sizeof submit);
    vx_buf_free(&submit_of(account, seq)->commands);
    *submit_of(account, seq) = submit;
}

static void note_sent(struct player *player, const struct vx_value *message)
{
    if (vx_field_is(message, "type", "submit"))
        note_submit(player, message);
    met.resume_with_box += vx_field(message, "resume") && field(message, "area")->type == VX_MAP;
}

static void note_received(struct player *player, const struct vx_value *message)
{
    const struct vx_value *entries = vx_field(message, "entries");
    const struct vx_mirror *mirror = &player->replica->mirror;
    met.many_chunks +=
        vx_field_is(message, "type", "chunks") && field(message, "chunks")->size > 40;
    met.checked += vx_field_is(message, "type", "checked");
    met.fresh_state += vx_field_is(message, "type", "state") && player->replica->revision;
    for (size_t i = 0; entries && i < entries->size && mirror->area.kind == VX_AREA_BOX; i++) {
        const struct vx_value *command = &entries->items[i].items[VX_ENTRY_HEAD_ITEMS];
        const struct vx_value *effects = vx_field(command, "effects");
        struct vx_point from, to;
        uint32_t handle = 0;
        met.layer_through_box +=
            vx_read_move(command, &handle, &from, &to) &&
            !vx_box_equal(vx_area_keys_at(&mirror->area, from), vx_area_keys_at(&mirror->area, to));
        met.awaited_stale_box +=
            effects && effects->size && vx_field_is(effects->items, "action", "stale");
    }
}

static void each_message(struct player *player, struct vx_str frame,
                         void (*note)(struct player *player, const struct vx_value *message))
{
    struct vx_arena arena = {0};
    struct vx_value value;
    struct vx_error error;
    assert_ok(vx_value_parse(frame, &arena, &value, &error), &error);
    for (size_t i = 0; i < (value.type == VX_ARRAY ? value.size : 1); i++)
        note(player, value.type == VX_ARRAY ? &value.items[i] : &value);
    vx_arena_free(&arena);
}

void link_send(struct player *player)
{
    while (vx_replica_can_send(player->replica)) {
        struct link *link = current_link(player);
        struct vx_buf frame = {0};
        require(link && !link->is_dialling, "it sends without a connection");
        vx_replica_put_frame(player->replica, &frame);
        each_message(player, vx_buf_str(&frame), note_sent);
        push(player, &link->up, vx_buf_str(&frame));
        vx_buf_free(&frame);
    }
}

static void report_close(struct player *player, struct link *link)
{
    static const struct vx_cause cause = {VX_BLAME_NETWORK, {VX_BUSY, .message = "closed"}};
    uint32_t number = link->number;
    met.late_close += number && link->is_given_up && current_link(player);
    link->is_given_up = true;
    link->number = 0;
    if (number) {
        vx_replica_closed(player->replica, number, &cause);
        player_serve(player);
    }
}

static void open_link(struct player *player, struct link *link)
{
    link->is_dialling = false;
    if (now_of(player) < player->offline_until_ms) {
        met.refused_dial++;
        report_close(player, link);
        return;
    }
    link->end.session = vx_session_open(player->sim->hub, vx_str(SIM_DOC), &link->end);
    if (player->weather->drops && strikes(player, 6))
        link->held_until_ms = now_of(player) + random_between(chance(player), 0, 12000);
    if (link->number) {
        vx_replica_opened(player->replica, link->number);
        player_serve(player);
    }
}

static void carry_up(struct player *player, struct link *link)
{
    struct vx_session *session = link->end.session;
    if (!session || !length_of(&link->up) || !vx_session_wants_input(session) ||
        now_of(player) < link->held_until_ms)
        return;
    struct vx_buf frame = pop(&link->up);
    met.late_hello +=
        link->is_given_up && !link->has_greeted && player->replica->status == VX_ONLINE;
    link->has_greeted = true;
    vx_session_receive(session, VX_MSGPACK, vx_buf_str(&frame), true);
    vx_buf_free(&frame);
}

static void take_output(struct player *player, struct link *link)
{
    if (!link->end.woken || length_of(&link->down) >= WINDOW_FRAMES)
        return;
    struct vx_buf space = {0};
    link->end.woken = false;
    struct vx_output output = vx_session_output(link->end.session, &space);
    assert_true(output.frame.size <= VX_MAX_FRAME_BYTES);
    met.error_before_hello += output.frame.size && output.spelling == VX_JSON;
    if (output.frame.size)
        push(player, &link->down, output.frame);
    vx_buf_free(&space);
    if (output.is_last)
        close_connection(&link->end);
}

static void carry_down(struct player *player, struct link *link)
{
    if (!length_of(&link->down))
        return;
    struct vx_buf frame = pop(&link->down);
    if (!link->is_given_up && frame.bytes[0] != '{')
        each_message(player, vx_buf_str(&frame), note_received);
    if (link->number) {
        met.late_frame += link->is_given_up && current_link(player);
        vx_replica_take_frame(player->replica, link->number, vx_buf_str(&frame));
        check_mirror(player);
        if (strikes(player, 3))
            check_view(player);
        player_serve(player);
    }
    vx_buf_free(&frame);
}

/* One end may learn of it long before the other, or never. */
static void drop(struct player *player, struct link *link)
{
    met.drop++;
    if (strikes(player, 8)) {
        link->is_mute = true;
    } else if (strikes(player, 2)) {
        report_close(player, link);
    } else {
        close_connection(&link->end);
        drain(&link->down);
    }
}

void link_step(struct player *player)
{
    struct link *link = current_link(player);
    if (!link || strikes(player, 5))
        link = &player->links[random_below(chance(player), LINKS)];
    if (!link->is_used)
        return;
    if (link->is_given_up && strikes(player, 30)) {
        report_close(player, link);
        clear(link);
    } else if (link->is_dialling) {
        open_link(player, link);
    } else if (link->is_mute) {
        return;
    } else if (!link->end.session && !length_of(&link->down)) {
        report_close(player, link);
    } else if (strikes(player, player->weather->drops) ||
               (!link->is_given_up && now_of(player) < player->offline_until_ms)) {
        drop(player, link);
    } else {
        if (strikes(player, 2))
            carry_up(player, link);
        if (strikes(player, 2))
            take_output(player, link);
        if (strikes(player, 2))
            carry_down(player, link);
    }
}
