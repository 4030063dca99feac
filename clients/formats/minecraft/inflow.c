#include "formats/minecraft/inflow.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "doc/bytes.h"
#include "formats/deflation.h"

enum {
    INPUT_BYTES = 64 << 10,
    WINDOW_BYTES = 256 << 10,
    MAX_WHOLE_BYTES = 32 << 20,
    GZIP_SIZE_BYTES = 4, /* At its end. */
    MAX_TRAILING_BYTES = 1 << 20,
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
};

static enum vx_code read_file(struct vx_inflow *inflow, uint8_t *bytes, size_t room, size_t *size,
                              struct vx_error *error)
{
    ssize_t got = pread(inflow->fd, bytes, room, (off_t)inflow->file_offset);
    if (got < 0)
        return vx_fail(error, VX_STORAGE, "cannot read: %s", strerror(errno));
    *size = (size_t)got;
    inflow->file_offset += *size;
    return VX_OK;
}

static enum vx_code truncated(struct vx_error *error)
{
    return vx_fail(error, VX_INVALID, "the file is truncated");
}

static enum vx_code start(struct vx_inflow *inflow, int fd, bool verifies, struct vx_error *error)
{
    *inflow = (struct vx_inflow){.fd = fd, .input = malloc(INPUT_BYTES + WINDOW_BYTES)};
    if (!inflow->input)
        return vx_out_of_memory(error);
    inflow->at = inflow->end = inflow->window = inflow->input + INPUT_BYTES;
    size_t size = 0;
    VX_TRY(read_file(inflow, inflow->input, 2, &size, error));
    inflow->file_offset = 0;
    if (size < 2 || inflow->input[0] != 0x1f || inflow->input[1] != 0x8b)
        return VX_OK;
    if (inflateInit2(&inflow->stream, GZIP_WINDOW_BITS) != Z_OK)
        return vx_out_of_memory(error);
    inflow->is_deflated = true;
    inflateValidate(&inflow->stream, verifies);
    return VX_OK;
}

static void serve_whole(struct vx_inflow *inflow, const struct vx_buf *whole)
{
    *inflow = (struct vx_inflow){
        .at = (const uint8_t *)whole->bytes, .end_offset = whole->size, .ended = true};
    inflow->end = inflow->at + whole->size;
}

/* libdeflate is several times as fast as zlib, but cannot stream. What it fails on is streamed,
 * which finds the cause. */
static bool inflate_whole(int fd, struct vx_buf *whole)
{
    struct stat status;
    struct vx_buf packed = {0};
    struct vx_error unread;
    if (fstat(fd, &status) != 0 || status.st_size < GZIP_SIZE_BYTES ||
        status.st_size > MAX_WHOLE_BYTES)
        return false;
    size_t size = (size_t)status.st_size, plain = SIZE_MAX;
    if (vx_buf_reserve(&packed, size) && pread(fd, packed.bytes, size, 0) == status.st_size)
        plain = vx_read_le(packed.bytes + size - GZIP_SIZE_BYTES, GZIP_SIZE_BYTES);
    bool done =
        plain > 0 && plain <= MAX_WHOLE_BYTES && vx_buf_reserve(whole, plain) &&
        vx_decompress(VX_GZIP, (struct vx_str){packed.bytes, size}, plain, whole, &unread) == VX_OK;
    vx_buf_free(&packed);
    return done;
}

enum vx_code vx_inflow_open(struct vx_inflow *inflow, int fd, struct vx_error *error)
{
    struct vx_buf whole = {0};
    if (!inflate_whole(fd, &whole)) {
        vx_buf_free(&whole);
        return start(inflow, fd, true, error);
    }
    serve_whole(inflow, &whole);
    inflow->whole = whole;
    return VX_OK;
}

enum vx_code vx_inflow_reopen(struct vx_inflow *inflow, const struct vx_inflow *first,
                              struct vx_error *error)
{
    if (first->window)
        return start(inflow, first->fd, false, error);
    serve_whole(inflow, &first->whole);
    return VX_OK;
}

void vx_inflow_close(struct vx_inflow *inflow)
{
    if (inflow->is_deflated)
        inflateEnd(&inflow->stream);
    free(inflow->input);
    vx_buf_free(&inflow->whole);
    *inflow = (struct vx_inflow){0};
}

static enum vx_code inflate_window(struct vx_inflow *inflow, size_t *size, struct vx_error *error)
{
    z_stream *stream = &inflow->stream;
    stream->next_out = inflow->window;
    stream->avail_out = WINDOW_BYTES;
    while (stream->avail_out == WINDOW_BYTES && !inflow->ended) {
        size_t got = stream->avail_in;
        if (got == 0) {
            VX_TRY(read_file(inflow, inflow->input, INPUT_BYTES, &got, error));
            stream->next_in = inflow->input;
            stream->avail_in = (uInt)got;
        }
        int status = inflate(stream, Z_NO_FLUSH);
        if (status == Z_BUF_ERROR)
            return truncated(error);
        if (status == Z_MEM_ERROR)
            return vx_out_of_memory(error);
        if (status != Z_OK && status != Z_STREAM_END)
            return vx_fail(error, VX_INVALID, "the gzip stream is corrupt: %s",
                           stream->msg ? stream->msg : zError(status));
        inflow->ended = status == Z_STREAM_END;
    }
    *size = WINDOW_BYTES - stream->avail_out;
    return VX_OK;
}

/* Makes no bytes ready at the end of the file. */
static enum vx_code advance(struct vx_inflow *inflow, struct vx_error *error)
{
    size_t size = 0;
    VX_TRY(inflow->is_deflated ? inflate_window(inflow, &size, error)
                               : read_file(inflow, inflow->window, WINDOW_BYTES, &size, error));
    inflow->at = inflow->window;
    inflow->end = inflow->window + size;
    inflow->end_offset += size;
    return VX_OK;
}

enum vx_code vx_inflow_refill(struct vx_inflow *inflow, struct vx_error *error)
{
    if (inflow->ended)
        return truncated(error);
    VX_TRY(advance(inflow, error));
    return inflow->at == inflow->end ? truncated(error) : VX_OK;
}

enum vx_code vx_inflow_take(struct vx_inflow *inflow, uint64_t size, struct vx_buf *out,
                            struct vx_error *error)
{
    while (size) {
        if (inflow->at == inflow->end)
            VX_TRY(vx_inflow_refill(inflow, error));
        size_t ready = (size_t)(inflow->end - inflow->at), part = ready < size ? ready : size;
        if (out)
            vx_buf_append(out, inflow->at, part);
        inflow->at += part;
        size -= part;
    }
    return out ? vx_buf_check(out, error) : VX_OK;
}

enum vx_code vx_inflow_finish(struct vx_inflow *inflow, struct vx_error *error)
{
    uint64_t limit = vx_inflow_offset(inflow) + MAX_TRAILING_BYTES;
    while (inflow->is_deflated && !inflow->ended) {
        VX_TRY(advance(inflow, error));
        if (inflow->end_offset > limit)
            return vx_fail(error, VX_TOO_LARGE, "the file inflates far beyond its content");
    }
    return VX_OK;
}
