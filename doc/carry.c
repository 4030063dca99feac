/* The stack of layers and their fields. */
#include "doc/carry.h"

#include "doc/compare.h"

enum vx_code vx_carry_clash(struct vx_carry *carry, uint64_t count, const char *noun,
                            struct vx_str id, const char *fate)
{
    carry->left_alone += count;
    return carry->forces && count ? vx_fail(carry->work->error, VX_CONFLICT, "the %s \"%.*s\" %s",
                                            noun, VX_QUOTE(id), fate)
                                  : VX_OK;
}

static enum vx_code layer_clash(struct vx_carry *carry, uint64_t count,
                                const struct vx_layer *layer, const char *fate)
{
    return vx_carry_clash(carry, count, vx_layer_kinds[layer->kind].noun, layer->fields.id, fate);
}

/* Whether a field is to change. */
static bool takes(struct vx_carry *carry, bool from_is_to, bool now_is_from)
{
    carry->left_alone += !from_is_to && !now_is_from && !carry->forces;
    return !from_is_to && (now_is_from || carry->forces);
}

static void carry_text(struct vx_carry *carry, struct vx_str *now, struct vx_str from,
                       struct vx_str to)
{
    if (takes(carry, vx_str_equal(from, to), vx_str_equal(*now, from)))
        *now = to;
}

static void carry_fields(struct vx_carry *carry, struct vx_layer_fields *now,
                         const struct vx_layer_fields *from, const struct vx_layer_fields *to)
{
    carry_text(carry, &now->name, from->name, to->name);
    carry_text(carry, &now->rank, from->rank, to->rank);
    carry_text(carry, &now->properties, from->properties, to->properties);
    if (takes(carry, vx_point_equal(from->pivot, to->pivot),
              vx_point_equal(now->pivot, from->pivot)))
        now->pivot = to->pivot;
    if (takes(carry, from->compositing == to->compositing, now->compositing == from->compositing))
        now->compositing = to->compositing;
    if (takes(carry, from->visible == to->visible, now->visible == from->visible))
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

static enum vx_code change_layer(struct vx_carry *carry, const struct vx_doc *from_doc,
                                 const struct vx_layer *from, const struct vx_layer *to,
                                 uint32_t near)
{
    if (untouched(from, to))
        return VX_OK;
    struct vx_layer *layer = vx_doc_twin(carry->doc, to->handle, near);
    if (!layer) {
        struct vx_difference lost;
        VX_TRY(vx_compare_layers(from, to, carry->work, &lost));
        return layer_clash(carry, lost.cells + lost.others, to, "has been removed");
    }
    struct vx_layer_fields fields = layer->fields;
    uint32_t era = layer->era;
    carry_fields(carry, &fields, &from->fields, &to->fields);
    VX_TRY(vx_carry_voxels(carry, layer, from, to, &fields.position));
    if (layer->era != era)
        layer->era = era_for(carry, from_doc, layer->era);
    VX_TRY(vx_carry_entries(carry, VX_OBJECTS, &layer->objects, &from->objects, &to->objects));
    VX_TRY(vx_layer_write(layer, &fields, carry->work->error));
    vx_doc_restack(carry->doc, layer);
    return VX_OK;
}

/* Takes out what `from` has in the layer, and then the layer itself if nothing else is in it. */
static enum vx_code remove_layer(struct vx_carry *carry, const struct vx_layer *from, uint32_t near)
{
    struct vx_layer *layer = vx_doc_twin(carry->doc, from->handle, near);
    if (!layer)
        return VX_OK;
    if (!carry->forces) {
        struct vx_layer emptied = *from;
        struct vx_point position = layer->fields.position;
        emptied.chunks = NULL;
        VX_TRY(vx_carry_voxels(carry, layer, from, &emptied, &position));
        VX_TRY(vx_carry_entries(carry, VX_OBJECTS, &layer->objects, &from->objects,
                                &(struct vx_table){0}));
        if (layer->chunks || layer->objects.count)
            return layer_clash(carry, 1, layer, "has been built in");
    }
    vx_doc_remove(carry->doc, layer);
    return VX_OK;
}

static enum vx_code add_layer(struct vx_carry *carry, const struct vx_doc *from,
                              struct vx_layer layer)
{
    if (vx_doc_layer(carry->doc, layer.kind, layer.fields.id))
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

static enum vx_code carry_all(struct vx_carry *carry, const struct vx_doc *from,
                              const struct vx_doc *to)
{
    for (unsigned kind = 0; kind < VX_DOC_LISTS; kind++)
        VX_TRY(vx_carry_entries(carry, kind, &carry->doc->lists[kind], &from->lists[kind],
                                &to->lists[kind]));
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
