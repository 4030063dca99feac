/* The twin's cells, and the commands that write them in place. */
#include "support/check.h"
#include "support/chunks.h"
#include "support/twin_edit.h"

static unsigned hash_of(struct vx_point at)
{
    return (unsigned)at.x + 67U * (unsigned)at.y + 4489U * (unsigned)at.z;
}

static struct twin_cell *find_cell(const struct twin_layer *layer, struct vx_point at)
{
    struct twin_cell *cell = NULL;
    HASH_FIND_BYHASHVALUE(hh, layer->cells, &at, sizeof at, hash_of(at), cell);
    return cell;
}

struct twin_cell *twin_cell_at(const struct twin_layer *layer, struct vx_point at)
{
    struct twin_cell *cell = find_cell(layer, at);
    return cell && cell->voxel ? cell : NULL;
}

/* A cell that is removed stays in the table, as air. */
void twin_put(struct twin_layer *layer, struct vx_point at, uint32_t voxel, uint32_t partner)
{
    struct twin_cell *cell = find_cell(layer, at);
    if (!cell && voxel) {
        cell = calloc(1, sizeof *cell);
        require(cell, "out of memory");
        cell->at = at;
        HASH_ADD_BYHASHVALUE(hh, layer->cells, at, sizeof at, hash_of(at), cell);
    }
    if (cell && (cell->voxel != voxel || cell->partner != partner)) {
        cell->data = 0;
        cell->voxel = voxel;
        cell->partner = partner;
    }
}

void twin_give_data(struct twin_layer *layer, struct vx_point at, char data)
{
    struct twin_cell *cell = twin_cell_at(layer, at);
    if (cell)
        cell->data = data;
}

static void put_merged(struct twin_layer *layer, struct vx_point at, uint32_t voxel)
{
    const struct twin_cell *there = twin_cell_at(layer, at);
    if (!there || there->partner || there->voxel == voxel)
        twin_put(layer, at, voxel, 0);
    else if (there->voxel < voxel)
        twin_put(layer, at, there->voxel, voxel);
    else
        twin_put(layer, at, voxel, there->voxel);
}

void twin_clear(struct twin_layer *layer)
{
    struct twin_cell *cell = layer->cells;
    HASH_CLEAR(hh, layer->cells);
    for (struct twin_cell *next = NULL; cell; cell = next) {
        next = cell->hh.next;
        free(cell);
    }
}

struct vx_box twin_bounds(const struct twin_layer *layer)
{
    struct vx_box bounds = {0};
    for (const struct twin_cell *cell = layer->cells; cell; cell = cell->hh.next)
        if (cell->voxel)
            bounds = vx_box_union(bounds, vx_cube(cell->at, 1));
    return bounds;
}

static uint32_t voxel_of(int64_t block_id, int64_t transform)
{
    return block_id ? (uint32_t)(block_id * 256 + transform) : 0;
}

uint32_t twin_voxel_in(const struct vx_value *items)
{
    return voxel_of(items[0].integer, items[1].integer);
}

unsigned twin_transform_at(const struct vx_value *map)
{
    return (unsigned)((optional_at(map, "rotation") % 4 + 4) % 4 + 4 * optional_at(map, "flipX") +
                      8 * optional_at(map, "flipZ") + 16 * optional_at(map, "flipY"));
}

enum vx_code twin_set_voxel(struct edit edit)
{
    const struct vx_value *entry = edit.metadata;
    uint32_t voxel = voxel_of(optional_at(entry, "blockId"), twin_transform_at(entry));
    if (optional_at(entry, "merge"))
        put_merged(edit.layer, point_at(entry, "position"), voxel);
    else
        twin_put(edit.layer, point_at(entry, "position"), voxel, 0);
    return VX_OK;
}

enum vx_code twin_set_voxels(struct edit edit)
{
    const struct vx_value *entries = field(edit.metadata, "entries");
    for (size_t i = 0; i < entries->size; i++)
        twin_set_voxel((struct edit){edit.twin, edit.layer, &entries->items[i]});
    return VX_OK;
}

void twin_put_flat(struct twin_layer *layer, const struct vx_value *items, size_t count,
                   const struct vx_value *partners)
{
    for (size_t i = 0; i < count; i += 5) {
        struct vx_point at = vx_point_in(&items[i]);
        twin_put(layer, at, twin_voxel_in(&items[i + 3]), 0);
        for (size_t j = 0; partners && j < partners->size; j += 3) {
            const struct vx_value *partner = &partners->items[j];
            if ((size_t)partner[0].integer == i / 5)
                put_merged(layer, at, twin_voxel_in(&partner[1]));
        }
    }
}

enum vx_code twin_patch(struct edit edit)
{
    const struct vx_value *cells = field(edit.metadata, "cells");
    twin_put_flat(edit.layer, cells->items, cells->size, vx_field(edit.metadata, "partners"));
    return VX_OK;
}

struct shape {
    struct vx_box box;
    bool is_round, is_ellipsoid, is_hollow;
};

static struct shape shape_at(const struct vx_value *metadata)
{
    bool is_ellipsoid = vx_field_is(metadata, "shape", "ellipsoid");
    return (struct shape){box_at(metadata),
                          is_ellipsoid || vx_field_is(metadata, "shape", "cylinder"), is_ellipsoid,
                          optional_at(metadata, "hollow")};
}

__extension__ typedef unsigned __int128 wide;

static wide squared(int64_t n)
{
    return (wide)llabs(n) * (wide)llabs(n);
}

static bool is_inside(const struct shape *shape, struct vx_point at)
{
    struct vx_box box = shape->box;
    if (!vx_boxes_meet(box, vx_cube(at, 1)))
        return false;
    if (!shape->is_round)
        return true;
    struct vx_point s = vx_sub(box.max, box.min);
    struct vx_point d = vx_add(vx_sub(at, box.min), vx_add(vx_sub(at, box.max), vx_point_all(1)));
    /* Over X and Z the sum is taken / whole, and that must leave room for (d.y / s.y)². Both sides
     * times s.y² would pass 128 bits, so the room is divided out in two steps, rounding down. */
    wide whole = squared(s.x) * squared(s.z);
    wide taken = squared(d.x) * squared(s.z) + squared(d.z) * squared(s.x);
    wide left = squared(s.y) - (shape->is_ellipsoid ? squared(d.y) : 0);
    return taken <= whole / squared(s.y) * left + whole % squared(s.y) * left / squared(s.y);
}

static bool is_filled(const struct shape *shape, struct vx_point at)
{
    static const struct vx_point sides[] = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1},
                                            {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    bool is_kept = !shape->is_hollow;
    for (size_t i = 0; !is_kept && i < COUNT_OF(sides); i++)
        is_kept = !is_inside(shape, vx_add(at, sides[i]));
    return is_kept && is_inside(shape, at);
}

bool twin_fills(const struct vx_value *metadata, struct vx_point at)
{
    struct shape shape = shape_at(metadata);
    return is_filled(&shape, at);
}

enum vx_code twin_fill(struct edit edit)
{
    const struct vx_value *only = vx_field(edit.metadata, "only");
    struct shape shape = shape_at(edit.metadata);
    uint32_t voxel =
        voxel_of(optional_at(edit.metadata, "blockId"), optional_at(edit.metadata, "transform"));
    VX_EACH_POINT(at, shape.box) {
        const struct twin_cell *there = twin_cell_at(edit.layer, at);
        bool allowed = !only;
        for (size_t i = 0; only && i < only->size; i++)
            allowed |= only->items[i].integer == (there ? there->voxel / 256 : 0);
        if (allowed && is_filled(&shape, at))
            twin_put(edit.layer, at, voxel, 0);
    }
    return VX_OK;
}

/* Without `writes`, it only checks that the voxels lie in the world. */
static bool put_chunk(struct twin_layer *layer, const struct vx_value *item, bool writes)
{
    struct vx_point origin = vx_add(vx_origin_of(vx_point_in(item->items)), layer->position);
    struct vx_chunk *chunk = unpack_chunk(&item->items[3]);
    bool fits = true;
    for (unsigned index = 0; index < VX_CHUNK_CELLS; index++) {
        struct vx_point at = vx_add(origin, vx_point_at(index));
        vx_cell cell = vx_chunk_get(chunk, index);
        fits &= cell == VX_AIR || vx_boxes_meet(vx_world_box(), vx_cube(at, 1));
        if (writes) {
            twin_put(layer, at, vx_first(cell), vx_partner(cell));
            twin_give_data(layer, at, byte_at(chunk, index));
        }
    }
    vx_release(chunk);
    return fits;
}

enum vx_code twin_replace_chunks(struct edit edit)
{
    const struct vx_value *chunks = field(edit.metadata, "chunks");
    for (size_t i = 0; i < chunks->size; i++)
        if (!vx_box_contains(vx_all_keys(), vx_cube(vx_point_in(chunks->items[i].items), 1)) ||
            !put_chunk(edit.layer, &chunks->items[i], false))
            return VX_INVALID;
    for (size_t i = 0; i < chunks->size; i++)
        put_chunk(edit.layer, &chunks->items[i], true);
    return VX_OK;
}
