/* The chunk codec. The input is a chunk before compression. */
#include "doc/chunk_codec.h"
#include "fuzz.h"
#include "storage/compression.h"
#include "support/chunks.h"

static void assert_same_chunk(const struct vx_chunk *chunk, const struct vx_chunk *other)
{
    assert_int_equal(chunk->voxels, other->voxels);
    assert_int_equal(vx_chunk_hash(chunk), vx_chunk_hash(other));
    for (unsigned index = 0; index < VX_CHUNK_CELLS; index += 61) {
        assert_int_equal(vx_chunk_get(chunk, index), vx_chunk_get(other, index));
        assert_true(vx_same_datum(vx_chunk_datum(chunk, index), vx_chunk_datum(other, index)));
    }
}

static void assert_round_trip(const struct vx_chunk *chunk)
{
    struct vx_error error;
    struct vx_chunk *again = NULL;
    struct vx_buf first = {0}, second = {0};
    vx_chunk_encode(chunk, &first);
    assert_ok(vx_chunk_decode(vx_buf_str(&first), &again, &error), &error);
    assert_same_chunk(chunk, again);
    vx_chunk_encode(again, &second);
    assert_same_bytes(vx_buf_str(&second), vx_buf_str(&first));
    vx_release(again);
    vx_buf_free(&first);
    vx_buf_free(&second);
}

/* The same bytes as the stream of a peer, in either spelling. */
static void try_as_stream(struct vx_str input)
{
    struct vx_error error;
    struct vx_buf plain = {0};
    vx_inflate_foreign(input, input.size && input.bytes[0] == 'e', 4096, &plain, &error);
    vx_buf_free(&plain);
}

static void run(struct vx_str input)
{
    struct vx_error error;
    struct vx_chunk *chunk = NULL;
    enum vx_code code = vx_chunk_decode(input, &chunk, &error);
    if (code != VX_OK) {
        assert_true(vx_is_refusal(code) && !chunk);
        try_as_stream(input);
        return;
    }
    assert_round_trip(chunk);
    vx_chunk_bounds(chunk);

    unsigned index = input.size % VX_CHUNK_CELLS;
    vx_cell cell = vx_chunk_get(chunk, index) == VX_AIR ? vx_cell_of(7 << 8, 0) : VX_AIR;
    assert_true(vx_chunk_set(&chunk, index, cell));
    assert_round_trip(chunk);
    vx_release(chunk);
}

static void sow_chunk(unsigned kinds, bool has_partners, size_t data_count)
{
    static const unsigned data_at[] = {VX_ATTACHMENT, 1, 3, VX_ATTACHMENT};
    vx_cell palette[VX_CHUNK_CELLS];
    uint16_t entries[VX_CHUNK_CELLS];
    for (unsigned i = 0; i < VX_CHUNK_CELLS; i++) {
        palette[i] = vx_cell_of((i + 1) << 8, has_partners ? (i + 2) << 8 : 0);
        entries[i] = (uint16_t)(i % kinds);
    }
    struct vx_chunk *chunk = vx_chunk_new(palette, kinds, entries);
    give_bytes(chunk, data_at + (data_count > 1), data_count, 'd');
    struct vx_buf seed = {0};
    vx_chunk_encode(chunk, &seed);
    sow(&seed);
    vx_release(chunk);
}

static void make_seeds(void)
{
    static const unsigned kinds[] = {1, 2, 3, 5, 17, 257};
    for (unsigned i = 0; i < 4 * COUNT_OF(kinds); i++)
        sow_chunk(kinds[i / 4], i % 3 == 0, i % 4);
    struct vx_buf stream = {0};
    vx_buf_append_str(&stream, vx_str("eJxjZGBkYGBnYAAAACsACg=="));
    sow(&stream);
}

const struct target target = {run, make_seeds, .takes_scripts = false};
