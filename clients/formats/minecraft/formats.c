#include "formats/minecraft/formats.h"

#include <zlib.h>

#include "formats/minecraft/nbt.h"
#include "formats/minecraft/region_file.h"

static bool is_folder(const struct vx_sample *sample)
{
    return sample->is_folder;
}

/* A region has no magic, but each of its places is empty or lies in the file. */
static bool is_region(const struct vx_sample *sample)
{
    bool has_column = false;
    if (sample->head.size < VX_REGION_HEADER_BYTES)
        return false;
    for (const char *at = sample->head.bytes; at < sample->head.bytes + VX_SECTOR_BYTES; at += 4) {
        uint64_t offset = vx_read_be(at, 3) * VX_SECTOR_BYTES;
        if (vx_read_be(at, 4) && (offset < VX_REGION_HEADER_BYTES || offset >= sample->size))
            return false;
        has_column |= offset > 0;
    }
    return has_column;
}

static bool is_schem(const struct vx_sample *sample)
{
    static const char start[] = "\x0a\x00\x09Schematic";
    Bytef plain[32];
    z_stream stream = {.next_in = (Bytef *)sample->head.bytes,
                       .avail_in = (uInt)sample->head.size,
                       .next_out = plain,
                       .avail_out = sizeof plain};
    if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK)
        return false;
    inflate(&stream, Z_NO_FLUSH);
    inflateEnd(&stream);
    return memmem(plain, sizeof plain - stream.avail_out, start, sizeof start - 1);
}

const struct vx_format vx_region_format = {
    "mca", ".mca", VX_TAKES_DIMENSION | VX_TAKES_BLOCKS, is_region, vx_anvil_read, vx_region_write};

const struct vx_format vx_world_format = {"anvil",
                                          NULL,
                                          VX_READS_FOLDERS | VX_WRITES_FOLDER | VX_TAKES_DIMENSION |
                                              VX_TAKES_BLOCKS | VX_TAKES_ONTO,
                                          is_folder,
                                          vx_anvil_read,
                                          vx_world_write};

const struct vx_format vx_schem_format = {"schem",  ".schem",      VX_TAKES_BLOCKS,
                                          is_schem, vx_schem_read, vx_schem_write};

const struct vx_format vx_schem2_format = {"schem2", .traits = VX_TAKES_BLOCKS,
                                           .write = vx_schem2_write};

const struct vx_format vx_bytes_format = {"bytes", .read = vx_bytes_read, .write = vx_bytes_write};
