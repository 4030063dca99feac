/* Voxels in a row become a run, and a coat's runs in one chunk a patch. The patches are sorted by
 * chunk and layer, and then painted. */
#include "formats/loose.h"

#include <stdlib.h>

#include "doc/doc.h"
#include "doc/grid.h"
#include "formats/import_parts.h"
#include "formats/parallel.h"
#include "formats/sorter.h"

enum {
    MAX_RUNS = 1 << 17,
    MAX_PATCHES = 1 << 14,
    PATCH_RUNS = 1024,
    SLOT_BITS = 16,
};

struct run {
    vx_voxel voxel;
    uint16_t index, length;
};

struct patch {
    struct vx_point key;
    uint32_t height, coat;
    uint32_t first, last, count; /* Of its runs. */
};

struct vx_loose {
    struct vx_import *import;
    struct vx_import_layer *layers[VX_MAX_LAYERS]; /* By height. */
    uint32_t height, coat;
    struct vx_sorter sorter;

    /* What has not gone to the sorter yet: */
    struct run runs[MAX_RUNS];
    uint32_t next_runs[MAX_RUNS];
    struct patch patches[MAX_PATCHES], *recent;
    uint32_t run_count, patch_count;
    /* A guess at a key's latest patch. Where it is wrong, the key just gets another. */
    uint16_t slots[1 << SLOT_BITS];

    /* While it sends: */
    pthread_mutex_t lock;
    bool has_next;
    struct vx_sorted next;
    uint32_t coats[VX_CHUNK_CELLS]; /* That have painted the chunk at hand. */
    bool has_lower;
    struct {
        uint32_t coat;
        vx_cell cell;
    } lower[VX_CHUNK_CELLS]; /* The latest voxels of the visible layers below it. */
};

struct vx_loose *vx_loose_new(struct vx_import *import)
{
    struct vx_loose *loose = calloc(1, sizeof *loose);
    if (loose) {
        loose->import = import;
        loose->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    }
    return loose;
}

void vx_loose_free(struct vx_loose *loose)
{
    if (loose)
        vx_sorter_free(&loose->sorter);
    free(loose);
}

void vx_loose_coat(struct vx_loose *loose, struct vx_import_layer *layer)
{
    loose->layers[loose->height = layer->height] = layer;
    loose->coat++;
    loose->recent = NULL;
}

static enum vx_code hand_over(struct vx_loose *loose, struct vx_error *error)
{
    struct run runs[PATCH_RUNS];
    for (struct patch *patch = loose->patches; patch < loose->patches + loose->patch_count;
         patch++) {
        for (uint32_t i = 0, at = patch->first; i < patch->count; i++, at = loose->next_runs[at])
            runs[i] = loose->runs[at];
        struct vx_sorted record = {
            patch->key, patch->height, patch->coat, {(char *)runs, patch->count * sizeof *runs}};
        VX_TRY(vx_sorter_add(&loose->sorter, &record, error));
    }
    loose->run_count = loose->patch_count = 0;
    loose->recent = NULL;
    return VX_OK;
}

static struct patch *patch_at(struct vx_loose *loose, struct vx_point key)
{
    uint32_t hash =
        (uint32_t)key.x * 0xd1b54a33 + (uint32_t)key.y * 0xabc98389 + (uint32_t)key.z * 0x8cb92ba7;
    uint16_t *slot = &loose->slots[hash >> (32 - SLOT_BITS)];
    struct patch *patch = &loose->patches[*slot];
    if (*slot < loose->patch_count && vx_point_equal(patch->key, key) &&
        patch->coat == loose->coat && patch->count < PATCH_RUNS)
        return patch;
    patch = &loose->patches[ *slot = (uint16_t)loose->patch_count++];
    *patch = (struct patch){key, loose->height, loose->coat, .first = loose->run_count};
    return patch;
}

enum vx_code vx_loose_set(struct vx_loose *loose, struct vx_point position, vx_voxel voxel,
                          struct vx_error *error)
{
    if (loose->run_count == MAX_RUNS || loose->patch_count == MAX_PATCHES)
        VX_TRY(hand_over(loose, error));
    struct vx_point key = vx_key_of(position);
    unsigned index = vx_index_of(position);
    struct patch *patch = loose->recent;
    if (!patch || !vx_point_equal(patch->key, key) || patch->count == PATCH_RUNS)
        patch = loose->recent = patch_at(loose, key);
    if (patch->count) {
        struct run *last = &loose->runs[patch->last];
        if (last->voxel == voxel && last->index + last->length == index) {
            last->length++;
            return VX_OK;
        }
        loose->next_runs[patch->last] = loose->run_count;
    }
    loose->runs[patch->last = loose->run_count++] = (struct run){voxel, (uint16_t)index, 1};
    patch->count++;
    return VX_OK;
}

static enum vx_code advance(struct vx_loose *loose, struct vx_error *error)
{
    struct vx_sorter *sorter = &loose->sorter;
    enum vx_code code = vx_job_progress(loose->import->job, sorter->given, sorter->added, error);
    if (code == VX_OK)
        code = vx_sorter_next(sorter, &loose->next, error);
    loose->has_next = code == VX_OK;
    return code == VX_STOP ? VX_OK : code;
}

static void paint(struct vx_loose *loose, const struct vx_sorted *patch, struct vx_grid *grid)
{
    for (size_t at = 0; at < patch->bytes.size; at += sizeof(struct run)) {
        struct run run;
        memcpy(&run, patch->bytes.bytes + at, sizeof run);
        for (unsigned index = run.index; index < run.index + run.length; index++) {
            grid->cells[index] = vx_cell_of(run.voxel, 0);
            loose->coats[index] = patch->tag;
        }
    }
}

/* Clears the voxels that have lost to a lower layer's. */
static void uncover(struct vx_loose *loose, struct vx_grid *grid)
{
    uint64_t cleared = 0;
    if (!loose->has_lower)
        memset(loose->lower, 0, sizeof loose->lower);
    loose->has_lower = true;
    for (unsigned index = 0; index < VX_CHUNK_CELLS; index++) {
        if (grid->cells[index] == VX_AIR)
            continue;
        if (loose->coats[index] > loose->lower[index].coat) {
            loose->lower[index].coat = loose->coats[index];
            loose->lower[index].cell = grid->cells[index];
        } else if (grid->cells[index] != loose->lower[index].cell) {
            grid->cells[index] = VX_AIR;
            cleared++;
        }
    }
    vx_job_note(loose->import->job, cleared, "voxels left out where another model covers them");
}

/* Paints the next chunk, or gives VX_STOP. */
static enum vx_code take_chunk(struct vx_loose *loose, struct vx_grid *grid, struct vx_point *key,
                               struct vx_import_layer **layer, struct vx_error *error)
{
    if (!loose->has_next)
        return VX_STOP;
    *key = loose->next.at;
    *layer = loose->layers[loose->next.rank];
    bool has_more = true;
    while (has_more && loose->next.rank == (*layer)->height) {
        paint(loose, &loose->next, grid);
        VX_TRY(advance(loose, error));
        has_more = loose->has_next && vx_point_equal(loose->next.at, *key);
    }
    if (!(*layer)->hidden && (has_more || loose->has_lower))
        uncover(loose, grid);
    loose->has_lower &= has_more;
    return VX_OK;
}

static enum vx_code send_chunk(struct vx_loose *loose, struct vx_error *error)
{
    struct vx_work work = vx_blocking_work(NULL, error);
    struct vx_import_layer *layer = NULL;
    struct vx_chunk *chunk = NULL;
    struct vx_point key = {0};
    struct vx_grid grid;
    vx_grid_open(&grid, NULL);
    pthread_mutex_lock(&loose->lock);
    enum vx_code code = take_chunk(loose, &grid, &key, &layer, error);
    pthread_mutex_unlock(&loose->lock);
    VX_TRY(code);
    VX_TRY(vx_grid_close(&grid, &work, &chunk));
    code = vx_import_chunk(loose->import, layer, key, chunk, error);
    vx_release(chunk);
    return code;
}

static enum vx_code send_chunks(void *loose, size_t piece, unsigned thread, struct vx_error *error)
{
    (void)piece, (void)thread;
    enum vx_code code = VX_OK;
    while (code == VX_OK)
        code = send_chunk(loose, error);
    return code == VX_STOP ? VX_OK : code;
}

enum vx_code vx_loose_send(struct vx_loose *loose, struct vx_error *error)
{
    VX_TRY(hand_over(loose, error));
    VX_TRY(advance(loose, error));
    enum vx_code code = vx_in_parallel(VX_MAX_THREADS, send_chunks, loose, error);
    vx_sorter_free(&loose->sorter);
    return code;
}
