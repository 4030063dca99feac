#include "doc/splice.h"

#include "doc/blit.h"
#include "doc/fill.h"
#include "doc/summary.h"
#include "doc/terrain.h"

struct splicing {
    struct vx_box box;
    struct vx_rows in;
    struct vx_buf changes;
};

static enum vx_code splice_voxels(struct splicing *splicing, struct vx_layer *layer,
                                  const struct vx_layer *other)
{
    struct vx_work *work = splicing->in.work;
    struct vx_point offset = vx_sub(other->fields.position, layer->fields.position);
    struct vx_box local = vx_layer_local(layer, splicing->box);
    struct vx_summary now, then;
    bool cleared = false;
    VX_TRY(vx_summarize_box(layer->chunks, vx_keys_of(local), work, &now));
    VX_TRY(vx_summarize_box(other->chunks, vx_keys_of(local), work, &then));
    if (now.hash == then.hash && vx_point_equal(offset, vx_point_all(0)))
        return VX_OK;
    VX_TRY(vx_fill(&(struct vx_fill){.solid.box = local, .keys = vx_keys_of(local)}, &layer->chunks,
                   work, &cleared));
    return vx_blit(&(struct vx_blit){other->chunks,
                                     vx_layer_local(other, splicing->box),
                                     {.offset = offset},
                                     .room = vx_all_cells()},
                   &layer->chunks, work);
}

static enum vx_code lies_inside(struct splicing *splicing, struct vx_row row, bool *inside)
{
    struct vx_value object;
    struct vx_box box = splicing->box;
    if (!row.id.bytes)
        return VX_OK;
    VX_TRY(vx_value_parse(row.bytes, splicing->in.arena, &object, splicing->in.work->error));
    double x = vx_value_real(vx_field(&object, "x")), y = vx_value_real(vx_field(&object, "y"));
    double z = vx_value_real(vx_field(&object, "z"));
    *inside |= x >= box.min.x && x < box.max.x && y >= box.min.y && y < box.max.y &&
               z >= box.min.z && z < box.max.z;
    return VX_OK;
}

static enum vx_code splice_objects(struct splicing *splicing, struct vx_table *table,
                                   const struct vx_table *other)
{
    bool shifted = false;
    splicing->changes.size = 0;
    VX_TRY(vx_table_diff(table, other, splicing->in, &splicing->changes, &shifted));
    const struct vx_row_change *changes = VX_ITEMS(&splicing->changes, struct vx_row_change);
    for (size_t i = 0; i < VX_COUNT(&splicing->changes, *changes); i++) {
        struct vx_row now = changes[i].before, then = changes[i].after;
        bool inside = false;
        VX_TRY(lies_inside(splicing, now, &inside));
        VX_TRY(lies_inside(splicing, then, &inside));
        if (inside)
            VX_TRY(!now.id.bytes    ? vx_table_append(table, then, splicing->in)
                   : !then.id.bytes ? vx_table_remove(table, now, splicing->in)
                                    : vx_table_replace(table, now, then.bytes, splicing->in));
    }
    return VX_OK;
}

static enum vx_code splice_layer(struct splicing *splicing, struct vx_layer *layer,
                                 const struct vx_layer *other)
{
    if (layer->kind == VX_LAYER)
        return splice_voxels(splicing, layer, other);
    return layer->kind == VX_OBJECT_LAYER
               ? splice_objects(splicing, &layer->objects, &other->objects)
               : VX_OK;
}

static enum vx_code bring_back(struct splicing *splicing, struct vx_doc *doc,
                               const struct vx_layer *other)
{
    struct vx_error *error = splicing->in.work->error;
    struct vx_layer layer = *other;
    layer.chunks = NULL;
    layer.objects = (struct vx_table){0};
    vx_retain(layer.record);
    vx_retain(layer.observed);
    enum vx_code code = splice_layer(splicing, &layer, other);
    if (code == VX_OK && (layer.chunks || layer.objects.count) &&
        (code = vx_make_name_unique(doc, &layer, error)) == VX_OK)
        code = vx_doc_insert(doc, &layer, error);
    vx_layer_release(&layer);
    return code;
}

static enum vx_code observe_box(struct splicing *splicing, struct vx_layer *layer)
{
    struct vx_box columns = vx_columns_of(layer, splicing->box);
    double count = 0;
    if (!layer->fields.generator.size)
        return VX_OK;
    VX_TRY(vx_count_unobserved(layer, columns, splicing->in.work, &count));
    VX_TRY(vx_check_new_columns(count, splicing->in.work->error));
    return vx_observe(layer, columns, splicing->in.work, &columns);
}

/* Terrain that was generated since `then` goes back to how it was generated. If the two have their
 * terrain in different places, what one has not observed would be a hole in the other. */
static enum vx_code match_terrain(struct splicing *splicing, struct vx_layer *layer,
                                  struct vx_layer *then)
{
    bool is_one = then->handle == layer->handle && vx_same_frame(then, layer);
    if (is_one)
        VX_TRY(vx_observe_as(then, layer, vx_columns_of(then, splicing->box), splicing->in.work));
    if (is_one && vx_point_equal(then->fields.position, layer->fields.position))
        return VX_OK;
    VX_TRY(observe_box(splicing, then));
    return observe_box(splicing, layer);
}

/* `other` may be NULL. */
static enum vx_code splice_from(struct splicing *splicing, struct vx_layer *layer,
                                const struct vx_layer *other)
{
    struct vx_layer none = {layer->handle, .fields = layer->fields, .anchor = layer->anchor,
                            .era = layer->era};
    struct vx_layer then = vx_layer_retain(other ? other : &none);
    enum vx_code code = match_terrain(splicing, layer, &then);
    if (code == VX_OK)
        code = splice_layer(splicing, layer, &then);
    vx_layer_release(&then);
    return code;
}

static enum vx_code splice_all(struct splicing *splicing, struct vx_doc *doc,
                               const struct vx_doc *other)
{
    for (uint32_t i = 0; i < doc->count; i++) {
        struct vx_layer *layer = &doc->layers[i];
        VX_TRY(splice_from(splicing, layer, vx_doc_layer(other, layer->kind, layer->fields.id)));
    }
    for (uint32_t i = 0; i < other->count; i++)
        if (!vx_doc_layer(doc, other->layers[i].kind, other->layers[i].fields.id))
            VX_TRY(bring_back(splicing, doc, &other->layers[i]));
    return VX_OK;
}

enum vx_code vx_splice(struct vx_doc *doc, const struct vx_doc *other, struct vx_box box,
                       struct vx_work *work)
{
    struct vx_arena arena = {0};
    struct splicing splicing = {.box = box, .in = {&arena, work}};
    enum vx_code code = splice_all(&splicing, doc, other);
    vx_buf_free(&splicing.changes);
    vx_arena_free(&arena);
    return code;
}
