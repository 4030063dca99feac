#include "doc/tree.h"

enum {
    SPILL_BYTES = 64 << 20
};

struct vx_node *vx_node_new(struct vx_point origin, unsigned height)
{
    struct vx_node *node = vx_part_new(VX_NODE, sizeof *node);
    if (node) {
        node->part.origin = origin;
        node->part.height = (uint8_t)height;
    }
    return node;
}

static bool spans(const struct vx_part *node, struct vx_point key)
{
    struct vx_point at = vx_sub(key, node->origin);
    return (uint32_t)(at.x | at.y | at.z) < (uint32_t)vx_span_of(node->height);
}

/* The origin of the node of `height` that spans `key`. Cubes are aligned to the lowest key. */
static struct vx_point origin_around(struct vx_point key, unsigned height)
{
    struct vx_point at = vx_add(key, vx_point_all(VX_KEY_LIMIT));
    int32_t mask = -vx_span_of(height);
    return vx_sub((struct vx_point){at.x & mask, at.y & mask, at.z & mask},
                  vx_point_all(VX_KEY_LIMIT));
}

enum vx_code vx_tree_get(struct vx_part *root, struct vx_point key, struct vx_work *work,
                         struct vx_part **leaf)
{
    *leaf = NULL;
    for (struct vx_part *part = root; part && spans(part, key);) {
        if (part->is_stub) {
            struct vx_part *loaded = NULL;
            VX_TRY(vx_load(part, work, &loaded));
            enum vx_code code = vx_tree_get(loaded, key, work, leaf);
            vx_release(loaded);
            return code;
        }
        struct vx_part *child = ((struct vx_node *)part)->children[vx_slot_of(part, key)];
        if (part->height == 1) {
            *leaf = vx_retain(child);
            break;
        }
        part = child;
    }
    return VX_OK;
}

struct vx_part **vx_tree_owned(struct vx_part *root, struct vx_point key)
{
    for (struct vx_part *part = root; part && spans(part, key) && vx_part_is_owned(part);) {
        vx_part_touch(part);
        struct vx_part **place = &((struct vx_node *)part)->children[vx_slot_of(part, key)];
        if (part->height == 1)
            return *place && vx_part_is_owned(*place) ? place : NULL;
        part = *place;
    }
    return NULL;
}

/* Makes the node at `place` one that the caller may change. */
static enum vx_code own(struct vx_part **place, struct vx_work *work)
{
    if (vx_part_is_owned(*place)) {
        vx_part_touch(*place);
        return VX_OK;
    }
    struct vx_node *shared = NULL;
    VX_TRY(vx_spend(work, VX_COST_PART));
    VX_TRY(vx_load_node(*place, work, &shared));
    struct vx_node *copy = vx_node_new(shared->part.origin, shared->part.height);
    for (unsigned slot = 0; copy && slot < VX_NODE_SLOTS; slot++)
        copy->children[slot] = vx_retain(shared->children[slot]);
    vx_release(shared);
    if (!copy)
        return vx_out_of_memory(work->error);
    vx_release(*place);
    *place = &copy->part;
    return VX_OK;
}

/* Adds a leaf whose key the tree at `place` does not span. */
static enum vx_code branch(struct vx_part **place, struct vx_point key, struct vx_part *leaf,
                           struct vx_work *work)
{
    struct vx_node *twig = vx_node_new(origin_around(key, 1), 1);
    if (!twig)
        return vx_out_of_memory(work->error);
    twig->children[vx_slot_of(&twig->part, key)] = vx_retain(leaf);
    work->grown_bytes += sizeof *twig;
    struct vx_part *beside = *place;
    if (!beside) {
        *place = &twig->part;
        return VX_OK;
    }
    unsigned height = beside->height + 1U;
    while (!vx_point_equal(origin_around(key, height), origin_around(beside->origin, height)))
        height++;
    struct vx_node *fork = vx_node_new(origin_around(key, height), height);
    if (!fork) {
        vx_release(twig);
        return vx_out_of_memory(work->error);
    }
    fork->children[vx_slot_of(&fork->part, key)] = &twig->part;
    fork->children[vx_slot_of(&fork->part, beside->origin)] = beside;
    *place = &fork->part;
    return VX_OK;
}

/* Takes out an owned node that a removal has left without a purpose. */
static void prune(struct vx_part **place)
{
    struct vx_node *node = (struct vx_node *)*place;
    struct vx_part *only = NULL;
    for (unsigned slot = 0; slot < VX_NODE_SLOTS; slot++) {
        if (node->children[slot] && (only || node->part.height == 1))
            return;
        only = only ? only : node->children[slot];
    }
    *place = vx_retain(only);
    vx_release(node);
}

static enum vx_code put(struct vx_part **place, struct vx_point key, struct vx_part *leaf,
                        struct vx_work *work)
{
    if (!*place || !spans(*place, key))
        return leaf ? branch(place, key, leaf, work) : VX_OK;
    VX_TRY(own(place, work));
    struct vx_part **child = &((struct vx_node *)*place)->children[vx_slot_of(*place, key)];
    if ((*place)->height > 1) {
        VX_TRY(put(child, key, leaf, work));
    } else {
        vx_retain(leaf);
        vx_release(*child);
        *child = leaf;
    }
    if (!*child)
        prune(place);
    return VX_OK;
}

enum vx_code vx_tree_put(struct vx_part **root, struct vx_point key, void *leaf,
                         struct vx_work *work)
{
    work->grown_bytes += leaf && vx_part_is_owned(leaf) ? vx_part_bytes(leaf) : sizeof leaf;
    VX_TRY(vx_spend(work, VX_COST_LOOKUP));
    return put(root, key, leaf, work);
}

struct clearing {
    struct vx_part **root;
    struct vx_work *work;
};

static enum vx_code remove_leaf(void *context, struct vx_point key, struct vx_part *leaf)
{
    (void)leaf;
    const struct clearing *clearing = context;
    return put(clearing->root, key, NULL, clearing->work);
}

enum vx_code vx_tree_clear(struct vx_part **root, struct vx_box keys, struct vx_work *work)
{
    struct vx_part *before = vx_retain(*root);
    enum vx_code code =
        vx_tree_walk(before, keys, work, remove_leaf, &(struct clearing){root, work});
    vx_release(before);
    return code;
}

enum vx_code vx_tree_store(struct vx_part **root, struct vx_point key, void *leaf,
                           struct vx_work *work)
{
    VX_TRY(vx_tree_put(root, key, leaf, work));
    if (!work->spills || work->grown_bytes - work->spilled_bytes < SPILL_BYTES)
        return VX_OK;
    work->spilled_bytes = work->grown_bytes;
    enum vx_code code = work->source->spill(work->source, *root, work->error);
    work->save_failed |= code != VX_OK;
    if (code == VX_OK)
        vx_tree_settle(root);
    return code;
}

void vx_tree_settle(struct vx_part **root)
{
    struct vx_part *part = *root;
    if (!part || part->is_stub)
        return;
    if (vx_part_saved(part)) {
        *root = vx_retain(vx_part_saved(part));
        vx_release(part);
    } else if (part->kind == VX_NODE && vx_part_is_owned(part)) {
        for (unsigned slot = 0; slot < VX_NODE_SLOTS; slot++)
            vx_tree_settle(&((struct vx_node *)part)->children[slot]);
    }
}
