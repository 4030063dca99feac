/* Reads a file that may be gzipped from front to back, in bounded memory. */
#pragma once

#include <stdint.h>

#include <zlib.h>

#include "doc/buf.h"

struct vx_inflow {
    const uint8_t *at, *end; /* The bytes that are ready. A reader moves `at`. */
    uint64_t end_offset;     /* Of `end`, in the inflated file. */
    int fd;
    uint64_t file_offset;
    bool is_deflated, ended;
    z_stream stream;
    uint8_t *input, *window;
    struct vx_buf whole; /* A small file, inflated at once. */
};

/* `fd` stays the caller's. Close it after a failure too. */
enum vx_code vx_inflow_open(struct vx_inflow *inflow, int fd, struct vx_error *error);

/* Starts on the file of `first` once more, and trusts its checksum. `first` must stay open. */
enum vx_code vx_inflow_reopen(struct vx_inflow *inflow, const struct vx_inflow *first,
                              struct vx_error *error);
void vx_inflow_close(struct vx_inflow *inflow);

/* Makes more bytes ready, once there are none. The end of the file is an error. */
enum vx_code vx_inflow_refill(struct vx_inflow *inflow, struct vx_error *error);

/* Appends the next bytes to `out`, or drops them if that is NULL. */
enum vx_code vx_inflow_take(struct vx_inflow *inflow, uint64_t size, struct vx_buf *out,
                            struct vx_error *error);

/* Reads on to the checksum, which must be near. */
enum vx_code vx_inflow_finish(struct vx_inflow *inflow, struct vx_error *error);

static inline uint64_t vx_inflow_offset(const struct vx_inflow *inflow)
{
    return inflow->end_offset - (uint64_t)(inflow->end - inflow->at);
}
