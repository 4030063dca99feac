#include "doc/chunk_codec.h"

#include <stdlib.h>

#include <xxhash.h>

#include "doc/bytes.h"
#include "doc/fields.h"
#include "doc/pack.h"
#include "doc/palette.h"

enum {
    VERSION = 1,
    HAS_PARTNERS = 1,
    HAS_DATA = 2,
    HAS_ATTACHMENT = 4,
};

static unsigned voxel_data_count(const struct vx_chunk *chunk)
{
    return chunk->data_count - (vx_chunk_datum(chunk, VX_ATTACHMENT) ? 1U : 0U);
}

static size_t encode_head(const struct vx_chunk *chunk, uint8_t head[VX_MAX_CHUNK_HEAD_BYTES])
{
    struct vx_tidy_palette tidy;
    vx_tidy_palette(&tidy, chunk->palette, chunk->uses, chunk->palette_size);
    unsigned flags = 0, bits = vx_bits_for(tidy.size);
    for (unsigned i = 0; i < tidy.size; i++)
        flags |= vx_partner(tidy.used[i].cell) ? HAS_PARTNERS : 0;
    flags |= voxel_data_count(chunk) ? HAS_DATA : 0;
    flags |= vx_chunk_datum(chunk, VX_ATTACHMENT) ? HAS_ATTACHMENT : 0;

    uint8_t *at = vx_write_le(vx_write_le(vx_write_le(head, VERSION, 1), flags, 1), tidy.size, 2);
    for (unsigned i = 0; i < tidy.size; i++) {
        at = vx_write_le(at, vx_first(tidy.used[i].cell), 4);
        if (flags & HAS_PARTNERS)
            at = vx_write_le(at, vx_partner(tidy.used[i].cell), 4);
    }
    if (tidy.keeps_numbers && bits == chunk->bits) {
        memcpy(at, chunk->entries, VX_CHUNK_CELLS * bits / 8);
    } else {
        uint16_t entries[VX_CHUNK_CELLS];
        vx_unpack_entries(chunk->entries, chunk->bits, entries);
        vx_pack_tidily(&tidy, entries, at);
    }
    return (size_t)(at - head) + VX_CHUNK_CELLS * bits / 8;
}

static void put_le(struct vx_buf *out, uint64_t number, size_t size)
{
    uint8_t bytes[sizeof number];
    vx_write_le(bytes, number, size);
    vx_buf_append(out, bytes, size);
}

void vx_chunk_encode(const struct vx_chunk *chunk, struct vx_buf *out)
{
    uint8_t head[VX_MAX_CHUNK_HEAD_BYTES];
    vx_buf_append(out, head, encode_head(chunk, head));
    if (voxel_data_count(chunk))
        put_le(out, voxel_data_count(chunk), 2);
    for (unsigned i = 0; i < chunk->data_count; i++) {
        const struct vx_datum *datum = &chunk->data[i];
        if (datum->index != VX_ATTACHMENT)
            put_le(out, datum->index, 2);
        put_le(out, datum->bytes->size, 4);
        vx_buf_append_str(out, vx_record_str(datum->bytes));
    }
}

uint64_t vx_chunk_hash(const struct vx_chunk *chunk)
{
    uint8_t head[VX_MAX_CHUNK_HEAD_BYTES];
    uint64_t hash = XXH3_64bits(head, encode_head(chunk, head));
    for (unsigned i = 0; i < chunk->data_count; i++) {
        const struct vx_datum *datum = &chunk->data[i];
        hash = XXH3_64bits_withSeed(datum->bytes->bytes, datum->bytes->size, hash + datum->index);
    }
    return hash;
}

enum vx_code vx_chunk_packed(struct vx_chunk *chunk, struct vx_work *work, struct vx_str *packed)
{
    struct vx_record *kept = atomic_load(&chunk->packed);
    if (!kept) {
        VX_TRY(vx_spend(work, VX_COST_ZLIB + 20 * vx_chunk_bytes(chunk)));
        struct vx_buf plain = {0};
        vx_chunk_encode(chunk, &plain);
        struct vx_record *made = plain.failed ? NULL : work->source->deflate(vx_buf_str(&plain));
        vx_buf_free(&plain);
        if (!made)
            return vx_out_of_memory(work->error);
        if (atomic_compare_exchange_strong(&chunk->packed, &kept, made))
            kept = made;
        else
            vx_release(made);
    }
    *packed = vx_record_str(kept);
    return VX_OK;
}

void vx_put_keyed_chunk(struct vx_buf *out, struct vx_point key, struct vx_str packed)
{
    vx_put_array(out, 4);
    vx_put_coordinates(out, key);
    vx_put_bin(out, packed);
}

struct reader {
    struct vx_str rest;
    struct vx_error *error;
};

static enum vx_code refuse(struct reader *reader, const char *cause)
{
    return vx_fail(reader->error, VX_INVALID, "bad chunk: %s", cause);
}

static enum vx_code take(struct reader *reader, size_t size, struct vx_str *bytes)
{
    if (size > reader->rest.size)
        return refuse(reader, "it ends too early");
    *bytes = (struct vx_str){reader->rest.bytes, size};
    reader->rest = (struct vx_str){reader->rest.bytes + size, reader->rest.size - size};
    return VX_OK;
}

static enum vx_code take_le(struct reader *reader, size_t size, uint32_t *number)
{
    struct vx_str bytes;
    VX_TRY(take(reader, size, &bytes));
    *number = vx_read_le(bytes.bytes, size);
    return VX_OK;
}

static enum vx_code decode_cells(struct reader *reader, uint32_t flags, struct vx_chunk **chunk)
{
    uint32_t count = 0;
    VX_TRY(take_le(reader, 2, &count));
    if (count < 1 || count > VX_CHUNK_CELLS)
        return refuse(reader, "its palette must have 1 to 4096 entries");
    vx_cell palette[VX_CHUNK_CELLS];
    for (unsigned i = 0; i < count; i++) {
        vx_voxel first = 0, partner = 0;
        VX_TRY(take_le(reader, 4, &first));
        if (flags & HAS_PARTNERS)
            VX_TRY(take_le(reader, 4, &partner));
        palette[i] = vx_cell_of(first, partner);
        if (!vx_cell_is_valid(palette[i]))
            return refuse(reader, "a palette entry is neither air, a voxel nor an ordered pair");
        if (i && palette[i] <= palette[i - 1])
            return refuse(reader, "its palette does not ascend");
    }
    struct vx_str packed;
    VX_TRY(take(reader, VX_CHUNK_CELLS * vx_bits_for(count) / 8, &packed));
    uint16_t entries[VX_CHUNK_CELLS], highest = 0;
    vx_unpack_entries((const uint8_t *)packed.bytes, vx_bits_for(count), entries);
    if (count < 1U << vx_bits_for(count))
        for (unsigned index = 0; index < VX_CHUNK_CELLS; index++)
            highest = entries[index] > highest ? entries[index] : highest;
    if (highest >= count)
        return refuse(reader, "a cell lies outside its palette");
    *chunk = vx_chunk_new(palette, count, entries);
    return *chunk ? VX_OK : vx_out_of_memory(reader->error);
}

static enum vx_code decode_datum(struct reader *reader, unsigned index, struct vx_chunk *chunk)
{
    uint32_t size = 0;
    struct vx_str bytes;
    VX_TRY(take_le(reader, 4, &size));
    VX_TRY(take(reader, size, &bytes));
    struct vx_record *record = vx_record_new(bytes);
    if (!record)
        return vx_out_of_memory(reader->error);
    chunk->data[chunk->data_count++] = (struct vx_datum){index, record};
    return VX_OK;
}

static enum vx_code decode_data(struct reader *reader, uint32_t flags, struct vx_chunk *chunk)
{
    uint32_t count = 0;
    if (flags & HAS_DATA)
        VX_TRY(take_le(reader, 2, &count));
    if (reader->rest.size > VX_MAX_CHUNK_DATA_BYTES)
        return vx_fail(reader->error, VX_TOO_LARGE, "a chunk's data takes more than 512 KiB");
    chunk->data = malloc((count + 1) * sizeof *chunk->data);
    if (!chunk->data)
        return vx_out_of_memory(reader->error);
    for (uint32_t i = 0, index = 0, lowest = 0; i < count; i++, lowest = index + 1) {
        VX_TRY(take_le(reader, 2, &index));
        if (index < lowest || index >= VX_CHUNK_CELLS || vx_chunk_get(chunk, index) == VX_AIR)
            return refuse(reader, "its data is out of order, or belongs to no voxel");
        VX_TRY(decode_datum(reader, index, chunk));
    }
    return flags & HAS_ATTACHMENT ? decode_datum(reader, VX_ATTACHMENT, chunk) : VX_OK;
}

static enum vx_code decode(struct reader *reader, struct vx_chunk **chunk)
{
    uint32_t version = 0, flags = 0;
    VX_TRY(take_le(reader, 1, &version));
    if (version != VERSION)
        return vx_fail(reader->error, VX_INVALID, "bad chunk: its version is %u, not %d", version,
                       VERSION);
    VX_TRY(take_le(reader, 1, &flags));
    if (flags > (HAS_PARTNERS | HAS_DATA | HAS_ATTACHMENT))
        return refuse(reader, "it has unknown flags");
    VX_TRY(decode_cells(reader, flags, chunk));
    if (flags & (HAS_DATA | HAS_ATTACHMENT))
        VX_TRY(decode_data(reader, flags, *chunk));
    return reader->rest.size ? refuse(reader, "bytes follow its end") : VX_OK;
}

enum vx_code vx_chunk_decode(struct vx_str bytes, struct vx_chunk **chunk, struct vx_error *error)
{
    *chunk = NULL;
    enum vx_code code = decode(&(struct reader){bytes, error}, chunk);
    if (code != VX_OK) {
        vx_release(*chunk);
        *chunk = NULL;
    }
    return code;
}

enum vx_code vx_read_keyed_chunk(const struct vx_value *item, struct vx_point *key,
                                 struct vx_error *error)
{
    if (item->type != VX_ARRAY || item->size != 4)
        return vx_fail(error, VX_INVALID, "expected [keyX, keyY, keyZ, bytes]");
    for (unsigned i = 0; i < 3; i++)
        VX_TRY(vx_within_item(
            vx_expect_int(&item->items[i], -VX_KEY_LIMIT, VX_KEY_LIMIT - 1, error), error, "", i));
    *key = vx_point_in(item->items);
    return VX_OK;
}
