#include "doc/cell_list.h"

static void put_voxel(struct vx_buf *out, vx_voxel voxel)
{
    vx_put_uint(out, vx_block_of(voxel));
    vx_put_uint(out, vx_transform_of(voxel));
}

void vx_cell_list_add(struct vx_cell_list *list, struct vx_point position, vx_cell cell)
{
    vx_put_coordinates(list->out, position);
    put_voxel(list->out, vx_first(cell));
    if (vx_partner(cell)) {
        vx_put_uint(&list->partners, list->count);
        put_voxel(&list->partners, vx_partner(cell));
        list->partner_count++;
    }
    list->count++;
}

void vx_cell_list_end(struct vx_cell_list *list)
{
    if (!list->partner_count)
        return;
    vx_put_array(vx_key(list->out, "partners"), list->partner_count * VX_PARTNER_ITEMS);
    vx_buf_append_str(list->out, vx_buf_str(&list->partners));
    list->out->failed |= list->partners.failed;
    vx_buf_free(&list->partners);
}
