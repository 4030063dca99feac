#include "support/scene.h"

#include "doc/cell.h"
#include "support/check.h"
#include "support/chunks.h"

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

static void turn(struct scene *scene, struct vx_buf *out)
{
    print(out, "'rotation':%d", random_between(&scene->random, -5, 5));
    print_flag(scene, out, "flipX", 2);
    print_flag(scene, out, "flipY", 2);
    print_flag(scene, out, "flipZ", 2);
}

static void voxel(struct scene *scene, struct vx_buf *out)
{
    position(scene, out);
    print(out, ",'blockId':%d", some_block(scene, 1));
    print_flag(scene, out, "merge", 2);
    if (!one_in(&scene->random, 3))
        return;
    print(out, ",");
    turn(scene, out);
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
    static const char *const shapes[] = {"box", "box", "ellipsoid", "cylinder"};
    struct vx_box box = scene_box(scene);
    print(out, BOX ",'blockId':%d", CORNERS(box), some_block(scene, 0));
    print_choice(scene, out, "transform", 0, 1);
    print(out, ",'shape':'%s'", shapes[random_below(&scene->random, COUNT_OF(shapes))]);
    print_flag(scene, out, "hollow", 3);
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

/* Some lie on the grid of chunks, where whole chunks can be handed on. */
static struct vx_point some_offset(struct scene *scene)
{
    if (scene->far_moves && one_in(&scene->random, 3))
        return random_point(&scene->random, vx_world_box());
    if (one_in(&scene->random, 3))
        return vx_origin_of(random_point(&scene->random, vx_cube(vx_point_all(-1), 3)));
    return random_point(&scene->random, vx_cube(vx_point_all(-9), 19));
}

static void move(struct scene *scene, struct vx_buf *out)
{
    struct vx_point point = some_offset(scene);
    print(out, "'%s':" POINT, one_in(&scene->random, 2) ? "delta" : "position", XYZ(point));
}

static void rebase(struct scene *scene, struct vx_buf *out)
{
    struct vx_point point = some_offset(scene);
    print(out, "'position':" POINT, XYZ(point));
}

static int some_layer(struct scene *scene)
{
    return 'a' + random_between(&scene->random, 0, LAYERS - 1);
}

static void copy_of_layer(struct scene *scene, struct vx_buf *out)
{
    print(out, "'cloneId':'%c',", some_layer(scene));
    rank(scene, out);
    if (one_in(&scene->random, 2)) {
        print(out, ",");
        options(scene, out);
    }
}

static void target(struct scene *scene, struct vx_buf *out)
{
    print(out, "'targetLayerId':'%c'", some_layer(scene));
}

static void maybe_transform(struct scene *scene, struct vx_buf *out)
{
    if (!one_in(&scene->random, 3))
        print_choice(scene, out, "transform", 0, VX_MAX_TRANSFORM);
}

static void copy_of_box(struct scene *scene, struct vx_buf *out)
{
    struct vx_box box = scene_box(scene);
    struct vx_point to = scene_point(scene);
    print(out, BOX ",'to':" POINT, CORNERS(box), XYZ(to));
    print_flag(scene, out, "move", 2);
    maybe_transform(scene, out);
    if (one_in(&scene->random, 2)) {
        print(out, ",");
        target(scene, out);
    }
}

static struct vx_chunk *some_chunk(struct scene *scene)
{
    static const vx_cell palette[] = {VX_AIR, (vx_cell)0x100 << 32, (vx_cell)0x205 << 32 | 0x310};
    uint16_t entries[VX_CHUNK_CELLS] = {0};
    unsigned indices[VX_ATTACHMENT + 1];
    size_t count = 0, stride = one_in(&scene->random, 4) ? 1 : 200;
    for (unsigned i = 0; i < VX_CHUNK_CELLS; i += 1 + random_below(&scene->random, stride)) {
        entries[i] = (uint16_t)random_between(&scene->random, 1, 2);
        if (one_in(&scene->random, 3))
            indices[count++] = i;
    }
    if (one_in(&scene->random, 2))
        indices[count++] = VX_ATTACHMENT;
    struct vx_chunk *chunk = vx_chunk_new(palette, COUNT_OF(palette), entries);
    if (count && !(scene->omits & SCENE_DATA))
        give_bytes(chunk, indices, count, (char)random_between(&scene->random, 'A', 'Z'));
    return chunk;
}

static void chunks(struct scene *scene, struct vx_buf *out)
{
    print(out, "'chunks':[");
    for (int32_t left = random_between(&scene->random, 1, 2); left > 0; left--) {
        struct vx_point key = vx_key_of(scene_point(scene));
        print_chunk(out, key, one_in(&scene->random, 4) ? NULL : some_chunk(scene));
        print(out, "%s", left > 1 ? "," : "]");
    }
}

static void template_id(struct scene *scene, struct vx_buf *out)
{
    print(out, "'templateId':'t%u'", random_below(&scene->random, 2));
}

static void capture(struct scene *scene, struct vx_buf *out)
{
    struct vx_box box = scene_box(scene);
    struct vx_point pivot = scene_point(scene);
    template_id(scene, out);
    print(out, ",'name':'Captured'");
    if (!one_in(&scene->random, 4))
        print(out, "," BOX, CORNERS(box));
    if (one_in(&scene->random, 2))
        print(out, ",'pivot':" POINT, XYZ(pivot));
}

static void placement(struct scene *scene, struct vx_buf *out)
{
    template_id(scene, out);
    print(out, ",");
    position(scene, out);
    print_flag(scene, out, "overwrite", 2);
    maybe_transform(scene, out);
}

static void template_fields(struct scene *scene, struct vx_buf *out)
{
    struct vx_point pivot = random_point(&scene->random, vx_cube(vx_point_all(-2), 5));
    name(scene, out);
    print(out, ",'pivot':" POINT, XYZ(pivot));
}

/* One chunk, with a run of air and then one of each palette entry. */
static void template_form(struct scene *scene, struct vx_buf *out)
{
    int32_t size = 2 << random_below(&scene->random, 3), volume = size * size * size;
    int32_t air = random_between(&scene->random, 1, volume - 2);
    struct vx_point at = random_point(&scene->random, vx_cube(vx_point_all(-2), 4));
    print(out, "'template':{'id':'t%u',", random_below(&scene->random, 2));
    template_fields(scene, out);
    print(out, ",'chunkSize':%d,'palette':[{'block':%d,'transform':12},{'block':3,'transform':1}]",
          size, some_block(scene, 1));
    print(out, ",'chunks':[{'at':[%d,%d,%d],'runs':[%d,0,1,2,%d,1]}]}", XYZ(at), air,
          volume - air - 1);
}

static void template_patch(struct scene *scene, struct vx_buf *out)
{
    template_id(scene, out);
    print(out, ",'patch':{");
    template_fields(scene, out);
    print(out, "}");
}

static void shorthand(struct scene *scene, struct vx_buf *out)
{
    print(out, "['%c'", some_layer(scene));
    more_flat_cells(scene, out, one_in(&scene->random, 2) ? 1 : 12);
    print(out, "]");
}

static const struct action {
    const char *name; /* NULL if `metadata` prints the whole command. */
    metadata_printer *metadata;
    unsigned weight, topic;
    bool at_top;
} actions[] = {
    {"added", new_layer, .weight = 12},
    {"cloned", copy_of_layer, .weight = 8},
    {"removed", NULL, .weight = 1},
    {"updated", options, .weight = 3},
    {"layer-moved", rank, .weight = 3},
    {"position-updated", move, .weight = 5},
    {"position-rebased", rebase, .weight = 5},
    {"layer-transformed", turn, .weight = 5},
    {"merged", target, .weight = 4},
    {"voxel-set", voxel, .weight = 10},
    {"voxel-removed", position, .weight = 4},
    {"voxels-set", voxels, .weight = 5},
    {"voxels-removed", positions, .weight = 4},
    {"voxels-patched", patch, .weight = 4},
    {"box-filled", fill, .weight = 10},
    {"box-copied", copy_of_box, .weight = 7},
    {"chunks-replaced", chunks, .weight = 5},
    {NULL, shorthand, .weight = 8},
    {"template-captured", capture, .weight = 4, SCENE_TEMPLATES},
    {"template-placed", placement, .weight = 6, SCENE_TEMPLATES},
    {"template-defined", template_form, 2, SCENE_TEMPLATES, true},
    {"template-updated", template_patch, 2, SCENE_TEMPLATES, true},
    {"template-removed", template_id, 1, SCENE_TEMPLATES, true},
    {NULL, scene_entry_command, .weight = 35, SCENE_ENTRIES},
};

static const struct action *some_action(struct scene *scene)
{
    unsigned total = 0;
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        total += actions[i].weight;
    const struct action *action = actions;
    for (unsigned drawn = random_below(&scene->random, total); drawn >= action->weight; action++)
        drawn -= action->weight;
    return action->topic & scene->omits ? some_action(scene) : action;
}

void scene_command(struct scene *scene, struct vx_buf *out)
{
    const struct action *action = some_action(scene);
    if (action->name)
        print(out, "{'action':'%s',", action->name);
    if (action->name && !action->at_top)
        print(out, "'layerId':'%c','metadata':{", some_layer(scene));
    if (action->metadata)
        action->metadata(scene, out);
    if (action->name)
        print(out, "%s", action->at_top ? "}" : "}}");
}

void scene_commands(struct scene *scene, unsigned count, struct vx_buf *out)
{
    for (unsigned i = 0; i < count; i++) {
        print(out, "%s", i ? "," : "");
        scene_command(scene, out);
    }
}

void scene_play(struct scene *scene, struct document *document, unsigned count)
{
    struct vx_buf command = {0};
    while (count--) {
        command.size = 0;
        scene_command(scene, &command);
        try_submit(document, "%s", command.bytes);
    }
    vx_buf_free(&command);
}
