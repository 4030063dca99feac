#include "sync/entry.h"

#include "doc/pack.h"

void vx_put_entry(struct vx_buf *entries, struct vx_buf *details, uint64_t revision,
                  struct vx_authorship by, const struct vx_change *change)
{
    vx_put_array(entries, VX_ENTRY_HEAD_ITEMS + (size_t)change->command_count);
    vx_put_uint(entries, by.peer);
    vx_put_uint(entries, by.seq);
    vx_buf_append_str(entries, vx_buf_str(&change->commands));
    if (!change->beyond_cells)
        vx_put_array(details, 1 + (size_t)change->old_cell_count);
    /* The distance is a smaller number than the revision. */
    vx_put_uint(details, (revision - by.link.below) << 1 | by.link.continues);
    if (!change->beyond_cells)
        vx_buf_append_str(details, vx_buf_str(&change->old_cells));
}

static enum vx_code malformed(struct vx_error *error)
{
    return vx_fail(error, VX_STORAGE, "the log has a malformed revision");
}

static enum vx_code next_value(struct vx_str *bytes, struct vx_arena *arena, struct vx_value *value,
                               struct vx_error *error)
{
    enum vx_code code = vx_value_next(bytes, arena, value, error);
    return vx_is_refusal(code) ? malformed(error) : code;
}

enum vx_code vx_read_entry(struct vx_str *bytes, struct vx_arena *arena, struct vx_entry *entry,
                           struct vx_error *error)
{
    struct vx_value value;
    VX_TRY(next_value(bytes, arena, &value, error));
    if (value.type != VX_ARRAY || value.size < VX_ENTRY_HEAD_ITEMS)
        return malformed(error);
    entry->commands = value.items + VX_ENTRY_HEAD_ITEMS;
    entry->command_count = value.size - VX_ENTRY_HEAD_ITEMS;
    return VX_OK;
}

enum vx_code vx_read_details(struct vx_str *bytes, uint64_t revision, struct vx_arena *arena,
                             struct vx_entry *entry, struct vx_error *error)
{
    struct vx_value value;
    VX_TRY(next_value(bytes, arena, &value, error));
    bool is_plain = value.type == VX_ARRAY && value.size;
    const struct vx_value *link = is_plain ? value.items : &value;
    if (link->type != VX_INT || link->integer < 2 || (uint64_t)link->integer >> 1 > revision)
        return malformed(error);
    entry->link = (struct vx_link){revision - ((uint64_t)link->integer >> 1), link->integer & 1};
    entry->old_cells = is_plain ? link + 1 : NULL;
    entry->old_cell_count = is_plain ? value.size - 1 : 0;
    return VX_OK;
}
