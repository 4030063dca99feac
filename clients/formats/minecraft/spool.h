/* Bytes that wait in a temporary file until what precedes them is known, and the gzip file that
 * they then go to. Zeroed, either is empty. */
#pragma once

#include <stdio.h>

#include <zlib.h>

#include "doc/buf.h"

struct vx_spool {
    struct vx_buf recent; /* A writer appends to this. */
    FILE *file;
    uint64_t file_size;
};

static inline uint64_t vx_spool_size(const struct vx_spool *spool)
{
    return spool->file_size + spool->recent.size;
}

/* Moves the recent bytes to the file, if they are many. */
enum vx_code vx_spool_relieve(struct vx_spool *spool, struct vx_error *error);
void vx_spool_free(struct vx_spool *spool);

struct vx_gzip {
    FILE *out;
    z_stream stream;
    struct vx_buf pending; /* A writer appends to this. */
};

/* Writes what is pending, and then all of the spool. */
enum vx_code vx_gzip_pour(struct vx_gzip *gzip, struct vx_spool *spool, struct vx_error *error);
enum vx_code vx_gzip_finish(struct vx_gzip *gzip, struct vx_error *error);
void vx_gzip_free(struct vx_gzip *gzip);
