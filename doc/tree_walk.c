/* Visits the leaves of one tree, or those in which two differ. */
#include "doc/tree.h"

enum vx_code vx_tree_walk(struct vx_part *root, struct vx_box keys, struct vx_work *work,
                          vx_leaf_visitor *visit, void *context)
{
    if (!root || !vx_boxes_meet(vx_node_keys(root), keys))
        return VX_OK;
    struct vx_node *node = NULL;
    VX_TRY(vx_spend(work, VX_COST_LOOKUP));
    enum vx_code code = vx_load_node(root, work, &node);
    for (unsigned slot = 0; code == VX_OK && slot < VX_NODE_SLOTS; slot++) {
        struct vx_part *child = node->children[slot];
        if (child && root->height > 1)
            code = vx_tree_walk(child, keys, work, visit, context);
        else if (child && vx_boxes_meet(vx_slot_keys(root, slot), keys))
            code = visit(context, vx_slot_keys(root, slot).min, child);
    }
    vx_release(node);
    return code;
}

struct diff {
    struct vx_work *work;
    vx_pair_visitor *visit;
    vx_node_visitor *visit_lone; /* Or NULL. */
    void *context;
};

/* One tree of the two, seen as a node of the greater height of the two. */
struct side {
    struct vx_part *part;
    struct vx_node *node; /* Unless `part` is lower, or NULL. */
};

static struct vx_part *child_of(const struct side *side, const struct vx_part *top, unsigned slot)
{
    if (side->node)
        return side->node->children[slot];
    return side->part && vx_slot_of(top, side->part->origin) == slot ? side->part : NULL;
}

static enum vx_code compare(const struct diff *diff, struct vx_part *before, struct vx_part *after)
{
    if (before == after || vx_part_same(before, after))
        return VX_OK;
    if (diff->visit_lone && (!before || !after))
        return diff->visit_lone(diff->context, before ? before : after);
    if (before && after && !vx_boxes_meet(vx_node_keys(before), vx_node_keys(after))) {
        VX_TRY(compare(diff, before, NULL));
        return compare(diff, NULL, after);
    }
    const struct vx_part *top =
        !after || (before && before->height > after->height) ? before : after;
    struct side sides[] = {{before, NULL}, {after, NULL}};
    enum vx_code code = vx_spend(diff->work, VX_COST_PART);
    for (struct side *side = sides; code == VX_OK && side < sides + 2; side++)
        if (side->part && side->part->height == top->height)
            code = vx_load_node(side->part, diff->work, &side->node);
    for (unsigned slot = 0; code == VX_OK && slot < VX_NODE_SLOTS; slot++) {
        struct vx_part *a = child_of(&sides[0], top, slot), *b = child_of(&sides[1], top, slot);
        if (top->height > 1)
            code = compare(diff, a, b);
        else if (!vx_part_same(a, b))
            code = diff->visit(diff->context, vx_slot_keys(top, slot).min, a, b);
    }
    vx_release(sides[0].node);
    vx_release(sides[1].node);
    return code;
}

enum vx_code vx_tree_diff(struct vx_part *before, struct vx_part *after, struct vx_work *work,
                          vx_pair_visitor *visit, void *context)
{
    return vx_tree_diff_coarsely(before, after, work, visit, NULL, context);
}

enum vx_code vx_tree_diff_coarsely(struct vx_part *before, struct vx_part *after,
                                   struct vx_work *work, vx_pair_visitor *visit,
                                   vx_node_visitor *visit_lone, void *context)
{
    return compare(&(struct diff){work, visit, visit_lone, context}, before, after);
}
