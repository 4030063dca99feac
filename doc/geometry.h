/* Points and boxes of cells, or of chunks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* World coordinates lie in [-VX_WORLD_LIMIT, VX_WORLD_LIMIT). */
#define VX_WORLD_LIMIT (1 << 26)

#define VX_CHUNK_SHIFT 4
#define VX_CHUNK_EDGE 16
#define VX_CHUNK_CELLS 4096

/* A layer's position is a world point too, so its chunk keys lie in [-VX_KEY_LIMIT, VX_KEY_LIMIT).
 */
#define VX_KEY_LIMIT (2 * VX_WORLD_LIMIT / VX_CHUNK_EDGE)

struct vx_point {
    int32_t x, y, z;
};

/* `min` is inside and `max` outside. Zeroed, a box is empty. */
struct vx_box {
    struct vx_point min, max;
};

static inline struct vx_point vx_point_all(int32_t n)
{
    return (struct vx_point){n, n, n};
}

static inline struct vx_point vx_add(struct vx_point a, struct vx_point b)
{
    return (struct vx_point){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline struct vx_point vx_sub(struct vx_point a, struct vx_point b)
{
    return (struct vx_point){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline struct vx_point vx_negate(struct vx_point a)
{
    return vx_sub(vx_point_all(0), a);
}

static inline bool vx_point_equal(struct vx_point a, struct vx_point b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline struct vx_point vx_point_min(struct vx_point a, struct vx_point b)
{
    return (struct vx_point){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}

static inline struct vx_point vx_point_max(struct vx_point a, struct vx_point b)
{
    return (struct vx_point){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

static inline struct vx_box vx_cube(struct vx_point min, int32_t edge)
{
    return (struct vx_box){min, vx_add(min, vx_point_all(edge))};
}

static inline struct vx_box vx_world_box(void)
{
    return vx_cube(vx_point_all(-VX_WORLD_LIMIT), 2 * VX_WORLD_LIMIT);
}

static inline struct vx_box vx_all_keys(void)
{
    return vx_cube(vx_point_all(-VX_KEY_LIMIT), 2 * VX_KEY_LIMIT);
}

static inline bool vx_box_is_empty(struct vx_box box)
{
    return box.min.x >= box.max.x || box.min.y >= box.max.y || box.min.z >= box.max.z;
}

static inline bool vx_box_equal(struct vx_box a, struct vx_box b)
{
    return vx_point_equal(a.min, b.min) && vx_point_equal(a.max, b.max);
}

static inline struct vx_box vx_box_moved(struct vx_box box, struct vx_point by)
{
    return (struct vx_box){vx_add(box.min, by), vx_add(box.max, by)};
}

static inline struct vx_box vx_box_intersection(struct vx_box a, struct vx_box b)
{
    return (struct vx_box){vx_point_max(a.min, b.min), vx_point_min(a.max, b.max)};
}

static inline bool vx_boxes_meet(struct vx_box a, struct vx_box b)
{
    return !vx_box_is_empty(vx_box_intersection(a, b));
}

static inline struct vx_box vx_box_union(struct vx_box a, struct vx_box b)
{
    if (vx_box_is_empty(a) || vx_box_is_empty(b))
        return vx_box_is_empty(a) ? b : a;
    return (struct vx_box){vx_point_min(a.min, b.min), vx_point_max(a.max, b.max)};
}

static inline bool vx_box_contains(struct vx_box outer, struct vx_box inner)
{
    return vx_box_is_empty(inner) || vx_box_equal(vx_box_intersection(outer, inner), inner);
}

/* A double, as the volume of the world does not fit 64 bits. */
static inline double vx_box_volume(struct vx_box box)
{
    struct vx_point size = vx_sub(box.max, box.min);
    return vx_box_is_empty(box) ? 0 : (double)size.x * size.y * size.z;
}

/* Runs the next statement for each point of a box, X fastest, then Z, then Y. */
#define VX_EACH_POINT(point, box)                                                                  \
    for (struct vx_point point = (box).min; (point).y < (box).max.y; (point).y++)                  \
        for ((point).z = (box).min.z; (point).z < (box).max.z; (point).z++)                        \
            for ((point).x = (box).min.x; (point).x < (box).max.x; (point).x++)

/* The key of the chunk that holds a cell. The shift rounds down: -1 lies in chunk -1. */
static inline struct vx_point vx_key_of(struct vx_point cell)
{
    return (struct vx_point){cell.x >> VX_CHUNK_SHIFT, cell.y >> VX_CHUNK_SHIFT,
                             cell.z >> VX_CHUNK_SHIFT};
}

/* The keys of all chunks that a box of cells touches. */
static inline struct vx_box vx_keys_of(struct vx_box cells)
{
    if (vx_box_is_empty(cells))
        return (struct vx_box){0};
    return (struct vx_box){vx_key_of(cells.min),
                           vx_key_of(vx_add(cells.max, vx_point_all(VX_CHUNK_EDGE - 1)))};
}

static inline struct vx_point vx_origin_of(struct vx_point key)
{
    return (struct vx_point){key.x * VX_CHUNK_EDGE, key.y * VX_CHUNK_EDGE, key.z * VX_CHUNK_EDGE};
}

/* All cells of a box of keys. */
static inline struct vx_box vx_cells_of(struct vx_box keys)
{
    return (struct vx_box){vx_origin_of(keys.min), vx_origin_of(keys.max)};
}

static inline struct vx_box vx_whole_chunk(void)
{
    return vx_cube(vx_point_all(0), VX_CHUNK_EDGE);
}

/* The part of a box of cells that lies in the chunk `key`, from that chunk's origin. */
static inline struct vx_box vx_clip_to_chunk(struct vx_box cells, struct vx_point key)
{
    return vx_box_intersection(vx_box_moved(cells, vx_negate(vx_origin_of(key))), vx_whole_chunk());
}

/* A cell's place in its chunk: x + 16 z + 256 y. */
static inline unsigned vx_index_of(struct vx_point cell)
{
    return (unsigned)((cell.x & 15) | (cell.z & 15) << 4 | (cell.y & 15) << 8);
}

static inline struct vx_point vx_point_at(unsigned index)
{
    return (struct vx_point){(int32_t)(index & 15), (int32_t)(index >> 8),
                             (int32_t)(index >> 4 & 15)};
}

/* Cuts `box` in two so that each half has some of `content`, which is more than one point inside
 * it. The cut falls on the roundest coordinate, where a tree's nodes have their borders. */
void vx_box_split(struct vx_box box, struct vx_box content, struct vx_box halves[2]);

#define VX_BOX_SIDES 6

/* Gives how many boxes make up the part of `box` that lies outside `hole`. */
size_t vx_box_minus(struct vx_box box, struct vx_box hole, struct vx_box rest[VX_BOX_SIDES]);
