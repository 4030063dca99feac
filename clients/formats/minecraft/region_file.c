#include "formats/minecraft/region_file.h"

#include <errno.h>
#include <limits.h>
#include <lz4.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "doc/bytes.h"
#include "formats/deflation.h"
#include "formats/files.h"
#include "formats/minecraft/nbt.h"

enum {
    MAX_COLUMN_BYTES = 64 << 20, /* Stored, and inflated. */
    USUAL_COLUMN_BYTES = 256 << 10,
};

/* Java's LZ4Block: the magic, a method, then the stored size, the plain size and a checksum. */
#define LZ4_MAGIC "LZ4Block"
#define LZ4_SEED 0x9747b28c
enum {
    LZ4_HEAD_BYTES = 21,
    LZ4_RAW = 0x10,
    LZ4_PACKED = 0x20,
    LZ4_CHECKSUM_MASK = 0x0fffffff,
};

static bool take_coordinate(const char **text, int32_t *coordinate)
{
    char *end = NULL;
    long number = strtol(*text, &end, 10);
    if (end == *text || *end != '.' || number < INT32_MIN / VX_REGION_EDGE ||
        number > INT32_MAX / VX_REGION_EDGE)
        return false;
    *coordinate = (int32_t)number;
    *text = end + 1;
    return true;
}

bool vx_region_named(const char *path, struct vx_place *region)
{
    const char *name = basename(path);
    if (strncmp(name, "r.", 2) != 0)
        return false;
    name += 2;
    return take_coordinate(&name, &region->x) && take_coordinate(&name, &region->z) &&
           strcmp(name, "mca") == 0;
}

static enum vx_code read_at(int fd, uint64_t offset, void *bytes, size_t size,
                            struct vx_error *error)
{
    ssize_t got = pread(fd, bytes, size, (off_t)offset);
    if (got < 0)
        return vx_fail(error, VX_STORAGE, "cannot read: %s", strerror(errno));
    return (size_t)got == size ? VX_OK
                               : vx_fail(error, VX_INVALID,
                                         "the file ends too soon: it is truncated, or no region");
}

enum vx_code vx_region_file_open(struct vx_region_file *file, const char *path,
                                 struct vx_error *error)
{
    *file = (struct vx_region_file){.path = path, .fd = -1};
    file->is_named = vx_region_named(path, &file->place);
    VX_TRY(vx_open_input(path, &file->fd, &file->size, error));
    return file->size ? read_at(file->fd, 0, file->header, sizeof file->header, error) : VX_OK;
}

void vx_region_file_close(struct vx_region_file *file)
{
    if (file->path && file->fd >= 0)
        close(file->fd);
    file->path = NULL;
}

bool vx_region_file_has(const struct vx_region_file *file, unsigned slot)
{
    return vx_read_be(file->header + 4 * (size_t)slot, 4) != 0;
}

static enum vx_code too_large(struct vx_error *error)
{
    return vx_fail(error, VX_TOO_LARGE, "it takes more than %d MiB", MAX_COLUMN_BYTES >> 20);
}

static enum vx_code load(int fd, uint64_t offset, uint64_t size, struct vx_buf *out,
                         struct vx_error *error)
{
    out->size = 0;
    if (size > MAX_COLUMN_BYTES)
        return too_large(error);
    if (!vx_buf_reserve(out, size + 1))
        return vx_out_of_memory(error);
    out->size = size;
    return read_at(fd, offset, out->bytes, size, error);
}

enum vx_code vx_region_file_fetch(const struct vx_region_file *file, unsigned slot,
                                  struct vx_column_reader *reader, struct vx_error *error)
{
    uint64_t offset = vx_read_be(file->header + 4 * (size_t)slot, 3) * VX_SECTOR_BYTES;
    uint8_t head[VX_COLUMN_HEAD_BYTES];
    if (offset < VX_REGION_HEADER_BYTES)
        return vx_fail(error, VX_INVALID, "it lies inside the header: corrupt, or no region");
    VX_TRY(read_at(file->fd, offset, head, sizeof head, error));
    uint64_t length = vx_read_be(head, 4);
    if (length == 0)
        return vx_fail(error, VX_INVALID, "its length is 0");
    reader->compression = head[4];
    return load(file->fd, offset + sizeof head, length - 1, &reader->stored, error);
}

static enum vx_code fetch_external(const struct vx_region_file *file, unsigned slot,
                                   struct vx_buf *stored, struct vx_error *error)
{
    if (!file->is_named)
        return vx_fail(error, VX_INVALID,
                       "it is in a .mcc file, which only a region named r.X.Z.mca can find");
    struct vx_place column = vx_column_in(file->place, slot);
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%.*sc.%d.%d.mcc", (int)(basename(file->path) - file->path),
             file->path, column.x, column.z);
    int fd = -1;
    uint64_t size = 0;
    enum vx_code code = vx_open_input(path, &fd, &size, error);
    if (code == VX_OK)
        code = load(fd, 0, size, stored, error);
    if (fd >= 0)
        close(fd);
    if (code != VX_OK) {
        struct vx_error cause = *error;
        vx_error_set(error, code, "%s: %s", basename(path), cause.message);
    }
    return code;
}

static bool unpack_lz4_block(const char *head, size_t stored, char *plain, size_t size)
{
    const char *bytes = head + LZ4_HEAD_BYTES;
    unsigned method = (uint8_t)head[8] & 0xf0;
    if (method == LZ4_RAW && stored == size)
        memcpy(plain, bytes, size);
    else if (method != LZ4_PACKED ||
             LZ4_decompress_safe(bytes, plain, (int)stored, (int)size) != (int)size)
        return false;
    return (XXH32(plain, size, LZ4_SEED) & LZ4_CHECKSUM_MASK) == vx_read_le(head + 17, 4);
}

static enum vx_code unpack_lz4(struct vx_str rest, struct vx_buf *nbt, struct vx_error *error)
{
    while (rest.size >= LZ4_HEAD_BYTES && memcmp(rest.bytes, LZ4_MAGIC, strlen(LZ4_MAGIC)) == 0) {
        size_t stored = vx_read_le(rest.bytes + 9, 4), size = vx_read_le(rest.bytes + 13, 4);
        if (size == 0)
            return VX_OK;
        if (nbt->size + size > MAX_COLUMN_BYTES)
            return too_large(error);
        if (!vx_buf_reserve(nbt, size))
            return vx_out_of_memory(error);
        if (stored > rest.size - LZ4_HEAD_BYTES ||
            !unpack_lz4_block(rest.bytes, stored, nbt->bytes + nbt->size, size))
            break;
        nbt->size += size;
        rest.bytes += LZ4_HEAD_BYTES + stored;
        rest.size -= LZ4_HEAD_BYTES + stored;
    }
    return rest.size ? vx_fail(error, VX_INVALID, "its LZ4 stream is corrupt") : VX_OK;
}

static enum vx_code unpack(struct vx_column_reader *reader, struct vx_error *error)
{
    unsigned compression = reader->compression & ~(unsigned)VX_EXTERNAL;
    reader->nbt.size = 0;
    if (!vx_buf_reserve(&reader->nbt, USUAL_COLUMN_BYTES))
        return vx_out_of_memory(error);
    if (compression == VX_AS_GZIP || compression == VX_AS_ZLIB)
        return vx_decompress(compression == VX_AS_GZIP ? VX_GZIP : VX_ZLIB,
                             vx_buf_str(&reader->stored), MAX_COLUMN_BYTES, &reader->nbt, error);
    if (compression == VX_AS_LZ4)
        return unpack_lz4(vx_buf_str(&reader->stored), &reader->nbt, error);
    if (compression != VX_AS_IS)
        return vx_fail(error, VX_INVALID, "its compression, %u, is unknown", compression);
    vx_buf_append_str(&reader->nbt, vx_buf_str(&reader->stored));
    return vx_buf_check(&reader->nbt, error);
}

enum vx_code vx_region_file_read(const struct vx_region_file *file, unsigned slot,
                                 struct vx_column_reader *reader, struct vx_error *error)
{
    VX_TRY(vx_region_file_fetch(file, slot, reader, error));
    if (reader->compression & VX_EXTERNAL)
        VX_TRY(fetch_external(file, slot, &reader->stored, error));
    return unpack(reader, error);
}

void vx_column_reader_free(struct vx_column_reader *reader)
{
    vx_buf_free(&reader->stored);
    vx_buf_free(&reader->nbt);
}
