/* Runs the three steps of meshing: read the space, find the faces, write them. */
#include "doc/mesh.h"

#include <stdlib.h>

#include "doc/mesh_write.h"

enum {
    COST_PIECE = 3 * VX_COST_VALUE
};

struct vx_mesher {
    struct vx_mesh_options options;
    struct vx_mesh_cells cells;
    struct vx_mesh_space space;
    struct vx_mesh_faces faces;
};

struct vx_mesher *vx_mesher_new(const struct vx_doc *doc, struct vx_mesh_options options)
{
    struct vx_mesher *mesher = calloc(1, sizeof *mesher);
    if (mesher) {
        mesher->options = options;
        mesher->cells.blocks.doc = doc;
    }
    return mesher;
}

void vx_mesher_free(struct vx_mesher *mesher)
{
    if (!mesher)
        return;
    vx_buf_free(&mesher->faces.pieces);
    vx_mesh_space_free(&mesher->space);
    vx_mesh_cells_free(&mesher->cells);
    free(mesher);
}

static void empty(struct vx_mesh *mesh)
{
    vx_buf_reset(&mesh->vertices);
    vx_buf_reset(&mesh->indices);
    vx_buf_reset(&mesh->batches);
    memset(mesh->roofs, 0, sizeof mesh->roofs);
}

static void find_roofs(const struct vx_mesh_space *space, struct vx_mesh *mesh)
{
    for (int32_t z = 0; z < VX_CHUNK_EDGE; z++) {
        unsigned open = (1U << VX_CHUNK_EDGE) - 1;
        for (struct vx_point row = {0, VX_CHUNK_EDGE - 1, z}; open && row.y >= 0; row.y--) {
            for (unsigned rest = vx_spot_bits(space->drawn, vx_spot_of(row)) & open; rest;
                 rest &= rest - 1) {
                unsigned x = (unsigned)__builtin_ctz(rest), index = vx_index_of(row) + x;
                const struct vx_mesh_cell *cell =
                    space->palette[vx_chunk_entry(space->chunk, index)];
                if (cell->voxels[0].block->blocks_light ||
                    cell->voxels[cell->voxel_count - 1].block->blocks_light) {
                    mesh->roofs[index % sizeof mesh->roofs] = (uint8_t)(row.y + 1);
                    open &= ~(1U << x);
                }
            }
        }
    }
}

static enum vx_code build(struct vx_mesher *mesher, const struct vx_layer *layer,
                          struct vx_point key, const struct vx_chunk *chunk, struct vx_work *work,
                          struct vx_mesh *mesh)
{
    const struct vx_buf *pieces = &mesher->faces.pieces;
    VX_TRY(vx_mesh_space_read(&mesher->space, &mesher->cells, layer, key, chunk,
                              mesher->options.occlusion, work));
    vx_mesh_find_faces(&mesher->faces, &mesher->space, mesher->options);
    VX_TRY(vx_buf_check(pieces, work->error));
    size_t count = VX_COUNT(pieces, struct vx_mesh_piece);
    VX_TRY(vx_spend(work, VX_COST_GRID + COST_PIECE * count));
    find_roofs(&mesher->space, mesh);
    if (vx_mesh_write(mesh, VX_ITEMS(pieces, struct vx_mesh_piece), count))
        return VX_OK;
    empty(mesh);
    return vx_out_of_memory(work->error);
}

const struct vx_layer *vx_mesh_layer(const struct vx_doc *doc, uint32_t handle)
{
    for (uint32_t i = 0; i < doc->layer_count; i++)
        if (doc->layers[i].handle == handle)
            return doc->layers[i].fields.visible ? &doc->layers[i] : NULL;
    return NULL;
}

enum vx_code vx_mesh_chunk(struct vx_mesher *mesher, struct vx_mesh_place place,
                           struct vx_work *work, struct vx_mesh *mesh)
{
    const struct vx_layer *layer = vx_mesh_layer(mesher->cells.blocks.doc, place.handle);
    struct vx_chunk *chunk = NULL;
    empty(mesh);
    if (layer)
        VX_TRY(vx_layer_chunk(layer, place.key, work, &chunk));
    enum vx_code code = chunk ? build(mesher, layer, place.key, chunk, work, mesh) : VX_OK;
    vx_release(chunk);
    return code;
}

void vx_mesh_free(struct vx_mesh *mesh)
{
    vx_buf_free(&mesh->vertices);
    vx_buf_free(&mesh->indices);
    vx_buf_free(&mesh->batches);
}
