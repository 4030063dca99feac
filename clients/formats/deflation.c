#include "formats/deflation.h"

#include <sys/param.h>

#include <libdeflate.h>

void vx_compress(enum vx_wrapping wrapping, int level, struct vx_str plain, struct vx_buf *out)
{
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(level);
    size_t room = libdeflate_gzip_compress_bound(deflater, plain.size);
    if (deflater && vx_buf_reserve(out, room))
        out->size += (wrapping == VX_GZIP ? libdeflate_gzip_compress : libdeflate_zlib_compress)(
            deflater, plain.bytes, plain.size, out->bytes + out->size, room);
    else
        out->failed = true;
    libdeflate_free_compressor(deflater);
}

static enum vx_code inflate_with(struct libdeflate_decompressor *inflater,
                                 enum vx_wrapping wrapping, struct vx_str packed, size_t limit,
                                 struct vx_buf *out, struct vx_error *error)
{
    enum {
        GROWTH = 4,
        LEAST_ROOM = 16 << 10,
    };
    /* libdeflate cannot pause, so it starts again with more room. */
    size_t room = MAX(out->capacity - out->size, GROWTH * packed.size + LEAST_ROOM);
    for (;; room *= GROWTH) {
        room = MIN(room, limit);
        if (!vx_buf_reserve(out, room))
            return vx_out_of_memory(error);
        size_t size = 0;
        enum libdeflate_result result =
            (wrapping == VX_GZIP ? libdeflate_gzip_decompress : libdeflate_zlib_decompress)(
                inflater, packed.size ? packed.bytes : "", packed.size, out->bytes + out->size,
                room, &size);
        if (result == LIBDEFLATE_SUCCESS) {
            out->size += size;
            return VX_OK;
        }
        if (result != LIBDEFLATE_INSUFFICIENT_SPACE)
            return vx_fail(error, VX_INVALID, "its %s stream is damaged or cut short",
                           wrapping == VX_GZIP ? "gzip" : "zlib");
        if (room == limit)
            return vx_fail(error, VX_TOO_LARGE, "it inflates to more than %zu bytes", limit);
    }
}

enum vx_code vx_decompress(enum vx_wrapping wrapping, struct vx_str packed, size_t limit,
                           struct vx_buf *out, struct vx_error *error)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    enum vx_code code = inflater ? inflate_with(inflater, wrapping, packed, limit, out, error)
                                 : vx_out_of_memory(error);
    libdeflate_free_decompressor(inflater);
    return code;
}
