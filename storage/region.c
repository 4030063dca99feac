#include "storage/region.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include <zlib.h>

#include "doc/bytes.h"

#define MAGIC "VOXSYNCR"

enum {
    VERSION = 1,
    MAGIC_BYTES = sizeof MAGIC - 1,
    HEADER_BYTES = MAGIC_BYTES + 4 + 4,
    CHECKSUM_BYTES = 4,
    RECORD_HEAD_BYTES = CHECKSUM_BYTES + 1 + 4,
    FILE_BYTES = 64 << 20, /* A file takes no more records once it has reached this. */
    PENDING_BYTES = 1 << 20,
};

struct vx_path vx_region_path(const struct vx_regions *regions, uint32_t file)
{
    return vx_path(regions->folder, "%u.vxr", file);
}

static enum vx_code check_header(int descriptor, const char *path, uint32_t file,
                                 struct vx_error *error)
{
    uint8_t header[HEADER_BYTES];
    VX_TRY(vx_read_at(descriptor, path, header, sizeof header, 0, error));
    uint32_t version = vx_read_le(header + MAGIC_BYTES, 4);
    if (memcmp(header, MAGIC, MAGIC_BYTES) != 0)
        return vx_fail(error, VX_STORAGE, "%s is damaged: it is no region file", path);
    if (version != VERSION)
        return vx_fail(error, VX_STORAGE, "%s has format version %u, and this voxsync reads %d",
                       path, version, VERSION);
    if (vx_read_le(header + MAGIC_BYTES + 4, 4) != file)
        return vx_fail(error, VX_STORAGE, "%s is damaged: it has another file's header", path);
    return VX_OK;
}

static uint32_t checksum_of(const char *record, uint32_t stream_size)
{
    return (uint32_t)crc32(0, (const Bytef *)record + CHECKSUM_BYTES,
                           RECORD_HEAD_BYTES - CHECKSUM_BYTES + stream_size);
}

static enum vx_code read_record(struct vx_regions *regions, int descriptor, const char *path,
                                struct vx_address address, struct vx_buf *space,
                                struct vx_error *error)
{
    if (atomic_load(&regions->checked_file) != address.file) {
        VX_TRY(check_header(descriptor, path, address.file, error));
        atomic_store(&regions->checked_file, address.file);
    }
    if (address.size > FILE_BYTES)
        return vx_fail(error, VX_STORAGE, "%s has no record of %u bytes", path, address.size);
    if (!vx_buf_reserve(space, RECORD_HEAD_BYTES + address.size))
        return vx_out_of_memory(error);
    return vx_read_at(descriptor, path, space->bytes, RECORD_HEAD_BYTES + address.size,
                      address.offset, error);
}

enum vx_code vx_region_read(struct vx_regions *regions, struct vx_address address, unsigned kind,
                            struct vx_buf *space, struct vx_str *stream, struct vx_error *error)
{
    struct vx_path path = vx_region_path(regions, address.file);
    int descriptor = open(path.text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return vx_file_error(error, "open", path.text);
    enum vx_code code = read_record(regions, descriptor, path.text, address, space, error);
    close(descriptor);
    VX_TRY(code);
    if (checksum_of(space->bytes, address.size) != address.checksum ||
        vx_read_le(space->bytes, CHECKSUM_BYTES) != address.checksum ||
        vx_read_le(space->bytes + CHECKSUM_BYTES, 1) != kind)
        return vx_fail(error, VX_STORAGE, "%s is damaged: the record at byte %u fails its checksum",
                       path.text, address.offset);
    *stream = (struct vx_str){space->bytes + RECORD_HEAD_BYTES, address.size};
    return VX_OK;
}

static enum vx_code find_last_file(const char *folder, uint32_t *last, struct vx_error *error)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return vx_file_error(error, "list", folder);
    for (const struct dirent *entry = NULL; (entry = readdir(listing));) {
        char *end = NULL;
        unsigned long number = strtoul(entry->d_name, &end, 10);
        if (strcmp(end, ".vxr") == 0 && number > *last && number < UINT32_MAX)
            *last = (uint32_t)number;
    }
    closedir(listing);
    return VX_OK;
}

static enum vx_code start_next_file(struct vx_region_writer *writer, struct vx_error *error)
{
    if (writer->descriptor >= 0)
        close(writer->descriptor);
    struct vx_path path = vx_region_path(writer->regions, ++writer->file);
    writer->descriptor = open(path.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (writer->descriptor < 0)
        return vx_file_error(error, "create", path.text);
    uint8_t header[HEADER_BYTES] = MAGIC;
    vx_write_le(vx_write_le(header + MAGIC_BYTES, VERSION, 4), writer->file, 4);
    vx_buf_append(&writer->pending, header, sizeof header);
    writer->offset = 0;
    /* Before the header, so that a file with a header is known to be in its folder for good. */
    return vx_sync_folder(writer->regions->folder, error);
}

enum vx_code vx_region_writer_open(struct vx_region_writer *writer, struct vx_regions *regions,
                                   struct vx_error *error)
{
    *writer = (struct vx_region_writer){.regions = regions, .descriptor = -1};
    VX_TRY(vx_make_folder(regions->folder, error));
    VX_TRY(find_last_file(regions->folder, &writer->file, error));
    struct vx_path path = vx_region_path(regions, writer->file);
    writer->descriptor = writer->file ? open(path.text, O_RDWR | O_CLOEXEC) : -1;
    off_t size = writer->descriptor >= 0 ? lseek(writer->descriptor, 0, SEEK_END) : -1;
    /* A crash can leave a file without its header. Nothing points into that one. */
    if (size < 0 || check_header(writer->descriptor, path.text, writer->file, error) != VX_OK)
        return start_next_file(writer, error);
    writer->offset = (uint64_t)size;
    return VX_OK;
}

static enum vx_code write_pending(struct vx_region_writer *writer, struct vx_error *error)
{
    VX_TRY(vx_buf_check(&writer->pending, error));
    VX_TRY(vx_write_at(writer->descriptor, vx_region_path(writer->regions, writer->file).text,
                       vx_buf_str(&writer->pending), writer->offset, error));
    writer->offset += writer->pending.size;
    writer->pending.size = 0;
    return VX_OK;
}

enum vx_code vx_region_sync(struct vx_region_writer *writer, struct vx_error *error)
{
    VX_TRY(write_pending(writer, error));
    if (fdatasync(writer->descriptor) != 0)
        return vx_file_error(error, "sync", vx_region_path(writer->regions, writer->file).text);
    return VX_OK;
}

enum vx_code vx_region_append(struct vx_region_writer *writer, unsigned kind, struct vx_str stream,
                              struct vx_address *address, struct vx_error *error)
{
    struct vx_buf *pending = &writer->pending;
    if (writer->offset + pending->size >= FILE_BYTES) {
        VX_TRY(vx_region_sync(writer, error));
        VX_TRY(start_next_file(writer, error));
    }
    size_t start = pending->size;
    uint8_t head[RECORD_HEAD_BYTES] = {0};
    vx_write_le(vx_write_le(head + CHECKSUM_BYTES, kind, 1), stream.size, 4);
    vx_buf_append(pending, head, sizeof head);
    vx_buf_append_str(pending, stream);
    VX_TRY(vx_buf_check(pending, error));
    *address =
        (struct vx_address){writer->file, (uint32_t)(writer->offset + start), (uint32_t)stream.size,
                            checksum_of(pending->bytes + start, (uint32_t)stream.size)};
    vx_write_le((uint8_t *)pending->bytes + start, address->checksum, CHECKSUM_BYTES);
    return pending->size >= PENDING_BYTES ? write_pending(writer, error) : VX_OK;
}

void vx_region_writer_free(struct vx_region_writer *writer)
{
    if (writer->descriptor >= 0)
        close(writer->descriptor);
    vx_buf_free(&writer->pending);
}
