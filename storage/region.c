#include "storage/region.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <zlib.h>

#include "doc/bytes.h"
#include "storage/compression.h"
#include "storage/crc.h"

#define MAGIC "VOXSYNCR"

enum {
    VERSION = 1,
    MAGIC_BYTES = sizeof MAGIC - 1,
    HEADER_BYTES = MAGIC_BYTES + 4 + 4,
    CHECKSUM_BYTES = 4,
    RECORD_HEAD_BYTES = CHECKSUM_BYTES + 1 + 4,
    FILE_BYTES = 64 << 20, /* A file takes no more records once it has reached this. */
    PENDING_BYTES = 1 << 20,
    FOLDER_LEVELS = 3, /* The document's, regions/ and the data folder. */
};

struct vx_path vx_region_path(const struct vx_regions *regions, uint32_t file)
{
    return vx_path(regions->folder, "%u.vxr", file);
}

uint64_t vx_record_end(struct vx_address address)
{
    return address.offset + vx_record_bytes(address);
}

/* A `file` of 0 stands for any. */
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
    if (file && vx_read_le(header + MAGIC_BYTES + 4, 4) != file)
        return vx_fail(error, VX_STORAGE, "%s is damaged: it has another file's header", path);
    return VX_OK;
}

static uint32_t checksum_of(const char *record, uint32_t stream_size)
{
    return vx_crc(record + CHECKSUM_BYTES, RECORD_HEAD_BYTES - CHECKSUM_BYTES + stream_size);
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

/* Surveys the files from `first_file` on, and with `removes` removes the others. */
static enum vx_code go_through(const struct vx_regions *regions, uint32_t first_file, bool removes,
                               struct vx_region_survey *survey, struct vx_error *error)
{
    *survey = (struct vx_region_survey){0};
    DIR *listing = opendir(regions->folder);
    if (!listing)
        return errno == ENOENT ? VX_OK : vx_file_error(error, "list", regions->folder);
    enum vx_code code = VX_OK;
    for (const struct dirent *entry = NULL; code == VX_OK && (entry = readdir(listing));) {
        char *end = NULL;
        unsigned long number = strtoul(entry->d_name, &end, 10);
        struct stat status;
        if (strcmp(end, ".vxr") != 0 || number == 0 || number >= UINT32_MAX)
            continue;
        survey->last_file = number > survey->last_file ? (uint32_t)number : survey->last_file;
        if (number >= first_file && fstatat(dirfd(listing), entry->d_name, &status, 0) == 0)
            survey->bytes += (uint64_t)status.st_size;
        if (number < first_file && removes && unlinkat(dirfd(listing), entry->d_name, 0) != 0)
            code = vx_file_error(error, "remove", vx_region_path(regions, (uint32_t)number).text);
    }
    closedir(listing);
    return code;
}

enum vx_code vx_regions_survey(const struct vx_regions *regions, uint32_t first_file,
                               struct vx_region_survey *survey, struct vx_error *error)
{
    return go_through(regions, first_file, false, survey, error);
}

enum vx_code vx_regions_remove_before(const struct vx_regions *regions, uint32_t first_file,
                                      struct vx_error *error)
{
    return go_through(regions, first_file, true, &(struct vx_region_survey){0}, error);
}

static void put_header(struct vx_buf *out, uint32_t file)
{
    uint8_t header[HEADER_BYTES] = MAGIC;
    vx_write_le(vx_write_le(header + MAGIC_BYTES, VERSION, 4), file, 4);
    vx_buf_append(out, header, sizeof header);
}

static enum vx_code start_next_file(struct vx_region_writer *writer, struct vx_error *error)
{
    if (writer->descriptor >= 0)
        close(writer->descriptor);
    struct vx_path path = vx_region_path(writer->regions, ++writer->file);
    writer->descriptor = open(path.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (writer->descriptor < 0)
        return vx_file_error(error, "create", path.text);
    put_header(&writer->pending, writer->file);
    writer->offset = 0;
    writer->is_new = true;
    /* Before the header, so that a file with a header is known to be in its folder for good. */
    return vx_sync_folder(writer->regions->folder, error);
}

/* What is there may be so only in the kernel's cache, if a sync failed or a server was killed. */
static enum vx_code anchor(struct vx_regions *regions, struct vx_error *error)
{
    struct vx_path path;
    snprintf(path.text, sizeof path.text, "%s", regions->folder);
    char *folder = path.text;
    for (unsigned level = 0; level < FOLDER_LEVELS; level++, folder = dirname(folder))
        VX_TRY(vx_sync_folder(folder, error));
    regions->is_anchored = true;
    return VX_OK;
}

enum vx_code vx_region_writer_open(struct vx_region_writer *writer, struct vx_regions *regions,
                                   uint32_t first_file, struct vx_error *error)
{
    struct vx_region_survey files;
    *writer = (struct vx_region_writer){.regions = regions, .descriptor = -1};
    VX_TRY(vx_make_folder(regions->folder, error));
    if (!regions->is_anchored)
        VX_TRY(anchor(regions, error));
    VX_TRY(vx_regions_survey(regions, UINT32_MAX, &files, error));
    writer->file = files.last_file < first_file ? first_file - 1 : files.last_file;
    struct vx_path path = vx_region_path(regions, writer->file);
    writer->descriptor = files.last_file < first_file ? -1 : open(path.text, O_RDWR | O_CLOEXEC);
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
    if (fdatasync(writer->descriptor) == 0) {
        writer->is_new = false;
        return VX_OK;
    }
    struct vx_path path = vx_region_path(writer->regions, writer->file);
    enum vx_code code = vx_file_error(error, "sync", path.text);
    /* The kernel gives up on what it could not sync, yet goes on showing it. The next writer must
     * not build on a header that will never reach the disk. */
    if (writer->is_new && ftruncate(writer->descriptor, 0) != 0)
        return vx_file_error(error, "empty", path.text);
    return code;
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

enum vx_code vx_region_append_plain(struct vx_region_writer *writer, unsigned kind,
                                    struct vx_buf *plain, struct vx_address *address,
                                    struct vx_error *error)
{
    struct vx_record *packed = plain->failed ? NULL : vx_deflate(vx_buf_str(plain));
    enum vx_code code = packed
                            ? vx_region_append(writer, kind, vx_record_str(packed), address, error)
                            : vx_out_of_memory(error);
    vx_release(packed);
    vx_buf_free(plain);
    return code;
}

void vx_region_writer_free(struct vx_region_writer *writer)
{
    if (writer->descriptor >= 0)
        close(writer->descriptor);
    vx_buf_free(&writer->pending);
}

uint64_t vx_record_bytes(struct vx_address address)
{
    return (uint64_t)RECORD_HEAD_BYTES + address.size;
}

static enum vx_code scan_records(struct vx_str bytes, vx_record_visitor *visit, void *context)
{
    uint32_t file = (uint32_t)vx_read_le(bytes.bytes + MAGIC_BYTES + 4, 4);
    for (size_t at = HEADER_BYTES; at + RECORD_HEAD_BYTES < bytes.size;) {
        const char *head = bytes.bytes + at, *stream = head + RECORD_HEAD_BYTES;
        unsigned kind = (uint8_t)head[CHECKSUM_BYTES];
        struct vx_address address = {file, (uint32_t)at,
                                     (uint32_t)vx_read_le(head + CHECKSUM_BYTES + 1, 4),
                                     (uint32_t)vx_read_le(head, CHECKSUM_BYTES)};
        bool is_record = kind >= VX_CHUNK && kind <= VX_ROOT_RECORD &&
                         (*stream & 15) == Z_DEFLATED &&
                         vx_record_bytes(address) <= bytes.size - at &&
                         checksum_of(head, address.size) == address.checksum;
        if (is_record)
            VX_TRY(visit(context, address, kind));
        at += is_record ? vx_record_bytes(address) : 1;
    }
    return VX_OK;
}

enum vx_code vx_region_scan(const char *path, uint64_t *room, vx_record_visitor *visit,
                            void *context, struct vx_error *error)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return vx_file_error(error, "open", path);
    struct vx_buf bytes = {0};
    enum vx_code code = check_header(descriptor, path, 0, error);
    if (code == VX_OK)
        code = vx_read_whole(path, &bytes, error);
    close(descriptor);
    if (code == VX_OK && bytes.size >= HEADER_BYTES) {
        *room = bytes.size - HEADER_BYTES;
        code = scan_records(vx_buf_str(&bytes), visit, context);
    }
    vx_buf_free(&bytes);
    return code;
}

bool vx_region_is_newer(const struct vx_regions *regions, uint32_t file)
{
    uint8_t header[HEADER_BYTES];
    int descriptor = open(vx_region_path(regions, file).text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool is_whole =
        vx_read_at(descriptor, "", header, sizeof header, 0, &(struct vx_error){0}) == VX_OK;
    close(descriptor);
    return is_whole && memcmp(header, MAGIC, MAGIC_BYTES) == 0 &&
           vx_read_le(header + MAGIC_BYTES, 4) > VERSION;
}

bool vx_region_recover(const struct vx_regions *regions, struct vx_address address, unsigned kind,
                       struct vx_buf *space, struct vx_str *stream)
{
    int descriptor = open(vx_region_path(regions, address.file).text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool is_whole = address.size <= FILE_BYTES && vx_buf_reserve(space, vx_record_bytes(address)) &&
                    vx_read_at(descriptor, "", space->bytes, vx_record_bytes(address),
                               address.offset, &(struct vx_error){0}) == VX_OK;
    close(descriptor);
    if (!is_whole)
        return false;
    vx_write_le(vx_write_le((uint8_t *)space->bytes + CHECKSUM_BYTES, kind, 1), address.size, 4);
    *stream = (struct vx_str){space->bytes + RECORD_HEAD_BYTES, address.size};
    uint32_t difference = checksum_of(space->bytes, address.size) ^ address.checksum;
    return !difference ||
           vx_crc_correct(space->bytes + RECORD_HEAD_BYTES, address.size, difference);
}

enum vx_code vx_region_put_back(struct vx_regions *regions, struct vx_address address,
                                unsigned kind, struct vx_str stream, struct vx_error *error)
{
    struct vx_path path = vx_region_path(regions, address.file);
    VX_TRY(vx_make_folder(regions->folder, error));
    struct vx_region_writer writer = {
        regions, open(path.text, O_WRONLY | O_CREAT | O_CLOEXEC, 0600), .file = address.file};
    if (writer.descriptor < 0)
        return vx_file_error(error, "open", path.text);
    put_header(&writer.pending, address.file);
    enum vx_code code = write_pending(&writer, error);
    writer.offset = address.offset;
    if (code == VX_OK)
        code = vx_region_append(&writer, kind, stream, &address, error);
    if (code == VX_OK)
        code = vx_region_sync(&writer, error);
    vx_region_writer_free(&writer);
    return code == VX_OK ? vx_sync_folder(regions->folder, error) : code;
}
