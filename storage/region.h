/* A document's region files: FOLDER/1.vxr, FOLDER/2.vxr, and so on. Numbers are little-endian.
 *
 *     header   8 bytes "VOXSYNCR", 4 format version, 4 the file's number
 *     record   4 bytes CRC-32 of the rest, 1 kind, 4 size, then `size` bytes of one zlib stream
 *
 * Records are only ever added, at the end of the last file, and are synced before anything points
 * to them. Whatever points to one also holds its checksum, so a misplaced record is caught like a
 * damaged one.
 */
#pragma once

#include "doc/buf.h"
#include "doc/part.h"
#include "storage/files.h"

/* The kind of a record that lists a version's layers. The others are enum vx_kind. */
#define VX_ROOT_RECORD 4

/* More than any record takes before compression. */
#define VX_MAX_PLAIN_BYTES (64 << 20)

struct vx_regions {
    char *folder;
    atomic_uint checked_file; /* The latest whose header was found good. */
    /* For the writer: the folder and its files are known to outlast a power cut, or need not. */
    bool is_anchored;
};

struct vx_path vx_region_path(const struct vx_regions *regions, uint32_t file);

/* The offset behind a record. */
uint64_t vx_record_end(struct vx_address address);

/* Reads and checks a record. `stream` points into `space`. Any thread may call it. */
enum vx_code vx_region_read(struct vx_regions *regions, struct vx_address address, unsigned kind,
                            struct vx_buf *space, struct vx_str *stream, struct vx_error *error);

struct vx_region_survey {
    uint32_t last_file; /* 0 if there is none. */
    uint64_t bytes;     /* Of the files from `first_file` on. */
};

enum vx_code vx_regions_survey(const struct vx_regions *regions, uint32_t first_file,
                               struct vx_region_survey *survey, struct vx_error *error);

enum vx_code vx_regions_remove_before(const struct vx_regions *regions, uint32_t first_file,
                                      struct vx_error *error);

/* Adds records. A document has one writer at a time. */
struct vx_region_writer {
    struct vx_regions *regions;
    int descriptor;
    uint32_t file;
    bool is_new;     /* The file has not been synced yet. */
    uint64_t offset; /* Of `pending` in the file. */
    struct vx_buf pending;
};

/* Goes on in the last file, or starts `first_file` if there is none. End it with
 * vx_region_writer_free, after a failure too. */
enum vx_code vx_region_writer_open(struct vx_region_writer *writer, struct vx_regions *regions,
                                   uint32_t first_file, struct vx_error *error);

enum vx_code vx_region_append(struct vx_region_writer *writer, unsigned kind, struct vx_str stream,
                              struct vx_address *address, struct vx_error *error);

/* The same for bytes that are not compressed yet. It frees them. */
enum vx_code vx_region_append_plain(struct vx_region_writer *writer, unsigned kind,
                                    struct vx_buf *plain, struct vx_address *address,
                                    struct vx_error *error);

/* Makes all that was appended durable. */
enum vx_code vx_region_sync(struct vx_region_writer *writer, struct vx_error *error);

void vx_region_writer_free(struct vx_region_writer *writer);

/* The rest is for inspecting and repairing. */

/* What a record takes in its file. */
uint64_t vx_record_bytes(struct vx_address address);

/* Visits the records of a file that pass their checksums, and passes over all else. `room` is the
 * size of the file without its header. */
typedef enum vx_code vx_record_visitor(void *context, struct vx_address address, unsigned kind);
enum vx_code vx_region_scan(const char *path, uint64_t *room, vx_record_visitor *visit,
                            void *context, struct vx_error *error);

/* Whether the file says that it has a later format. */
bool vx_region_is_newer(const struct vx_regions *regions, uint32_t file);

/* Reads a record in spite of a damaged header or head, or of one flipped bit in its stream. */
bool vx_region_recover(const struct vx_regions *regions, struct vx_address address, unsigned kind,
                       struct vx_buf *space, struct vx_str *stream);

/* Writes the file's header, and a record at its old place, durably. */
enum vx_code vx_region_put_back(struct vx_regions *regions, struct vx_address address,
                                unsigned kind, struct vx_str stream, struct vx_error *error);
