/* Writes cells in the flat form of `voxels-patched`. */
#pragma once

#include "doc/cell.h"
#include "doc/pack.h"

struct vx_cell_list {
    struct vx_buf *out;
    size_t count;
    struct vx_buf partners; /* Their items wait here until the cells are complete. */
    size_t partner_count;
};

#define VX_CELL_ITEMS 5
#define VX_PARTNER_ITEMS 3

/* Appends the cell's five items to `list->out`. */
void vx_cell_list_add(struct vx_cell_list *list, struct vx_point position, vx_cell cell);

/* Appends the pair `partners`, if there are any, and frees the list. */
void vx_cell_list_end(struct vx_cell_list *list);
