#include "storage/pointers.h"

#include "doc/generator.h"
#include "doc/pack.h"

enum {
    KIND,
    HEIGHT,
    ORIGIN,
    FILE_NUMBER = ORIGIN + 3,
    OFFSET,
    SIZE,
    CHECKSUM,
    HASH,
    VOXELS,
    LEAVES,
    BOUNDS,
    KEYS = BOUNDS + 6,
    POINTER_ITEMS = KEYS + 6,
};

void vx_put_pointer(struct vx_buf *out, const struct vx_part *stub)
{
    if (!stub) {
        vx_put_nil(out);
        return;
    }
    struct vx_address address = vx_address_of(stub);
    vx_put_array(out, POINTER_ITEMS);
    vx_put_uint(out, stub->kind);
    vx_put_uint(out, stub->height);
    vx_put_coordinates(out, stub->origin);
    vx_put_uint(out, address.file);
    vx_put_uint(out, address.offset);
    vx_put_uint(out, address.size);
    vx_put_uint(out, address.checksum);
    vx_put_int(out, (int64_t)stub->summary.hash);
    vx_put_uint(out, stub->summary.voxels);
    vx_put_uint(out, stub->summary.leaves);
    vx_put_box(out, stub->summary.bounds);
    vx_put_box(out, stub->summary.keys);
}

static bool all_within(const struct vx_value *items, size_t count, int64_t min, int64_t max)
{
    for (size_t i = 0; i < count; i++)
        if (items[i].type != VX_INT || items[i].integer < min || items[i].integer > max)
            return false;
    return true;
}

static bool is_pointer(const struct vx_value *value)
{
    if (value->type != VX_ARRAY || value->size != POINTER_ITEMS)
        return false;
    const struct vx_value *items = value->items;
    bool is_node = items[KIND].integer == VX_NODE;
    return all_within(&items[KIND], 1, VX_CHUNK, VX_RECORD) &&
           all_within(&items[HEIGHT], 1, is_node, is_node ? VX_MAX_HEIGHT : 0) &&
           all_within(&items[ORIGIN], 3, -VX_KEY_LIMIT, VX_KEY_LIMIT - 1) &&
           all_within(&items[FILE_NUMBER], 4, 0, UINT32_MAX) &&
           all_within(&items[HASH], 3, INT64_MIN, INT64_MAX) &&
           all_within(&items[BOUNDS], 6, -2 * (int64_t)VX_WORLD_LIMIT,
                      2 * (int64_t)VX_WORLD_LIMIT) &&
           all_within(&items[KEYS], 6, -VX_KEY_LIMIT, VX_KEY_LIMIT);
}

/* Walks and sums trust a node to lie on its grid, and a summary to stay within its part. */
static bool is_possible(const struct vx_part *part, const struct vx_summary *summary)
{
    if (part->kind != VX_NODE)
        return summary->leaves == 1 && summary->voxels <= VX_CHUNK_CELLS &&
               vx_box_contains(vx_whole_chunk(), summary->bounds);
    struct vx_point at = vx_add(part->origin, vx_point_all(VX_KEY_LIMIT));
    return ((at.x | at.y | at.z) & (vx_span_of(part->height) - 1)) == 0 &&
           !vx_box_is_empty(summary->keys) && vx_box_contains(vx_node_keys(part), summary->keys) &&
           vx_box_contains(vx_cells_of(summary->keys), summary->bounds) && summary->leaves > 0 &&
           (double)summary->leaves <= vx_box_volume(summary->keys);
}

enum vx_code vx_read_pointer(const struct vx_value *value, struct vx_part **stub,
                             struct vx_error *error)
{
    *stub = NULL;
    if (value->type == VX_NIL)
        return VX_OK;
    if (!is_pointer(value))
        return vx_fail(error, VX_INVALID, "it has a malformed pointer");
    const struct vx_value *items = value->items;
    struct vx_part like = {.kind = (uint8_t)items[KIND].integer,
                           .height = (uint8_t)items[HEIGHT].integer,
                           .origin = vx_point_in(&items[ORIGIN])};
    struct vx_summary summary = {(uint64_t)items[HASH].integer, (uint64_t)items[VOXELS].integer,
                                 (uint64_t)items[LEAVES].integer, vx_box_in(&items[BOUNDS]),
                                 vx_box_in(&items[KEYS])};
    struct vx_address address = {(uint32_t)items[FILE_NUMBER].integer,
                                 (uint32_t)items[OFFSET].integer, (uint32_t)items[SIZE].integer,
                                 (uint32_t)items[CHECKSUM].integer};
    if (!is_possible(&like, &summary))
        return vx_fail(error, VX_INVALID, "it has a pointer to what cannot be");
    *stub = vx_stub_new(&like, &summary, address);
    return *stub ? VX_OK : vx_out_of_memory(error);
}

static bool same_record(const struct vx_part *a, const struct vx_part *b)
{
    if (vx_is_generated(a) && vx_is_generated(b))
        return a->summary.hash == b->summary.hash;
    return vx_address_of(a).file == vx_address_of(b).file &&
           vx_address_of(a).offset == vx_address_of(b).offset;
}

void vx_put_node(struct vx_buf *out, const struct vx_node *node)
{
    struct vx_part *distinct[VX_NODE_SLOTS];
    char slots[VX_NODE_SLOTS] = {0};
    size_t count = 0;
    for (unsigned slot = 0; slot < VX_NODE_SLOTS; slot++) {
        if (!node->children[slot])
            continue;
        size_t i = 0;
        while (i < count && !same_record(distinct[i], node->children[slot]))
            i++;
        if (i == count)
            distinct[count++] = node->children[slot];
        slots[slot] = (char)(i + 1);
    }
    vx_put_array(out, 2);
    vx_put_bin(out, (struct vx_str){slots, sizeof slots});
    vx_put_array(out, count);
    for (size_t i = 0; i < count; i++)
        vx_put_pointer(out, distinct[i]);
}

static bool fits_slot(const struct vx_part *node, unsigned slot, const struct vx_part *child)
{
    if (node->height == 1)
        return child->kind != VX_NODE;
    return child->kind == VX_NODE && child->height < node->height &&
           vx_box_contains(vx_slot_keys(node, slot), vx_node_keys(child));
}

enum vx_code vx_read_node(const struct vx_value *value, struct vx_node *node,
                          struct vx_error *error)
{
    static const enum vx_type shape[] = {VX_BIN, VX_ARRAY};
    if (!vx_value_has_shape(value, shape, 2) || value->items[0].size != VX_NODE_SLOTS)
        return vx_fail(error, VX_INVALID, "it is no node");
    const uint8_t *slots = (const uint8_t *)value->items[0].bytes;
    const struct vx_value *pointers = &value->items[1];
    for (unsigned slot = 0; slot < VX_NODE_SLOTS; slot++) {
        if (!slots[slot])
            continue;
        struct vx_part **child = &node->children[slot];
        const uint8_t *twin = memchr(slots, slots[slot], slot);
        if (twin)
            *child = vx_retain(node->children[twin - slots]);
        else if (slots[slot] <= pointers->size)
            VX_TRY(vx_read_pointer(&pointers->items[slots[slot] - 1], child, error));
        if (!*child || !fits_slot(&node->part, slot, *child))
            return vx_fail(error, VX_INVALID, "its slot %u holds what cannot be there", slot);
    }
    return VX_OK;
}
