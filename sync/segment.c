#include "sync/segment.h"

#include <stdlib.h>

#include <utlist.h>

#include "doc/apply.h"
#include "doc/pack.h"
#include "sync/json.h"

enum vx_code vx_segment_new(const struct vx_log_row *row, uint64_t after,
                            struct vx_segment **segment, struct vx_error *error)
{
    struct vx_str entries = row->entries;
    struct vx_arena arena = {0};
    struct vx_value skipped;
    enum vx_code code = VX_OK;
    for (uint64_t at = row->last - row->count; code == VX_OK && at < after; at++)
        code = vx_value_next(&entries, &arena, &skipped, error);
    vx_arena_free(&arena);
    VX_TRY(code);

    struct vx_view view = {.count = (uint32_t)(row->last - after), .made = true};
    vx_buf_append_str(&view.bytes, entries);
    if (view.bytes.failed || !(*segment = malloc(sizeof **segment))) {
        vx_buf_free(&view.bytes);
        return vx_out_of_memory(error);
    }
    **segment = (struct vx_segment){.after = after,
                                    .last = row->last,
                                    .has_stale = row->by_reference,
                                    .views[VX_AREA_ALL][VX_MSGPACK] = view};
    return VX_OK;
}

void vx_segment_free(struct vx_segment *segment)
{
    for (unsigned i = 0; i < 4; i++)
        vx_buf_free(&segment->views[i / 2][i % 2].bytes);
    free(segment);
}

void vx_segments_free(struct vx_segment **list)
{
    struct vx_segment *segment = NULL, *next = NULL;
    DL_FOREACH_SAFE(*list, segment, next)
        vx_segment_free(segment);
    *list = NULL;
}

static void drop_voxel_commands(struct vx_value *entry)
{
    uint32_t kept = VX_ENTRY_HEAD_ITEMS;
    for (uint32_t i = kept; i < entry->size; i++)
        if (!vx_is_voxel_command(&entry->items[i]))
            entry->items[kept++] = entry->items[i];
    entry->size = kept;
}

static void make_view(struct vx_view *view, struct vx_str entries, enum vx_area area,
                      enum vx_spelling spelling)
{
    struct vx_arena arena = {0};
    struct vx_error ignored;
    struct vx_value entry;
    while (entries.size && vx_value_next(&entries, &arena, &entry, &ignored) == VX_OK) {
        if (area == VX_AREA_NONE)
            drop_voxel_commands(&entry);
        if (entry.size > VX_ENTRY_HEAD_ITEMS) {
            if (view->count++ && spelling == VX_JSON)
                vx_buf_append(&view->bytes, ",", 1);
            (spelling == VX_JSON ? vx_put_json : vx_put_value)(&view->bytes, &entry);
        }
        vx_arena_reset(&arena);
    }
    vx_arena_free(&arena);
    view->made = !entries.size && !view->bytes.failed;
}

const struct vx_view *vx_segment_view(struct vx_segment *segment, enum vx_area area,
                                      enum vx_spelling spelling)
{
    struct vx_view *view = &segment->views[area][spelling];
    if (!view->made) {
        vx_buf_reset(&view->bytes);
        view->count = 0;
        make_view(view, vx_segment_entries(segment), area, spelling);
    }
    return view->made ? view : NULL;
}
