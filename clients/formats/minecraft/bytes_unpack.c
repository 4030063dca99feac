/* Gets a file back from its blocks. They count by name alone, as the game fills in properties. */
#include <sys/param.h>

#include <zlib.h>

#include "doc/bytes.h"
#include "doc/mesh_table.h"
#include "formats/export.h"
#include "formats/minecraft/byte_blocks.h"
#include "formats/minecraft/formats.h"
#include "formats/minecraft/state.h"

#define NAMESPACE "minecraft:"
#define ROW_BYTES ((uint64_t)VX_REGION_EDGE * VX_BYTES_IN_COLUMN)

enum {
    NO_BYTE = -1
};

struct unpacking {
    struct vx_export *export;
    struct vx_mesh_table values; /* An int for each block id. */
    struct vx_part *row;         /* Of columns. */
    uint64_t offset, end; /* In the stream. The end is that of the head until that is read. */
};

static struct vx_str name_of(const struct unpacking *unpacking, vx_cell cell)
{
    const struct vx_value *name =
        vx_field(vx_export_block(unpacking->export, vx_block_of(vx_first(cell))), "name");
    return name ? vx_value_str(name) : vx_str("a block without a name");
}

static enum vx_code value_of(struct unpacking *unpacking, vx_cell cell, int *value,
                             struct vx_error *error)
{
    uint32_t block_id = vx_block_of(vx_first(cell));
    const int *known = vx_mesh_table_find(&unpacking->values, VX_BYTES_OF(block_id));
    *value = known ? *known : NO_BYTE;
    if (known)
        return VX_OK;
    struct vx_state state = {.name = name_of(unpacking, cell)};
    for (int i = 0; vx_str_starts(state.name, NAMESPACE) && i < VX_BYTE_VALUES; i++)
        if (vx_str_is(vx_state_path(&state), vx_byte_blocks[i]))
            *value = i;
    return vx_mesh_table_add(&unpacking->values, VX_BYTES_OF(block_id), value, sizeof *value)
               ? VX_OK
               : vx_out_of_memory(error);
}

static enum vx_code refuse(const struct unpacking *unpacking, vx_cell cell, uint64_t offset,
                           struct vx_error *error)
{
    struct vx_point at =
        vx_add(vx_origin_of(vx_key_of_byte(offset)), vx_point_at(offset % VX_CHUNK_CELLS));
    if (cell != VX_AIR)
        return vx_fail(error, VX_INVALID, "%.*s at %d,%d,%d stands for no byte",
                       VX_QUOTE(name_of(unpacking, cell)), at.x, at.y, at.z);
    if (offset < VX_BYTES_HEAD_SIZE)
        return vx_fail(error, VX_INVALID, "the document holds no packed file: %d,%d,%d is empty",
                       at.x, at.y, at.z);
    return vx_fail(error, VX_INVALID,
                   "the length is %llu bytes, but the blocks end after %llu, at %d,%d,%d",
                   (unsigned long long)(unpacking->end - VX_BYTES_HEAD_SIZE),
                   (unsigned long long)(offset - VX_BYTES_HEAD_SIZE), at.x, at.y, at.z);
}

static enum vx_code decode(struct unpacking *unpacking, const struct vx_chunk *chunk,
                           uint8_t *bytes, unsigned count, struct vx_error *error)
{
    int values[VX_CHUNK_CELLS];
    if (!chunk)
        return refuse(unpacking, VX_AIR, unpacking->offset, error);
    for (size_t i = 0; i < chunk->palette_size; i++)
        VX_TRY(value_of(unpacking, chunk->palette[i], &values[i], error));
    for (unsigned i = 0, first = unpacking->offset % VX_CHUNK_CELLS; i < count; i++) {
        int value = values[vx_chunk_entry(chunk, first + i)];
        if (value == NO_BYTE)
            return refuse(unpacking, vx_chunk_get(chunk, first + i), unpacking->offset + i, error);
        bytes[i] = (uint8_t)value;
    }
    unpacking->offset += count;
    return VX_OK;
}

/* Reads on to the end of a chunk or of the stream. */
static enum vx_code read_on(struct unpacking *unpacking, uint8_t *bytes, unsigned *count,
                            struct vx_error *error)
{
    struct vx_point key = vx_key_of_byte(unpacking->offset);
    if (unpacking->offset % ROW_BYTES == 0) {
        struct vx_box keys = {key,
                              vx_add(key, (struct vx_point){VX_REGION_EDGE, VX_BYTES_SECTIONS, 1})};
        vx_release(unpacking->row);
        VX_TRY(vx_export_world(unpacking->export, vx_cells_of(keys), &unpacking->row, error));
        VX_TRY(vx_job_progress(unpacking->export->job, unpacking->offset, unpacking->end, error));
    }
    struct vx_work work = vx_blocking_work(NULL, error);
    struct vx_chunk *chunk = NULL;
    VX_TRY(vx_chunk_at(unpacking->row, key, &work, &chunk));
    *count = (unsigned)MIN(unpacking->end - unpacking->offset,
                           VX_CHUNK_CELLS - unpacking->offset % VX_CHUNK_CELLS);
    enum vx_code code = decode(unpacking, chunk, bytes, *count, error);
    vx_release(chunk);
    return code;
}

static enum vx_code unpack(struct unpacking *unpacking, struct vx_error *error)
{
    uint8_t bytes[VX_CHUNK_CELLS] = {0};
    unsigned count = 0;
    VX_TRY(read_on(unpacking, bytes, &count, error));
    uint64_t length = vx_read_le(bytes, 4) | (uint64_t)vx_read_le(bytes + 4, 4) << 32;
    uint32_t wanted_crc = vx_read_le(bytes + VX_BYTES_LENGTH_SIZE, VX_BYTES_CRC_SIZE);
    unpacking->end += MIN(length, UINT64_MAX - VX_BYTES_HEAD_SIZE);
    uLong crc = 0;
    while (unpacking->offset < unpacking->end) {
        VX_TRY(read_on(unpacking, bytes, &count, error));
        crc = crc32(crc, bytes, count);
        fwrite(bytes, 1, count, unpacking->export->stream);
    }
    unpacking->export->job->voxels += unpacking->end;
    return crc == wanted_crc
               ? VX_OK
               : vx_fail(error, VX_INVALID,
                         "the checksum does not match: a block was swapped for another byte's");
}

enum vx_code vx_bytes_write(struct vx_export *export, struct vx_error *error)
{
    struct unpacking unpacking = {export, .end = VX_BYTES_HEAD_SIZE};
    enum vx_code code = unpack(&unpacking, error);
    vx_release(unpacking.row);
    vx_mesh_table_free(&unpacking.values);
    return code;
}
