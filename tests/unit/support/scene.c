#include "support/scene.h"

#include "doc/cell.h"
#include "support/check.h"
#include "support/text.h"

enum {
    REACH = 20, /* From the centre: past a whole chunk on each side. */
    LAYERS = 3,
    FEW_BLOCKS = 4,
};

struct scene scene_of(uint64_t seed)
{
    static const struct vx_point centres[] = {
        {0, 0, 0},
        {-64, 256, -1024},
        {-VX_WORLD_LIMIT, -VX_WORLD_LIMIT, -VX_WORLD_LIMIT},
        {VX_WORLD_LIMIT, VX_WORLD_LIMIT, VX_WORLD_LIMIT},
        {-VX_WORLD_LIMIT, -7, VX_WORLD_LIMIT},
    };
    return (struct scene){
        .random = {seed}, .centre = centres[seed % COUNT_OF(centres)], .far_moves = seed % 2};
}

static struct vx_box around(const struct scene *scene, int32_t reach)
{
    return vx_box_intersection(vx_cube(vx_sub(scene->centre, vx_point_all(reach)), 2 * reach),
                               vx_world_box());
}

/* Half of the points crowd at the centre, so that commands meet each other's cells. */
struct vx_point scene_point(struct scene *scene)
{
    return random_point(&scene->random, around(scene, one_in(&scene->random, 2) ? 1 : REACH));
}

struct vx_box scene_box(struct scene *scene)
{
    if (one_in(&scene->random, 10))
        return around(scene, VX_CHUNK_EDGE + random_between(&scene->random, 0, 1));
    struct vx_point a = scene_point(scene), b = scene_point(scene);
    return (struct vx_box){vx_point_min(a, b), vx_add(vx_point_max(a, b), vx_point_all(1))};
}

static void print_choice(struct scene *scene, struct vx_buf *out, const char *name, int32_t min,
                         int32_t max)
{
    print(out, ",'%s':%d", name, random_between(&scene->random, min, max));
}

static void print_flag(struct scene *scene, struct vx_buf *out, const char *name, unsigned rarity)
{
    print(out, ",'%s':%s", name, one_in(&scene->random, rarity) ? "true" : "false");
}

static int32_t some_block(struct scene *scene, int32_t lowest)
{
    return random_between(&scene->random, lowest,
                          one_in(&scene->random, 8) ? VX_MAX_BLOCK_ID : FEW_BLOCKS);
}

static void position(struct scene *scene, struct vx_buf *out)
{
    struct vx_point point = scene_point(scene);
    print(out, "'position':" POINT, XYZ(point));
}

static void voxel(struct scene *scene, struct vx_buf *out)
{
    position(scene, out);
    print(out, ",'blockId':%d", some_block(scene, 1));
    print_flag(scene, out, "merge", 2);
    if (!one_in(&scene->random, 3))
        return;
    print_choice(scene, out, "rotation", -5, 5);
    print_flag(scene, out, "flipX", 2);
    print_flag(scene, out, "flipY", 2);
    print_flag(scene, out, "flipZ", 2);
}

typedef void metadata_printer(struct scene *scene, struct vx_buf *out);

static void entries(struct scene *scene, struct vx_buf *out, metadata_printer *entry)
{
    print(out, "'entries':[");
    for (unsigned left = random_below(&scene->random, 20); left > 0; left--) {
        print(out, "{");
        entry(scene, out);
        print(out, "}%s", left > 1 ? "," : "");
    }
    print(out, "]");
}

static void voxels(struct scene *scene, struct vx_buf *out)
{
    entries(scene, out, voxel);
}

static void positions(struct scene *scene, struct vx_buf *out)
{
    entries(scene, out, position);
}

static void flat_cell(struct scene *scene, struct vx_buf *out, int32_t lowest_block)
{
    struct vx_point point = scene_point(scene);
    print(out, "%d,%d,%d,%d", XYZ(point), some_block(scene, lowest_block));
    print(out, ",%d", random_between(&scene->random, 0, VX_MAX_TRANSFORM));
}

static void more_flat_cells(struct scene *scene, struct vx_buf *out, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        print(out, ",");
        flat_cell(scene, out, 0);
    }
}

static void patch(struct scene *scene, struct vx_buf *out)
{
    print(out, "'cells':[");
    flat_cell(scene, out, 1);
    more_flat_cells(scene, out, random_below(&scene->random, 30));
    print(out, "],'partners':[0,%d,0]", some_block(scene, 1));
}

static void fill(struct scene *scene, struct vx_buf *out)
{
    struct vx_box box = scene_box(scene);
    print(out, BOX ",'blockId':%d", CORNERS(box), some_block(scene, 0));
    print_choice(scene, out, "transform", 0, 1);
    if (one_in(&scene->random, 2)) {
        print(out, ",'only':[%d", some_block(scene, 0));
        print(out, ",%d]", some_block(scene, 0));
    }
}

static void name(struct scene *scene, struct vx_buf *out)
{
    print(out, "'name':'%s'", one_in(&scene->random, 4) ? "Rock (1)" : "Rock");
}

static void rank(struct scene *scene, struct vx_buf *out)
{
    static const char *const ranks[] = {"1", "V", "V1", "a"};
    print(out, "'rank':'%s'", ranks[random_below(&scene->random, COUNT_OF(ranks))]);
}

static void new_layer(struct scene *scene, struct vx_buf *out)
{
    name(scene, out);
    print(out, ",");
    rank(scene, out);
}

static void options(struct scene *scene, struct vx_buf *out)
{
    print(out, "'options':{");
    name(scene, out);
    print(out, ",'visible':%s}", one_in(&scene->random, 4) ? "false" : "true");
}

static void move(struct scene *scene, struct vx_buf *out)
{
    bool far = scene->far_moves && one_in(&scene->random, 2);
    struct vx_point point =
        random_point(&scene->random, far ? vx_world_box() : vx_cube(vx_point_all(-9), 19));
    print(out, "'%s':" POINT, one_in(&scene->random, 2) ? "delta" : "position", XYZ(point));
}

static const struct action {
    const char *name; /* NULL for the shorthand. */
    metadata_printer *metadata;
    unsigned weight;
} actions[] = {
    {"added", new_layer, 10},       {"removed", NULL, 1},          {"updated", options, 3},
    {"layer-moved", rank, 3},       {"position-updated", move, 5}, {"voxel-set", voxel, 12},
    {"voxel-removed", position, 6}, {"voxels-set", voxels, 6},     {"voxels-removed", positions, 5},
    {"voxels-patched", patch, 5},   {"box-filled", fill, 10},      {NULL, NULL, 10},
};

static const struct action *some_action(struct scene *scene)
{
    unsigned total = 0;
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        total += actions[i].weight;
    const struct action *action = actions;
    for (unsigned drawn = random_below(&scene->random, total); drawn >= action->weight; action++)
        drawn -= action->weight;
    return action;
}

void scene_command(struct scene *scene, struct vx_buf *out)
{
    const struct action *action = some_action(scene);
    int layer = 'a' + random_between(&scene->random, 0, LAYERS - 1);
    if (!action->name) {
        print(out, "['%c'", layer);
        more_flat_cells(scene, out, one_in(&scene->random, 2) ? 1 : 12);
        print(out, "]");
        return;
    }
    print(out, "{'action':'%s','layerId':'%c','metadata':{", action->name, layer);
    if (action->metadata)
        action->metadata(scene, out);
    print(out, "}}");
}

void scene_commands(struct scene *scene, unsigned count, struct vx_buf *out)
{
    for (unsigned i = 0; i < count; i++) {
        print(out, "%s", i ? "," : "");
        scene_command(scene, out);
    }
}
