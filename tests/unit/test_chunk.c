/* Chunks in memory, and their bytes. */
#include "doc/bytes.h"
#include "doc/chunk_codec.h"
#include "doc/grid.h"
#include "storage/compression.h"
#include "support/check.h"
#include "support/random.h"

/* On both sides of each step in the width of an entry. */
static const struct {
    unsigned kinds, bits;
} widths[] = {{1, 0},  {2, 1},  {3, 2},   {4, 2},    {5, 4},
              {16, 4}, {17, 8}, {256, 8}, {257, 16}, {VX_CHUNK_CELLS, 16}};

static struct vx_error error;

static vx_cell block(unsigned id)
{
    return vx_cell_of(vx_voxel_of(id, 0), 0);
}

static void set(struct vx_chunk **chunk, unsigned index, vx_cell cell)
{
    if (vx_chunk_get(*chunk, index) != cell)
        assert_true(vx_chunk_set(chunk, index, cell));
}

/* Cell i has block 1 + i % kinds. Any odd stride visits all cells, each in another order. */
static struct vx_chunk *striped(unsigned kinds, unsigned stride)
{
    struct vx_chunk *chunk = vx_chunk_copy(NULL);
    for (unsigned step = 0; step < VX_CHUNK_CELLS; step++) {
        unsigned index = step * stride % VX_CHUNK_CELLS;
        set(&chunk, index, block(1 + index % kinds));
    }
    return chunk;
}

/* Releases the chunk. */
static struct vx_buf bytes_of(struct vx_chunk *chunk)
{
    struct vx_buf bytes = {0};
    vx_chunk_encode(chunk, &bytes);
    vx_release(chunk);
    return bytes;
}

static struct vx_chunk *decoded(struct vx_str bytes)
{
    struct vx_chunk *chunk = NULL;
    assert_ok(vx_chunk_decode(bytes, &chunk, &error), &error);
    return chunk;
}

static void assert_holds(const struct vx_chunk *chunk, const vx_cell *cells)
{
    unsigned voxels = 0;
    struct vx_box bounds = {0};
    for (unsigned index = 0; index < VX_CHUNK_CELLS; index++) {
        assert_int_equal(vx_chunk_get(chunk, index), cells[index]);
        if (cells[index] != VX_AIR) {
            voxels++;
            bounds = vx_box_union(bounds, vx_cube(vx_point_at(index), 1));
        }
    }
    assert_int_equal(chunk->voxels, voxels);
    assert_true(vx_box_equal(vx_chunk_bounds(chunk), bounds));
}

static void edit_at_each_width(uint64_t seed)
{
    struct random random = {seed};
    vx_cell cells[VX_CHUNK_CELLS] = {0};
    struct vx_chunk *chunk = vx_chunk_copy(NULL);
    for (size_t round = 0; round < 2 * COUNT_OF(widths); round++) {
        unsigned kinds = widths[round % COUNT_OF(widths)].kinds;
        for (unsigned edits = 3 * kinds; edits > 0; edits--) {
            unsigned index = random_below(&random, VX_CHUNK_CELLS);
            cells[index] = block(random_below(&random, kinds));
            if (cells[index] != VX_AIR && kinds > 4 && one_in(&random, 20))
                cells[index] = vx_merge(cells[index], vx_voxel_of(VX_MAX_BLOCK_ID, 31));
            set(&chunk, index, cells[index]);
        }
        assert_holds(chunk, cells);
        struct vx_buf bytes = bytes_of(vx_chunk_copy(chunk));
        struct vx_chunk *read_back = decoded(vx_buf_str(&bytes));
        assert_holds(read_back, cells);
        assert_int_equal(vx_chunk_hash(read_back), vx_chunk_hash(chunk));
        vx_release(read_back);
        vx_buf_free(&bytes);
    }
    vx_release(chunk);
}

TEST(a_chunk_and_its_bytes_hold_what_was_set_at_every_width)
{
    each_seed(2, edit_at_each_width);
}

TEST(a_full_palette_makes_room_for_a_new_voxel)
{
    struct vx_chunk *chunk = striped(VX_CHUNK_CELLS, 1);
    set(&chunk, 7, block(9000));
    set(&chunk, 8, VX_AIR);
    assert_int_equal(vx_chunk_get(chunk, 7), block(9000));
    assert_int_equal(vx_chunk_get(chunk, 9), block(10));
    assert_int_equal(chunk->voxels, VX_CHUNK_CELLS - 1);
    assert_int_equal(chunk->palette_size, VX_CHUNK_CELLS);
    vx_release(chunk);
}

TEST(equal_content_gives_equal_bytes_of_the_least_width)
{
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        struct vx_buf first = bytes_of(striped(widths[i].kinds, 1));
        struct vx_buf second = bytes_of(striped(widths[i].kinds, 1237));
        assert_same_bytes(vx_buf_str(&first), vx_buf_str(&second));
        assert_int_equal(first.size, 4 + 4 * widths[i].kinds + 512 * widths[i].bits);
        vx_buf_free(&first);
        vx_buf_free(&second);
    }
}

TEST(the_bytes_are_laid_out_as_the_manual_says)
{
    struct vx_chunk *chunk = vx_chunk_copy(NULL);
    set(&chunk, vx_index_of((struct vx_point){3, 1, 2}),
        vx_cell_of(vx_voxel_of(7, 1), vx_voxel_of(0x102, 5)));
    char expected[4 + 16 + 512] = "\1\1\2\0"
                                  "\0\0\0\0\0\0\0\0"
                                  "\1\7\0\0\5\2\1\0";
    expected[20 + (3 + 16 * 2 + 256 * 1) / 8] = 1 << 3;
    struct vx_buf bytes = bytes_of(chunk);
    assert_same_bytes(vx_buf_str(&bytes), (struct vx_str){expected, sizeof expected});
    vx_buf_free(&bytes);
}

#define STONE "\1\0\0\1\0\0"
/* Stone with data at the indices 5 and 6, and an attachment. */
static const struct vx_str furnished = BYTES("\1\6" STONE "\2\0"
                                             "\5\0\3\0\0\0key"
                                             "\6\0\0\0\0\0"
                                             "\5\0\0\0biome");

TEST(data_and_the_attachment_come_back_from_the_bytes)
{
    struct vx_chunk *chunk = decoded(furnished);
    assert_same_bytes(vx_record_str(vx_chunk_datum(chunk, 5)), vx_str("key"));
    assert_int_equal(vx_chunk_datum(chunk, 6)->size, 0);
    assert_null(vx_chunk_datum(chunk, 7));
    assert_same_bytes(vx_record_str(vx_chunk_datum(chunk, VX_ATTACHMENT)), vx_str("biome"));
    struct vx_buf bytes = bytes_of(chunk);
    assert_same_bytes(vx_buf_str(&bytes), furnished);
    vx_buf_free(&bytes);
}

TEST(data_vanishes_with_its_voxel_but_not_from_a_copy)
{
    struct vx_chunk *chunk = decoded(furnished), *copy = vx_chunk_copy(chunk);
    set(&chunk, 5, block(2));
    set(&chunk, 5, block(1));
    assert_null(vx_chunk_datum(chunk, 5));
    assert_non_null(vx_chunk_datum(chunk, 6));
    assert_non_null(vx_chunk_datum(chunk, VX_ATTACHMENT));
    assert_non_null(vx_chunk_datum(copy, 5));
    assert_int_not_equal(vx_chunk_hash(chunk), vx_chunk_hash(copy));
    vx_release(chunk);
    vx_release(copy);
}

TEST(an_emptied_chunk_lasts_only_while_it_has_an_attachment)
{
    struct vx_chunk *chunk = decoded(furnished), *emptied = NULL, *bare = NULL;
    struct vx_work work = {.budget_ns = VX_UNLIMITED, .error = &error};
    struct vx_grid grid;
    vx_grid_open(&grid, chunk);
    for (unsigned index = 0; index < VX_CHUNK_CELLS; index++) {
        grid.cells[index] = VX_AIR;
        vx_grid_set_datum(&grid, index, NULL);
    }
    assert_ok(vx_grid_close(&grid, &work, &emptied), &error);
    assert_int_equal(emptied->voxels, 0);
    assert_int_equal(emptied->data_count, 1);

    vx_grid_open(&grid, emptied);
    vx_grid_set_datum(&grid, VX_ATTACHMENT, NULL);
    assert_ok(vx_grid_close(&grid, &work, &bare), &error);
    assert_null(bare);
    vx_release(chunk);
    vx_release(emptied);
}

TEST(the_compressed_form_follows_an_edit)
{
    struct vx_source source = {.deflate = vx_deflate};
    struct vx_work work = {.source = &source, .budget_ns = VX_UNLIMITED, .error = &error};
    struct vx_chunk *chunk = striped(3, 1);
    struct vx_str packed = {0};
    assert_ok(vx_chunk_packed(chunk, &work, &packed), &error);
    set(&chunk, 0, block(2));
    assert_ok(vx_chunk_packed(chunk, &work, &packed), &error);
    char plain[VX_MAX_CHUNK_HEAD_BYTES];
    size_t size = sizeof plain;
    assert_true(vx_inflate(packed, plain, &size));
    struct vx_buf bytes = bytes_of(chunk);
    assert_same_bytes((struct vx_str){plain, size}, vx_buf_str(&bytes));
    vx_buf_free(&bytes);
}

static void assert_refused(struct vx_str bytes, enum vx_code code, const char *cause)
{
    struct vx_chunk *chunk = NULL;
    assert_fails(vx_chunk_decode(bytes, &chunk, &error), &error, code, cause);
    assert_null(chunk);
}

TEST(malformed_bytes_are_refused_with_the_cause)
{
    static const struct {
        struct vx_str bytes;
        const char *cause;
    } cases[] = {
        {BYTES("\2\0" STONE), "version is 2"},
        {BYTES("\1\10" STONE), "unknown flags"},
        {BYTES("\1\0\0\0"), "1 to 4096 entries"},
        {BYTES("\1\0\1\20"), "1 to 4096 entries"},
        {BYTES("\1\0\1\0\40\1\0\0"), "palette entry"},        /* Transform 32. */
        {BYTES("\1\0\1\0\1\0\0\0"), "palette entry"},         /* Turned air. */
        {BYTES("\1\0\1\0\0\0\0\200"), "palette entry"},       /* Block 2^23. */
        {BYTES("\1\1\1\0\0\2\0\0\0\1\0\0"), "palette entry"}, /* The partner is the smaller. */
        {BYTES("\1\0\2\0\0\1\0\0\0\1\0\0"), "does not ascend"},
        {BYTES("\1\0" STONE "\0"), "bytes follow"},
        {BYTES("\1\2" STONE "\1\0\0\20\0\0\0\0"), "belongs to no voxel"},
        {BYTES("\1\2\1\0\0\0\0\0\1\0\0\0\0\0\0\0"), "belongs to no voxel"},
        {BYTES("\1\2" STONE "\2\0\5\0\0\0\0\0\5\0\0\0\0\0"), "out of order"},
        {BYTES("\1\4" STONE "\377\377\377\377"), "ends too early"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i].bytes, VX_INVALID, cases[i].cause);
    for (size_t size = 0; size < furnished.size; size++)
        assert_refused((struct vx_str){furnished.bytes, size}, VX_INVALID, "ends too early");

    struct vx_buf bytes = bytes_of(striped(3, 1));
    bytes.bytes[bytes.size - 1] = 3;
    assert_refused(vx_buf_str(&bytes), VX_INVALID, "outside its palette");
    vx_buf_free(&bytes);
}

TEST(data_may_reach_its_limit_but_not_pass_it)
{
    static char bytes[8 + VX_MAX_CHUNK_DATA_BYTES + 1] = "\1\4" STONE;
    vx_write_le((uint8_t *)bytes + 8, VX_MAX_CHUNK_DATA_BYTES - 4, 4);
    vx_release(decoded((struct vx_str){bytes, sizeof bytes - 1}));
    vx_write_le((uint8_t *)bytes + 8, VX_MAX_CHUNK_DATA_BYTES - 3, 4);
    assert_refused((struct vx_str){bytes, sizeof bytes}, VX_TOO_LARGE, "512 KiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chunk_and_its_bytes_hold_what_was_set_at_every_width),
        cmocka_unit_test(a_full_palette_makes_room_for_a_new_voxel),
        cmocka_unit_test(equal_content_gives_equal_bytes_of_the_least_width),
        cmocka_unit_test(the_bytes_are_laid_out_as_the_manual_says),
        cmocka_unit_test(data_and_the_attachment_come_back_from_the_bytes),
        cmocka_unit_test(data_vanishes_with_its_voxel_but_not_from_a_copy),
        cmocka_unit_test(an_emptied_chunk_lasts_only_while_it_has_an_attachment),
        cmocka_unit_test(the_compressed_form_follows_an_edit),
        cmocka_unit_test(malformed_bytes_are_refused_with_the_cause),
        cmocka_unit_test(data_may_reach_its_limit_but_not_pass_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
