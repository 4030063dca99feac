#include "formats/minecraft/spool.h"

#include "formats/files.h"

enum {
    MAX_RECENT_BYTES = 4 << 20,
    PIECE_BYTES = 64 << 10,
    LEVEL = 4,
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
    MEMORY_LEVEL = 8,
};

enum vx_code vx_spool_relieve(struct vx_spool *spool, struct vx_error *error)
{
    VX_TRY(vx_buf_check(&spool->recent, error));
    if (spool->recent.size < MAX_RECENT_BYTES)
        return VX_OK;
    if (!spool->file)
        VX_TRY(vx_open_scratch(&spool->file, error));
    if (fwrite(spool->recent.bytes, spool->recent.size, 1, spool->file) != 1)
        return vx_fail_scratch(error);
    spool->file_size += spool->recent.size;
    spool->recent.size = 0;
    return VX_OK;
}

void vx_spool_free(struct vx_spool *spool)
{
    if (spool->file)
        fclose(spool->file);
    vx_buf_free(&spool->recent);
}

static enum vx_code put(struct vx_gzip *gzip, struct vx_str bytes, int flush,
                        struct vx_error *error)
{
    z_stream *stream = &gzip->stream;
    if (!stream->state && deflateInit2(stream, LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                                       Z_DEFAULT_STRATEGY) != Z_OK)
        return vx_out_of_memory(error);
    stream->next_in = (Bytef *)bytes.bytes;
    stream->avail_in = (uInt)bytes.size;
    do {
        Bytef piece[PIECE_BYTES];
        stream->next_out = piece;
        stream->avail_out = sizeof piece;
        deflate(stream, flush);
        fwrite(piece, 1, sizeof piece - stream->avail_out, gzip->out);
    } while (stream->avail_out == 0);
    stream->next_in = stream->next_out = NULL;
    return VX_OK;
}

static enum vx_code put_all(struct vx_gzip *gzip, struct vx_buf *bytes, int flush,
                            struct vx_error *error)
{
    VX_TRY(vx_buf_check(bytes, error));
    VX_TRY(put(gzip, vx_buf_str(bytes), flush, error));
    bytes->size = 0;
    return VX_OK;
}

enum vx_code vx_gzip_pour(struct vx_gzip *gzip, struct vx_spool *spool, struct vx_error *error)
{
    VX_TRY(put_all(gzip, &gzip->pending, Z_NO_FLUSH, error));
    if (spool->file && fseek(spool->file, 0, SEEK_SET) != 0)
        return vx_fail_scratch(error);
    for (uint64_t left = spool->file_size; left;) {
        char piece[PIECE_BYTES];
        size_t size = fread(piece, 1, sizeof piece, spool->file);
        if (size == 0)
            return vx_fail_scratch(error);
        VX_TRY(put(gzip, (struct vx_str){piece, size}, Z_NO_FLUSH, error));
        left -= size;
    }
    return put_all(gzip, &spool->recent, Z_NO_FLUSH, error);
}

enum vx_code vx_gzip_finish(struct vx_gzip *gzip, struct vx_error *error)
{
    return put_all(gzip, &gzip->pending, Z_FINISH, error);
}

void vx_gzip_free(struct vx_gzip *gzip)
{
    deflateEnd(&gzip->stream);
    vx_buf_free(&gzip->pending);
}
