/* Works out where the scene graph puts each model. */
#include <stdlib.h>

#include "formats/vox/file.h"

/* Nodes may be shared, so a small file can describe a scene without bounds. */
enum {
    MAX_DEPTH = 256,
    MAX_VISITS = 1 << 20,
    MAX_PLACED_VOXELS = 1 << 29,
};

struct walk {
    struct vx_vox_file *file;
    uint64_t visits;
    struct vx_error *error;
};

/* Nodes and layers both start with their id. */
static int compare_ids(const void *a, const void *b)
{
    int32_t first = *(const int32_t *)a, second = *(const int32_t *)b;
    return (first > second) - (first < second);
}

static const void *find(const struct vx_buf *list, size_t item_size, int32_t id)
{
    return list->size ? bsearch(&id, list->bytes, list->size / item_size, item_size, compare_ids)
                      : NULL;
}

static void sort(struct vx_buf *list, size_t item_size)
{
    if (list->size)
        qsort(list->bytes, list->size / item_size, item_size, compare_ids);
}

const struct vx_vox_layer *vx_vox_layer(const struct vx_vox_file *file, int32_t id)
{
    return find(&file->layers, sizeof(struct vx_vox_layer), id);
}

static struct vx_vox_motion compose(const struct vx_vox_motion *outer,
                                    const struct vx_vox_motion *inner)
{
    struct vx_vox_motion both = {0};
    for (int row = 0; row < 3; row++) {
        both.offset[row] = outer->offset[row];
        for (int via = 0; via < 3; via++) {
            both.offset[row] += outer->rows[row][via] * inner->offset[via];
            for (int column = 0; column < 3; column++)
                both.rows[row][column] = (int8_t)(both.rows[row][column] +
                                                  outer->rows[row][via] * inner->rows[via][column]);
        }
    }
    return both;
}

/* A node moves the point size / 2 of its model. Where an axis is flipped, a cell's far side becomes
 * its near one. */
static void centre(struct vx_vox_placement *placement)
{
    struct vx_point size = placement->model->size;
    struct vx_vox_motion to_centre = VX_VOX_STILL, *motion = &placement->motion;
    to_centre.offset[0] = -(size.x / 2);
    to_centre.offset[1] = -(size.y / 2);
    to_centre.offset[2] = -(size.z / 2);
    *motion = compose(motion, &to_centre);
    for (int row = 0; row < 3; row++)
        motion->offset[row] -=
            motion->rows[row][0] + motion->rows[row][1] + motion->rows[row][2] < 0;
}

static enum vx_code place(struct walk *walk, struct vx_vox_placement placement, int64_t model)
{
    struct vx_vox_file *file = walk->file;
    if (model < 0 || model >= (int64_t)VX_COUNT(&file->models, struct vx_vox_model))
        return vx_fail(walk->error, VX_INVALID, "its scene uses model %lld, which it does not have",
                       (long long)model);
    placement.model = &VX_ITEMS(&file->models, struct vx_vox_model)[model];
    if (file->nodes.size)
        centre(&placement);
    for (int axis = 0; axis < 3; axis++)
        if (llabs(placement.motion.offset[axis]) > VX_WORLD_LIMIT + MAX_DEPTH * VX_VOX_EDGE)
            return vx_fail(walk->error, VX_INVALID, "its scene puts a model outside the world");
    if ((file->placed_voxels += placement.model->voxels) > MAX_PLACED_VOXELS)
        return vx_fail(walk->error, VX_TOO_LARGE, "its scene has more than %d voxels",
                       MAX_PLACED_VOXELS);
    vx_buf_append(&file->placements, &placement, sizeof placement);
    return vx_buf_check(&file->placements, walk->error);
}

static enum vx_code visit(struct walk *walk, int32_t id, struct vx_vox_placement at, unsigned depth)
{
    const struct vx_vox_node *node = find(&walk->file->nodes, sizeof *node, id);
    if (!node)
        return vx_fail(walk->error, VX_INVALID, "its scene uses node %d, which it does not have",
                       id);
    if (depth == MAX_DEPTH)
        return vx_fail(walk->error, VX_INVALID, "its scene has a loop, or is more than %d deep",
                       MAX_DEPTH);
    size_t count = VX_COUNT(&node->children, int32_t);
    if ((walk->visits += count) > MAX_VISITS)
        return vx_fail(walk->error, VX_TOO_LARGE, "its scene has more than %d parts", MAX_VISITS);
    const struct vx_vox_layer *layer = vx_vox_layer(walk->file, node->layer_id);
    at.motion = compose(&at.motion, &node->motion);
    at.hidden |= node->hidden || (layer && layer->hidden);
    at.layer_id = node->layer_id < 0 ? at.layer_id : node->layer_id;
    for (uint32_t i = 0; i < count; i++) {
        int32_t child = VX_ITEMS(&node->children, int32_t)[i];
        at.frame = node->is_shape ? i : 0;
        VX_TRY(node->is_shape ? place(walk, at, child) : visit(walk, child, at, depth + 1));
    }
    return VX_OK;
}

enum vx_code vx_vox_place(struct vx_vox_file *file, struct vx_error *error)
{
    struct walk walk = {file, .error = error};
    struct vx_vox_placement root = {.motion = VX_VOX_STILL};
    sort(&file->nodes, sizeof(struct vx_vox_node));
    sort(&file->layers, sizeof(struct vx_vox_layer));
    if (file->nodes.size)
        return visit(&walk, 0, root, 0);
    for (; root.frame < VX_COUNT(&file->models, struct vx_vox_model); root.frame++)
        VX_TRY(place(&walk, root, root.frame));
    return VX_OK;
}
