/* First marks the target's chunks that get something, and then makes each of them once, from the
 * up to eight chunks of the source that reach into it. */
#include "doc/blit.h"

#include "doc/collage.h"
#include "doc/grid.h"
#include "doc/summary.h"
#include "doc/tree.h"

enum {
    SOURCES = 8,
    OUTCOMES = 64,
};

/* All that a new chunk depends on. */
struct inputs {
    struct vx_part *leaves[SOURCES + 1]; /* The source's, and last the target's. */
    struct vx_box clip;                  /* Of the source, from the origin of the first. */
};

/* Filled boxes repeat a few chunks many times over. So do the results, which are then shared. */
struct outcome {
    struct inputs inputs;
    struct vx_chunk *result;
    bool known;
};

struct blitting {
    const struct vx_blit *blit;
    struct vx_motion back;
    struct vx_part **target;
    struct vx_work *work;
    struct vx_part *marks, *mark;
    struct outcome outcomes[OUTCOMES];
};

static int32_t nearest_key(int32_t low_corner, int32_t bias)
{
    return (low_corner + VX_CHUNK_EDGE / 2 - (bias > 0)) >> VX_CHUNK_SHIFT;
}

/* The key that gets the attachment of `key`. Ties go against the offset, so that moving back
 * returns it. */
static struct vx_point heir_of(struct vx_motion motion, struct vx_point key)
{
    struct vx_point low = vx_move_box(motion, vx_cells_of(vx_cube(key, 1))).min;
    return (struct vx_point){nearest_key(low.x, motion.offset.x),
                             nearest_key(low.y, motion.offset.y),
                             nearest_key(low.z, motion.offset.z)};
}

static enum vx_code leave_the_world(struct vx_work *work)
{
    return vx_fail(work->error, VX_INVALID, "a voxel would leave the world");
}

static enum vx_code check_each_voxel(struct blitting *blitting, struct vx_point key,
                                     const struct vx_chunk *chunk)
{
    const struct vx_blit *blit = blitting->blit;
    struct vx_box clip = vx_clip_to_chunk(blit->box, key);
    VX_EACH_POINT(at, clip) {
        struct vx_point to = vx_move(blit->motion, vx_add(vx_origin_of(key), at));
        if (vx_chunk_get(chunk, vx_index_of(at)) != VX_AIR &&
            !vx_boxes_meet(blit->room, vx_cube(to, 1)))
            return leave_the_world(blitting->work);
    }
    return vx_spend(blitting->work, VX_COST_GRID);
}

static enum vx_code mark_keys(struct blitting *blitting, struct vx_box keys)
{
    keys = vx_box_intersection(keys, vx_all_keys());
    VX_EACH_POINT(key, keys)
        VX_TRY(vx_tree_put(&blitting->marks, key, blitting->mark, blitting->work));
    return VX_OK;
}

static enum vx_code mark_chunk(void *context, struct vx_point key, struct vx_part *leaf)
{
    struct blitting *blitting = context;
    const struct vx_blit *blit = blitting->blit;
    struct vx_summary content;
    struct vx_chunk *chunk = NULL;
    VX_TRY(vx_summarize(leaf, blitting->work, &content));
    struct vx_box reach = vx_move_box(
        blit->motion,
        vx_box_intersection(blit->box, vx_box_moved(content.bounds, vx_origin_of(key))));
    VX_TRY(mark_keys(blitting, vx_keys_of(vx_box_intersection(reach, blit->room))));
    bool is_near_edge = !vx_box_contains(blit->room, reach);
    bool may_miss_heir = blit->with_attachments && !vx_box_equal(content.bounds, vx_whole_chunk());
    if (!is_near_edge && !may_miss_heir)
        return VX_OK;
    VX_TRY(vx_load_chunk(leaf, blitting->work, &chunk));
    enum vx_code code = is_near_edge ? check_each_voxel(blitting, key, chunk) : VX_OK;
    if (code == VX_OK && may_miss_heir && vx_chunk_datum(chunk, VX_ATTACHMENT))
        code = mark_keys(blitting, vx_cube(heir_of(blit->motion, key), 1));
    vx_release(chunk);
    return code;
}

/* The slower way, which also carries data and attachments. `keys` are those of the pieces. */
static enum vx_code make_on_grid(struct blitting *blitting, struct vx_point key, struct vx_box keys,
                                 const struct vx_collage *collage, struct vx_chunk **result)
{
    const struct vx_blit *blit = blitting->blit;
    const struct vx_piece *piece = collage->pieces;
    struct vx_grid grid;
    vx_grid_open(&grid, collage->base);
    VX_EACH_POINT(from, keys) {
        vx_grid_overlay(&grid, piece->chunk, piece->clip, piece->motion, collage->yields);
        if (blit->with_attachments && !vx_grid_datum(&grid, VX_ATTACHMENT) &&
            vx_point_equal(heir_of(blit->motion, from), key))
            vx_grid_set_datum(&grid, VX_ATTACHMENT, vx_chunk_datum(piece->chunk, VX_ATTACHMENT));
        piece++;
    }
    return vx_grid_close(&grid, blitting->work, result);
}

static enum vx_code load_collage(struct blitting *blitting, struct vx_point key, struct vx_box keys,
                                 const struct inputs *inputs, struct vx_collage *collage)
{
    const struct vx_blit *blit = blitting->blit;
    VX_TRY(vx_spend(blitting->work, 2 * (size_t)VX_COST_GRID));
    VX_EACH_POINT(from, keys) {
        struct vx_piece *piece = &collage->pieces[collage->count];
        struct vx_point corner =
            vx_sub(vx_move(blit->motion, vx_origin_of(from)), vx_origin_of(key));
        piece->clip = vx_clip_to_chunk(blit->box, from);
        piece->motion = (struct vx_motion){blit->motion.transform, corner};
        VX_TRY(vx_load_chunk(inputs->leaves[collage->count++], blitting->work, &piece->chunk));
    }
    return vx_load_chunk(inputs->leaves[SOURCES], blitting->work, &collage->base);
}

static enum vx_code make_chunk(struct blitting *blitting, struct vx_point key, struct vx_box keys,
                               const struct inputs *inputs, struct vx_chunk **result)
{
    struct vx_collage collage = {.yields = blitting->blit->yields};
    enum vx_code code = load_collage(blitting, key, keys, inputs, &collage);
    if (code == VX_OK)
        code = vx_collage_is_plain(&collage)
                   ? vx_collage_make(&collage, result, blitting->work->error)
                   : make_on_grid(blitting, key, keys, &collage, result);
    for (size_t i = 0; i < collage.count; i++)
        vx_release(collage.pieces[i].chunk);
    vx_release(collage.base);
    return code;
}

static void release_inputs(struct inputs *inputs)
{
    for (size_t i = 0; i <= SOURCES; i++)
        vx_release(inputs->leaves[i]);
}

static enum vx_code find_outcome(struct blitting *blitting, const struct inputs *inputs,
                                 struct outcome **found)
{
    uint64_t hash = vx_index_of(inputs->clip.min) + 5 * (uint64_t)vx_index_of(inputs->clip.max);
    for (size_t i = 0; i <= SOURCES; i++) {
        struct vx_summary content;
        VX_TRY(vx_summarize(inputs->leaves[i], blitting->work, &content));
        hash = (hash + content.hash) * UINT64_C(0x9e3779b97f4a7c15);
    }
    struct outcome *outcome = &blitting->outcomes[(hash >> 32) % OUTCOMES];
    bool same = outcome->known && vx_box_equal(outcome->inputs.clip, inputs->clip);
    for (size_t i = 0; same && i <= SOURCES; i++)
        same = vx_part_same(outcome->inputs.leaves[i], inputs->leaves[i]);
    if (!same) {
        release_inputs(&outcome->inputs);
        vx_release(outcome->result);
        *outcome = (struct outcome){.inputs = *inputs};
        for (size_t i = 0; i <= SOURCES; i++)
            vx_retain(inputs->leaves[i]);
    }
    *found = outcome;
    return VX_OK;
}

/* Whether the target's chunk is simply the source's. */
static enum vx_code lands_whole(struct blitting *blitting, const struct inputs *inputs, bool *whole)
{
    *whole = blitting->blit->motion.transform == 0 && !inputs->leaves[SOURCES] &&
             vx_box_equal(inputs->clip, vx_whole_chunk());
    if (!*whole || blitting->blit->with_attachments)
        return VX_OK;
    struct vx_chunk *chunk = NULL;
    VX_TRY(vx_load_chunk(inputs->leaves[0], blitting->work, &chunk));
    *whole = !vx_chunk_datum(chunk, VX_ATTACHMENT);
    vx_release(chunk);
    return VX_OK;
}

static enum vx_code write_from(struct blitting *blitting, struct vx_point key,
                               struct inputs *inputs)
{
    const struct vx_blit *blit = blitting->blit;
    struct vx_box cells = vx_move_box(blitting->back, vx_cells_of(vx_cube(key, 1)));
    struct vx_box keys = vx_keys_of(cells);
    inputs->clip =
        vx_box_moved(vx_box_intersection(cells, blit->box), vx_negate(vx_origin_of(keys.min)));
    size_t count = 0;
    VX_EACH_POINT(from, keys)
        VX_TRY(vx_tree_get(blit->source, from, blitting->work, &inputs->leaves[count++]));
    VX_TRY(vx_tree_get(*blitting->target, key, blitting->work, &inputs->leaves[SOURCES]));
    bool whole = false;
    VX_TRY(lands_whole(blitting, inputs, &whole));
    if (whole)
        return vx_tree_put(blitting->target, key, inputs->leaves[0], blitting->work);

    struct outcome *outcome = NULL;
    VX_TRY(find_outcome(blitting, inputs, &outcome));
    if (!outcome->known)
        VX_TRY(make_chunk(blitting, key, keys, inputs, &outcome->result));
    outcome->known = true;
    return vx_tree_store(blitting->target, key, outcome->result, blitting->work);
}

static enum vx_code write_chunk(void *context, struct vx_point key, struct vx_part *mark)
{
    (void)mark;
    struct inputs inputs = {0};
    enum vx_code code = write_from(context, key, &inputs);
    release_inputs(&inputs);
    return code;
}

enum vx_code vx_blit(const struct vx_blit *blit, struct vx_part **target, struct vx_work *work)
{
    struct blitting blitting = {blit, vx_reverse(blit->motion), target, work,
                                .mark = vx_part_new(VX_RECORD, sizeof(struct vx_record))};
    if (!blitting.mark)
        return vx_out_of_memory(work->error);
    vx_retain(blit->source);
    enum vx_code code =
        vx_tree_walk(blit->source, vx_keys_of(blit->box), work, mark_chunk, &blitting);
    if (code == VX_OK)
        code = vx_tree_walk(blitting.marks, vx_all_keys(), work, write_chunk, &blitting);
    for (size_t i = 0; i < OUTCOMES; i++) {
        release_inputs(&blitting.outcomes[i].inputs);
        vx_release(blitting.outcomes[i].result);
    }
    vx_release(blitting.marks);
    vx_release(blitting.mark);
    vx_release(blit->source);
    return code;
}

enum vx_code vx_move_tree(struct vx_part **tree, struct vx_motion motion, struct vx_box room,
                          struct vx_work *work)
{
    if (!motion.transform && vx_point_equal(motion.offset, vx_point_all(0)))
        return VX_OK;
    struct vx_part *moved = NULL;
    enum vx_code code =
        vx_blit(&(struct vx_blit){*tree, vx_all_cells(), motion, room, .with_attachments = true},
                &moved, work);
    vx_release(code == VX_OK ? *tree : moved);
    if (code == VX_OK)
        *tree = moved;
    return code;
}
