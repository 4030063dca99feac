#include "doc/transform.h"

/* A half turn with both horizontal flips is no change, so flipZ can always be traded for the other
 * two. What is left is the smaller name. */
static unsigned smaller_name(unsigned transform)
{
    return transform & 8 ? transform ^ (8 | 4 | 2) : transform;
}

unsigned vx_compose(unsigned first, unsigned second)
{
    first = smaller_name(first);
    second = smaller_name(second);
    /* Seen through a mirror, a turn goes the other way. */
    unsigned turns = first & 4 ? first - second : first + second;
    return (turns & 3) | ((first ^ second) & (4 | 16));
}

unsigned vx_invert(unsigned transform)
{
    transform = smaller_name(transform);
    return transform & 4 ? transform : (-transform & 3) | (transform & 16);
}

static vx_voxel turn_voxel(unsigned transform, vx_voxel voxel)
{
    return vx_voxel_of(vx_block_of(voxel), vx_compose(vx_transform_of(voxel), transform));
}

vx_cell vx_turn_cell(unsigned transform, vx_cell cell)
{
    if (transform == 0)
        return cell;
    vx_cell turned = vx_cell_of(turn_voxel(transform, vx_first(cell)), 0);
    return vx_partner(cell) ? vx_merge(turned, turn_voxel(transform, vx_partner(cell))) : turned;
}

struct vx_box vx_move_box(struct vx_motion motion, struct vx_box cells)
{
    if (vx_box_is_empty(cells))
        return (struct vx_box){0};
    struct vx_point a = vx_move(motion, cells.min);
    struct vx_point b = vx_move(motion, vx_sub(cells.max, vx_point_all(1)));
    return (struct vx_box){vx_point_min(a, b), vx_add(vx_point_max(a, b), vx_point_all(1))};
}

struct vx_motion vx_reverse(struct vx_motion motion)
{
    unsigned inverse = vx_invert(motion.transform);
    return (struct vx_motion){inverse, vx_negate(vx_turn(inverse, motion.offset))};
}
