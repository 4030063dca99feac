#include "doc/summary.h"

#include <xxhash.h>

#include "doc/bytes.h"
#include "doc/chunk_codec.h"
#include "doc/tree.h"

/* Threads that share a part may all work out its summary; the first to finish stores it. */
enum {
    UNKNOWN,
    BEING_STORED,
    KNOWN,
};

void vx_remember_summary(struct vx_part *part, const struct vx_summary *summary)
{
    unsigned char state = UNKNOWN;
    if (atomic_compare_exchange_strong(&part->summed, &state, BEING_STORED)) {
        part->summary = *summary;
        atomic_store(&part->summed, KNOWN);
    }
}

bool vx_part_same(struct vx_part *a, struct vx_part *b)
{
    return a == b ||
           (a && b && atomic_load(&a->summed) == KNOWN && atomic_load(&b->summed) == KNOWN &&
            a->summary.hash == b->summary.hash && a->summary.voxels == b->summary.voxels &&
            a->summary.leaves == b->summary.leaves);
}

static void place_leaf(struct vx_summary *summary, struct vx_point key)
{
    uint8_t bytes[8 + 3 * 4], *at = vx_write_le(bytes, summary->hash, 8);
    at = vx_write_le(at, (uint32_t)key.x, 4);
    at = vx_write_le(at, (uint32_t)key.y, 4);
    vx_write_le(at, (uint32_t)key.z, 4);
    summary->hash = XXH3_64bits(bytes, sizeof bytes);
    summary->bounds = vx_box_moved(summary->bounds, vx_origin_of(key));
    summary->keys = vx_cube(key, 1);
}

static enum vx_code add_children(struct vx_node *node, struct vx_box keys, struct vx_work *work,
                                 struct vx_summary *sum)
{
    *sum = (struct vx_summary){0};
    VX_TRY(vx_spend(work, VX_COST_LOOKUP));
    struct vx_box inside = vx_box_intersection(keys, vx_node_keys(&node->part));
    unsigned last = vx_slot_of(&node->part, vx_sub(inside.max, vx_point_all(1)));
    for (unsigned slot = vx_slot_of(&node->part, inside.min); slot <= last; slot++) {
        struct vx_part *child = node->children[slot];
        if (!child || !vx_boxes_meet(vx_slot_keys(&node->part, slot), keys))
            continue;
        struct vx_summary more;
        if (node->part.height > 1) {
            VX_TRY(vx_summarize_box(child, keys, work, &more));
        } else {
            VX_TRY(vx_summarize(child, work, &more));
            place_leaf(&more, vx_slot_keys(&node->part, slot).min);
        }
        sum->hash += more.hash;
        sum->voxels += more.voxels;
        sum->leaves += more.leaves;
        sum->bounds = vx_box_union(sum->bounds, more.bounds);
        sum->keys = vx_box_union(sum->keys, more.keys);
    }
    return VX_OK;
}

enum vx_code vx_summarize(struct vx_part *part, struct vx_work *work, struct vx_summary *summary)
{
    if (!part || atomic_load(&part->summed) == KNOWN) {
        *summary = part ? part->summary : (struct vx_summary){0};
        return vx_spend(work, VX_COST_VALUE);
    }
    if (part->kind == VX_NODE) {
        VX_TRY(add_children((struct vx_node *)part, vx_node_keys(part), work, summary));
    } else if (part->kind == VX_CHUNK) {
        const struct vx_chunk *chunk = (const struct vx_chunk *)part;
        VX_TRY(vx_spend(work, VX_COST_GRID + vx_chunk_bytes(chunk)));
        *summary = (struct vx_summary){vx_chunk_hash(chunk), chunk->voxels, 1,
                                       .bounds = vx_chunk_bounds(chunk)};
    } else {
        const struct vx_record *record = (const struct vx_record *)part;
        *summary = (struct vx_summary){XXH3_64bits(record->bytes, record->size), .leaves = 1};
    }
    vx_remember_summary(part, summary);
    return VX_OK;
}

enum vx_code vx_summarize_box(struct vx_part *root, struct vx_box keys, struct vx_work *work,
                              struct vx_summary *summary)
{
    *summary = (struct vx_summary){0};
    if (!root)
        return VX_OK;
    struct vx_box held =
        atomic_load(&root->summed) == KNOWN ? root->summary.keys : vx_node_keys(root);
    if (!vx_boxes_meet(held, keys))
        return VX_OK;
    if (vx_box_contains(keys, held))
        return vx_summarize(root, work, summary);
    struct vx_node *node = NULL;
    VX_TRY(vx_load_node(root, work, &node));
    enum vx_code code = add_children(node, keys, work, summary);
    vx_release(node);
    return code;
}

enum vx_code vx_same_content(struct vx_part *a, struct vx_part *b, struct vx_work *work, bool *same)
{
    struct vx_summary first = {0}, second = {0};
    if (a != b) {
        VX_TRY(vx_summarize(a, work, &first));
        VX_TRY(vx_summarize(b, work, &second));
    }
    *same =
        first.hash == second.hash && first.voxels == second.voxels && first.leaves == second.leaves;
    return VX_OK;
}
