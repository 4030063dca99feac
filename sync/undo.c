/* Revisions are undone a window at a time, so that a stroke or a rollback of any length takes
 * bounded memory. Plain cell writes need only the log. The others need the versions before and
 * after them, which one replay through the window gives. */
#include "sync/undo.h"

#include "sync/replay.h"
#include "sync/search.h"

enum {
    WINDOW_VERSIONS = 256,
    WINDOW_BYTES = 1 << 20,
};

struct revision {
    uint64_t number;
    struct vx_entry entry;
    struct vx_doc *before, *after;
};

struct window {
    struct vx_selection *selection; /* What is left of it. */
    bool has_more;
    struct vx_buf revisions;
    size_t versions, bytes;
    struct vx_arena arena;
    struct vx_error *error;
};

static enum vx_code take(void *context, const struct vx_logged *logged, int64_t time_ms)
{
    struct window *window = context;
    struct vx_selection *selection = window->selection;
    if (time_ms < selection->first_ms)
        return VX_STOP;
    if (time_ms > selection->last_ms || logged->revision > selection->last)
        return VX_OK;
    struct vx_logged copy = {logged->revision, vx_arena_copy(&window->arena, logged->entry),
                             vx_arena_copy(&window->arena, logged->details)};
    if (!copy.entry.bytes || !copy.details.bytes)
        return vx_out_of_memory(window->error);
    struct revision revision = {.number = logged->revision};
    VX_TRY(vx_read_logged(copy, &window->arena, &revision.entry, window->error));
    vx_buf_append(&window->revisions, &revision, sizeof revision);
    VX_TRY(vx_buf_check(&window->revisions, window->error));
    selection->last = selection->is_step ? revision.entry.link.below : revision.number - 1;
    if (selection->is_step && !revision.entry.link.continues)
        return VX_STOP;
    window->versions += !revision.entry.is_plain;
    window->bytes += copy.entry.size + copy.details.size;
    window->has_more = window->versions == WINDOW_VERSIONS || window->bytes >= WINDOW_BYTES;
    return window->has_more ? VX_STOP : VX_OK;
}

static enum vx_code find_versions(struct vx_stored *stored, struct revision *revisions,
                                  size_t count, struct vx_work *work)
{
    struct vx_version version = {0};
    enum vx_code code = VX_OK;
    while (code == VX_OK && count--) {
        struct revision *revision = &revisions[count];
        if (revision->entry.is_plain ||
            (code = vx_replay(stored, &version, revision->number - 1, work)) != VX_OK)
            continue;
        revision->before = vx_doc_retain(version.doc);
        if ((code = vx_replay(stored, &version, revision->number, work)) == VX_OK)
            revision->after = vx_doc_retain(version.doc);
    }
    vx_doc_release(version.doc);
    return code;
}

static enum vx_code undo_window(struct vx_stored *stored, struct window *window,
                                struct vx_carry *carry)
{
    const struct vx_selection *selection = window->selection;
    VX_TRY(vx_search_log(stored, (struct vx_search){.peers = selection->peers}, selection->first,
                         selection->last, take, window, carry->work));
    struct revision *revisions = VX_ITEMS(&window->revisions, struct revision);
    size_t count = VX_COUNT(&window->revisions, *revisions);
    VX_TRY(find_versions(stored, revisions, count, carry->work));
    for (size_t i = 0; i < count; i++) {
        const struct vx_entry *entry = &revisions[i].entry;
        VX_TRY(entry->is_plain ? vx_carry_back_cells(carry, entry->commands, entry->command_count,
                                                     entry->notes, entry->note_count)
                               : vx_carry_change(carry, revisions[i].after, revisions[i].before));
    }
    return VX_OK;
}

enum vx_code vx_undo(struct vx_stored *stored, struct vx_selection *selection,
                     struct vx_carry *carry)
{
    enum vx_code code = VX_OK;
    for (bool has_more = true; code == VX_OK && has_more;) {
        struct window window = {.selection = selection, .error = carry->work->error};
        code = undo_window(stored, &window, carry);
        has_more = window.has_more;
        for (size_t i = 0; i < VX_COUNT(&window.revisions, struct revision); i++) {
            vx_doc_release(VX_ITEMS(&window.revisions, struct revision)[i].before);
            vx_doc_release(VX_ITEMS(&window.revisions, struct revision)[i].after);
        }
        vx_buf_free(&window.revisions);
        vx_arena_free(&window.arena);
    }
    return code;
}
