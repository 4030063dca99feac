/* Stores any file as blocks. */
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "doc/bytes.h"
#include "formats/files.h"
#include "formats/minecraft/byte_blocks.h"
#include "formats/minecraft/formats.h"
#include "formats/minecraft/intake.h"
#include "formats/parallel.h"

struct packing {
    struct vx_import *import;
    struct vx_import_layer *layer;
    int fd;
    uint64_t size;
    size_t columns;
    uint32_t *crcs;                      /* Of each column's part of the file. */
    vx_cell palette[VX_BYTE_VALUES + 1]; /* The last is air. */
};

static size_t bytes_in(const struct packing *packing, size_t column)
{
    return MIN(VX_BYTES_HEAD_SIZE + packing->size - column * VX_BYTES_IN_COLUMN,
               VX_BYTES_IN_COLUMN);
}

static enum vx_code read_column(struct packing *packing, size_t column, uint8_t *bytes,
                                struct vx_error *error)
{
    size_t head = column ? 0 : VX_BYTES_HEAD_SIZE, size = bytes_in(packing, column) - head;
    ssize_t got = pread(packing->fd, bytes + head, size,
                        (off_t)(column * VX_BYTES_IN_COLUMN + head - VX_BYTES_HEAD_SIZE));
    if (got < 0)
        return vx_fail_errno(error, "cannot read it");
    if ((size_t)got != size)
        return vx_fail(error, VX_INVALID, "it shrank while it was read");
    packing->crcs[column] = (uint32_t)crc32(0, bytes + head, (uInt)size);
    return VX_OK;
}

static enum vx_code send_column(const struct packing *packing, size_t column, const uint8_t *bytes,
                                struct vx_error *error)
{
    size_t size = bytes_in(packing, column);
    for (size_t first = 0; first < size; first += VX_CHUNK_CELLS) {
        uint16_t entries[VX_CHUNK_CELLS];
        for (size_t i = 0; i < VX_CHUNK_CELLS; i++)
            entries[i] = first + i < size ? bytes[first + i] : VX_BYTE_VALUES;
        struct vx_chunk *chunk = vx_chunk_new(packing->palette, VX_BYTE_VALUES + 1, entries);
        if (!chunk)
            return vx_out_of_memory(error);
        enum vx_code code =
            vx_import_chunk(packing->import, packing->layer,
                            vx_key_of_byte(column * VX_BYTES_IN_COLUMN + first), chunk, error);
        vx_release(chunk);
        VX_TRY(code);
    }
    return VX_OK;
}

static enum vx_code pack_later_column(void *context, size_t piece, unsigned thread,
                                      struct vx_error *error)
{
    (void)thread;
    struct packing *packing = context;
    uint8_t bytes[VX_BYTES_IN_COLUMN];
    VX_TRY(vx_job_progress(packing->import->job, piece, packing->columns, error));
    VX_TRY(read_column(packing, piece + 1, bytes, error));
    return send_column(packing, piece + 1, bytes, error);
}

/* It comes last, as it holds the checksum. */
static enum vx_code pack_first_column(struct packing *packing, struct vx_error *error)
{
    uint8_t bytes[VX_BYTES_IN_COLUMN];
    VX_TRY(read_column(packing, 0, bytes, error));
    uLong crc = packing->crcs[0];
    for (size_t i = 1; i < packing->columns; i++)
        crc = crc32_combine(crc, packing->crcs[i], (z_off_t)bytes_in(packing, i));
    vx_write_le(vx_write_le(bytes, packing->size, VX_BYTES_LENGTH_SIZE), crc, VX_BYTES_CRC_SIZE);
    return send_column(packing, 0, bytes, error);
}

static enum vx_code pack(struct packing *packing, struct vx_error *error)
{
    struct vx_catalogue *catalogue = NULL;
    VX_TRY(vx_intake_catalogue(packing->import, &catalogue, error));
    for (size_t i = 0; i < VX_BYTE_VALUES; i++) {
        struct vx_game_block *block = NULL;
        VX_TRY(vx_catalogue_state(catalogue, &(struct vx_state){.name = vx_str(vx_byte_blocks[i])},
                                  &block, error));
        VX_TRY(vx_intake_block(packing->import, block, VX_NEW_VERSION, error));
        packing->palette[i] = vx_cell_of(vx_voxel_of(block->number, 0), 0);
    }
    packing->columns = (VX_BYTES_HEAD_SIZE + packing->size - 1) / VX_BYTES_IN_COLUMN + 1;
    if (!(packing->crcs = calloc(packing->columns, sizeof *packing->crcs)))
        return vx_out_of_memory(error);
    VX_TRY(vx_import_layer(packing->import, &(struct vx_layer_wish){0}, &packing->layer, error));
    VX_TRY(vx_in_parallel(packing->columns - 1, pack_later_column, packing, error));
    return pack_first_column(packing, error);
}

enum vx_code vx_bytes_read(struct vx_import *import, const char *path, struct vx_error *error)
{
    struct packing packing = {.import = import};
    VX_TRY(vx_open_input(path, &packing.fd, &packing.size, error));
    enum vx_code code = pack(&packing, error);
    free(packing.crcs);
    close(packing.fd);
    return code;
}
