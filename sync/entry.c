#include "sync/entry.h"

#include "doc/cell_notes.h"

/* A link is `is_admins`, the distance to the revision below, the plain actions, and `continues`.
 * The rare one comes first, so that most links fit a byte. */
enum {
    ACTION_BITS = 5,
    DISTANCE_SHIFT = ACTION_BITS + 1,
    ADMINS_SHIFT = DISTANCE_SHIFT + 40,
    FOOTPRINT_ITEMS = 1 + 3 + 6,
};

void vx_put_entry(struct vx_buf *entries, struct vx_buf *details, uint64_t revision,
                  struct vx_authorship by, const struct vx_change *change)
{
    vx_put_array(entries, VX_ENTRY_HEAD_ITEMS + (size_t)change->command_count);
    vx_put_uint(entries, by.peer);
    vx_put_uint(entries, by.seq);
    vx_buf_append_str(entries, vx_buf_str(&change->commands));
    uint64_t link = (uint64_t)by.link.is_admins << ADMINS_SHIFT |
                    (revision - by.link.below) << DISTANCE_SHIFT | change->plain_actions << 1 |
                    by.link.continues;
    if (!change->beyond_cells) {
        vx_put_array(details, 1 + (size_t)change->old_cell_count);
        vx_put_uint(details, link);
        vx_buf_append_str(details, vx_buf_str(&change->old_cells));
        return;
    }
    const struct vx_footprint *prints = VX_ITEMS(&change->footprints, struct vx_footprint);
    vx_put_array(details, 1 + VX_COUNT(&change->footprints, *prints));
    vx_put_int(details, -(int64_t)link);
    for (size_t i = 0; i < VX_COUNT(&change->footprints, *prints); i++) {
        vx_put_array(details, FOOTPRINT_ITEMS);
        vx_put_uint(details, prints[i].handle);
        vx_put_coordinates(details, prints[i].shift);
        vx_put_box(details, prints[i].box);
    }
}

static enum vx_code malformed(struct vx_error *error)
{
    return vx_fail(error, VX_STORAGE, "the log has a malformed revision");
}

static enum vx_code next_array(struct vx_str *bytes, size_t least, struct vx_arena *arena,
                               struct vx_value *value, struct vx_error *error)
{
    enum vx_code code = vx_value_next(bytes, arena, value, error);
    if (vx_is_refusal(code) || (code == VX_OK && (value->type != VX_ARRAY || value->size < least)))
        return malformed(error);
    return code;
}

enum vx_code vx_read_entry(struct vx_str *bytes, struct vx_arena *arena, struct vx_entry *entry,
                           struct vx_error *error)
{
    struct vx_value value;
    VX_TRY(next_array(bytes, VX_ENTRY_HEAD_ITEMS, arena, &value, error));
    entry->peer = (uint64_t)value.items[0].integer;
    entry->commands = value.items + VX_ENTRY_HEAD_ITEMS;
    entry->command_count = value.size - VX_ENTRY_HEAD_ITEMS;
    return VX_OK;
}

/* Takes the revision's bytes off the front of `rest`. */
static enum vx_code read_next(struct vx_logged *rest, struct vx_arena *arena,
                              struct vx_entry *entry, struct vx_error *error)
{
    struct vx_value details;
    VX_TRY(vx_read_entry(&rest->entry, arena, entry, error));
    VX_TRY(next_array(&rest->details, 1, arena, &details, error));
    entry->is_plain = details.items->integer > 0;
    uint64_t link =
        entry->is_plain ? (uint64_t)details.items->integer : -(uint64_t)details.items->integer;
    uint64_t distance = link % (UINT64_C(1) << ADMINS_SHIFT) >> DISTANCE_SHIFT;
    if (details.items->type != VX_INT || distance == 0 || distance > rest->revision)
        return malformed(error);
    entry->link = (struct vx_link){rest->revision - distance, link & 1, link >> ADMINS_SHIFT};
    entry->plain_actions = (unsigned)(link >> 1) % (1 << ACTION_BITS);
    entry->notes = details.items + 1;
    entry->note_count = details.size - 1;
    return VX_OK;
}

enum vx_code vx_read_logged(struct vx_logged logged, struct vx_arena *arena, struct vx_entry *entry,
                            struct vx_error *error)
{
    return read_next(&logged, arena, entry, error);
}

enum vx_code vx_search_row(const struct vx_log_row *row, uint64_t last, vx_entry_test *test,
                           void *context, struct vx_buf *found, struct vx_error *error)
{
    struct vx_logged rest = {row->last - row->count, row->entries, row->details};
    struct vx_arena arena = {0};
    enum vx_code code = VX_OK;
    found->size = 0;
    while (code == VX_OK && ++rest.revision <= row->last && rest.revision <= last) {
        struct vx_logged logged = rest;
        struct vx_entry entry;
        vx_arena_reset(&arena);
        if ((code = read_next(&rest, &arena, &entry, error)) != VX_OK ||
            (code = test(context, &entry)) != VX_STOP)
            continue;
        logged.entry.size -= rest.entry.size;
        logged.details.size -= rest.details.size;
        vx_buf_append(found, &logged, sizeof logged);
        code = vx_buf_check(found, error);
    }
    vx_arena_free(&arena);
    return code;
}

struct tracing {
    vx_footprint_visitor *visit;
    void *context;
};

static enum vx_code trace_cells(void *context, const struct vx_noted *noted)
{
    const struct tracing *tracing = context;
    struct vx_footprint print = {.handle = (uint32_t)noted->shorthand->items[0].integer,
                                 .shift = noted->shift};
    for (size_t cell = 0; cell < noted->count; cell++) {
        print.box = vx_cube(vx_point_in(vx_noted_cell(noted, cell)), 1);
        VX_TRY(tracing->visit(tracing->context, &print, true));
    }
    return VX_OK;
}

enum vx_code vx_entry_footprints(const struct vx_entry *entry, vx_footprint_visitor *visit,
                                 void *context, struct vx_error *error)
{
    if (entry->is_plain)
        return vx_notes_read(entry->commands, entry->command_count, entry->notes, entry->note_count,
                             trace_cells, &(struct tracing){visit, context}, error);
    for (const struct vx_value *note = entry->notes; note < entry->notes + entry->note_count;
         note++) {
        if (note->type != VX_ARRAY || note->size != FOOTPRINT_ITEMS)
            return malformed(error);
        struct vx_footprint print = {(uint32_t)note->items[0].integer, vx_point_in(&note->items[1]),
                                     vx_box_in(&note->items[4])};
        VX_TRY(visit(context, &print, false));
    }
    return VX_OK;
}
