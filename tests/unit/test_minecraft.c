/* Block states under transforms, their looks, and the readers on bytes that the files of the
 * end-to-end tests do not have. */
#include <lz4.h>
#include <openssl/sha.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#include "doc/bytes.h"
#include "doc/transform.h"
#include "formats/minecraft/byte_blocks.h"
#include "formats/minecraft/column.h"
#include "formats/minecraft/report.h"
#include "formats/minecraft/turn.h"
#include "support/check.h"
#include "support/random.h"

static struct vx_error error;

static struct vx_state state_of(const char *text)
{
    struct vx_state parsed;
    require(vx_state_parse(vx_str(text), &parsed), "%s is no state", text);
    return parsed;
}

static struct vx_state turned(struct vx_state original, unsigned transform)
{
    vx_state_turn(&original, transform);
    return original;
}

static void assert_same_state(struct vx_state actual, struct vx_state expected)
{
    struct vx_buf a = {0}, b = {0};
    vx_state_spell(&actual, &a);
    vx_state_spell(&expected, &b);
    require(vx_str_equal(vx_buf_str(&a), vx_buf_str(&b)), "%.*s is not %.*s", (int)a.size, a.bytes,
            (int)b.size, b.bytes);
    vx_buf_free(&a);
    vx_buf_free(&b);
}

static struct vx_pathname in_corpus(const char *name)
{
    const char *chosen = getenv("VOXSYNC_CORPUS");
    struct vx_pathname path = vx_pathname("%s/%s", chosen ? chosen : DEFAULT_CORPUS, name);
    if (!chosen && access(DEFAULT_CORPUS, F_OK) != 0) {
        print_message("skipped: there is no %s, and no VOXSYNC_CORPUS\n", DEFAULT_CORPUS);
        skip();
    }
    return path;
}

static json_t *load_report(void)
{
    json_t *report = NULL;
    assert_ok(vx_block_report_load(in_corpus("reports/blocks-26.1.min.json").text, &report, &error),
              &error);
    return report;
}

TEST(a_transform_is_baked_into_each_kind_of_property)
{
    static const struct {
        const char *before;
        unsigned transform;
        const char *after;
    } cases[] = {
        {"furnace[facing=south]", 1, "furnace[facing=east]"},
        {"furnace[facing=south]", 1 | 4, "furnace[facing=west]"},
        {"piston[facing=up]", 16, "piston[facing=down]"},
        {"hopper[facing=down]", 16, "hopper[facing=down]"},
        {"oak_log[axis=x]", 3, "oak_log[axis=z]"},
        {"oak_stairs", 1, "oak_stairs[facing=west,half=bottom]"},
        {"oak_slab", 16, "oak_slab[type=top]"},
        {"oak_door[facing=east,half=lower,hinge=left]", 8,
         "oak_door[facing=east,half=lower,hinge=right]"},
        {"chest[facing=north,type=left]", 4 | 8, "chest[facing=south,type=left]"},
        {"oak_fence[east=false,north=true]", 1, "oak_fence[north=false,west=true]"},
        {"oak_sign[rotation=1]", 1, "oak_sign[rotation=13]"},
        {"oak_sign[rotation=1]", 8, "oak_sign[rotation=7]"},
        {"rail[shape=south_east]", 1, "rail[shape=north_east]"},
        {"rail[shape=ascending_north]", 16, "rail[shape=ascending_south]"},
        {"crafter[orientation=up_south]", 1 | 16, "crafter[orientation=down_east]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_same_state(turned(state_of(cases[i].before), cases[i].transform),
                          state_of(cases[i].after));
}

/* A bit for each quarter of the cell's floor over which the looks of stairs rise. */
static unsigned high_quarters(struct vx_looks looks, unsigned transform)
{
    unsigned quarters = 0;
    for (int32_t i = 0; i < 4; i++) {
        struct vx_point at = {i & 1 ? 1 : -1, 1, i & 2 ? 1 : -1};
        bool is_high = strstr(looks.shape, "Outer")
                           ? i == 0
                           : at.z > 0 || (strstr(looks.shape, "Inner") && at.x > 0);
        at = vx_turn(transform, vx_turn(looks.shape_transform, at));
        quarters |= (unsigned)is_high << ((at.x > 0) + 2 * (at.z > 0) + 4 * (at.y > 0));
    }
    return quarters;
}

TEST(turned_stairs_are_exported_as_they_are_drawn)
{
    static const char *const shapes[] = {"straight", "inner_left", "inner_right", "outer_left",
                                         "outer_right"};
    /* In the game, these rise in the north-west quarter alone. */
    struct vx_state stairs = state_of("oak_stairs[facing=north,half=bottom,shape=outer_left]");
    assert_int_equal(high_quarters(vx_looks_of(&stairs), 0), 1 << 4);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        vx_state_set(&stairs, vx_str("shape"), vx_str(shapes[i]));
        for (unsigned transform = 0; transform <= VX_MAX_TRANSFORM; transform++) {
            struct vx_state baked = turned(stairs, transform);
            assert_int_equal(high_quarters(vx_looks_of(&baked), 0),
                             high_quarters(vx_looks_of(&stairs), transform));
        }
    }
}

TEST(looks_follow_from_names)
{
    static const struct {
        const char *text, *shape;
        enum vx_nature nature;
        const char *colored_as;
    } cases[] = {
        {"water[level=0]", "cube", VX_WATER, "water"},
        {"birch_leaves", "cube", VX_FOLIAGE, "birch_leaves"},
        {"spruce_slab[type=top]", "slabTop", VX_SOLID, "spruce_planks"},
        {"red_stained_glass", "cube", VX_CLEAR, "red_wool"},
        {"short_grass", "poleY", VX_SLIGHT, "grass_block"},
        {"legacy:35[meta=11]", "cube", VX_SOLID, "blue_wool"},
        {"legacy:126[meta=10]", "slabTop", VX_SOLID, "birch_planks"},
        {"legacy:250[meta=0]", "cube", VX_SOLID, "black_terracotta"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct vx_state block = state_of(cases[i].text);
        struct vx_looks looks = vx_looks_of(&block);
        assert_string_equal(looks.shape, cases[i].shape);
        assert_int_equal(looks.nature, cases[i].nature);
        assert_int_equal(looks.rgba >> 8, vx_color_of_name(vx_str(cases[i].colored_as)));
    }
}

static struct vx_state resolved(const json_t *report, struct vx_state block)
{
    require(vx_block_report_resolve(report, &block, &error), "%s", error.message);
    return block;
}

TEST(every_block_of_the_game_turns_into_a_legal_state_with_or_without_its_defaults)
{
    json_t *report = load_report(), *block;
    const char *name;
    json_object_foreach(report, name, block) {
        struct vx_state bare = state_of(name), full = resolved(report, bare);
        for (unsigned transform = 1; transform <= VX_MAX_TRANSFORM; transform += 3)
            assert_same_state(resolved(report, turned(bare, transform)),
                              resolved(report, turned(full, transform)));
    }
    json_decref(report);
}

TEST(each_byte_has_a_block_of_its_own_that_the_game_knows)
{
    for (size_t i = 0; i < VX_BYTE_VALUES; i++)
        for (size_t j = 0; j < i; j++)
            assert_string_not_equal(vx_byte_blocks[i], vx_byte_blocks[j]);
    json_t *report = load_report();
    for (size_t i = 0; i < VX_BYTE_VALUES; i++) {
        struct vx_pathname name = vx_pathname("minecraft:%s", vx_byte_blocks[i]);
        struct vx_state full = resolved(report, state_of(name.text));
        require(full.count == 0 || (full.count == 1 && (vx_state_has(&full, "axis", "y") ||
                                                        vx_state_has(&full, "facing", "north"))),
                "%s has a state that may change", name.text);
    }
    json_decref(report);
}

static void put_lz4_block(struct vx_buf *out, struct vx_str plain, bool packs)
{
    char stored[256];
    uint8_t head[13] = {packs ? 0x26 : 0x16};
    size_t size =
        packs ? (size_t)LZ4_compress_default(plain.bytes, stored, (int)plain.size, sizeof stored)
              : plain.size;
    vx_write_le(vx_write_le(vx_write_le(head + 1, size, 4), plain.size, 4),
                XXH32(plain.bytes, plain.size, 0x9747b28c) & 0xfffffff, 4);
    vx_buf_append_str(out, vx_str("LZ4Block"));
    vx_buf_append(out, head, sizeof head);
    vx_buf_append(out, packs ? stored : plain.bytes, size);
}

static enum vx_code read_lz4(struct vx_str stream, struct vx_column_reader *reader)
{
    struct vx_region_file file = {.fd = memfd_create("region", 0), .header = {0, 0, 2, 1}};
    uint8_t head[] = {0, 0, 0, (uint8_t)(stream.size + 1), VX_AS_LZ4};
    assert_int_equal(pwrite(file.fd, head, sizeof head, VX_REGION_HEADER_BYTES), sizeof head);
    assert_int_equal(
        pwrite(file.fd, stream.bytes, stream.size, VX_REGION_HEADER_BYTES + sizeof head),
        stream.size);
    enum vx_code code = vx_region_file_read(&file, 0, reader, &error);
    close(file.fd);
    return code;
}

TEST(an_lz4_stream_is_read_block_by_block_and_checked)
{
    struct vx_buf stream = {0};
    struct vx_column_reader reader = {0};
    put_lz4_block(&stream, vx_str("over and over and over and over, "), true);
    put_lz4_block(&stream, vx_str("and out"), false);
    size_t last = stream.size - 1;
    put_lz4_block(&stream, vx_str(""), false);
    assert_ok(read_lz4(vx_buf_str(&stream), &reader), &error);
    assert_same_bytes(vx_buf_str(&reader.nbt), vx_str("over and over and over and over, and out"));
    stream.bytes[last]++;
    assert_fails(read_lz4(vx_buf_str(&stream), &reader), &error, VX_INVALID,
                 "LZ4 stream is corrupt");
    vx_column_reader_free(&reader);
    vx_buf_free(&stream);
}

TEST(the_games_lz4_region_unpacks_to_the_expected_bytes)
{
    struct vx_pathname path = in_corpus("anvil/lz4/r.0.-2.mca");
    struct vx_region_file file;
    struct vx_column_reader reader = {0};
    struct vx_buf all = {0};
    assert_ok(vx_region_file_open(&file, path.text, &error), &error);
    for (unsigned slot = 0; slot < VX_REGION_SLOTS; slot++) {
        if (!vx_region_file_has(&file, slot))
            continue;
        assert_ok(vx_region_file_read(&file, slot, &reader, &error), &error);
        vx_buf_append_str(&all, vx_buf_str(&reader.nbt));
    }
    uint8_t hash[SHA256_DIGEST_LENGTH];
    assert_int_equal(vx_read_be(SHA256((uint8_t *)all.bytes, all.size, hash), 8),
                     0x4e4cbd0ad1f294a7);
    vx_region_file_close(&file);
    vx_column_reader_free(&reader);
    vx_buf_free(&all);
}

static struct vx_column column;
static const struct vx_dimension shallow = {"", "", 0, 2};

static void put_sample(struct vx_buf *out, struct vx_catalogue *catalogue, int32_t version)
{
    struct vx_state stairs = state_of("oak_stairs[facing=east]");
    struct vx_block_entity chest = {.id = vx_str("chest")};
    column = (struct vx_column){.dimension = &shallow};
    vx_section_clear(&column.sections[0]);
    vx_section_clear(&column.sections[1]);
    assert_ok(vx_catalogue_state(catalogue, &stairs, &column.sections[0].palette[1], &error),
              &error);
    column.sections[0].palette_size = 2;
    column.sections[0].indices[9] = 1;
    vx_buf_append(&column.entities, &chest, sizeof chest);
    vx_column_put(out, &column, version);
}

static enum vx_code load(struct vx_str bytes, struct vx_catalogue *catalogue)
{
    struct vx_stored_column stored;
    column.entities.size = 0;
    VX_TRY(vx_column_open(bytes, &stored, &error));
    return vx_column_load(&column, &stored, catalogue, &error);
}

/* The sanitizers see what the assertions cannot. */
static void garble_columns(uint64_t seed)
{
    struct random random = {seed};
    struct vx_catalogue catalogue;
    struct vx_buf sample = {0};
    assert_ok(vx_catalogue_open(&catalogue, &(struct vx_job){0}, &error), &error);
    put_sample(&sample, &catalogue, seed % 2 ? VX_NEW_VERSION : VX_TERSE_VERSION);
    assert_ok(load(vx_buf_str(&sample), &catalogue), &error);
    for (size_t at = 0; at < sample.size; at++) {
        char *bytes = malloc(sample.size);
        require(bytes, "out of memory");
        memcpy(bytes, sample.bytes, sample.size);
        bytes[at] = (char)random_below(&random, one_in(&random, 2) ? VX_NBT_LONGS + 1 : 256);
        enum vx_code code = load((struct vx_str){bytes, sample.size}, &catalogue);
        assert_true(code == VX_OK || vx_is_refusal(code));
        assert_int_equal(load((struct vx_str){sample.bytes, at}, &catalogue), VX_INVALID);
        free(bytes);
    }
    vx_column_free(&column);
    vx_catalogue_close(&catalogue);
    vx_buf_free(&sample);
}

TEST(a_garbled_column_is_read_or_refused_and_a_cut_one_is_refused)
{
    each_seed(4, garble_columns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_transform_is_baked_into_each_kind_of_property),
        cmocka_unit_test(turned_stairs_are_exported_as_they_are_drawn),
        cmocka_unit_test(looks_follow_from_names),
        cmocka_unit_test(
            every_block_of_the_game_turns_into_a_legal_state_with_or_without_its_defaults),
        cmocka_unit_test(each_byte_has_a_block_of_its_own_that_the_game_knows),
        cmocka_unit_test(an_lz4_stream_is_read_block_by_block_and_checked),
        cmocka_unit_test(the_games_lz4_region_unpacks_to_the_expected_bytes),
        cmocka_unit_test(a_garbled_column_is_read_or_refused_and_a_cut_one_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
