#include "doc/generator.h"

#include "doc/landscape.h"
#include "doc/pack.h"
#include "doc/summary.h"

/* So that tests can raise a layer's version. It is never chosen unless asked for. */
#define TEST_VERSION 255

static const uint8_t block_ids[VX_MATERIALS] = {
    [VX_STONE] = 1,     [VX_GRASS] = 2,     [VX_DIRT] = 3,    [VX_BEDROCK] = 7,
    [VX_WATER] = 9,     [VX_SAND] = 12,     [VX_GRAVEL] = 13, [VX_GOLD_ORE] = 14,
    [VX_IRON_ORE] = 15, [VX_COAL_ORE] = 16, [VX_LOG] = 17,    [VX_LEAVES] = 18};

static bool paint_flat(uint32_t seed, struct vx_point key, uint16_t cells[VX_CHUNK_CELLS])
{
    static const uint16_t levels[VX_CHUNK_EDGE] = {VX_BEDROCK, VX_DIRT, VX_DIRT, VX_GRASS};
    (void)seed;
    for (unsigned index = 0; key.y == 0 && index < VX_CHUNK_CELLS; index++)
        cells[index] = levels[vx_point_at(index).y];
    return key.y == 0;
}

static bool paint_for_tests(uint32_t seed, struct vx_point key, uint16_t cells[VX_CHUNK_CELLS])
{
    return vx_paint_classic(~seed, key, cells);
}

/* A recipe's number is its place here, so a new one goes to the end. */
static const struct recipe {
    const char *name;
    int64_t version;
    vx_painter *paint;
} recipes[] = {
    {"classic", TEST_VERSION, paint_for_tests},
    {"classic", 1, vx_paint_classic},
    {"flat", 1, paint_flat},
};

#define RECIPES (sizeof recipes / sizeof *recipes)

enum vx_code vx_read_generator(const struct vx_value *map, struct vx_generator *generator,
                               struct vx_error *error)
{
    struct vx_str name = {0};
    int64_t seed = generator->seed, version = 0;
    VX_TRY(vx_expect(map, VX_MAP, error));
    VX_TRY(vx_get_str(map, "name", VX_REQUIRED, &name, error));
    VX_TRY(vx_get_int(map, "seed", VX_OPTIONAL, 0, UINT32_MAX, &seed, error));
    VX_TRY(vx_get_int(map, "version", VX_OPTIONAL, 1, UINT32_MAX, &version, error));
    bool is_known = false;
    for (uint32_t recipe = RECIPES; recipe-- > 0;) {
        if (!vx_str_is(name, recipes[recipe].name))
            continue;
        is_known = true;
        if (!version || version == recipes[recipe].version) {
            *generator = (struct vx_generator){recipe, (uint32_t)seed};
            return VX_OK;
        }
    }
    return is_known ? vx_fail_at(error, "version", VX_INVALID, "\"%.*s\" has no version %lld",
                                 VX_QUOTE(name), (long long)version)
                    : vx_fail_at(error, "name", VX_INVALID, "expected \"classic\" or \"flat\"");
}

void vx_put_generator(struct vx_buf *out, struct vx_generator generator)
{
    vx_put_map(out, 3);
    vx_put_text(vx_key(out, "name"), recipes[generator.recipe].name);
    vx_put_uint(vx_key(out, "seed"), generator.seed);
    vx_put_int(vx_key(out, "version"), recipes[generator.recipe].version);
}

static enum vx_code refuse_recipe(struct vx_error *error)
{
    return vx_fail(error, VX_STORAGE,
                   "the terrain needs a generator that this version of voxsync does not have");
}

enum vx_code vx_parse_generator(struct vx_str bytes, struct vx_generator *generator,
                                struct vx_error *error)
{
    struct vx_arena arena = {0};
    struct vx_value map;
    *generator = (struct vx_generator){0};
    enum vx_code code = vx_value_parse(bytes, &arena, &map, error);
    if (code == VX_OK)
        code = vx_read_generator(&map, generator, error);
    vx_arena_free(&arena);
    return vx_is_refusal(code) ? refuse_recipe(error) : code;
}

static enum vx_code give_stub(struct vx_chunk *chunk, struct vx_generator generator,
                              struct vx_point key, struct vx_work *work)
{
    struct vx_summary summary;
    VX_TRY(vx_summarize(&chunk->part, work, &summary));
    struct vx_part *stub =
        vx_stub_new(&(struct vx_part){.kind = VX_CHUNK, .origin = key}, &summary,
                    (struct vx_address){.offset = generator.seed, .size = generator.recipe});
    atomic_store(&chunk->part.saved, stub);
    return stub ? VX_OK : vx_out_of_memory(work->error);
}

enum vx_code vx_generate_chunk(struct vx_generator generator, struct vx_point key,
                               struct vx_work *work, struct vx_chunk **chunk)
{
    uint16_t cells[VX_CHUNK_CELLS];
    vx_cell palette[VX_MATERIALS];
    *chunk = NULL;
    VX_TRY(vx_spend(work, 4 * (size_t)VX_COST_GRID));
    if (!recipes[generator.recipe].paint(generator.seed, key, cells))
        return VX_OK;
    for (unsigned material = 0; material < VX_MATERIALS; material++)
        palette[material] = vx_cell_of(vx_voxel_of(block_ids[material], 0), 0);
    struct vx_chunk *made = vx_chunk_new(palette, VX_MATERIALS, cells);
    if (!made)
        return vx_out_of_memory(work->error);
    made = vx_chunk_unless_empty(made);
    enum vx_code code = made ? give_stub(made, generator, key, work) : VX_OK;
    if (code == VX_OK)
        *chunk = made;
    else
        vx_release(made);
    return code;
}

enum vx_code vx_generate_again(const struct vx_part *stub, struct vx_work *work,
                               struct vx_part **part)
{
    struct vx_generator generator = {vx_address_of(stub).size, vx_address_of(stub).offset};
    struct vx_chunk *chunk = NULL;
    if (generator.recipe >= RECIPES)
        return refuse_recipe(work->error);
    VX_TRY(vx_generate_chunk(generator, stub->origin, work, &chunk));
    if (chunk && chunk->part.summary.hash == stub->summary.hash) {
        *part = &chunk->part;
        return VX_OK;
    }
    vx_release(chunk);
    return vx_fail(work->error, VX_STORAGE,
                   "the generator \"%s\" no longer gives the chunk at %d, %d, %d that it once did",
                   recipes[generator.recipe].name, stub->origin.x, stub->origin.y, stub->origin.z);
}
