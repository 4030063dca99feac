/* A region file, r.X.Z.mca: 32 × 32 columns, each compressed by itself.
 *
 * It opens with a place for each column, three bytes of offset and one of length in sectors, and
 * then a timestamp for each. A column is its length in four bytes, its compression in one, and its
 * stream. */
#pragma once

#include <stdint.h>

#include "doc/buf.h"

enum {
    VX_REGION_EDGE = 32,
    VX_REGION_SLOTS = VX_REGION_EDGE * VX_REGION_EDGE,
    VX_SECTOR_BYTES = 4096,
    VX_REGION_HEADER_BYTES = 2 * VX_SECTOR_BYTES,
    VX_COLUMN_HEAD_BYTES = 5,
};

enum vx_compression {
    VX_AS_GZIP = 1,
    VX_AS_ZLIB,
    VX_AS_IS,
    VX_AS_LZ4,
    VX_EXTERNAL = 0x80, /* Added if the stream is in c.X.Z.mcc. */
};

/* Of a column or of a region. */
struct vx_place {
    int32_t x, z;
};

static inline struct vx_place vx_column_in(struct vx_place region, unsigned slot)
{
    return (struct vx_place){region.x * VX_REGION_EDGE + (int32_t)(slot % VX_REGION_EDGE),
                             region.z * VX_REGION_EDGE + (int32_t)(slot / VX_REGION_EDGE)};
}

/* False unless the last part of `path` is r.X.Z.mca. */
bool vx_region_named(const char *path, struct vx_place *region);

struct vx_region_file {
    const char *path;
    int fd;
    uint64_t size;
    bool is_named;
    struct vx_place place; /* If it is named. */
    uint8_t header[VX_REGION_HEADER_BYTES];
};

/* Close it after a failure too. Any thread may read an open one. */
enum vx_code vx_region_file_open(struct vx_region_file *file, const char *path,
                                 struct vx_error *error);
void vx_region_file_close(struct vx_region_file *file);

bool vx_region_file_has(const struct vx_region_file *file, unsigned slot);

/* What one thread reads columns with. Zeroed, it is ready. */
struct vx_column_reader {
    struct vx_buf stored, nbt;
    unsigned compression;
};

/* Fills `stored` and `compression` with the column as the file has it. */
enum vx_code vx_region_file_fetch(const struct vx_region_file *file, unsigned slot,
                                  struct vx_column_reader *reader, struct vx_error *error);

/* Fills `nbt`. */
enum vx_code vx_region_file_read(const struct vx_region_file *file, unsigned slot,
                                 struct vx_column_reader *reader, struct vx_error *error);

void vx_column_reader_free(struct vx_column_reader *reader);
