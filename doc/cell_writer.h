/* Writes single cells of the transaction's layer, and notes those that change as one command. */
#pragma once

#include "doc/cell_list.h"
#include "doc/txn.h"

struct vx_cell_writer {
    struct vx_txn *txn;
    size_t mark, cells_start; /* In the change's commands. */
    struct vx_cell_list list;
};

struct vx_cell_writer vx_cells_begin(struct vx_txn *txn);

/* `position` is in the world. With `merge`, the cell's voxel joins the one that is there. */
enum vx_code vx_cells_write(struct vx_cell_writer *writer, struct vx_point position, vx_cell cell,
                            bool merge);

/* Must follow vx_cells_begin, after a failure too. Passes `code` on. */
enum vx_code vx_cells_end(struct vx_cell_writer *writer, enum vx_code code);
