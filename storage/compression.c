#include "storage/compression.h"

#include <pthread.h>
#include <stdlib.h>

#include <libdeflate.h>
#include <openssl/evp.h>

enum {
    LEVEL = 6
};

struct coders {
    struct coders *next;
    struct libdeflate_compressor *deflater;
    struct libdeflate_decompressor *inflater;
};

/* They are large, so there are only as many as have been in use at once, not one for each thread.
 */
static struct coders *spare_coders;
static pthread_mutex_t sparing = PTHREAD_MUTEX_INITIALIZER;

static struct coders *borrow_coders(void)
{
    pthread_mutex_lock(&sparing);
    struct coders *coders = spare_coders;
    spare_coders = coders ? coders->next : NULL;
    pthread_mutex_unlock(&sparing);
    if (coders || !(coders = calloc(1, sizeof *coders)))
        return coders;
    coders->deflater = libdeflate_alloc_compressor(LEVEL);
    coders->inflater = libdeflate_alloc_decompressor();
    if (coders->deflater && coders->inflater)
        return coders;
    libdeflate_free_compressor(coders->deflater);
    libdeflate_free_decompressor(coders->inflater);
    free(coders);
    return NULL;
}

static void give_back(struct coders *coders)
{
    pthread_mutex_lock(&sparing);
    coders->next = spare_coders;
    spare_coders = coders;
    pthread_mutex_unlock(&sparing);
}

struct vx_record *vx_deflate(struct vx_str plain)
{
    struct coders *coders = borrow_coders();
    if (!coders)
        return NULL;
    size_t room = libdeflate_zlib_compress_bound(coders->deflater, plain.size);
    char *packed = malloc(room);
    size_t size =
        packed ? libdeflate_zlib_compress(coders->deflater, plain.bytes, plain.size, packed, room)
               : 0;
    give_back(coders);
    struct vx_record *record = size ? vx_record_new((struct vx_str){packed, size}) : NULL;
    free(packed);
    return record;
}

static enum libdeflate_result inflate_whole(struct vx_str packed, char *plain, size_t *size)
{
    struct coders *coders = packed.size ? borrow_coders() : NULL;
    if (!coders)
        return LIBDEFLATE_BAD_DATA;
    size_t used = 0;
    enum libdeflate_result result = libdeflate_zlib_decompress_ex(
        coders->inflater, packed.bytes, packed.size, plain, *size, &used, size);
    give_back(coders);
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
