/* The stack of layers and their fields. */
#include "doc/carry.h"

#include "doc/blit.h"
#include "doc/summary.h"
#include "doc/terrain.h"

enum vx_code vx_carry_clash(struct vx_carry *carry, uint64_t count, const char *noun,
                            struct vx_str id, const char *fate)
{
    carry->left_alone += count;
    return carry->forces && count ? vx_fail(carry->work->error, VX_CONFLICT, "the %s \"%.*s\" %s",
                                            noun, VX_QUOTE(id), fate)
                                  : VX_OK;
}

void vx_carry_locate(struct vx_carry *carry, struct vx_footprint where, uint64_t cells)
{
    if (!carry->present)
        return;
    const struct vx_layer *layer = vx_doc_layer_by_handle(carry->present, where.handle);
    if (layer)
        where.box = vx_box_moved(where.box, vx_sub(vx_layer_shift(layer), where.shift));
    if (!vx_boxes_meet(where.box, carry->box))
        return;
    double room = vx_box_volume(vx_box_intersection(where.box, carry->box));
    carry->left_in_box += room < (double)cells ? (uint64_t)room : cells;
}

enum vx_code vx_carry_lost(struct vx_carry *carry, const struct vx_layer *from,
                           const struct vx_layer *to, struct vx_difference *lost)
{
    VX_TRY(vx_compare_layers(from, to, carry->work, lost));
    vx_carry_locate(carry, (struct vx_footprint){to->handle, vx_layer_shift(to), lost->bounds},
                    lost->cells);
    return VX_OK;
}

static enum vx_code layer_clash(struct vx_carry *carry, uint64_t count,
                                const struct vx_layer *layer, const char *fate)
{
    return vx_carry_clash(carry, count, vx_layer_kinds[layer->kind].noun, layer->fields.id, fate);
}

/* Whether a field is to change. */
static bool takes(struct vx_carry *carry, bool from_is_to, bool now_is_from, bool now_is_to)
{
    if (from_is_to || (carry->recovers && now_is_to))
        return false;
    carry->left_alone += !now_is_from && !carry->forces;
    return now_is_from || carry->forces;
}

static void carry_text(struct vx_carry *carry, struct vx_str *now, struct vx_str from,
                       struct vx_str to)
{
    if (takes(carry, vx_str_equal(from, to), vx_str_equal(*now, from), vx_str_equal(*now, to)))
        *now = to;
}

static void carry_fields(struct vx_carry *carry, struct vx_layer_fields *now,
                         const struct vx_layer_fields *from, const struct vx_layer_fields *to)
{
    carry_text(carry, &now->name, from->name, to->name);
    carry_text(carry, &now->rank, from->rank, to->rank);
    carry_text(carry, &now->properties, from->properties, to->properties);
    if (takes(carry, vx_point_equal(from->pivot, to->pivot),
              vx_point_equal(now->pivot, from->pivot), vx_point_equal(now->pivot, to->pivot)))
        now->pivot = to->pivot;
    if (takes(carry, from->compositing == to->compositing, now->compositing == from->compositing,
              now->compositing == to->compositing))
        now->compositing = to->compositing;
    if (takes(carry, from->visible == to->visible, now->visible == from->visible,
              now->visible == to->visible))
        now->visible = to->visible;
}

static bool untouched(const struct vx_layer *a, const struct vx_layer *b)
{
    return vx_str_equal(vx_record_str(a->record), vx_record_str(b->record)) &&
           vx_part_same(a->chunks, b->chunks) && vx_table_same(&a->objects, &b->objects) &&
           a->era == b->era;
}

/* Handles and eras that `from` had not given out yet may mean something else by now. */
static uint32_t era_for(struct vx_carry *carry, const struct vx_doc *from, uint32_t era)
{
    return era > from->last_era ? ++carry->doc->last_era : era;
}

/* A generator and its observed columns go with their frame. `was` had the layer's earlier one. */
static void carry_generator(struct vx_carry *carry, struct vx_layer *layer,
                            const struct vx_layer *was, const struct vx_layer *from,
                            const struct vx_layer *to, struct vx_str *generator)
{
    if (!vx_same_frame(layer, was)) {
        vx_set_observed(layer, vx_same_frame(layer, to) ? to->observed : NULL);
        *generator = vx_same_frame(layer, to) ? to->fields.generator : (struct vx_str){0};
    } else if (vx_same_frame(from, to) && (carry->forces || vx_same_frame(layer, from))) {
        carry_text(carry, generator, from->fields.generator, to->fields.generator);
    }
}

static enum vx_code carry_layer(struct vx_carry *carry, const struct vx_doc *from_doc,
                                const struct vx_layer *from, const struct vx_layer *to,
                                uint32_t near)
{
    if (untouched(from, to))
        return VX_OK;
    struct vx_layer *layer = vx_doc_twin(carry->doc, to->handle, near);
    if (!layer) {
        struct vx_difference lost;
        VX_TRY(vx_carry_lost(carry, from, to, &lost));
        return layer_clash(carry, lost.cells + lost.others, to, "has been removed");
    }
    struct vx_layer_fields fields = layer->fields;
    const struct vx_layer was = *layer;
    carry_fields(carry, &fields, &from->fields, &to->fields);
    VX_TRY(vx_carry_voxels(carry, layer, from, to, &fields.position));
    carry_generator(carry, layer, &was, from, to, &fields.generator);
    if (layer->era != was.era)
        layer->era = era_for(carry, from_doc, layer->era);
    VX_TRY(vx_carry_entries(carry, VX_OBJECTS, &layer->objects, &from->objects, &to->objects));
    VX_TRY(vx_layer_write(layer, &fields, carry->work->error));
    vx_doc_restack(carry->doc, layer);
    return VX_OK;
}

/* Generation is no part of a change, so each version first observes what the other has. */
static enum vx_code change_layer(struct vx_carry *carry, const struct vx_doc *from_doc,
                                 const struct vx_layer *from, const struct vx_layer *to,
                                 uint32_t near)
{
    struct vx_layer *layer = vx_doc_twin(carry->doc, to->handle, near);
    struct vx_layer full_from = vx_layer_retain(from), full_to = vx_layer_retain(to);
    enum vx_code code = vx_observe_as(&full_to, from, vx_all_keys(), carry->work);
    if (code == VX_OK)
        code = vx_observe_as(&full_from, to, vx_all_keys(), carry->work);
    if (code == VX_OK && layer && full_from.observed != from->observed)
        code = vx_observe_as(layer, to, vx_all_keys(), carry->work);
    if (code == VX_OK)
        code = carry_layer(carry, from_doc, &full_from, &full_to, near);
    vx_layer_release(&full_from);
    vx_layer_release(&full_to);
    return code;
}

/* Leaves the layer its terrain, and says whether it has nothing else. */
static enum vx_code take_out_voxels(struct vx_carry *carry, struct vx_layer *layer,
                                    const struct vx_layer *from, bool *is_bare)
{
    struct vx_layer full = vx_layer_retain(from), bare = *from;
    struct vx_point position = layer->fields.position;
    bare.chunks = bare.observed = NULL;
    enum vx_code code = vx_observe_as(&full, layer, vx_all_keys(), carry->work);
    if (code == VX_OK)
        code = vx_observe_as(&bare, &full, vx_all_keys(), carry->work);
    if (code == VX_OK)
        code = vx_carry_voxels(carry, layer, &full, &bare, &position);
    if (code == VX_OK)
        code = vx_same_content(layer->chunks, bare.chunks, carry->work, is_bare);
    vx_layer_release(&full);
    vx_release(bare.chunks);
    vx_release(bare.observed);
    return code;
}

/* Takes out what `from` has in the layer, and then the layer itself if nothing else is in it. */
static enum vx_code remove_layer(struct vx_carry *carry, const struct vx_layer *from, uint32_t near)
{
    struct vx_layer *layer = vx_doc_twin(carry->doc, from->handle, near);
    if (!layer)
        return VX_OK;
    if (!carry->forces) {
        bool is_bare = false;
        VX_TRY(take_out_voxels(carry, layer, from, &is_bare));
        VX_TRY(vx_carry_entries(carry, VX_OBJECTS, &layer->objects, &from->objects,
                                &(struct vx_table){0}));
        if (!is_bare || layer->objects.count)
            return layer_clash(carry, 1, layer, "has been built in");
    }
    vx_doc_remove(carry->doc, layer);
    return VX_OK;
}

/* An older holder has come back itself, and has already taken in what was built in this layer. */
bool vx_carry_recovers(const struct vx_carry *carry, const struct vx_layer *layer,
                       const struct vx_layer *holder)
{
    const struct vx_claim *claim = vx_claim_on(carry, layer->handle);
    return carry->recovers && layer->kind != VX_TEMPLATE && holder->handle >= layer->handle &&
           !(claim && claim->is_removed);
}

/* Leaves a layer only what is not as it was generated. */
static enum vx_code strip_terrain(struct vx_layer *layer, struct vx_work *work)
{
    struct vx_layer none = *layer;
    struct vx_point position = layer->fields.position;
    none.chunks = none.observed = NULL;
    struct vx_layer bare = vx_layer_retain(&none);
    enum vx_code code = vx_observe_as(&bare, layer, vx_all_keys(), work);
    if (code == VX_OK && bare.chunks)
        code = vx_carry_voxels(&(struct vx_carry){.work = work}, layer, &bare, &none, &position);
    vx_layer_release(&bare);
    return code;
}

/* Lays what was built in `holder` over `layer`, and claims it there. */
static enum vx_code take_in(struct vx_carry *carry, struct vx_layer *layer, struct vx_layer *holder)
{
    VX_TRY(strip_terrain(holder, carry->work));
    struct vx_claim *claim = NULL;
    struct vx_table objects = layer->objects;
    struct vx_blit blit = {holder->chunks,
                           vx_all_cells(),
                           {.offset = vx_sub(holder->fields.position, layer->fields.position)},
                           vx_all_cells(),
                           .with_attachments = true};
    layer->objects = vx_table_retain(&holder->objects);
    enum vx_code code =
        vx_carry_entries(carry, VX_OBJECTS, &layer->objects, &(struct vx_table){0}, &objects);
    vx_table_release(&objects);
    VX_TRY(code);
    VX_TRY(vx_blit(&blit, &layer->chunks, carry->work));
    VX_TRY(vx_claim_open(carry, layer, &claim));
    return vx_blit(&blit, &claim->cells.chunks, carry->work);
}

/* If part of the layer is back already, the rest is filled in. Else it takes the place of `holder`,
 * and keeps its own handle so that the steps before its removal still find it. */
static enum vx_code recover_layer(struct vx_carry *carry, const struct vx_doc *from,
                                  const struct vx_layer *removed, struct vx_layer *holder)
{
    if (holder->handle == removed->handle) {
        struct vx_layer emptied = *removed;
        emptied.chunks = NULL;
        emptied.objects = (struct vx_table){0};
        return change_layer(carry, from, &emptied, removed, 0);
    }
    struct vx_layer layer = vx_layer_retain(removed);
    enum vx_code code = take_in(carry, &layer, holder);
    if (code == VX_OK) {
        vx_doc_remove(carry->doc, holder);
        code = vx_doc_insert(carry->doc, &layer, carry->work->error);
    }
    vx_layer_release(&layer);
    return code;
}

static enum vx_code add_layer(struct vx_carry *carry, const struct vx_doc *from,
                              struct vx_layer layer)
{
    struct vx_layer *holder = vx_doc_layer(carry->doc, layer.kind, layer.fields.id);
    const struct vx_claim *claim = vx_claim_on(carry, layer.handle);
    if (claim && claim->is_removed)
        return layer_clash(carry, 1, &layer, "has been removed");
    if (holder && vx_carry_recovers(carry, &layer, holder))
        return recover_layer(carry, from, &layer, holder);
    if (holder)
        return layer_clash(carry, 1, &layer, "has been added by someone else");
    if (layer.handle >= from->next_handle)
        layer.handle = carry->doc->next_handle++;
    layer.era = era_for(carry, from, layer.era);
    enum vx_code code = vx_doc_insert(carry->doc, &layer, carry->work->error);
    return code == VX_TOO_LARGE ? layer_clash(carry, 1, &layer, "is one too many") : code;
}

/* Comes last, as two layers may have traded names. */
static enum vx_code settle_name(struct vx_carry *carry, const struct vx_layer *from,
                                const struct vx_layer *to)
{
    if (to->kind != VX_LAYER || (from && vx_str_equal(from->fields.name, to->fields.name)))
        return VX_OK;
    struct vx_layer *layer = vx_doc_layer(carry->doc, VX_LAYER, to->fields.id);
    struct vx_error *error = carry->work->error;
    enum vx_code code = layer ? vx_make_name_unique(carry->doc, layer, error) : VX_OK;
    if (code != VX_TOO_LARGE)
        return code;
    struct vx_layer_fields fields = layer->fields;
    fields.name = vx_str("Layer");
    VX_TRY(vx_layer_write(layer, &fields, error));
    return vx_make_name_unique(carry->doc, layer, error);
}

static enum vx_code carry_all(struct vx_carry *carry, struct vx_doc *from, const struct vx_doc *to)
{
    for (uint32_t i = 0; i < from->count; i++)
        if (!vx_doc_twin(to, from->layers[i].handle, i))
            VX_TRY(remove_layer(carry, &from->layers[i], i));
    for (uint32_t i = 0; i < to->count; i++) {
        const struct vx_layer *was = vx_doc_twin(from, to->layers[i].handle, i);
        VX_TRY(was ? change_layer(carry, from, was, &to->layers[i], i)
                   : add_layer(carry, from, to->layers[i]));
    }
    for (uint32_t i = 0; i < to->count; i++)
        VX_TRY(settle_name(carry, vx_doc_twin(from, to->layers[i].handle, i), &to->layers[i]));
    /* Voxels use blocks, and blocks use blocksets, so they are carried over in that order. */
    for (unsigned kind = 0; kind < VX_DOC_LISTS; kind++) {
        if (!carry->forces)
            VX_TRY(vx_hold_used(carry, kind, from, to));
        VX_TRY(vx_carry_entries(carry, kind, &carry->doc->lists[kind], &from->lists[kind],
                                &to->lists[kind]));
    }
    return VX_OK;
}

enum vx_code vx_carry_change(struct vx_carry *carry, struct vx_doc *from, struct vx_doc *to)
{
    if (carry->forces)
        return carry_all(carry, from, to);
    vx_doc_retain(from);
    vx_doc_retain(to);
    enum vx_code code = vx_doc_own(&from, carry->work);
    if (code == VX_OK)
        code = vx_doc_own(&to, carry->work);
    if (code == VX_OK)
        code = vx_hold_moves(carry, from, to);
    if (code == VX_OK)
        code = carry_all(carry, from, to);
    vx_doc_release(from);
    vx_doc_release(to);
    return code;
}
