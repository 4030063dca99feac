/* Version 1 of the generator `classic`: seas, plains, forests and mountains. */
#include "doc/landscape.h"

#include <stdlib.h>

enum {
    ONE = 1 << 10, /* Of noise, and a cell of height. */
    SEA_LEVEL = 32,
    ROCK_LEVEL = 66,
    HIGHEST = 86,

    /* The land is worked out every STEP cells, also around the chunk for the trees there. */
    STEP = 4,
    POINTS = VX_CHUNK_EDGE / STEP + 3,

    MAX_CROWN_RADIUS = 3,
    MAX_TREE_HEIGHT = 7,
    VEIN_SPACING = 8,
};

/* Each use of chance has its own. */
enum salt {
    COASTS,
    RANGES,
    RIDGES,
    HILLS,
    KNOLLS,
    BUMPS,
    FORESTS,
    PEBBLES,
    SOIL,
    TREES,
    LEAVES,
    VEINS,
};

static uint32_t chance(uint32_t seed, enum salt salt, int32_t x, int32_t y, int32_t z)
{
    uint64_t bits = ((uint64_t)seed << 8 | salt) * UINT64_C(0x9e3779b97f4a7c15) +
                    (uint64_t)x * UINT64_C(0xd1b54a32d192ed03) +
                    (uint64_t)y * UINT64_C(0xabc98388fb8fac03) +
                    (uint64_t)z * UINT64_C(0x8cb92ba72f3d8dd7);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    return (uint32_t)((bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb) >> 32);
}

static int32_t blend(int32_t from, int32_t to, int32_t share)
{
    return from + (to - from) * share / ONE;
}

/* From 0 at `low` to ONE at `high`, and level at both ends. */
static int32_t ease(int32_t value, int32_t low, int32_t high)
{
    int32_t t = value < low ? 0 : value > high ? ONE : (value - low) * ONE / (high - low);
    return t * t / ONE * (3 * ONE - 2 * t) / ONE;
}

/* Gradient noise with waves of about 2^shift cells, mostly within half of ONE. */
static int32_t noise(uint32_t seed, enum salt salt, int32_t x, int32_t z, int shift)
{
    /* Noise is 0 on its grid, so no two grids may line up. */
    uint32_t offset = chance(seed, salt, 0, 1, 0);
    x += (int32_t)(offset & 0xffff);
    z += (int32_t)(offset >> 16);
    int32_t mask = (1 << shift) - 1, u = (x & mask) * ONE >> shift, v = (z & mask) * ONE >> shift;
    int32_t corners[4];
    for (int32_t i = 0; i < 4; i++) {
        uint32_t slope = chance(seed, salt, (x >> shift) + i % 2, 0, (z >> shift) + i / 2);
        corners[i] = (((int32_t)(slope & 255) - 128) * (u - i % 2 * ONE) +
                      ((int32_t)(slope >> 24) - 128) * (v - i / 2 * ONE)) /
                     96;
    }
    int32_t across = ease(u, 0, ONE);
    return blend(blend(corners[0], corners[1], across), blend(corners[2], corners[3], across),
                 ease(v, 0, ONE));
}

/* In ONE-ths of a cell. */
static int32_t height_at(uint32_t seed, int32_t x, int32_t z)
{
    /* There is a meadow around the origin, where people begin. */
    int32_t wild = ease(abs(x) + abs(z) + (abs(x) > abs(z) ? abs(x) : abs(z)), 0, 160);
    int32_t hills = noise(seed, HILLS, x, z, 6) * wild / ONE;
    int32_t knolls = noise(seed, KNOLLS, x, z, 5) * wild / ONE;
    int32_t land = blend(170, noise(seed, COASTS, x, z, 8) + 130, wild) + hills / 3;
    int32_t inland = ease(land, -40, 260);
    int32_t ridge = ONE - abs(2 * noise(seed, RIDGES, x, z, 7) + knolls / 2);
    int32_t alpine = ease(noise(seed, RANGES, x, z, 8), 20, 380) * inland / ONE * wild / ONE;
    int32_t height = SEA_LEVEL * ONE + land * (land < 0 ? 26 : 16) +
                     inland * (hills * 10 + knolls * 6 + 2 * ONE) / ONE +
                     (ridge > 0 ? alpine * (ridge * ridge / ONE) * 34 / ONE : 0) +
                     noise(seed, BUMPS, x, z, 4) * (2 * ONE + 5 * alpine) / ONE;
    return height < 8 * ONE ? 8 * ONE : height > HIGHEST * ONE ? HIGHEST * ONE : height;
}

struct plot {
    uint32_t seed;
    struct vx_point origin;
    int32_t heights[POINTS][POINTS]; /* By Z and X, from STEP before the origin. */
    uint16_t *cells;
};

struct ground {
    int32_t top; /* The Y of its highest cell. */
    int32_t soil_depth;
    enum vx_material cover, soil;
};

/* `x` and `z` count from the plot's origin. */
static struct ground ground_at(const struct plot *plot, int32_t x, int32_t z)
{
    const int32_t *near = &plot->heights[(z + STEP) / STEP][(x + STEP) / STEP];
    const int32_t *far = &plot->heights[(z + STEP) / STEP + 1][(x + STEP) / STEP];
    int32_t u = (x + STEP) % STEP * ONE / STEP, v = (z + STEP) % STEP * ONE / STEP;
    int32_t front = blend(near[0], near[1], u), back = blend(far[0], far[1], u);
    int32_t height = blend(front, back, v), top = height / ONE - 1;
    int32_t slope = (abs(back - front) + abs(blend(near[1] - near[0], far[1] - far[0], v))) / STEP;
    x += plot->origin.x;
    z += plot->origin.z;
    uint32_t grain = chance(plot->seed, SOIL, x, 0, z);
    int32_t depth = 3 + (int32_t)(grain & 1);
    bool is_rock = height + slope * 10 + (int32_t)(grain >> 20) > (ROCK_LEVEL + 8) * ONE;
    if (top > SEA_LEVEL && !is_rock)
        return (struct ground){top, depth, VX_GRASS, VX_DIRT};
    int32_t pebbles = noise(plot->seed, PEBBLES, x, z, 4) + (int32_t)(grain >> 26);
    if (pebbles > (top < SEA_LEVEL - 2 ? 200 : 380))
        return (struct ground){top, 2, VX_GRAVEL, VX_GRAVEL};
    enum vx_material cover = is_rock ? VX_STONE : VX_SAND;
    return (struct ground){top, depth, cover, cover};
}

static void paint_column(const struct plot *plot, int32_t x, int32_t z)
{
    struct ground ground = ground_at(plot, x, z);
    for (int32_t level = 0; level < VX_CHUNK_EDGE; level++) {
        int32_t y = plot->origin.y + level;
        plot->cells[vx_index_of((struct vx_point){x, level, z})] =
            (uint16_t)(y > ground.top    ? (y < SEA_LEVEL ? VX_WATER : VX_NOTHING)
                       : y == ground.top ? ground.cover
                       : y > ground.top - ground.soil_depth ? ground.soil
                       : y == 0                             ? VX_BEDROCK
                                                            : VX_STONE);
    }
}

/* Each cube of VEIN_SPACING may have one, which wanders within the chunk. */
static void paint_vein(const struct plot *plot, struct vx_point cube)
{
    static const struct {
        enum vx_material material;
        int32_t below;
        unsigned percent, length;
    } kinds[] = {{VX_COAL_ORE, HIGHEST, 40, 14},
                 {VX_IRON_ORE, 40, 28, 9},
                 {VX_GOLD_ORE, 16, 18, 7},
                 {VX_GRAVEL, HIGHEST, 8, 15}};
    struct vx_point at = {cube.x * VEIN_SPACING, cube.y * VEIN_SPACING, cube.z * VEIN_SPACING};
    struct vx_point world = vx_add(plot->origin, at);
    uint32_t dice = chance(plot->seed, VEINS, world.x, world.y, world.z);
    uint32_t turns = chance(plot->seed, VEINS, world.x + 1, world.y, world.z);
    size_t kind = 0;
    for (unsigned roll = (dice >> 9) % 100; roll >= kinds[kind].percent;) {
        roll -= kinds[kind].percent;
        if (++kind == sizeof kinds / sizeof *kinds)
            return;
    }
    at = vx_add(at, (struct vx_point){(int32_t)(dice & 7), (int32_t)(dice >> 3 & 7),
                                      (int32_t)(dice >> 6 & 7)});
    for (unsigned left = world.y < kinds[kind].below ? kinds[kind].length : 0; left > 0; left--) {
        uint16_t *cell = &plot->cells[vx_index_of(at)];
        if (*cell == VX_STONE && vx_boxes_meet(vx_whole_chunk(), vx_cube(at, 1)))
            *cell = (uint16_t)kinds[kind].material;
        int32_t *axes[] = {&at.x, &at.y, &at.z};
        *axes[turns % 3] += turns / 3 % 2 ? 1 : -1;
        turns = turns * 0x2c9277b5U + 0xac564b05U;
        turns ^= turns >> 16;
    }
}

/* A log replaces leaves and leaves replace only air, so the order of the trees does not matter. */
static void paint_tree(const struct plot *plot, struct vx_point foot, int32_t logs, int32_t radius)
{
    struct vx_box tree = {vx_add(foot, (struct vx_point){-radius, 0, -radius}),
                          vx_add(foot, (struct vx_point){radius + 1, logs + 2, radius + 1})};
    struct vx_box inside = vx_box_intersection(tree, vx_whole_chunk());
    VX_EACH_POINT(at, inside) {
        struct vx_point from = vx_sub(at, foot), world = vx_add(plot->origin, at);
        uint16_t *cell = &plot->cells[vx_index_of(at)];
        int32_t spread = from.x * from.x + from.z * from.z, above = from.y - logs + 1;
        int32_t room = radius * radius + 1 - above * above * (radius - 1) - (above > 1);
        if (spread == 0 && above <= 0)
            *cell = VX_LOG;
        else if (*cell == VX_NOTHING && above >= -1 && from.y >= 2 &&
                 spread <=
                     room + (int32_t)(chance(plot->seed, LEAVES, world.x, world.y, world.z) % 3))
            *cell = VX_LEAVES;
    }
}

/* Each square of STEP may have one. `x` and `z` are its corner in the plot. */
static void plant(const struct plot *plot, int32_t x, int32_t z)
{
    int32_t world_x = plot->origin.x + x, world_z = plot->origin.z + z;
    uint32_t dice = chance(plot->seed, TREES, world_x, 0, world_z);
    int32_t forest = ease(noise(plot->seed, FORESTS, world_x, world_z, 7), -20, 300);
    if ((int32_t)(dice >> 22) >= 14 + forest * 3 / 8)
        return;
    x += (int32_t)(dice % 3);
    z += (int32_t)(dice / 3 % 3);
    struct ground ground = ground_at(plot, x, z);
    int32_t logs = 3 + (int32_t)(dice / 9 % 3);
    if (ground.cover == VX_GRASS && ground.top < ROCK_LEVEL - 8)
        paint_tree(plot, (struct vx_point){x, ground.top + 1 - plot->origin.y, z}, logs,
                   logs == 5 && dice / 27 % 2 ? MAX_CROWN_RADIUS : 2);
}

bool vx_paint_classic(uint32_t seed, struct vx_point key, uint16_t cells[VX_CHUNK_CELLS])
{
    struct plot plot = {seed, .origin = vx_origin_of(key)};
    int32_t top = SEA_LEVEL;
    for (int32_t z = 0; z < POINTS; z++) {
        for (int32_t x = 0; x < POINTS; x++) {
            plot.heights[z][x] =
                height_at(seed, plot.origin.x + (x - 1) * STEP, plot.origin.z + (z - 1) * STEP);
            int32_t crown = plot.heights[z][x] / ONE + MAX_TREE_HEIGHT;
            top = crown > top ? crown : top;
        }
    }
    if (plot.origin.y >= top)
        return false;
    plot.cells = cells;
    for (int32_t z = 0; z < VX_CHUNK_EDGE; z++)
        for (int32_t x = 0; x < VX_CHUNK_EDGE; x++)
            paint_column(&plot, x, z);
    VX_EACH_POINT(cube, vx_cube(vx_point_all(0), VX_CHUNK_EDGE / VEIN_SPACING))
        paint_vein(&plot, cube);
    for (int32_t z = -STEP; plot.origin.y >= SEA_LEVEL && z < VX_CHUNK_EDGE + STEP; z += STEP)
        for (int32_t x = -STEP; x < VX_CHUNK_EDGE + STEP; x += STEP)
            plant(&plot, x, z);
    return true;
}
