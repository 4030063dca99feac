/* Greedy, plain and naive meshes of seeded worlds, compared by the rays that they stop. */
#include <math.h>

#include "support/mesh_naive.h"
#include "support/random.h"

enum {
    SEEDS = 6,
    LOW = -2, /* The world reaches past one chunk on each side. */
    EDGE = 20,
};

/* Sums of hashes, so that the order of hits does not matter. */
struct tally {
    uint64_t sides[EDGE * EDGE * EDGE][6];
    uint64_t looks; /* Of the texel and the occlusion at each hit. */
};

static uint64_t mix(uint64_t hash, long more)
{
    return random_next(&(struct random){hash ^ (uint64_t)more});
}

static struct vx_box world_box(void)
{
    return vx_cube(vx_point_all(LOW), EDGE);
}

static unsigned place_of(struct vx_point cell)
{
    struct vx_point at = vx_sub(cell, vx_point_all(LOW));
    return (unsigned)((at.y * EDGE + at.z) * EDGE + at.x);
}

static void count_hit(void *context, struct hit hit)
{
    struct tally *tally = context;
    long fields = (long)(hit.block << 8 | hit.ray) << 16 | hit.layer << 8 | hit.depth;
    tally->sides[place_of(hit.cell)][hit.side] += mix(0, fields);
}

/* A triangle, seen along an axis. */
struct projection {
    const struct triangle *triangle;
    unsigned side, axes[3];
    double area;
};

/* False if the line through these two coordinates misses the triangle. */
static bool weigh_corners(const struct projection *seen, double a, double b, double weights[3])
{
    for (unsigned i = 0; i < 3; i++) {
        const float *from = seen->triangle->corners[(i + 1) % 3].position;
        const float *to = seen->triangle->corners[(i + 2) % 3].position;
        weights[i] = ((from[seen->axes[1]] - a) * (to[seen->axes[2]] - b) -
                      (from[seen->axes[2]] - b) * (to[seen->axes[1]] - a)) /
                     (2 * seen->area);
        if (weights[i] < 0)
            return false;
    }
    return true;
}

static void send_ray(struct tally *tally, const struct projection *seen, int32_t a, int32_t b,
                     unsigned ray)
{
    /* A little aside, so that no ray meets the diagonal of a quad. */
    double weights[3], depth = 0, u = 0, v = 0, occlusion = 0;
    if (!weigh_corners(seen, a + (ray_mark(ray, 0) + 1e-4) / RAY_UNITS,
                       b + (ray_mark(ray, 1) + M_PI * 1e-4) / RAY_UNITS, weights))
        return;
    const struct vx_vertex *corners = seen->triangle->corners;
    for (unsigned i = 0; i < 3; i++) {
        depth += weights[i] * corners[i].position[seen->axes[0]] * RAY_UNITS;
        u += weights[i] * corners[i].uv[0] * RAY_UNITS;
        v += weights[i] * corners[i].uv[1] * RAY_UNITS;
        occlusion += weights[i] * corners[i].occlusion;
    }
    int32_t cell[3];
    cell[seen->axes[0]] = (int32_t)floor((depth + (seen->side & 1 ? 1 : -1)) / RAY_UNITS);
    cell[seen->axes[1]] = a;
    cell[seen->axes[2]] = b;
    struct hit hit = {seen->triangle->layer,
                      block_in(seen->triangle),
                      {cell[0], cell[1], cell[2]},
                      seen->side,
                      ray,
                      (int)lround(depth) - cell[seen->axes[0]] * RAY_UNITS};
    assert_true(vx_box_contains(world_box(), vx_cube(hit.cell, 1)));
    count_hit(tally, hit);
    long texel = (lroundf(corners[0].tile[0]) * RAY_UNITS + lround(u) % RAY_UNITS) * RAY_UNITS +
                 lround(v) % RAY_UNITS;
    tally->looks += mix(mix(place_of(hit.cell) * RAYS + ray, texel << 32), lround(occlusion));
}

static void send_rays(struct tally *tally, const struct projection *seen)
{
    int32_t min[3] = {0}, max[3] = {0};
    const struct vx_vertex *corners = seen->triangle->corners;
    for (unsigned i = 1; i < 3; i++) {
        unsigned axis = seen->axes[i];
        float a = corners[0].position[axis], b = corners[1].position[axis];
        min[i] = (int32_t)floorf(fminf(fminf(a, b), corners[2].position[axis]));
        max[i] = (int32_t)ceilf(fmaxf(fmaxf(a, b), corners[2].position[axis]));
    }
    for (int32_t a = min[1]; a < max[1]; a++)
        for (int32_t b = min[2]; b < max[2]; b++)
            for (unsigned ray = 0; ray < RAYS; ray++)
                send_ray(tally, seen, a, b, ray);
}

/* Gives the number of triangles. */
static ptrdiff_t tally_mesh(struct document *world, struct vx_mesh_options options,
                            struct tally *tally)
{
    struct picture picture = picture_of(world, options);
    memset(tally, 0, sizeof *tally);
    for (const struct triangle *triangle = picture.triangles; triangle < picture.end; triangle++) {
        double area[3];
        area_vector(triangle, area);
        for (unsigned axis = 0; axis < 3; axis++) {
            struct projection seen = {triangle,
                                      2 * axis + (area[axis] < 0),
                                      {axis, (axis + 1) % 3, (axis + 2) % 3},
                                      area[axis]};
            if (area[axis] != 0)
                send_rays(tally, &seen);
        }
    }
    ptrdiff_t count = picture.end - picture.triangles;
    picture_free(&picture);
    return count;
}

static unsigned some_block(struct random *random)
{
    unsigned block = random_below(random, SHALLOWS + 3);
    return block == 0 ? UNDEFINED : block > SHALLOWS ? STONE : block;
}

/* Half of the voxels crowd at a corner of the chunk, where they touch and merge. */
static void add_voxels(struct document *world, char layer, struct random *random)
{
    for (unsigned i = 0; i < 400; i++) {
        struct vx_point at =
            random_point(random, i % 2 ? world_box() : vx_cube(world_box().min, 5));
        unsigned block = some_block(random);
        put(world, layer, at, block, random_below(random, VX_MAX_TRANSFORM + 1));
    }
}

static void add_boxes(struct document *world, char layer, struct random *random)
{
    for (unsigned i = 0; i < 4; i++) {
        struct vx_point a = random_point(random, world_box());
        struct vx_point b = random_point(random, world_box());
        struct vx_box box = {vx_point_min(a, b), vx_add(vx_point_max(a, b), vx_point_all(1))};
        unsigned block = some_block(random);
        submit(world, COMMAND("box-filled", "%c", BOX ",'blockId':%u,'transform':%u"), layer,
               CORNERS(box), block, random_below(random, VX_MAX_TRANSFORM + 1));
    }
}

static struct document world_of(uint64_t seed)
{
    struct random random = {seed};
    struct document world = world_new();
    for (const char *layer = "abc"; *layer; layer++) {
        if (one_in(&random, 2))
            move(&world, *layer, random_point(&random, vx_cube(vx_point_all(-20), 41)));
        if (one_in(&random, 3))
            set_options(&world, *layer, "'compositing':'replace'");
        add_boxes(&world, *layer, &random);
        add_voxels(&world, *layer, &random);
    }
    if (seed % 3 == 0) {
        fill(&world, 'a', world_box(), STONE);
        set_options(&world, 'b', "'visible':false");
    }
    return world;
}

static void assert_same_faces(const struct tally *actual, const struct tally *naive)
{
    struct vx_box box = world_box();
    VX_EACH_POINT(at, box)
        for (unsigned side = 0; side < 6; side++)
            require(actual->sides[place_of(at)][side] == naive->sides[place_of(at)][side],
                    "side %u of %d, %d, %d differs", side, XYZ(at));
}

static void compare_meshes(uint64_t seed)
{
    static struct tally naive, plain, greedy;
    struct document world = world_of(seed);
    memset(&naive, 0, sizeof naive);
    naive_mesh(&world, world_box(), count_hit, &naive);
    bool occlusion = seed % 2;
    ptrdiff_t many = tally_mesh(&world, (struct vx_mesh_options){false, occlusion}, &plain);
    ptrdiff_t few = tally_mesh(&world, (struct vx_mesh_options){true, occlusion}, &greedy);
    assert_same_faces(&plain, &naive);
    assert_same_faces(&greedy, &naive);
    assert_int_equal(greedy.looks, plain.looks);
    assert_true(few < many);
    document_free(&world);
}

TEST(greedy_and_naive_meshes_cover_the_same_faces_with_the_same_texels_and_shade)
{
    each_seed(SEEDS, compare_meshes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            greedy_and_naive_meshes_cover_the_same_faces_with_the_same_texels_and_shade),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
