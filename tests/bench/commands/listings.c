#include "listings.h"

#include "doc/chunk_codec.h"
#include "doc/pack.h"
#include "doc/tree.h"
#include "must.h"

enum {
    MAX_SINGLE_CELLS = 100000,
    MAX_LISTED_CELLS = 1000000,
    CELLS_PER_SUBMIT = 16384,
    CHUNKS_PER_TEMPLATE = 64,
    CHUNKS_PER_SUBMIT = 1024,
    SCATTERING_PRIME = 15485863,
};

struct placed_chunk {
    struct vx_point key;
    struct vx_chunk *chunk;
};

struct placed_cell {
    struct vx_point position;
    uint32_t new_block;
};

struct sample {
    uint64_t stride, seen, voxels;
    struct vx_buf chunks; /* Of struct placed_chunk. */
};

static enum vx_code take_chunk(void *context, struct vx_point key, struct vx_part *leaf)
{
    struct sample *sample = context;
    struct placed_chunk placed = {key, (struct vx_chunk *)leaf};
    if (sample->seen++ % sample->stride == 0) {
        vx_buf_append(&sample->chunks, &placed, sizeof placed);
        sample->voxels += placed.chunk->voxels;
    }
    return vx_buf_check(&sample->chunks, bench_work.error);
}

/* Evenly spaced chunks that hold about `voxels`, or all. */
static struct sample sample_chunks(const struct scene *scene, uint64_t voxels)
{
    struct sample sample = {.stride = scene->voxels > voxels ? scene->voxels / voxels : 1};
    must(vx_tree_walk(scene->doc->layers[0].chunks, vx_all_keys(), &bench_work, take_chunk,
                      &sample));
    return sample;
}

static struct vx_buf sample_cells(const struct scene *scene)
{
    struct sample sample = sample_chunks(scene, MAX_LISTED_CELLS);
    struct vx_buf cells = {0};
    for (size_t i = 0; i < VX_COUNT(&sample.chunks, struct placed_chunk); i++) {
        struct placed_chunk placed = VX_ITEMS(&sample.chunks, struct placed_chunk)[i];
        for (unsigned index = 0; index < VX_CHUNK_CELLS; index++) {
            uint32_t block = vx_block_of(vx_first(vx_chunk_get(placed.chunk, index)));
            struct placed_cell cell = {vx_add(vx_origin_of(placed.key), vx_point_at(index)),
                                       NEW_BLOCK + block};
            vx_buf_append(&cells, &cell, block ? sizeof cell : 0);
        }
    }
    vx_buf_free(&sample.chunks);
    must(vx_buf_check(&cells, bench_work.error));
    return cells;
}

/* Starts a submit of one command, up to the value of its `metadata`. */
static struct vx_buf *start_submit(struct vx_buf *out, const char *action)
{
    vx_put_array(out, 1);
    vx_put_map(out, 3);
    vx_put_text(vx_key(out, "action"), action);
    vx_put_text(vx_key(out, "layerId"), SCENE_LAYER);
    return vx_key(out, "metadata");
}

static size_t batch_of(size_t left, size_t limit)
{
    return left < limit ? left : limit;
}

typedef void cell_writer(struct vx_buf *out, struct placed_cell cell);

static void put_setting(struct vx_buf *out, struct placed_cell cell)
{
    vx_put_map(out, 2);
    vx_put_point(vx_key(out, "position"), cell.position);
    vx_put_uint(vx_key(out, "blockId"), cell.new_block);
}

static void put_removal(struct vx_buf *out, struct placed_cell cell)
{
    vx_put_map(out, 1);
    vx_put_point(vx_key(out, "position"), cell.position);
}

static void put_flat(struct vx_buf *out, struct placed_cell cell)
{
    vx_put_coordinates(out, cell.position);
    vx_put_uint(out, cell.new_block);
    vx_put_uint(out, 0);
}

static uint64_t list_singly(const struct scene *scene, struct vx_buf *out, const char *action,
                            cell_writer *put)
{
    struct vx_buf cells = sample_cells(scene);
    size_t total = VX_COUNT(&cells, struct placed_cell), count = batch_of(total, MAX_SINGLE_CELLS);
    for (uint64_t i = 0; i < count; i++)
        put(start_submit(out, action),
            VX_ITEMS(&cells, struct placed_cell)[i * SCATTERING_PRIME % total]);
    vx_buf_free(&cells);
    return count;
}

static uint64_t list_cells(const struct scene *scene, struct vx_buf *out, const char *action,
                           const char *field, size_t items_per_cell, cell_writer *put)
{
    struct vx_buf cells = sample_cells(scene);
    size_t count = VX_COUNT(&cells, struct placed_cell);
    for (size_t i = 0; i < count; i++) {
        if (i % CELLS_PER_SUBMIT == 0) {
            vx_put_map(start_submit(out, action), 1);
            vx_put_array(vx_key(out, field),
                         items_per_cell * batch_of(count - i, CELLS_PER_SUBMIT));
        }
        put(out, VX_ITEMS(&cells, struct placed_cell)[i]);
    }
    vx_buf_free(&cells);
    return count;
}

uint64_t list_voxel_set(const struct scene *scene, struct vx_buf *submits)
{
    return list_singly(scene, submits, "voxel-set", put_setting);
}

uint64_t list_voxel_removed(const struct scene *scene, struct vx_buf *submits)
{
    return list_singly(scene, submits, "voxel-removed", put_removal);
}

uint64_t list_voxels_set(const struct scene *scene, struct vx_buf *submits)
{
    return list_cells(scene, submits, "voxels-set", "entries", 1, put_setting);
}

uint64_t list_voxels_removed(const struct scene *scene, struct vx_buf *submits)
{
    return list_cells(scene, submits, "voxels-removed", "entries", 1, put_removal);
}

uint64_t list_voxels_patched(const struct scene *scene, struct vx_buf *submits)
{
    return list_cells(scene, submits, "voxels-patched", "cells", 5, put_flat);
}

/* Gives the highest block id. A block's id is also its number in the template's palette. */
static uint32_t put_runs(struct vx_buf *out, struct placed_chunk placed)
{
    vx_put_map(out, 2);
    vx_put_array(vx_key(out, "at"), 3);
    vx_put_coordinates(out, placed.key);
    size_t list = vx_open_array(vx_key(out, "runs")), items = 0;
    uint32_t highest = 0;
    for (unsigned start = 0, end = 0; start < VX_CHUNK_CELLS; start = end, items += 2) {
        vx_cell cell = vx_chunk_get(placed.chunk, start);
        /* The form has Y where a chunk has Z, so the template is the chunk on its side. */
        while (end < VX_CHUNK_CELLS && vx_chunk_get(placed.chunk, end) == cell)
            end++;
        uint32_t block = vx_block_of(vx_first(cell));
        vx_put_uint(out, end - start);
        vx_put_uint(out, block);
        highest = block > highest ? block : highest;
    }
    vx_close_array(out, list, items);
    return highest;
}

static void put_template(struct vx_buf *out, size_t number, const struct placed_chunk *chunks,
                         size_t count)
{
    char id[32];
    snprintf(id, sizeof id, "piece %zu", number);
    vx_put_array(out, 1);
    vx_put_map(out, 2);
    vx_put_text(vx_key(out, "action"), "template-defined");
    vx_put_map(vx_key(out, "template"), 3);
    vx_put_text(vx_key(out, "id"), id);
    vx_put_array(vx_key(out, "chunks"), count);
    uint32_t blocks = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t highest = put_runs(out, chunks[i]);
        blocks = highest > blocks ? highest : blocks;
    }
    vx_put_array(vx_key(out, "palette"), blocks);
    for (uint32_t block = 1; block <= blocks; block++) {
        vx_put_map(out, 1);
        vx_put_uint(vx_key(out, "block"), block);
    }
}

static void put_chunks(struct vx_buf *out, size_t number, const struct placed_chunk *chunks,
                       size_t count)
{
    (void)number;
    vx_put_map(start_submit(out, "chunks-replaced"), 1);
    vx_put_array(vx_key(out, "chunks"), count);
    for (size_t i = 0; i < count; i++) {
        struct vx_str packed;
        must(vx_chunk_packed(chunks[i].chunk, &bench_work, &packed));
        vx_put_keyed_chunk(out, chunks[i].key, packed);
    }
}

typedef void batch_writer(struct vx_buf *out, size_t number, const struct placed_chunk *chunks,
                          size_t count);

static uint64_t list_chunks(struct sample sample, struct vx_buf *out, size_t per_submit,
                            batch_writer *put)
{
    size_t count = VX_COUNT(&sample.chunks, struct placed_chunk);
    for (size_t i = 0; i < count; i += per_submit)
        put(out, i / per_submit, VX_ITEMS(&sample.chunks, struct placed_chunk) + i,
            batch_of(count - i, per_submit));
    vx_buf_free(&sample.chunks);
    return sample.voxels;
}

uint64_t list_template_defined(const struct scene *scene, struct vx_buf *submits)
{
    return list_chunks(sample_chunks(scene, MAX_LISTED_CELLS), submits, CHUNKS_PER_TEMPLATE,
                       put_template);
}

uint64_t list_chunks_replaced(const struct scene *scene, struct vx_buf *submits)
{
    return list_chunks(sample_chunks(scene, scene->voxels), submits, CHUNKS_PER_SUBMIT, put_chunks);
}
