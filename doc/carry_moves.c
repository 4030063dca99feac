/* A merge or an object's move takes content out of one place and puts it in another. If only the
 * taking could be carried over, the content would be lost; if only the putting, doubled. So such a
 * move is cut out of both versions first. But a merged layer always comes back if its id allows, as
 * what lay under the target's voxels is nowhere else. */
#include "doc/carry.h"

static bool changed_era(const struct vx_doc *from, const struct vx_layer *to, uint32_t near,
                        const struct vx_layer **was)
{
    *was = vx_doc_twin(from, to->handle, near);
    return *was && (*was)->era != to->era;
}

/* Whether a layer that only `to` has cannot come back. */
static bool is_barred(const struct vx_carry *carry, const struct vx_doc *from,
                      const struct vx_doc *to, const struct vx_layer *layer)
{
    const struct vx_layer *holder = vx_doc_layer(carry->doc, VX_LAYER, layer->fields.id);
    return holder && !vx_carry_recovers(carry, layer, holder) &&
           !vx_doc_layer_by_handle(from, layer->handle) &&
           !(vx_doc_layer_by_handle(from, holder->handle) &&
             !vx_doc_layer_by_handle(to, holder->handle));
}

static void hold_merges(struct vx_carry *carry, struct vx_doc *from, struct vx_doc *to)
{
    bool has_target = false, lost_target = false, barred = false;
    const struct vx_layer *was = NULL;
    for (uint32_t i = 0; i < to->layer_count; i++) {
        if (changed_era(from, &to->layers[i], i, &was)) {
            const struct vx_layer *now = vx_doc_layer_by_handle(carry->doc, was->handle);
            has_target = true;
            lost_target |= !now || now->era != was->era;
        }
    }
    for (uint32_t i = 0; has_target && i < to->layer_count; i++)
        barred |= is_barred(carry, from, to, &to->layers[i]);
    for (uint32_t i = from->layer_count; lost_target && i-- > 0;) {
        if (!vx_doc_layer_by_handle(to, from->layers[i].handle)) {
            vx_doc_remove(from, &from->layers[i]);
            carry->left_alone++;
        }
    }
    for (uint32_t i = 0; barred && i < to->layer_count; i++) {
        struct vx_layer *target = &to->layers[i];
        if (changed_era(from, target, i, &was)) {
            vx_layer_release(target);
            *target = vx_layer_retain(was);
        }
    }
}

struct moves {
    struct vx_carry *carry;
    struct vx_doc *from, *to;
    struct vx_rows in;
    struct vx_buf changes;
};

static enum vx_code find_in(const struct vx_doc *doc, uint32_t handle, struct vx_str id,
                            struct vx_rows in, struct vx_row *row)
{
    const struct vx_layer *layer = vx_doc_layer_by_handle(doc, handle);
    *row = (struct vx_row){0};
    return layer ? vx_table_get(&layer->objects, id, in, row) : VX_OK;
}

/* `leaving` is an object of `source` that `to` does not have there. */
static enum vx_code hold_object(struct moves *moves, struct vx_layer *source, struct vx_row leaving)
{
    const struct vx_doc *doc = moves->carry->doc;
    for (uint32_t i = 0; i < moves->to->count; i++) {
        struct vx_layer *goal = &moves->to->layers[i];
        struct vx_row arriving, earlier, present, in_the_way;
        if (goal->kind != VX_OBJECT_LAYER)
            continue;
        VX_TRY(vx_table_get(&goal->objects, leaving.id, moves->in, &arriving));
        if (!arriving.id.bytes)
            continue;
        VX_TRY(find_in(moves->from, goal->handle, leaving.id, moves->in, &earlier));
        if (earlier.id.bytes)
            continue;
        VX_TRY(find_in(doc, source->handle, leaving.id, moves->in, &present));
        VX_TRY(find_in(doc, goal->handle, leaving.id, moves->in, &in_the_way));
        bool goal_is_gone = vx_doc_layer_by_handle(moves->from, goal->handle) &&
                            !vx_doc_layer_by_handle(doc, goal->handle);
        if (!goal_is_gone && !in_the_way.id.bytes && vx_str_equal(present.bytes, leaving.bytes))
            return VX_OK;
        moves->carry->left_alone++;
        VX_TRY(vx_table_remove(&goal->objects, arriving, moves->in));
        return vx_table_remove(&source->objects, leaving, moves->in);
    }
    return VX_OK;
}

static enum vx_code hold_objects(struct moves *moves, struct vx_layer *source,
                                 const struct vx_layer *later)
{
    bool shifted = false;
    moves->changes.size = 0;
    VX_TRY(vx_table_diff(&source->objects, &later->objects, moves->in, &moves->changes, &shifted));
    const struct vx_row_change *changes = VX_ITEMS(&moves->changes, struct vx_row_change);
    for (size_t i = 0; i < VX_COUNT(&moves->changes, *changes) && !changes[i].after.id.bytes; i++)
        VX_TRY(hold_object(moves, source, changes[i].before));
    return VX_OK;
}

enum vx_code vx_hold_moves(struct vx_carry *carry, struct vx_doc *from, struct vx_doc *to)
{
    struct vx_arena arena = {0};
    struct moves moves = {carry, from, to, .in = {&arena, carry->work}};
    enum vx_code code = VX_OK;
    hold_merges(carry, from, to);
    for (uint32_t i = from->layer_count; code == VX_OK && i < from->count; i++) {
        const struct vx_layer *later = vx_doc_twin(to, from->layers[i].handle, i);
        if (later && !vx_table_same(&from->layers[i].objects, &later->objects))
            code = hold_objects(&moves, &from->layers[i], later);
    }
    vx_buf_free(&moves.changes);
    vx_arena_free(&arena);
    return code;
}
