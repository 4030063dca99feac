/* Gathers loose voxels into chunks. */
#include <stdlib.h>

#include <uthash.h>

#include "formats/import_parts.h"
#include "formats/parallel.h"

enum {
    MAX_LOOSE_BYTES = 1 << 30
};

struct vx_loose_chunk {
    UT_hash_handle hh;
    struct vx_point key;
    struct vx_chunk *chunk;
};

static struct vx_loose_chunk *find(struct vx_import_layer *layer, struct vx_point key)
{
    struct vx_loose_chunk *loose = layer->recent;
    if (!loose || !vx_point_equal(loose->key, key))
        HASH_FIND(hh, layer->loose, &key, sizeof key, loose);
    return layer->recent = loose;
}

static struct vx_loose_chunk *add(struct vx_import_layer *layer, struct vx_point key)
{
    struct vx_loose_chunk *loose = calloc(1, sizeof *loose);
    if (!loose)
        return NULL;
    loose->key = key;
    if ((loose->chunk = vx_chunk_copy(NULL))) {
        HASH_ADD(hh, layer->loose, key, sizeof key, loose);
        if (loose->hh.tbl)
            return layer->recent = loose;
    }
    vx_release(loose->chunk);
    free(loose);
    return NULL;
}

vx_cell vx_imported_cell(struct vx_import_layer *layer, struct vx_point position)
{
    const struct vx_loose_chunk *loose = find(layer, vx_key_of(position));
    return loose ? vx_chunk_get(loose->chunk, vx_index_of(position)) : VX_AIR;
}

enum vx_code vx_import_cell(struct vx_import *import, struct vx_import_layer *layer,
                            struct vx_point position, vx_cell cell, struct vx_error *error)
{
    struct vx_loose_chunk *loose = find(layer, vx_key_of(position));
    unsigned index = vx_index_of(position);
    if (vx_chunk_get(loose ? loose->chunk : NULL, index) == cell)
        return VX_OK;
    unsigned capacity = loose ? loose->chunk->palette_capacity : 0;
    if ((!loose && !(loose = add(layer, vx_key_of(position)))) ||
        !vx_chunk_set(&loose->chunk, index, cell))
        return vx_out_of_memory(error);
    if (loose->chunk->palette_capacity == capacity)
        return VX_OK;
    /* It has doubled. */
    import->loose_bytes += vx_chunk_bytes(loose->chunk) / (capacity ? 2 : 1);
    if (import->loose_bytes > MAX_LOOSE_BYTES)
        return vx_fail(error, VX_TOO_LARGE, "its voxels take more than %d MiB of memory",
                       MAX_LOOSE_BYTES >> 20);
    return vx_job_check(import->job, error);
}

struct sending {
    struct vx_import *import;
    struct vx_import_layer *layer;
    struct vx_buf chunks; /* struct vx_loose_chunk * */
};

static enum vx_code send_chunk(void *context, size_t piece, unsigned thread, struct vx_error *error)
{
    (void)thread;
    struct sending *sending = context;
    const struct vx_loose_chunk *loose = VX_ITEMS(&sending->chunks, struct vx_loose_chunk *)[piece];
    return vx_import_chunk(sending->import, sending->layer, loose->key, loose->chunk, error);
}

enum vx_code vx_loose_send(struct vx_import *import, struct vx_import_layer *layer,
                           struct vx_error *error)
{
    struct sending sending = {import, layer, {0}};
    for (struct vx_loose_chunk *loose = layer->loose; loose; loose = loose->hh.next)
        vx_buf_append(&sending.chunks, &loose, sizeof loose);
    enum vx_code code = vx_buf_check(&sending.chunks, error);
    if (code == VX_OK)
        code = vx_in_parallel(HASH_COUNT(layer->loose), send_chunk, &sending, error);
    vx_buf_free(&sending.chunks);
    vx_loose_free(layer);
    import->loose_bytes = 0;
    return code;
}

void vx_loose_free(struct vx_import_layer *layer)
{
    struct vx_loose_chunk *loose = layer->loose;
    HASH_CLEAR(hh, layer->loose);
    for (struct vx_loose_chunk *next = NULL; loose; loose = next) {
        next = loose->hh.next;
        vx_release(loose->chunk);
        free(loose);
    }
    layer->recent = NULL;
}
