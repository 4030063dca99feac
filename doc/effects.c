#include "doc/effects.h"

#include "doc/announce.h"
#include "doc/terrain.h"

static bool same_options(const struct vx_layer_fields *a, const struct vx_layer_fields *b)
{
    return vx_str_equal(a->name, b->name) && vx_str_equal(a->properties, b->properties) &&
           vx_point_equal(a->pivot, b->pivot) && a->compositing == b->compositing &&
           a->visible == b->visible && vx_str_equal(a->generator, b->generator);
}

static void put_fields(struct vx_effects *effects, const struct vx_layer *before,
                       const struct vx_layer *after)
{
    if (!before || (after->kind == VX_TEMPLATE && before->era != after->era))
        vx_announce_added(vx_effect(effects), after);
    else if (!same_options(&before->fields, &after->fields))
        (after->kind == VX_TEMPLATE ? vx_announce_added : vx_announce_updated)(vx_effect(effects),
                                                                               after);
    if (before && !vx_str_equal(before->fields.rank, after->fields.rank))
        vx_announce_rank(vx_effect(effects), after);
    struct vx_point from = before ? before->fields.position : vx_point_all(0);
    if (!vx_point_equal(from, after->fields.position))
        vx_announce_position(vx_effect(effects), after, from);
}

enum vx_code vx_put_layer_effects(struct vx_effects *effects, const struct vx_layer *before,
                                  const struct vx_layer *after)
{
    if (!before || before->record != after->record || before->era != after->era)
        put_fields(effects, before, after);
    if (before && (!vx_same_frame(before, after) || before->observed != after->observed))
        effects->beyond_cells = true;
    if (after->kind != VX_OBJECT_LAYER)
        return vx_put_voxel_effects(effects, before ? before->chunks : NULL, after);
    return vx_put_entry_effects(effects, VX_OBJECTS, after,
                                before ? &before->objects : &(struct vx_table){0}, &after->objects);
}

enum vx_code vx_put_effects(struct vx_effects *effects, const struct vx_doc *before,
                            const struct vx_doc *after)
{
    VX_TRY(vx_spend(effects->work, (size_t)VX_COST_VALUE * (before->count + after->count)));
    for (unsigned kind = 0; kind < VX_DOC_LISTS; kind++)
        VX_TRY(
            vx_put_entry_effects(effects, kind, NULL, &before->lists[kind], &after->lists[kind]));
    for (uint32_t i = 0; i < before->count; i++) {
        const struct vx_layer *later = vx_doc_twin(after, before->layers[i].handle, i);
        if (effects->change)
            VX_TRY(vx_change_tread_view(effects->change, &before->layers[i], later, effects->work));
        if (later)
            continue;
        vx_announce_removed(vx_effect(effects), &before->layers[i]);
        if (effects->change)
            VX_TRY(vx_change_tread_all(effects->change, &before->layers[i], effects->work));
    }
    for (uint32_t i = 0; i < after->count && effects->out->size <= VX_MAX_EFFECTS_BYTES; i++)
        VX_TRY(vx_put_layer_effects(effects, vx_doc_twin(before, after->layers[i].handle, i),
                                    &after->layers[i]));
    /* What was cut short is not even sure to have changed, so it counts. */
    if (effects->out->size > VX_MAX_EFFECTS_BYTES)
        vx_put_nil(vx_effect(effects));
    return VX_OK;
}

enum vx_code vx_end_with_effects(struct vx_change *change, size_t mark, const struct vx_doc *before,
                                 const struct vx_doc *after, struct vx_work *work)
{
    struct vx_buf *out = &change->commands;
    struct vx_effects effects = {.out = out,
                                 .work = work,
                                 .change = change,
                                 .cells_left = VX_FEW_CELLS - change->listed_cells};
    size_t list = vx_open_array(vx_key(out, "effects"));
    VX_TRY(vx_put_effects(&effects, before, after));
    vx_close_array(out, list, effects.count);
    /* An era, an anchor or an observed column shows in no effect, but the next undo depends on it.
     */
    if (effects.count || effects.beyond_cells)
        change->command_count++;
    else
        out->size = mark;
    change->listed_cells = VX_FEW_CELLS - effects.cells_left;
    change->beyond_cells |= effects.beyond_cells;
    change->by_reference |= effects.beyond_cells;
    return VX_OK;
}

enum vx_code vx_add_bare_effects(struct vx_change *change, const struct vx_doc *before,
                                 const struct vx_doc *after, struct vx_work *work)
{
    struct vx_effects effects = {.out = &change->commands, .work = work, .change = change};
    VX_TRY(vx_put_effects(&effects, before, after));
    change->command_count += effects.count;
    change->beyond_cells |= effects.beyond_cells;
    change->by_reference |= effects.beyond_cells;
    return VX_OK;
}
