#include "storage/compression.h"

#include <pthread.h>
#include <stdlib.h>

#include <openssl/evp.h>
#define ZLIB_CONST
#include <zlib.h>

struct streams {
    z_stream deflater, inflater;
};

static pthread_key_t key;
static pthread_once_t key_once = PTHREAD_ONCE_INIT;

static void free_streams(void *any)
{
    struct streams *streams = any;
    deflateEnd(&streams->deflater);
    inflateEnd(&streams->inflater);
    free(streams);
}

static void make_key(void)
{
    pthread_key_create(&key, free_streams);
}

static struct streams *own_streams(void)
{
    pthread_once(&key_once, make_key);
    struct streams *streams = pthread_getspecific(key);
    if (streams || !(streams = calloc(1, sizeof *streams)))
        return streams;
    if (deflateInit(&streams->deflater, Z_DEFAULT_COMPRESSION) == Z_OK &&
        inflateInit(&streams->inflater) == Z_OK && pthread_setspecific(key, streams) == 0)
        return streams;
    free_streams(streams);
    return NULL;
}

static void connect_stream(z_stream *stream, struct vx_str from, char *to, size_t room)
{
    stream->next_in = (const Bytef *)from.bytes;
    stream->avail_in = (uInt)from.size;
    stream->next_out = (Bytef *)to;
    stream->avail_out = (uInt)room;
}

struct vx_record *vx_deflate(struct vx_str plain)
{
    struct streams *streams = own_streams();
    size_t room = compressBound(plain.size);
    char *packed = streams ? malloc(room) : NULL;
    if (!packed)
        return NULL;
    z_stream *stream = &streams->deflater;
    deflateReset(stream);
    connect_stream(stream, plain, packed, room);
    struct vx_record *record = deflate(stream, Z_FINISH) == Z_STREAM_END
                                   ? vx_record_new((struct vx_str){packed, stream->total_out})
                                   : NULL;
    free(packed);
    return record;
}

bool vx_inflate(struct vx_str packed, char *plain, size_t *size)
{
    struct streams *streams = own_streams();
    if (!streams)
        return false;
    z_stream *stream = &streams->inflater;
    inflateReset(stream);
    connect_stream(stream, packed, plain, *size);
    bool whole = inflate(stream, Z_FINISH) == Z_STREAM_END && stream->avail_in == 0;
    *size = stream->total_out;
    return whole;
}

static enum vx_code decode_base64(struct vx_str text, struct vx_buf *bytes, struct vx_error *error)
{
    if (!vx_buf_reserve(bytes, text.size + 1))
        return vx_out_of_memory(error);
    int size = EVP_DecodeBlock((unsigned char *)bytes->bytes, (const unsigned char *)text.bytes,
                               (int)text.size);
    if (size < 3)
        return vx_fail(error, VX_INVALID, "expected bytes, or base64 with its padding");
    /* The padding comes out as zeros. */
    bytes->size =
        (size_t)size - (text.bytes[text.size - 1] == '=') - (text.bytes[text.size - 2] == '=');
    return VX_OK;
}

enum vx_code vx_inflate_foreign(struct vx_str stream, bool is_base64, size_t limit,
                                struct vx_buf *out, struct vx_error *error)
{
    struct vx_buf decoded = {0};
    enum vx_code code = vx_buf_reserve(out, limit) ? VX_OK : vx_out_of_memory(error);
    if (code == VX_OK && is_base64)
        code = decode_base64(stream, &decoded, error);
    size_t size = limit;
    if (code == VX_OK &&
        !vx_inflate(is_base64 ? vx_buf_str(&decoded) : stream, out->bytes + out->size, &size))
        code = size == limit
                   ? vx_fail(error, VX_TOO_LARGE, "it inflates to more than %zu bytes", limit)
                   : vx_fail(error, VX_INVALID, "expected one zlib stream");
    out->size += code == VX_OK ? size : 0;
    vx_buf_free(&decoded);
    return code;
}
