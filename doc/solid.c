/* With s = max - min and d = 2c + 1 - min - max on each axis, the cell c is in the ellipsoid if the
 * sum of (d / s)² is at most 1, and in the cylinder if that holds over X and Z. */
#include "doc/solid.h"

#include <math.h>
#include <stddef.h>

const char *const vx_form_names[] = {"box", "ellipsoid", "cylinder", NULL};

__extension__ typedef unsigned __int128 wide;

/* The cells from `min` up to `max` of a row along X. */
struct span {
    int32_t min, max;
};

static uint64_t squared(int64_t number)
{
    return (uint64_t)(number * number);
}

/* Whether a × b ≤ c × d. The products take up to 164 bits. */
static bool at_most(uint64_t a, wide b, uint64_t c, wide d)
{
    wide left_low = (wide)a * (uint64_t)b, right_low = (wide)c * (uint64_t)d;
    wide left = a * (b >> 64) + (left_low >> 64), right = c * (d >> 64) + (right_low >> 64);
    return left != right ? left < right : (uint64_t)left_low <= (uint64_t)right_low;
}

static struct span span_of(const struct vx_solid *solid, int32_t y, int32_t z)
{
    struct vx_box box = solid->box;
    struct vx_point size = vx_sub(box.max, box.min);
    if (y < box.min.y || y >= box.max.y || z < box.min.z || z >= box.max.z)
        return (struct span){0};
    if (solid->form == VX_BOX)
        return (struct span){box.min.x, box.max.x};
    uint64_t dy =
        solid->form == VX_CYLINDER ? 0 : squared(2 * (int64_t)y + 1 - box.min.y - box.max.y);
    uint64_t dz = squared(2 * (int64_t)z + 1 - box.min.z - box.max.z);
    wide whole = (wide)squared(size.y) * squared(size.z);
    wide used = (wide)dy * squared(size.z) + (wide)dz * squared(size.y);
    if (used > whole)
        return (struct span){0};
    /* The root in floating point is off by far less than 1; the exact test settles it. */
    int64_t reach = (int64_t)(size.x * sqrt((double)(whole - used) / (double)whole)) + 1;
    while (!at_most(squared(reach), whole, squared(size.x), whole - used))
        reach--;
    int32_t margin = (int32_t)((size.x - reach) / 2);
    return (struct span){box.min.x + margin, box.max.x - margin};
}

static bool holds(const struct vx_solid *solid, struct vx_point cell)
{
    struct span span = span_of(solid, cell.y, cell.z);
    return cell.x >= span.min && cell.x < span.max;
}

/* Each form is convex, and the same on both sides of its middle, so one corner decides. */
static bool holds_all(const struct vx_solid *solid, struct vx_box cells)
{
    struct vx_point below = vx_sub(cells.min, solid->box.min),
                    above = vx_sub(solid->box.max, cells.max);
    return holds(solid, vx_add(solid->box.min, vx_point_min(below, above)));
}

enum vx_coverage vx_solid_coverage(const struct vx_solid *solid, struct vx_point key)
{
    struct vx_box box = solid->box, one = vx_cube(vx_point_all(-1), 2);
    struct vx_box cells = vx_box_intersection(box, vx_cells_of(vx_cube(key, 1)));
    if (solid->form == VX_BOX && !solid->hollow)
        return VX_COVERS_CLIP;
    if (solid->hollow &&
        holds_all(solid, (struct vx_box){vx_add(cells.min, one.min), vx_add(cells.max, one.max)}))
        return VX_COVERS_NOTHING;
    if (!solid->hollow && holds_all(solid, cells))
        return VX_COVERS_CLIP;
    struct vx_point size = vx_sub(box.max, box.min);
    struct vx_point middle = vx_add(box.min, (struct vx_point){size.x / 2, size.y / 2, size.z / 2});
    struct vx_point nearest =
        vx_point_max(cells.min, vx_point_min(middle, vx_add(cells.max, one.min)));
    return holds(solid, nearest) ? VX_COVERS_SOME : VX_COVERS_NOTHING;
}

/* The cells of a row from one before the chunk to one behind it, as 18 bits. */
static uint32_t bits_of(struct span span, int32_t origin)
{
    int32_t min = span.min - origin + 1, max = span.max - origin + 1;
    min = min < 0 ? 0 : min;
    max = max > VX_CHUNK_EDGE + 2 ? VX_CHUNK_EDGE + 2 : max;
    return min < max ? (UINT32_C(1) << max) - (UINT32_C(1) << min) : 0;
}

void vx_solid_mask(const struct vx_solid *solid, struct vx_point key, struct vx_mask *mask)
{
    struct vx_point origin = vx_origin_of(key);
    uint32_t rows[VX_CHUNK_EDGE + 2][VX_CHUNK_EDGE + 2];
    for (int32_t y = 0; y < VX_CHUNK_EDGE + 2; y++)
        for (int32_t z = 0; z < VX_CHUNK_EDGE + 2; z++)
            rows[y][z] = bits_of(span_of(solid, origin.y + y - 1, origin.z + z - 1), origin.x);
    for (size_t y = 1; y <= VX_CHUNK_EDGE; y++) {
        for (size_t z = 1; z <= VX_CHUNK_EDGE; z++) {
            uint32_t row = rows[y][z];
            uint32_t inner = row << 1 & row >> 1 & rows[y - 1][z] & rows[y + 1][z] &
                             rows[y][z - 1] & rows[y][z + 1];
            mask->rows[(y - 1) * VX_CHUNK_EDGE + z - 1] =
                (uint16_t)((solid->hollow ? row & ~inner : row) >> 1);
        }
    }
}
