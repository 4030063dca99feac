/* A copy-on-write map from keys to leaves: a layer's chunks.
 *
 * A node divides a cube of keys into 4 × 4 × 4 slots. The slots of a node of height 1 hold leaves.
 * Those of a higher node hold lower nodes, of any height, and at least two of them, so the shape
 * follows from the keys alone and far-flung keys cost no depth. NULL is the empty tree.
 */
#pragma once

#include "doc/work.h"

#define VX_NODE_SLOTS 64
#define VX_MAX_HEIGHT 12

struct vx_node {
    struct vx_part part;
    struct vx_part *children[VX_NODE_SLOTS];
};

static inline int32_t vx_span_of(unsigned height)
{
    return 1 << 2 * height;
}

/* The keys that a node spans. */
static inline struct vx_box vx_node_keys(const struct vx_part *node)
{
    return vx_cube(node->origin, vx_span_of(node->height));
}

/* The slot of `node` in which `key` lies: x + 4 z + 16 y. */
static inline unsigned vx_slot_of(const struct vx_part *node, struct vx_point key)
{
    struct vx_point at = vx_sub(key, node->origin);
    unsigned shift = 2U * node->height - 2;
    return (unsigned)(at.x >> shift | at.z >> shift << 2 | at.y >> shift << 4);
}

/* The keys of one slot. */
static inline struct vx_box vx_slot_keys(const struct vx_part *node, unsigned slot)
{
    int32_t span = vx_span_of(node->height - 1U), at = (int32_t)slot;
    struct vx_point offset = {(at & 3) * span, (at >> 4) * span, (at >> 2 & 3) * span};
    return vx_cube(vx_add(node->origin, offset), span);
}

static inline enum vx_code vx_load_node(struct vx_part *part, struct vx_work *work,
                                        struct vx_node **node)
{
    struct vx_part *loaded = NULL;
    enum vx_code code = vx_load(part, work, &loaded);
    *node = (struct vx_node *)loaded;
    return code;
}

struct vx_node *vx_node_new(struct vx_point origin, unsigned height);

/* Gives a reference to the leaf at `key`, which may be a stub, or NULL. */
enum vx_code vx_tree_get(struct vx_part *root, struct vx_point key, struct vx_work *work,
                         struct vx_part **leaf);

/* Puts `leaf` at `key` and retains it; NULL removes. A failure leaves the content as it was. */
enum vx_code vx_tree_put(struct vx_part **root, struct vx_point key, void *leaf,
                         struct vx_work *work);

/* The same for a leaf that the work has made. If it `spills`, the tree may go to disk. */
enum vx_code vx_tree_store(struct vx_part **root, struct vx_point key, void *leaf,
                           struct vx_work *work);

/* Removes the leaves in a box of keys. A failure may leave some of them. */
enum vx_code vx_tree_clear(struct vx_part **root, struct vx_box keys, struct vx_work *work);

/* The place of the leaf at `key` if the caller may change it there, else NULL. */
struct vx_part **vx_tree_owned(struct vx_part *root, struct vx_point key);

/* Leaves that a visitor is given are borrowed and may be stubs. Any code but VX_OK ends the visit
 * and is passed on. The caller must hold a reference to a tree that the visitor writes to. */
typedef enum vx_code vx_leaf_visitor(void *context, struct vx_point key, struct vx_part *leaf);
typedef enum vx_code vx_pair_visitor(void *context, struct vx_point key, struct vx_part *before,
                                     struct vx_part *after);

/* Visits the leaves in a box of keys. */
enum vx_code vx_tree_walk(struct vx_part *root, struct vx_box keys, struct vx_work *work,
                          vx_leaf_visitor *visit, void *context);

/* Visits the keys at which the leaves of two trees are not vx_part_same. It costs what differs. */
enum vx_code vx_tree_diff(struct vx_part *before, struct vx_part *after, struct vx_work *work,
                          vx_pair_visitor *visit, void *context);

/* The same, but a node that the other tree has nothing for goes to `visit_lone`, unread. */
typedef enum vx_code vx_node_visitor(void *context, struct vx_part *node);
enum vx_code vx_tree_diff_coarsely(struct vx_part *before, struct vx_part *after,
                                   struct vx_work *work, vx_pair_visitor *visit,
                                   vx_node_visitor *visit_lone, void *context);

/* Replaces the parts that are on disk by their stubs, so that their memory can go. */
void vx_tree_settle(struct vx_part **root);
