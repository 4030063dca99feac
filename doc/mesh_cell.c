#include "doc/mesh_cell.h"

#include "doc/transform.h"

enum {
    COST_FORM = 4 * VX_COST_PART
};

static enum vx_code read_voxel(struct vx_mesh_cells *cells, vx_voxel value, struct vx_work *work,
                               struct vx_mesh_voxel *voxel)
{
    VX_TRY(vx_mesh_block(&cells->blocks, vx_block_of(value), work, &voxel->block));
    unsigned transform = vx_compose(voxel->block->shape_transform, vx_transform_of(value));
    const struct vx_mesh_form **known = &cells->forms[voxel->block->shape][transform];
    if (!*known) {
        VX_TRY(vx_spend(work, COST_FORM));
        struct vx_mesh_form *form = vx_arena_alloc(&cells->arena, sizeof *form);
        if (!form)
            return vx_out_of_memory(work->error);
        vx_mesh_form_of(voxel->block->shape, transform, form);
        *known = form;
    }
    voxel->form = *known;
    return VX_OK;
}

static bool is_solid(const struct vx_mesh_cell *cell)
{
    for (unsigned side = 0; side < VX_SIDES; side++) {
        vx_area cover = 0;
        for (unsigned i = 0; i < cell->voxel_count; i++)
            cover |= cell->voxels[i].block->is_opaque ? cell->voxels[i].form->cover[side] : 0;
        if (cover != VX_WHOLE_SIDE)
            return false;
    }
    return true;
}

static bool is_covered_by(const struct vx_mesh_voxel *partner, struct vx_mesh_face face)
{
    return partner->block && vx_mesh_hides(partner->block, face.block) &&
           !(face.polygon->area & ~vx_mesh_form_against(partner->form, face.polygon));
}

static void gather_faces(struct vx_mesh_cell *cell, struct vx_mesh_face *others)
{
    for (unsigned i = 0; i < cell->voxel_count; i++) {
        const struct vx_mesh_voxel *voxel = &cell->voxels[i];
        for (unsigned n = 0; n < voxel->form->polygon_count; n++) {
            struct vx_mesh_face face = {&voxel->form->polygons[n], voxel->block};
            struct vx_mesh_face *square = &cell->squares[face.polygon->side];
            if (is_covered_by(&cell->voxels[1 - i], face))
                continue;
            if (face.polygon->is_square && !square->polygon)
                *square = face;
            else
                others[cell->other_count++] = face;
            cell->is_shaped |= cell->other_count || !face.polygon->on_border;
        }
    }
}

enum vx_code vx_mesh_cell(struct vx_mesh_cells *cells, vx_cell value, struct vx_work *work,
                          const struct vx_mesh_cell **cell)
{
    if ((*cell = vx_mesh_table_find(&cells->by_value, VX_BYTES_OF(value))))
        return VX_OK;
    struct vx_mesh_cell made = {.voxel_count = vx_partner(value) ? 2 : 1};
    VX_TRY(vx_spend(work, VX_COST_PART));
    VX_TRY(read_voxel(cells, vx_first(value), work, &made.voxels[0]));
    if (vx_partner(value))
        VX_TRY(read_voxel(cells, vx_partner(value), work, &made.voxels[1]));
    made.is_solid = is_solid(&made);

    struct vx_mesh_face others[2 * VX_MESH_MAX_POLYGONS];
    gather_faces(&made, others);
    size_t size = made.other_count * sizeof *others;
    void *kept = vx_arena_alloc(&cells->arena, size);
    if (kept) {
        made.others = memcpy(kept, others, size);
        *cell = vx_mesh_table_add(&cells->by_value, VX_BYTES_OF(value), &made, sizeof made);
    }
    return *cell ? VX_OK : vx_out_of_memory(work->error);
}

void vx_mesh_cells_free(struct vx_mesh_cells *cells)
{
    vx_mesh_blocks_free(&cells->blocks);
    vx_mesh_table_free(&cells->by_value);
    vx_arena_free(&cells->arena);
}
