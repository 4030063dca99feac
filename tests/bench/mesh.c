/* Prints how long the mesher takes for a chunk of several kinds of world. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "doc/apply.h"
#include "doc/grid.h"
#include "doc/mesh.h"
#include "doc/pack.h"
#include "doc/tree.h"

enum {
    ROUNDS = 15, /* The fastest counts, as other programs only ever add time. */
    SEA_LEVEL = 21,
    TREE_SPACING = 11,
};

enum block {
    STONE = 1,
    DIRT,
    GRASS,
    SAND,
    ORE,
    LOG,
    LEAVES,
    WATER,
    FIRST_SHAPE,
    SHAPES = 10,
};

static const char *const shapes[SHAPES] = {
    "slabBottom",
    "slabTop",
    "pole",
    "poleY",
    "ramp",
    "rampCornerInner",
    "rampCornerOuter",
    "stair",
    "stairCornerInner",
    "stairCornerOuter",
};

static struct vx_error error;
static struct vx_work work = {.budget_ns = VX_UNLIMITED, .error = &error};

static void check(enum vx_code code)
{
    if (code != VX_OK) {
        fprintf(stderr, "voxsync-mesh-bench: %s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static uint32_t chance_at(struct vx_point at)
{
    uint32_t bits = (uint32_t)(at.x + (at.y << 10) + (at.z << 20)) * 0x9e3779b1U;
    bits = (bits ^ bits >> 15) * 0x85ebca6bU;
    return bits ^ bits >> 13;
}

static int32_t height_at(int32_t x, int32_t z)
{
    return (int32_t)(24 + 5 * sin(x / 13.0) * cos(z / 17.0) + 2 * sin((x + 2 * z) / 7.0));
}

static vx_voxel tree_at(struct vx_point at)
{
    int32_t x = at.x % TREE_SPACING - TREE_SPACING / 2, z = at.z % TREE_SPACING - TREE_SPACING / 2;
    int32_t ground = height_at(at.x - x, at.z - z), y = at.y - ground - 5;
    if (ground <= SEA_LEVEL + 1)
        return 0;
    return vx_voxel_of(!x && !z && y <= 0 ? LOG : x * x + y * y + z * z <= 6 ? LEAVES : 0, 0);
}

static vx_voxel terrain_at(struct vx_point at)
{
    int32_t depth = height_at(at.x, at.z) - at.y;
    if (depth < 0)
        return at.y <= SEA_LEVEL ? vx_voxel_of(WATER, 0) : tree_at(at);
    if (depth > 3)
        return vx_voxel_of(chance_at(at) % 50 ? STONE : ORE, 0);
    return vx_voxel_of(depth ? DIRT : at.y > SEA_LEVEL + 1 ? GRASS : SAND, 0);
}

static vx_voxel noise_at(struct vx_point at)
{
    uint32_t chance = chance_at(at);
    return chance & 1 ? vx_voxel_of(STONE + (chance >> 1) % LOG, 0) : 0;
}

static vx_voxel shape_at(struct vx_point at)
{
    uint32_t chance = chance_at(at);
    return chance & 1 ? vx_voxel_of(FIRST_SHAPE + (chance >> 6) % SHAPES, chance >> 1 & 31) : 0;
}

static const struct world {
    const char *name;
    vx_voxel (*voxel_at)(struct vx_point at);
    struct vx_box keys;
} worlds[] = {
    /* Only the chunks through which the surface runs, as those above and below cost next to
     * nothing. */
    {"terrain", terrain_at, {{0, 1, 0}, {16, 2, 16}}},
    {"noise", noise_at, {{0, 0, 0}, {4, 4, 4}}},
    {"shapes", shape_at, {{0, 0, 0}, {3, 3, 3}}},
};

static void put_block(struct vx_buf *out, int block)
{
    vx_put_map(out, 2);
    vx_put_text(vx_key(out, "action"), "block-defined");
    vx_put_map(vx_key(out, "block"), 6);
    vx_put_int(vx_key(out, "id"), block);
    vx_put_text(vx_key(out, "name"), "block");
    vx_put_text(vx_key(out, "shapeId"), block < FIRST_SHAPE ? "cube" : shapes[block - FIRST_SHAPE]);
    vx_put_text(vx_key(out, "alphaMode"),
                block == LEAVES ? "mask" : (block == WATER ? "blend" : "opaque"));
    vx_put_bool(vx_key(out, "cullCoveredFaces"), block == WATER);
    vx_put_array(vx_key(out, "defaultTexture"), 2);
    vx_put_int(out, block);
    vx_put_int(out, 0);
}

/* With the blocks and one empty layer. */
static struct vx_doc *new_doc(void)
{
    struct vx_doc *doc = vx_doc_new();
    struct vx_buf bytes = {0};
    struct vx_arena arena = {0};
    struct vx_change change = {0};
    struct vx_value commands;
    vx_put_array(&bytes, FIRST_SHAPE + SHAPES);
    vx_put_map(&bytes, 3);
    vx_put_text(vx_key(&bytes, "action"), "added");
    vx_put_text(vx_key(&bytes, "layerId"), "ground");
    vx_put_map(vx_key(&bytes, "metadata"), 1);
    vx_put_text(vx_key(&bytes, "name"), "Ground");
    for (int block = STONE; block < FIRST_SHAPE + SHAPES; block++)
        put_block(&bytes, block);
    check(doc ? vx_buf_check(&bytes, &error) : vx_out_of_memory(&error));
    check(vx_value_parse(vx_buf_str(&bytes), &arena, &commands, &error));
    check(vx_apply(&doc, commands.items, commands.size, &change, &work));
    vx_change_free(&change);
    vx_arena_free(&arena);
    vx_buf_free(&bytes);
    return doc;
}

/* Also fills the chunks around, so that each of those that count has all its neighbours. */
static void fill(struct vx_layer *layer, const struct world *world)
{
    static struct vx_grid grid;
    struct vx_box keys = {vx_sub(world->keys.min, vx_point_all(1)),
                          vx_add(world->keys.max, vx_point_all(1))};
    VX_EACH_POINT(key, keys) {
        struct vx_chunk *chunk = NULL;
        vx_grid_open(&grid, NULL);
        for (unsigned index = 0; index < VX_CHUNK_CELLS; index++)
            grid.cells[index] =
                vx_cell_of(world->voxel_at(vx_add(vx_origin_of(key), vx_point_at(index))), 0);
        check(vx_grid_close(&grid, &work, &chunk));
        check(vx_tree_put(&layer->chunks, key, chunk, &work));
        vx_release(chunk);
    }
}

static double now_us(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static const struct way {
    const char *name;
    struct vx_mesh_options options;
    bool renews; /* Takes a new mesher for each chunk, as an editor does after an edit. */
} ways[] = {
    {"plain", {false, false}, false},
    {"greedy", {true, false}, false},
    {"greedy, occlusion", {true, true}, false},
    {"the same, new mesher", {true, true}, true},
};

/* Gives the number of triangles. */
static size_t mesh_all(const struct vx_doc *doc, struct vx_box keys, const struct way *way,
                       struct vx_mesh *mesh)
{
    struct vx_mesher *mesher = NULL;
    size_t triangles = 0;
    VX_EACH_POINT(key, keys) {
        if (!mesher || way->renews) {
            vx_mesher_free(mesher);
            mesher = vx_mesher_new(doc, way->options);
            check(mesher ? VX_OK : vx_out_of_memory(&error));
        }
        check(vx_mesh_chunk(mesher, (struct vx_mesh_place){doc->layers->handle, key}, &work, mesh));
        triangles += VX_COUNT(&mesh->indices, uint32_t) / 3;
    }
    vx_mesher_free(mesher);
    return triangles;
}

static void measure(const struct vx_doc *doc, const struct world *world, const struct way *way)
{
    struct vx_mesh mesh = {0};
    double best_us = INFINITY, chunks = vx_box_volume(world->keys);
    size_t triangles = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        double start_us = now_us();
        triangles = mesh_all(doc, world->keys, way, &mesh);
        best_us = fmin(best_us, now_us() - start_us);
    }
    printf("%-8s %-21s %10.1f %10.0f\n", world->name, way->name, best_us / chunks,
           (double)triangles / chunks);
    vx_mesh_free(&mesh);
}

int main(void)
{
    printf("%-8s %-21s %11s %10s\n", "world", "mesh", "µs a chunk", "triangles");
    for (size_t i = 0; i < sizeof worlds / sizeof *worlds; i++) {
        struct vx_doc *doc = new_doc();
        fill(doc->layers, &worlds[i]);
        for (size_t way = 0; way < sizeof ways / sizeof *ways; way++)
            measure(doc, &worlds[i], &ways[way]);
        vx_doc_release(doc);
    }
    return EXIT_SUCCESS;
}
