/* A first search finds where the selected revisions wrote. A second goes back from the present
 * through them and through the later edits there, which claim their cells.
 *
 * It takes a window at a time, so that a stroke or a rollback of any length takes bounded memory.
 * Plain cell writes need only the log. The others need the versions before and after them, which
 * one replay from their checkpoint gives. */
#include "sync/undo.h"

#include "sync/deeds.h"
#include "sync/replay.h"
#include "sync/search.h"

enum {
    WINDOW_VERSIONS = 256,
    WINDOW_BYTES = 1 << 20,
    VERSION_BYTES = 32 << 20,
};

struct revision {
    uint64_t number;
    bool is_selected;
    struct vx_entry entry;
    struct vx_doc *before, *after;
    uint64_t grown_bytes; /* Of the work, when it had made `before`. */
};

struct undoing {
    struct vx_stored *stored;
    struct vx_carry *carry;
    struct vx_error *error;
    struct vx_selection *selection; /* What is left of it. */

    /* Of the selected revisions. `spots` has one for each layer. */
    uint64_t oldest;
    struct vx_buf step_peer, spots;

    /* The window. */
    uint64_t next;
    bool has_more;
    struct vx_buf revisions;
    size_t versions, bytes;
    struct vx_arena arena;
};

static bool meets(struct vx_search search, const struct vx_entry *entry, struct vx_error *error)
{
    search.error = error;
    return vx_search_entry(&search, entry) == VX_STOP;
}

/* Takes a revision out of the selection, if it is its newest. */
static bool pick(struct undoing *undoing, const struct revision *revision, int64_t time_ms)
{
    struct vx_selection *selection = undoing->selection;
    if (revision->number > selection->last || time_ms > selection->last_ms ||
        !meets((struct vx_search){.peers = selection->peers}, &revision->entry, undoing->error))
        return false;
    selection->last = selection->is_step ? revision->entry.link.below : revision->number - 1;
    return true;
}

static enum vx_code add_spot(void *context, const struct vx_footprint *print, bool is_cell)
{
    (void)is_cell;
    struct undoing *undoing = context;
    return print->handle == VX_VIEW ? VX_OK
                                    : vx_spots_cover(&undoing->spots, print, undoing->error);
}

static enum vx_code survey(void *context, const struct vx_logged *logged, int64_t time_ms)
{
    struct undoing *undoing = context;
    struct revision revision = {.number = logged->revision};
    if (time_ms < undoing->selection->first_ms)
        return VX_STOP;
    vx_arena_reset(&undoing->arena);
    VX_TRY(vx_read_logged(*logged, &undoing->arena, &revision.entry, undoing->error));
    if (!pick(undoing, &revision, time_ms))
        return VX_OK;
    if (revision.entry.link.is_admins && undoing->selection->refuses_admins)
        return vx_fail(undoing->error, VX_FORBIDDEN,
                       "that step needed the role admin, and so does taking it back");
    undoing->selection->has_admins |= revision.entry.link.is_admins;
    if (!undoing->oldest)
        vx_buf_append(&undoing->step_peer, &revision.entry.peer, sizeof revision.entry.peer);
    VX_TRY(vx_buf_check(&undoing->step_peer, undoing->error));
    undoing->oldest = revision.number;
    VX_TRY(vx_entry_footprints(&revision.entry, add_spot, undoing, undoing->error));
    return undoing->selection->is_step && !revision.entry.link.continues ? VX_STOP : VX_OK;
}

/* Taking something back only uncovers earlier work, so it claims nothing. Nor does the server. */
static bool claims(const struct undoing *undoing, const struct vx_entry *entry)
{
    if (undoing->selection->is_on_stack && entry->peer == *VX_ITEMS(&undoing->step_peer, uint64_t))
        return false;
    return entry->peer &&
           (entry->command_count != 1 || vx_deed_of_command(entry->commands) == VX_EDIT) &&
           meets((struct vx_search){.spots = &undoing->spots}, entry, undoing->error);
}

static enum vx_code take(void *context, const struct vx_logged *logged, int64_t time_ms)
{
    struct undoing *undoing = context;
    struct vx_logged copy = {logged->revision, vx_arena_copy(&undoing->arena, logged->entry),
                             vx_arena_copy(&undoing->arena, logged->details)};
    if (!copy.entry.bytes || !copy.details.bytes)
        return vx_out_of_memory(undoing->error);
    struct revision revision = {.number = logged->revision};
    VX_TRY(vx_read_logged(copy, &undoing->arena, &revision.entry, undoing->error));
    revision.is_selected = pick(undoing, &revision, time_ms);
    if (revision.is_selected || claims(undoing, &revision.entry)) {
        vx_buf_append(&undoing->revisions, &revision, sizeof revision);
        VX_TRY(vx_buf_check(&undoing->revisions, undoing->error));
        undoing->versions += !revision.entry.is_plain;
    }
    undoing->next = revision.number - 1;
    undoing->bytes += copy.entry.size + copy.details.size;
    undoing->has_more = undoing->versions == WINDOW_VERSIONS || undoing->bytes >= WINDOW_BYTES;
    return undoing->has_more ? VX_STOP : VX_OK;
}

static void drop_versions(struct revision *revision)
{
    vx_doc_release(revision->before);
    vx_doc_release(revision->after);
    revision->before = revision->after = NULL;
}

/* Gives versions to the first revision, and to the older ones of its checkpoint while they fit. */
static enum vx_code find_versions(struct vx_stored *stored, struct revision *revisions,
                                  size_t count, struct vx_work *work)
{
    struct vx_version version = {0};
    uint64_t saved = 0;
    enum vx_code code = vx_saved_revision(stored, revisions->number - 1, &saved, work->error);
    for (size_t held = count; code == VX_OK && count--;) {
        struct revision *revision = &revisions[count];
        if (revision->entry.is_plain || revision->number <= saved ||
            (code = vx_replay(stored, &version, revision->number - 1, work)) != VX_OK)
            continue;
        revision->before = vx_doc_retain(version.doc);
        revision->grown_bytes = work->grown_bytes;
        if ((code = vx_replay(stored, &version, revision->number, work)) == VX_OK)
            revision->after = vx_doc_retain(version.doc);
        /* Whole versions would make the replay copy each chunk that it writes. But a step that is
         * undone at once is quicker whole. */
        if (code == VX_OK && (count || !revision->is_selected))
            code = vx_carry_narrow(&revision->before, &revision->after, work);
        while (held > count + 1 &&
               work->grown_bytes - revisions[held - 1].grown_bytes > VERSION_BYTES)
            drop_versions(&revisions[--held]);
    }
    vx_doc_release(version.doc);
    return code;
}

static enum vx_code go_back(struct undoing *undoing, const struct revision *revision)
{
    const struct vx_entry *entry = &revision->entry;
    if (entry->is_plain)
        return (revision->is_selected ? vx_carry_back_cells : vx_claim_cells)(
            undoing->carry, entry->commands, entry->command_count, entry->notes, entry->note_count);
    if (revision->is_selected)
        return vx_carry_change(undoing->carry, revision->after, revision->before);
    const struct vx_spot *spots = VX_ITEMS(&undoing->spots, struct vx_spot);
    for (size_t i = 0; i < VX_COUNT(&undoing->spots, *spots); i++)
        VX_TRY(vx_claim_change(undoing->carry, revision->before, revision->after, spots[i].handle,
                               spots[i].box));
    return VX_OK;
}

static enum vx_code undo_window(struct undoing *undoing)
{
    const struct vx_selection *selection = undoing->selection;
    struct vx_work *work = undoing->carry->work;
    struct vx_search search = {.peers = selection->peers ? selection->peers : &undoing->step_peer,
                               .spots = &undoing->spots,
                               .takes_either = true};
    undoing->revisions.size = undoing->versions = undoing->bytes = 0;
    undoing->has_more = false;
    vx_arena_reset(&undoing->arena);
    enum vx_code code =
        vx_search_log(undoing->stored, search, undoing->oldest, undoing->next, take, undoing, work);
    struct revision *revisions = VX_ITEMS(&undoing->revisions, struct revision);
    size_t count = VX_COUNT(&undoing->revisions, *revisions);
    for (size_t i = 0; i < count; i++) {
        if (code == VX_OK && !revisions[i].entry.is_plain && !revisions[i].after)
            code = find_versions(undoing->stored, revisions + i, count - i, work);
        if (code == VX_OK)
            code = go_back(undoing, &revisions[i]);
        drop_versions(&revisions[i]);
    }
    return code;
}

enum vx_code vx_undo(struct vx_stored *stored, struct vx_selection *selection,
                     struct vx_carry *carry)
{
    struct vx_selection surveyed = *selection;
    struct undoing undoing = {stored, carry, carry->work->error, &surveyed,
                              .next = selection->latest};
    enum vx_code code =
        vx_search_log(stored, (struct vx_search){.peers = selection->peers}, selection->first,
                      selection->last, survey, &undoing, carry->work);
    selection->has_admins = surveyed.has_admins;
    undoing.selection = selection;
    undoing.has_more = undoing.oldest > 0;
    while (code == VX_OK && undoing.has_more)
        code = undo_window(&undoing);
    vx_claims_free(carry);
    vx_buf_free(&undoing.step_peer);
    vx_buf_free(&undoing.spots);
    vx_buf_free(&undoing.revisions);
    vx_arena_free(&undoing.arena);
    return code;
}
