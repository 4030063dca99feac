#include "sync/segment.h"

#include <stdlib.h>

#include <utlist.h>

#include "doc/apply.h"
#include "doc/maps.h"
#include "doc/pack.h"
#include "sync/entry.h"
#include "sync/json.h"
#include "sync/reach.h"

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

/* What comes before the bytes of an entry's peer and seq, or of one of its commands. */
struct piece {
    struct vx_box reach;
    uint32_t size;
    bool opens;
};

static void put_spelled(struct vx_buf *out, enum vx_spelling spelling, const struct vx_value *value)
{
    (spelling == VX_JSON ? vx_put_json : vx_put_value)(out, value);
}

static void add_piece(struct vx_buf *out, struct piece piece, enum vx_spelling spelling,
                      const struct vx_value *items)
{
    size_t mark = out->size;
    vx_buf_append(out, &piece, sizeof piece);
    for (size_t i = 0; i < (piece.opens ? VX_ENTRY_HEAD_ITEMS : 1); i++) {
        if (spelling == VX_JSON)
            vx_buf_append(out, piece.opens && i == 0 ? "[" : ",", 1);
        put_spelled(out, spelling, &items[i]);
    }
    piece.size = (uint32_t)(out->size - mark - sizeof piece);
    if (!out->failed)
        memcpy(out->bytes + mark, &piece, sizeof piece);
}

struct viewing {
    struct vx_view *view;
    struct vx_str effects;
    enum vx_diet diet;
    enum vx_spelling spelling;
    const struct vx_doc *places;
    struct vx_arena arena;
};

static void add_pieces(struct viewing *viewing, const struct vx_value *entry)
{
    struct vx_view *view = viewing->view;
    add_piece(&view->bytes, (struct piece){.opens = true}, viewing->spelling, entry->items);
    for (const struct vx_value *command = entry->items + VX_ENTRY_HEAD_ITEMS;
         command < entry->items + entry->size; command++) {
        /* A submit may move a layer, write to it, and move it back. */
        view->has_moves |= vx_moves_layer(command);
        struct piece piece = {.reach =
                                  vx_reach_of(command, view->has_moves ? NULL : viewing->places)};
        add_piece(&view->bytes, piece, viewing->spelling, command);
    }
}

static enum vx_code add_entry(struct viewing *viewing, struct vx_str *entries)
{
    struct vx_view *view = viewing->view;
    struct vx_error ignored;
    struct vx_value entry;
    vx_arena_reset(&viewing->arena);
    VX_TRY(vx_value_next(entries, &viewing->arena, &entry, &ignored));
    if (viewing->diet & VX_WITH_EFFECTS)
        VX_TRY(add_effects(&entry, viewing->effects, &viewing->arena, &ignored));
    if (viewing->diet & VX_WITHOUT_VOXELS)
        drop_voxel_commands(&entry, VX_ENTRY_HEAD_ITEMS);
    if (viewing->diet & VX_BY_AREA) {
        add_pieces(viewing, &entry);
    } else if (entry.size > VX_ENTRY_HEAD_ITEMS) {
        if (view->count++ && viewing->spelling == VX_JSON)
            vx_buf_append(&view->bytes, ",", 1);
        put_spelled(&view->bytes, viewing->spelling, &entry);
    }
    return vx_buf_check(&view->bytes, &ignored);
}

const struct vx_view *vx_segment_view(struct vx_segment *segment, enum vx_diet diet,
                                      enum vx_spelling spelling, const struct vx_doc *places)
{
    if (!segment->effects.size)
        diet &= VX_WITHOUT_VOXELS | VX_BY_AREA;
    struct vx_view *view = &segment->views[diet][spelling];
    if (view->made)
        return view;
    struct vx_str entries = vx_segment_entries(segment);
    struct viewing viewing = {view, vx_buf_str(&segment->effects), diet, spelling, places, {0}};
    enum vx_code code = VX_OK;
    vx_buf_reset(&view->bytes);
    view->count = 0;
    while (code == VX_OK && entries.size)
        code = add_entry(&viewing, &entries);
    vx_arena_free(&viewing.arena);
    view->made = code == VX_OK;
    return view->made ? view : NULL;
}

/* Takes the next piece off `rest`, and gives its bytes if it concerns the box. */
static struct vx_str take_piece(struct vx_str *rest, struct vx_box box)
{
    struct piece piece;
    memcpy(&piece, rest->bytes, sizeof piece);
    struct vx_str bytes = {rest->bytes + sizeof piece, piece.size};
    *rest = (struct vx_str){bytes.bytes + bytes.size, rest->size - sizeof piece - bytes.size};
    return vx_box_is_empty(piece.reach) || vx_boxes_meet(piece.reach, box) ? bytes
                                                                           : (struct vx_str){0};
}

static bool entry_goes_on(struct vx_str rest)
{
    return rest.size && !rest.bytes[offsetof(struct piece, opens)];
}

void vx_put_view(struct vx_buf *out, const struct vx_view *view, const struct vx_area *area,
                 enum vx_spelling spelling, size_t *count)
{
    bool is_json = spelling == VX_JSON;
    if (area->kind != VX_AREA_BOX) {
        vx_buf_append(out, ",", is_json && *count && view->count);
        vx_buf_append_str(out, vx_buf_str(&view->bytes));
        *count += view->count;
        return;
    }
    for (struct vx_str rest = vx_buf_str(&view->bytes); rest.size;) {
        struct vx_str entry = rest;
        size_t items = 0;
        do
            items += take_piece(&rest, area->box).size > 0;
        while (entry_goes_on(rest));
        if (items == 1)
            continue;
        if (!is_json)
            vx_put_array(out, VX_ENTRY_HEAD_ITEMS + items - 1);
        vx_buf_append(out, ",", is_json && *count);
        while (entry.size > rest.size)
            vx_buf_append_str(out, take_piece(&entry, area->box));
        vx_buf_append(out, "]", is_json);
        ++*count;
    }
}
