#include "sync/roster.h"

#include <assert.h>
#include <stdlib.h>

#include <utlist.h>

#include "doc/pack.h"
#include "sync/peers.h"

/* A reader that has missed more departures than this gets the whole list again. */
enum {
    KEPT_LEAVERS = 1024
};

static void unlink_entry(struct vx_roster *roster, struct vx_roster_entry *entry)
{
    if (!entry->version)
        return;
    DL_DELETE(roster->lists[entry->list], entry);
    roster->leavers -= entry->list == VX_LEFT;
    entry->version = 0;
}

static void announce(struct vx_session *session, struct vx_roster_entry *entry,
                     enum vx_roster_list list)
{
    struct vx_roster *roster = &session->authority->roster;
    unlink_entry(roster, entry);
    entry->list = list;
    entry->version = ++roster->version;
    DL_APPEND(roster->lists[list], entry);
    roster->leavers += list == VX_LEFT;
    vx_roster_note_news(session);
}

static void free_spellings(struct vx_roster_entry *entry)
{
    vx_buf_free(&entry->spelled[VX_MSGPACK]);
    vx_buf_free(&entry->spelled[VX_JSON]);
}

static void free_entry(struct vx_roster *roster, struct vx_roster_entry *entry)
{
    unlink_entry(roster, entry);
    free_spellings(entry);
}

static void forget(struct vx_roster *roster, struct vx_member *member)
{
    free_entry(roster, &member->listing);
    free_entry(roster, &member->state);
    assert(roster->members);
    HASH_DEL(roster->members, member);
    free(member);
}

static void forget_oldest_leaver(struct vx_roster *roster)
{
    struct vx_roster_entry *listing = roster->lists[VX_LEFT];
    roster->forgotten = listing->version;
    forget(roster, (void *)((char *)listing - offsetof(struct vx_member, listing)));
}

/* Moves the hub's `message` into the entry, which stays as it was if memory runs out. */
static enum vx_code rewrite(struct vx_session *session, struct vx_roster_entry *entry)
{
    struct vx_buf *message = &session->hub->message, *bytes = &entry->spelled[VX_MSGPACK];
    bool fits = !message->failed && (message->size <= bytes->size ||
                                     vx_buf_reserve(bytes, message->size - bytes->size));
    bytes->failed = false;
    if (fits) {
        bytes->size = 0;
        vx_buf_append_str(bytes, vx_buf_str(message));
        vx_buf_reset(&entry->spelled[VX_JSON]);
    }
    vx_buf_reset(message);
    return fits ? VX_OK : vx_out_of_memory(&session->error);
}

static enum vx_code set_state(struct vx_session *session, const struct vx_value *state)
{
    struct vx_member *member = session->seat.member;
    struct vx_buf *out = &session->hub->message;
    vx_put_array(out, 2);
    vx_put_uint(out, member->number);
    size_t start = out->size;
    vx_put_value(out, state ? state : &(struct vx_value){.type = VX_NIL});
    size_t size = out->size - start;
    int limit = (int)session->hub->limits.presence_bytes;
    if (size > (size_t)limit) {
        vx_buf_reset(out);
        return vx_fail_at(&session->error, "state", VX_TOO_LARGE,
                          "takes %zu bytes as MessagePack, and a presence may take %d", size,
                          limit);
    }
    VX_TRY(rewrite(session, &member->state));
    if (!vx_roster_hides(session))
        announce(session, &member->state, VX_STATES);
    return VX_OK;
}

enum vx_code vx_on_presence(struct vx_session *session, const struct vx_value *message)
{
    const struct vx_value *state = NULL;
    VX_TRY(vx_get(message, "state", VX_OPTIONAL, VX_MAP, &state, &session->error));
    if (state && vx_value_depth(state) > VX_MAX_PRESENCE_NESTING)
        return vx_fail_at(&session->error, "state", VX_TOO_LARGE, "nests deeper than %d",
                          VX_MAX_PRESENCE_NESTING);
    return set_state(session, state);
}

bool vx_roster_hides(const struct vx_session *session)
{
    return session->seat.member && !session->seat.member->listing.version;
}

const char *vx_shown_name(const struct vx_grant *grant)
{
    return grant->name[0] ? grant->name : grant->user;
}

enum vx_code vx_roster_list(struct vx_session *session)
{
    struct vx_member *member = session->seat.member;
    const struct vx_grant *grant = &session->grant;
    struct vx_buf *out = &session->hub->message;
    vx_put_map(out, 4);
    vx_put_uint(vx_key(out, "peer"), member->number);
    vx_put_text(vx_key(out, "user"), grant->user);
    vx_put_text(vx_key(out, "name"), vx_shown_name(grant));
    vx_put_text(vx_key(out, "role"), vx_role_names[grant->role]);
    VX_TRY(rewrite(session, &member->listing));
    announce(session, &member->listing, VX_JOINED);
    if (member->state.spelled[VX_MSGPACK].size && !member->state.version)
        announce(session, &member->state, VX_STATES);
    return VX_OK;
}

static void close_seat(struct vx_roster *roster, struct vx_seat *seat)
{
    if (seat->phase == VX_SEAT_RESTING)
        DL_DELETE(roster->resting, seat);
    seat->member->session = NULL;
    *seat = (struct vx_seat){0};
}

static struct vx_member *add_member(struct vx_roster *roster, uint64_t number)
{
    struct vx_member *member = calloc(1, sizeof *member);
    if (!member)
        return NULL;
    member->number = number;
    HASH_ADD(hh, roster->members, number, sizeof number, member);
    if (member->hh.tbl)
        return member;
    free(member);
    return NULL;
}

enum vx_code vx_roster_join(struct vx_session *session)
{
    struct vx_roster *roster = &session->authority->roster;
    uint64_t number = session->peer->row.number;
    struct vx_member *member = NULL;
    HASH_FIND(hh, roster->members, &number, sizeof number, member);
    bool returns = member;
    if (!member && !(member = add_member(roster, number)))
        return vx_out_of_memory(&session->error);
    if (member->session)
        close_seat(roster, &member->session->seat);
    member->session = session;
    session->seat.member = member;
    if (!vx_roster_hides(session))
        VX_TRY(vx_roster_list(session));
    /* Some readers never hear that the last connection ended, and still have its state. */
    return returns ? set_state(session, NULL) : VX_OK;
}

void vx_roster_leave(struct vx_session *session)
{
    struct vx_member *member = session->seat.member;
    if (!member)
        return;
    struct vx_roster *roster = &session->authority->roster;
    bool was_hidden = vx_roster_hides(session);
    close_seat(roster, &session->seat);
    if (was_hidden) {
        forget(roster, member);
        return;
    }
    free_entry(roster, &member->state);
    /* This needs no memory: the number is shorter than the listing that had it. */
    vx_buf_reset(&member->listing.spelled[VX_MSGPACK]);
    vx_buf_reset(&member->listing.spelled[VX_JSON]);
    vx_put_uint(&member->listing.spelled[VX_MSGPACK], member->number);
    announce(session, &member->listing, VX_LEFT);
    if (roster->leavers > KEPT_LEAVERS)
        forget_oldest_leaver(roster);
}

void vx_roster_free(struct vx_roster *roster, struct vx_roster **with_news)
{
    struct vx_member *member = roster->members;
    HASH_CLEAR(hh, roster->members);
    for (struct vx_member *next = NULL; member; member = next) {
        next = member->hh.next;
        free_spellings(&member->listing);
        free(member);
    }
    if (roster->prev)
        DL_DELETE(*with_news, roster);
}
