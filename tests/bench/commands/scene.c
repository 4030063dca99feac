#include "scene.h"

#include <math.h>

#include "doc/grid.h"
#include "doc/summary.h"
#include "must.h"
#include "submits.h"

enum {
    GRASS = STONE + 1,
    DIRT,
    FIRST_ORE,
    ORES = 4,
    CELLS_PER_ORE = 32,
    DIRT_DEPTH = 3,
    MAX_HEIGHT = 96,
};

struct content {
    const char *name;
    double density;
    unsigned kinds;
    void (*paint)(const struct content *content, struct vx_box box, struct vx_point key,
                  struct vx_grid *grid);
};

static uint32_t random_below(uint32_t limit)
{
    static uint64_t state;
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((state >> 32) * limit >> 32);
}

static vx_cell cell_of(uint32_t block)
{
    return vx_cell_of(vx_voxel_of(block, 0), 0);
}

static int32_t surface_at(struct vx_box box, struct vx_point at)
{
    double hills = sin(at.x * 0.043 + 2 * sin(at.z * 0.017)) + sin(at.z * 0.071 + at.x * 0.013);
    return box.min.y + (int32_t)((box.max.y - box.min.y) * (0.75 + 0.12 * hills));
}

/* Hills of grass over dirt, and below them stone with ores strewn in. */
static void paint_terrain(const struct content *content, struct vx_box box, struct vx_point key,
                          struct vx_grid *grid)
{
    struct vx_box clip = vx_clip_to_chunk(box, key), floor = clip;
    floor.max.y = floor.min.y + 1;
    VX_EACH_POINT(foot, floor) {
        int32_t top = surface_at(box, vx_add(vx_origin_of(key), foot)) - vx_origin_of(key).y;
        for (struct vx_point at = foot; at.y < clip.max.y && at.y <= top; at.y++) {
            uint32_t ore = random_below(content->kinds * CELLS_PER_ORE);
            uint32_t rock = ore < content->kinds ? FIRST_ORE + ore : STONE;
            grid->cells[vx_index_of(at)] =
                cell_of(at.y == top ? GRASS : (at.y >= top - DIRT_DEPTH ? DIRT : rock));
        }
    }
}

/* One voxel, of a random kind and at a random place, in each run of 1 / density cells. */
static void paint_scatter(const struct content *content, struct vx_box box, struct vx_point key,
                          struct vx_grid *grid)
{
    struct vx_box clip = vx_clip_to_chunk(box, key);
    bool is_whole = vx_box_equal(clip, vx_whole_chunk());
    unsigned run = (unsigned)(1 / content->density);
    for (unsigned start = 0; start < VX_CHUNK_CELLS; start += run) {
        unsigned index = start + random_below(run);
        if (is_whole || vx_boxes_meet(clip, vx_cube(vx_point_at(index), 1)))
            grid->cells[index] = cell_of(STONE + random_below(content->kinds));
    }
}

static const struct content contents[] = {
    {"terrain", 0.75, ORES, paint_terrain},
    {"sparse", 1.0 / 8, 3, paint_scatter},
    {"dust", 1.0 / 128, 3, paint_scatter},
    {"noise", 1, 256, paint_scatter},
};

static const struct content *content_called(const char *name)
{
    size_t i = 0;
    while (strcmp(contents[i].name, name) != 0)
        require(++i < sizeof contents / sizeof *contents, "there is no such content");
    return &contents[i];
}

static struct vx_box box_holding(double cells)
{
    double height = fmin(round(cbrt(cells)), MAX_HEIGHT);
    int32_t side = (int32_t)round(sqrt(cells / height));
    struct vx_point min = {-21, -3, -10};
    return (struct vx_box){min, vx_add(min, (struct vx_point){side, (int32_t)height, side})};
}

struct scene make_scene(const char *name, double voxels)
{
    const struct content *content = content_called(name);
    struct scene scene = {vx_doc_new(), .box = box_holding(voxels / content->density)};
    require(scene.doc, "out of memory");
    apply_text(&scene.doc, "[{'action':'added','layerId':$layer,'metadata':{'name':'Ground'}}]",
               scene.box);
    struct vx_part **tree = &scene.doc->layers[0].chunks;
    struct vx_box keys = vx_keys_of(scene.box);
    VX_EACH_POINT(key, keys) {
        struct vx_grid grid;
        vx_grid_open(&grid, NULL);
        content->paint(content, scene.box, key, &grid);
        must(vx_grid_put(&grid, tree, key, &bench_work));
    }
    struct vx_summary summary;
    must(vx_summarize(*tree, &bench_work, &summary));
    scene.voxels = summary.voxels;
    return scene;
}
