/* A step is undone newest first, a window of revisions at a time, so that a stroke of any length
 * takes bounded memory. Plain cell writes need only the log. The others need the versions before
 * and after them, which one replay through the window gives. */
#include "sync/undo.h"

#include "sync/entry.h"
#include "sync/replay.h"

enum {
    WINDOW_REVISIONS = 256,
    WINDOW_BYTES = 4 << 20,
};

struct revision {
    uint64_t number;
    struct vx_entry entry;
    struct vx_doc *before, *after;
};

struct window {
    struct revision revisions[WINDOW_REVISIONS];
    size_t count, bytes;
    struct vx_arena arena, scratch;
    struct vx_buf slices; /* Of the row at hand: each revision's entry and details. */
    struct vx_link next;  /* The revision to come is `below`, if it `continues`. */
    struct vx_error *error;
};

static bool has_room(const struct window *window)
{
    return window->next.continues && window->count < WINDOW_REVISIONS &&
           window->bytes < WINDOW_BYTES;
}

static enum vx_code slice_row(struct window *window, const struct vx_log_row *row)
{
    struct vx_str entries = row->entries, details = row->details;
    vx_buf_reset(&window->slices);
    for (uint64_t at = row->last - row->count + 1; at <= window->next.below; at++) {
        struct vx_str slices[] = {entries, details};
        struct vx_entry skipped;
        vx_arena_reset(&window->scratch);
        VX_TRY(vx_read_entry(&entries, &window->scratch, &skipped, window->error));
        VX_TRY(vx_read_details(&details, at, &window->scratch, &skipped, window->error));
        slices[0].size -= entries.size;
        slices[1].size -= details.size;
        vx_buf_append(&window->slices, slices, sizeof slices);
    }
    return vx_buf_check(&window->slices, window->error);
}

static enum vx_code take_from_row(void *context, const struct vx_log_row *row)
{
    struct window *window = context;
    uint64_t first = row->last - row->count + 1;
    VX_TRY(slice_row(window, row));
    while (has_room(window) && window->next.below >= first) {
        const struct vx_str *slices =
            VX_ITEMS(&window->slices, struct vx_str) + 2 * (window->next.below - first);
        struct vx_str entry = vx_arena_copy(&window->arena, slices[0]);
        struct vx_str details = vx_arena_copy(&window->arena, slices[1]);
        if (!entry.bytes || !details.bytes)
            return vx_out_of_memory(window->error);
        window->bytes += entry.size + details.size;
        struct revision *revision = &window->revisions[window->count++];
        *revision = (struct revision){.number = window->next.below};
        VX_TRY(vx_read_entry(&entry, &window->arena, &revision->entry, window->error));
        VX_TRY(vx_read_details(&details, revision->number, &window->arena, &revision->entry,
                               window->error));
        window->next = revision->entry.link;
        window->next.continues &= window->next.below > 0;
    }
    return VX_STOP;
}

static enum vx_code find_versions(struct vx_stored *stored, struct window *window,
                                  struct vx_work *work)
{
    struct vx_version version = {0};
    enum vx_code code = VX_OK;
    for (size_t i = window->count; code == VX_OK && i-- > 0;) {
        struct revision *revision = &window->revisions[i];
        if (revision->entry.old_cells ||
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
    while (has_room(window))
        VX_TRY(vx_read_revisions(stored, window->next.below - 1, window->next.below, take_from_row,
                                 window, window->error));
    VX_TRY(find_versions(stored, window, carry->work));
    for (const struct revision *revision = window->revisions;
         revision < window->revisions + window->count; revision++) {
        const struct vx_entry *entry = &revision->entry;
        VX_TRY(entry->old_cells ? vx_carry_back_cells(carry, entry->commands, entry->command_count,
                                                      entry->old_cells, entry->old_cell_count)
                                : vx_carry_change(carry, revision->after, revision->before));
    }
    return VX_OK;
}

enum vx_code vx_undo_step(struct vx_stored *stored, uint64_t *top, struct vx_carry *carry)
{
    struct window window = {.next = {*top, *top > 0}, .error = carry->work->error};
    enum vx_code code = VX_OK;
    while (code == VX_OK && window.next.continues) {
        code = undo_window(stored, &window, carry);
        for (size_t i = 0; i < window.count; i++) {
            vx_doc_release(window.revisions[i].before);
            vx_doc_release(window.revisions[i].after);
        }
        window.count = window.bytes = 0;
        vx_arena_free(&window.arena);
    }
    vx_arena_free(&window.scratch);
    vx_buf_free(&window.slices);
    *top = window.next.below;
    return code;
}
