#include "doc/mesh_write.h"

enum {
    OCCLUSION_PER_CELL = UINT8_MAX / 3
};

/* Gives the material's batch, which it adds if need be; NULL if memory ran out. */
static struct vx_batch *batch_for(struct vx_mesh *mesh, struct vx_mesh_material *shared)
{
    size_t count = VX_COUNT(&mesh->batches, struct vx_batch);
    if (shared->batch >= count ||
        VX_ITEMS(&mesh->batches, struct vx_batch)[shared->batch].material != &shared->material) {
        struct vx_batch batch = {.material = &shared->material};
        shared->batch = (uint32_t)count;
        vx_buf_append(&mesh->batches, &batch, sizeof batch);
    }
    return mesh->batches.failed ? NULL : &VX_ITEMS(&mesh->batches, struct vx_batch)[shared->batch];
}

/* Gives each batch its place, with counts of 0, and the mesh its size. */
static bool lay_out(struct vx_mesh *mesh, const struct vx_mesh_piece *pieces, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct vx_batch *batch = batch_for(mesh, pieces[i].paint->material);
        if (!batch)
            return false;
        batch->vertex_count += pieces[i].polygon->corner_count;
        batch->index_count += 3 * (pieces[i].polygon->corner_count - 2);
    }
    uint32_t vertices = 0, indices = 0;
    for (size_t i = 0; i < VX_COUNT(&mesh->batches, struct vx_batch); i++) {
        struct vx_batch *batch = &VX_ITEMS(&mesh->batches, struct vx_batch)[i], counted = *batch;
        *batch = (struct vx_batch){
            .material = counted.material, .first_vertex = vertices, .first_index = indices};
        vertices += counted.vertex_count;
        indices += counted.index_count;
    }
    if (!vx_buf_reserve(&mesh->vertices, vertices * sizeof(struct vx_vertex)) ||
        !vx_buf_reserve(&mesh->indices, indices * sizeof(uint32_t)))
        return false;
    mesh->vertices.size = vertices * sizeof(struct vx_vertex);
    mesh->indices.size = indices * sizeof(uint32_t);
    return true;
}

/* Blends the shade at the four corners of the cell's side. */
static uint8_t occlusion_at(const struct vx_mesh_piece *piece, const float position[3])
{
    unsigned shade = piece->shade, side = piece->polygon->side;
    float a = position[vx_across(side)], b = position[vx_along(side)];
    float low = (float)(shade & 3) * (1 - a) + (float)(shade >> 2 & 3) * a;
    float high = (float)(shade >> 4 & 3) * (1 - a) + (float)(shade >> 6) * a;
    /* A slope rises out of the shade of the cells beside it, or a long one would have stripes. */
    bool is_slope =
        piece->polygon->normal[vx_across(side)] || piece->polygon->normal[vx_along(side)];
    float depth = !is_slope ? 1 : side & 1 ? position[side / 2] : 1 - position[side / 2];
    return (uint8_t)((low * (1 - b) + high * b) * depth * OCCLUSION_PER_CELL);
}

static void write_vertices(const struct vx_mesh_piece *piece, struct vx_vertex *restrict vertices)
{
    const struct vx_mesh_polygon *polygon = piece->polygon;
    const struct vx_mesh_paint *paint = piece->paint;
    struct vx_point cell = vx_point_at(piece->index);
    float origin[3] = {(float)cell.x, (float)cell.y, (float)cell.z};
    float extent[3] = {piece->extent[0], piece->extent[1], piece->extent[2]};
    /* Each clockwise quarter turn of the tile takes (u, v) to (v, 1 - u). */
    unsigned swap = paint->rotation & 1;
    bool mirror_u = paint->rotation & 2, mirror_v = (paint->rotation + 1) & 2;
    float tiles_u = extent[polygon->uv_axes[swap]], tiles_v = extent[polygon->uv_axes[!swap]];

    for (unsigned i = 0; i < polygon->corner_count; i++) {
        const struct vx_mesh_corner *corner = &polygon->corners[i];
        struct vx_vertex *vertex = &vertices[i];
        for (unsigned axis = 0; axis < 3; axis++)
            vertex->position[axis] = origin[axis] + corner->position[axis] * extent[axis];
        float u = corner->uv[swap], v = corner->uv[!swap];
        vertex->uv[0] = (mirror_u ? 1 - u : u) * tiles_u;
        vertex->uv[1] = (mirror_v ? 1 - v : v) * tiles_v;
        memcpy(vertex->tile, paint->tile, sizeof vertex->tile);
        memcpy(vertex->normal, polygon->normal, sizeof vertex->normal);
        vertex->occlusion = piece->shade ? occlusion_at(piece, corner->position) : 0;
        memcpy(vertex->color, paint->color, sizeof vertex->color);
    }
}

static void write_piece(struct vx_mesh *mesh, const struct vx_mesh_piece *piece)
{
    struct vx_batch *batch =
        &VX_ITEMS(&mesh->batches, struct vx_batch)[piece->paint->material->batch];
    uint32_t first = batch->first_vertex + batch->vertex_count;
    uint32_t count = piece->polygon->corner_count;
    struct vx_vertex *vertices = &VX_ITEMS(&mesh->vertices, struct vx_vertex)[first];
    uint32_t *indices =
        &VX_ITEMS(&mesh->indices, uint32_t)[batch->first_index + batch->index_count];
    write_vertices(piece, vertices);
    /* A quad is cut along its lighter diagonal, so that shade looks alike in all four corners. */
    uint32_t pivot = count == 4 && vertices[0].occlusion + vertices[2].occlusion >
                                       vertices[1].occlusion + vertices[3].occlusion;
    for (uint32_t i = 1; i + 1 < count; i++) {
        *indices++ = first + pivot;
        *indices++ = first + pivot + i;
        *indices++ = first + (pivot + i + 1) % 4;
    }
    batch->vertex_count += count;
    batch->index_count += 3 * (count - 2);
}

bool vx_mesh_write(struct vx_mesh *mesh, const struct vx_mesh_piece *pieces, size_t count)
{
    if (!lay_out(mesh, pieces, count))
        return false;
    for (size_t i = 0; i < count; i++)
        write_piece(mesh, &pieces[i]);
    return true;
}
