#include "storage/compression.h"

#include <pthread.h>
#include <stdlib.h>

#include <libdeflate.h>
#include <openssl/evp.h>

enum {
    LEVEL = 6
};

struct coders {
    struct libdeflate_compressor *deflater;
    struct libdeflate_decompressor *inflater;
};

static pthread_key_t key;
static pthread_once_t key_once = PTHREAD_ONCE_INIT;

static void free_coders(void *any)
{
    struct coders *coders = any;
    libdeflate_free_compressor(coders->deflater);
    libdeflate_free_decompressor(coders->inflater);
    free(coders);
}

static void make_key(void)
{
    pthread_key_create(&key, free_coders);
}

static struct coders *own_coders(void)
{
    pthread_once(&key_once, make_key);
    struct coders *coders = pthread_getspecific(key);
    if (coders || !(coders = calloc(1, sizeof *coders)))
        return coders;
    coders->deflater = libdeflate_alloc_compressor(LEVEL);
    coders->inflater = libdeflate_alloc_decompressor();
    if (coders->deflater && coders->inflater && pthread_setspecific(key, coders) == 0)
        return coders;
    free_coders(coders);
    return NULL;
}

struct vx_record *vx_deflate(struct vx_str plain)
{
    struct coders *coders = own_coders();
    if (!coders)
        return NULL;
    size_t room = libdeflate_zlib_compress_bound(coders->deflater, plain.size);
    char *packed = malloc(room);
    size_t size =
        packed ? libdeflate_zlib_compress(coders->deflater, plain.bytes, plain.size, packed, room)
               : 0;
    struct vx_record *record = size ? vx_record_new((struct vx_str){packed, size}) : NULL;
    free(packed);
    return record;
}

static enum libdeflate_result inflate_whole(struct vx_str packed, char *plain, size_t *size)
{
    struct coders *coders = own_coders();
    if (!coders || !packed.size)
        return LIBDEFLATE_BAD_DATA;
    size_t used = 0;
    enum libdeflate_result result = libdeflate_zlib_decompress_ex(
        coders->inflater, packed.bytes, packed.size, plain, *size, &used, size);
    return result == LIBDEFLATE_SUCCESS && used != packed.size ? LIBDEFLATE_BAD_DATA : result;
}

bool vx_inflate(struct vx_str packed, char *plain, size_t *size)
{
    return inflate_whole(packed, plain, size) == LIBDEFLATE_SUCCESS;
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
    enum libdeflate_result result = code == VX_OK
                                        ? inflate_whole(is_base64 ? vx_buf_str(&decoded) : stream,
                                                        out->bytes + out->size, &size)
                                        : LIBDEFLATE_SUCCESS;
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE)
        code = vx_fail(error, VX_TOO_LARGE, "it inflates to more than %zu bytes", limit);
    else if (result != LIBDEFLATE_SUCCESS)
        code = vx_fail(error, VX_INVALID, "expected one zlib stream");
    out->size += code == VX_OK ? size : 0;
    vx_buf_free(&decoded);
    return code;
}
