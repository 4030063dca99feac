/* When each reader of a roster has its turn, and what it is sent then.
 *
 * A reader rests after a turn. Those that have rested longest go next, a few at a time, so that the
 * loop is never long away from edits. A crowd thus gets fewer turns, each with the latest states.
 */
#include <utlist.h>

#include "doc/pack.h"
#include "sync/session.h"

enum {
    REST_MS = 50,
    BYTES_PER_MS = 32 << 10,    /* The budget of one document. */
    SLICE_BYTES = 64 << 10,     /* What it may spend at once. */
    FRAME_COST_BYTES = 4 << 10, /* Sending a frame at all costs about as much as these. */
    MAX_TURN_BYTES = 256 << 10,
    /* With less room, a turn waits for the next frame. It holds any one entry in JSON. */
    MIN_TURN_BYTES = 8 * VX_MAX_PRESENCE_BYTES,
    ENVELOPE_BYTES = 256, /* Around the entries of a turn. */
};

static struct vx_roster_entry *last_of(const struct vx_roster *roster, enum vx_roster_list list)
{
    return roster->lists[list] ? roster->lists[list]->prev : NULL;
}

static bool has_unread(const struct vx_roster *roster, const struct vx_seat *seat,
                       enum vx_roster_list list)
{
    return roster->lists[list] && last_of(roster, list)->version > seat->read[list];
}

static bool needs_whole_list(const struct vx_roster *roster, const struct vx_seat *seat)
{
    return !seat->read[VX_LEFT] || seat->read[VX_LEFT] < roster->forgotten;
}

static bool lacks_peers(const struct vx_roster *roster, const struct vx_seat *seat)
{
    return needs_whole_list(roster, seat) || has_unread(roster, seat, VX_JOINED) ||
           has_unread(roster, seat, VX_LEFT);
}

static bool is_behind(const struct vx_roster *roster, const struct vx_seat *seat)
{
    return lacks_peers(roster, seat) || has_unread(roster, seat, VX_STATES);
}

struct turn {
    struct vx_roster *roster;
    struct vx_seat *seat;
    struct vx_buf *out;
    enum vx_spelling spelling;
    size_t end; /* No entry may reach past this size of `out`. */
    unsigned messages;
};

static void put_if_json(struct turn *turn, const char *text)
{
    if (turn->spelling == VX_JSON)
        vx_buf_append_str(turn->out, vx_str(text));
}

static void put_word(struct turn *turn, const char *word)
{
    if (turn->spelling == VX_MSGPACK)
        vx_put_text(turn->out, word);
    put_if_json(turn, "\"");
    put_if_json(turn, word);
    put_if_json(turn, "\"");
}

static void put_key(struct turn *turn, const char *key)
{
    put_if_json(turn, ",");
    put_word(turn, key);
    put_if_json(turn, ":");
}

static void open_message(struct turn *turn, const char *type, size_t more_pairs)
{
    if (turn->spelling == VX_MSGPACK)
        vx_put_map(turn->out, 1 + more_pairs);
    put_if_json(turn, turn->messages++ ? ",{" : "{");
    put_word(turn, "type");
    put_if_json(turn, ":");
    put_word(turn, type);
}

/* Says whether it had room. */
static bool put_entry(struct turn *turn, struct vx_roster_entry *entry, size_t *count)
{
    struct vx_buf *bytes = &entry->spelled[turn->spelling];
    if (!bytes->size)
        vx_put_spelled(bytes, VX_JSON, &entry->spelled[VX_MSGPACK]);
    if (bytes->failed) {
        vx_buf_free(bytes);
        turn->out->failed = true;
    }
    if (turn->out->size + bytes->size >= turn->end)
        return false;
    if ((*count)++)
        put_if_json(turn, ",");
    vx_buf_append_str(turn->out, vx_buf_str(bytes));
    return true;
}

/* Writes `first`, if there is one, and as many of the list's unread entries as fit. */
static void put_list(struct turn *turn, const char *key, enum vx_roster_list list,
                     struct vx_roster_entry *first)
{
    uint64_t *read = &turn->seat->read[list];
    struct vx_roster_entry *head = turn->roster->lists[list], *entry = NULL;
    if (head && head->version > *read)
        entry = head;
    else if (has_unread(turn->roster, turn->seat, list))
        for (entry = head->prev; entry->prev->version > *read;)
            entry = entry->prev;

    put_key(turn, key);
    put_if_json(turn, "[");
    size_t count = 0, mark = turn->spelling == VX_MSGPACK ? vx_open_array(turn->out) : 0;
    if (first)
        put_entry(turn, first, &count);
    for (; entry && (entry == first || put_entry(turn, entry, &count)); entry = entry->next)
        *read = entry->version;
    if (!entry)
        *read = turn->roster->version;
    if (turn->spelling == VX_MSGPACK)
        vx_close_array(turn->out, mark, count);
    put_if_json(turn, "]");
}

static void put_peers(struct turn *turn)
{
    struct vx_seat *seat = turn->seat;
    bool all = needs_whole_list(turn->roster, seat);
    open_message(turn, "peers", 2 + all);
    if (all) {
        seat->read[VX_JOINED] = seat->read[VX_STATES] = 0;
        seat->read[VX_LEFT] = turn->roster->version;
        put_key(turn, "all");
        put_if_json(turn, "true");
        if (turn->spelling == VX_MSGPACK)
            vx_put_bool(turn->out, true);
    }
    put_list(turn, "left", VX_LEFT, NULL);
    put_list(turn, "joined", VX_JOINED, all ? &seat->member->listing : NULL);
    put_if_json(turn, "}");
}

static void take_turn(struct turn *turn)
{
    struct vx_roster *roster = turn->roster;
    struct vx_seat *seat = turn->seat;
    if (lacks_peers(roster, seat))
        put_peers(turn);
    if (!lacks_peers(roster, seat) && has_unread(roster, seat, VX_STATES)) {
        open_message(turn, "presence", 1);
        put_list(turn, "states", VX_STATES, NULL);
        put_if_json(turn, "}");
    }
}

unsigned vx_roster_put(struct vx_session *session, struct vx_buf *out, size_t room,
                       unsigned messages)
{
    struct vx_seat *seat = &session->seat;
    /* A session's first message is its welcome, which has waited until its number was durable. */
    if (messages && vx_roster_hides(session) && vx_roster_list(session) != VX_OK)
        out->failed = true;
    if (seat->phase != VX_SEAT_DUE || out->failed)
        return messages;
    if (room < MIN_TURN_BYTES) {
        vx_session_wake(session);
        return messages;
    }
    struct vx_roster *roster = &session->authority->roster;
    size_t start = out->size;
    size_t end = start + (room < MAX_TURN_BYTES ? room : MAX_TURN_BYTES) - ENVELOPE_BYTES;
    struct turn turn = {roster, seat, out, session->spelling, end, messages};
    take_turn(&turn);
    roster->turn_bytes = out->size - start;
    seat->phase = VX_SEAT_RESTING;
    seat->rested_ms = vx_now_ms(session->hub);
    DL_APPEND(roster->resting, seat);
    if (is_behind(roster, seat))
        vx_roster_note_news(session);
    return turn.messages;
}

void vx_roster_follow(struct vx_session *session)
{
    if (session->seat.member && session->seat.phase == VX_SEAT_CLOSED)
        session->seat.phase = VX_SEAT_DUE;
}

void vx_roster_note_news(struct vx_session *session)
{
    struct vx_roster *roster = &session->authority->roster;
    if (!roster->prev)
        DL_APPEND(session->hub->rosters_with_news, roster);
}

/* A clock that was set back ends the span. */
static int64_t remainder_ms(int64_t start_ms, int64_t span_ms, int64_t now_ms)
{
    return now_ms >= start_ms && now_ms - start_ms < span_ms ? start_ms + span_ms - now_ms : 0;
}

/* Wakes the next readers, and sets the pause after them. Says whether any is or was behind. */
static bool give_turns(struct vx_roster *roster, int64_t now_ms)
{
    size_t spent = 0;
    int64_t rest_ms = 0;
    for (struct vx_seat *seat = roster->resting, *next = NULL; seat && spent < SLICE_BYTES;
         seat = next) {
        next = seat->next;
        if (!is_behind(roster, seat))
            continue;
        if ((rest_ms = remainder_ms(seat->rested_ms, REST_MS, now_ms)))
            break;
        DL_DELETE(roster->resting, seat);
        seat->phase = VX_SEAT_DUE;
        vx_session_wake(seat->member->session);
        spent += roster->turn_bytes + FRAME_COST_BYTES;
    }
    int64_t paying_ms = (int64_t)((spent + BYTES_PER_MS - 1) / BYTES_PER_MS);
    roster->paused_ms = now_ms;
    roster->pause_ms = rest_ms > paying_ms ? rest_ms : paying_ms;
    return roster->pause_ms;
}

int64_t vx_hub_publish(struct vx_hub *hub)
{
    int64_t now_ms = hub->rosters_with_news ? vx_now_ms(hub) : 0;
    int64_t soonest_ms = hub->shares.pause_ms;
    struct vx_roster *roster = NULL, *next = NULL;
    DL_FOREACH_SAFE(hub->rosters_with_news, roster, next) {
        if (!remainder_ms(roster->paused_ms, roster->pause_ms, now_ms) &&
            !give_turns(roster, now_ms)) {
            DL_DELETE(hub->rosters_with_news, roster);
            roster->prev = NULL;
            continue;
        }
        int64_t wait_ms = remainder_ms(roster->paused_ms, roster->pause_ms, now_ms);
        if (!soonest_ms || wait_ms < soonest_ms)
            soonest_ms = wait_ms;
    }
    return soonest_ms;
}
