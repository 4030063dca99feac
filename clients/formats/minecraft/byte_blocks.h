/* How any file lies in a world as blocks. docs/minecraft.md has the layout. */
#pragma once

#include "doc/geometry.h"
#include "formats/minecraft/region_file.h"

enum {
    VX_BYTE_VALUES = 256,
    VX_BYTES_LENGTH_SIZE = 8, /* The stream opens with the file's length, */
    VX_BYTES_CRC_SIZE = 4,    /* and its CRC-32. */
    VX_BYTES_HEAD_SIZE = VX_BYTES_LENGTH_SIZE + VX_BYTES_CRC_SIZE,
    VX_BYTES_SECTIONS = 24,
    VX_BYTES_IN_COLUMN = VX_BYTES_SECTIONS * VX_CHUNK_CELLS,
};

/* The name of each value's block, without the namespace minecraft. */
extern const char *const vx_byte_blocks[VX_BYTE_VALUES];

/* The key of the chunk in which a byte of the stream lies. */
struct vx_point vx_key_of_byte(uint64_t offset);
