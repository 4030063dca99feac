/* Reads and writes single cells of a layer. */
#include "doc/layer.h"
#include "doc/summary.h"
#include "doc/tree.h"

enum vx_code vx_chunk_at(struct vx_part *tree, struct vx_point key, struct vx_work *work,
                         struct vx_chunk **chunk)
{
    struct vx_part *leaf = NULL;
    *chunk = NULL;
    VX_TRY(vx_spend(work, VX_COST_LOOKUP));
    VX_TRY(vx_tree_get(tree, key, work, &leaf));
    enum vx_code code = vx_load_chunk(leaf, work, chunk);
    vx_release(leaf);
    return code;
}

enum vx_code vx_layer_get(const struct vx_layer *layer, struct vx_point position,
                          struct vx_work *work, vx_cell *cell)
{
    struct vx_point local = vx_sub(position, layer->fields.position);
    struct vx_chunk *chunk = NULL;
    VX_TRY(vx_layer_chunk(layer, vx_key_of(local), work, &chunk));
    *cell = vx_chunk_get(chunk, vx_index_of(local));
    vx_release(chunk);
    return VX_OK;
}

static bool would_vanish(const struct vx_chunk *chunk, vx_cell cell)
{
    return cell == VX_AIR && chunk->voxels == 1 && !vx_chunk_datum(chunk, VX_ATTACHMENT);
}

static enum vx_code set_in_copy(struct vx_layer *layer, const struct vx_chunk *chunk,
                                struct vx_point local, vx_cell cell, struct vx_work *work)
{
    if (chunk && would_vanish(chunk, cell))
        return vx_tree_put(&layer->chunks, vx_key_of(local), NULL, work);
    VX_TRY(vx_spend(work, VX_COST_PART + (chunk ? VX_COST_VALUE * chunk->data_count : 0U)));
    struct vx_chunk *copy = vx_chunk_copy(chunk);
    enum vx_code code = copy && vx_chunk_set(&copy, vx_index_of(local), cell)
                            ? vx_tree_store(&layer->chunks, vx_key_of(local), copy, work)
                            : vx_out_of_memory(work->error);
    vx_release(copy);
    return code;
}

static enum vx_code set_in_place(struct vx_part **place, unsigned index, vx_cell cell,
                                 struct vx_work *work)
{
    struct vx_chunk *chunk = (struct vx_chunk *)*place;
    if (!vx_chunk_set(&chunk, index, cell))
        return vx_out_of_memory(work->error);
    *place = &chunk->part;
    return VX_OK;
}

enum vx_code vx_layer_set(struct vx_layer *layer, struct vx_point position,
                          struct vx_cell_write *write, struct vx_work *work)
{
    struct vx_point local = vx_sub(position, layer->fields.position);
    unsigned index = vx_index_of(local);
    VX_TRY(vx_spend(work, VX_COST_LOOKUP));
    struct vx_part **place = vx_tree_owned(layer->chunks, vx_key_of(local));
    struct vx_chunk *chunk = place ? (struct vx_chunk *)*place : NULL;
    if (!place)
        VX_TRY(vx_layer_chunk(layer, vx_key_of(local), work, &chunk));

    write->old = vx_chunk_get(chunk, index);
    write->had_data = vx_chunk_datum(chunk, index);
    if (write->merges)
        write->cell = vx_merge(write->old, vx_first(write->cell));
    enum vx_code code = VX_OK;
    if (write->cell != write->old)
        code = place && !would_vanish(chunk, write->cell)
                   ? set_in_place(place, index, write->cell, work)
                   : set_in_copy(layer, chunk, local, write->cell, work);
    if (!place)
        vx_release(chunk);
    return code;
}

enum vx_code vx_layer_fits_at(const struct vx_layer *layer, struct vx_point position,
                              struct vx_work *work, bool *fits)
{
    struct vx_summary content;
    VX_TRY(vx_summarize(layer->chunks, work, &content));
    struct vx_box reach = vx_box_union(content.bounds, vx_cube(vx_point_all(0), 1));
    *fits = vx_box_contains(vx_world_box(), vx_box_moved(reach, position));
    return VX_OK;
}
