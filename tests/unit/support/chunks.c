#include "support/chunks.h"

#include "doc/chunk_codec.h"
#include "storage/compression.h"
#include "support/check.h"
#include "support/text.h"
#include "sync/json.h"

struct vx_chunk *unpack_chunk(const struct vx_value *bytes)
{
    if (bytes->type == VX_NIL)
        return NULL;
    struct vx_buf plain = {0};
    struct vx_chunk *chunk = NULL;
    struct vx_error error;
    assert_ok(vx_inflate_foreign(vx_value_str(bytes), bytes->type == VX_STR, VX_MAX_CHUNK_BYTES,
                                 &plain, &error),
              &error);
    assert_ok(vx_chunk_decode(vx_buf_str(&plain), &chunk, &error), &error);
    vx_buf_free(&plain);
    return chunk;
}

bool inflate_chunk(void *context, struct vx_str stream, char *plain, size_t *size)
{
    (void)context;
    return vx_inflate(stream, plain, size);
}

bool inflate_base64(void *context, struct vx_str stream, char *plain, size_t *size)
{
    struct vx_buf bytes = {0};
    struct vx_error error;
    (void)context;
    assert_ok(vx_inflate_foreign(stream, true, *size, &bytes, &error), &error);
    memcpy(plain, bytes.bytes, *size = bytes.size);
    vx_buf_free(&bytes);
    return true;
}

void print_chunk(struct vx_buf *out, struct vx_point key, struct vx_chunk *chunk)
{
    print(out, "[%d,%d,%d,%s", XYZ(key), chunk ? "" : "null");
    if (chunk) {
        struct vx_buf plain = {0};
        vx_chunk_encode(chunk, &plain);
        struct vx_record *packed = vx_deflate(vx_buf_str(&plain));
        struct vx_str bytes = vx_record_str(packed);
        vx_put_json(out, &(struct vx_value){VX_BIN, (uint32_t)bytes.size, .bytes = bytes.bytes});
        vx_release(packed);
        vx_buf_free(&plain);
        vx_release(chunk);
    }
    print(out, "]");
}

void give_bytes(struct vx_chunk *chunk, const unsigned *indices, size_t count, char byte)
{
    static struct vx_datum data[VX_ATTACHMENT + 1];
    struct vx_record *record = vx_record_new((struct vx_str){&byte, 1});
    for (size_t i = 0; i < count; i++)
        data[i] = (struct vx_datum){indices[i], record};
    assert_true(vx_chunk_give_data(chunk, data, count));
    vx_release(record);
}

char byte_at(const struct vx_chunk *chunk, unsigned index)
{
    const struct vx_record *datum = vx_chunk_datum(chunk, index);
    if (!datum)
        return 0;
    return vx_record_str(datum).bytes[0];
}
