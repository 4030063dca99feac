#include "sync/segment.h"

#include <stdlib.h>

#include <utlist.h>

#include "doc/apply.h"
#include "doc/maps.h"
#include "doc/pack.h"
#include "sync/entry.h"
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
    struct vx_buf effects = {0};
    vx_buf_append_str(&view.bytes, entries);
    vx_buf_append_str(&effects, row->effects);
    if (view.bytes.failed || effects.failed || !(*segment = malloc(sizeof **segment))) {
        vx_buf_free(&effects);
        vx_buf_free(&view.bytes);
        return vx_out_of_memory(error);
    }
    **segment = (struct vx_segment){.after = after,
                                    .last = row->last,
                                    .is_notable = row->by_reference || effects.size,
                                    .effects = effects,
                                    .views[VX_AS_APPLIED][VX_MSGPACK] = view};
    return VX_OK;
}

void vx_segment_free(struct vx_segment *segment)
{
    vx_buf_free(&segment->effects);
    for (unsigned i = 0; i < 2 * VX_DIETS; i++)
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

/* From item `first` on, and within their effects. */
static void drop_voxel_commands(struct vx_value *list, uint32_t first)
{
    uint32_t kept = first;
    for (uint32_t i = first; i < list->size; i++) {
        struct vx_value *effects = (struct vx_value *)vx_field(&list->items[i], "effects");
        if (effects)
            drop_voxel_commands(effects, 0);
        if (effects ? effects->size : !vx_is_voxel_command(&list->items[i]))
            list->items[kept++] = list->items[i];
    }
    list->size = kept;
}

static enum vx_code add_effects(struct vx_value *entry, struct vx_str effects,
                                struct vx_arena *arena, struct vx_error *error)
{
    while (effects.size) {
        struct vx_value numbered;
        VX_TRY(vx_value_next(&effects, arena, &numbered, error));
        struct vx_value *command = &entry->items[VX_ENTRY_HEAD_ITEMS + numbered.items[0].integer];
        struct vx_value pair[] = {vx_value_text("effects"), numbered.items[1]}, plain = *command;
        VX_TRY(vx_map_patched(&plain, &(struct vx_value){VX_MAP, 1, .items = pair}, false, arena,
                              command, error));
    }
    return VX_OK;
}

static enum vx_code add_entry(struct vx_view *view, const struct vx_segment *segment,
                              enum vx_diet diet, enum vx_spelling spelling, struct vx_str *entries,
                              struct vx_arena *arena)
{
    struct vx_error ignored;
    struct vx_value entry;
    VX_TRY(vx_value_next(entries, arena, &entry, &ignored));
    if (diet & VX_WITH_EFFECTS)
        VX_TRY(add_effects(&entry, vx_buf_str(&segment->effects), arena, &ignored));
    if (diet & VX_WITHOUT_VOXELS)
        drop_voxel_commands(&entry, VX_ENTRY_HEAD_ITEMS);
    if (entry.size == VX_ENTRY_HEAD_ITEMS)
        return VX_OK;
    if (view->count++ && spelling == VX_JSON)
        vx_buf_append(&view->bytes, ",", 1);
    (spelling == VX_JSON ? vx_put_json : vx_put_value)(&view->bytes, &entry);
    return vx_buf_check(&view->bytes, &ignored);
}

const struct vx_view *vx_segment_view(struct vx_segment *segment, enum vx_diet diet,
                                      enum vx_spelling spelling)
{
    if (!segment->effects.size)
        diet &= VX_WITHOUT_VOXELS;
    struct vx_view *view = &segment->views[diet][spelling];
    if (view->made)
        return view;
    struct vx_str entries = vx_segment_entries(segment);
    struct vx_arena arena = {0};
    enum vx_code code = VX_OK;
    vx_buf_reset(&view->bytes);
    view->count = 0;
    while (code == VX_OK && entries.size) {
        code = add_entry(view, segment, diet, spelling, &entries, &arena);
        vx_arena_reset(&arena);
    }
    vx_arena_free(&arena);
    view->made = code == VX_OK;
    return view->made ? view : NULL;
}
