/* What commands are written against. A command is a row in apply.c and one of the functions here.
 *
 * It may fail at any point, since vx_apply then goes back to the earlier version of the document.
 * If it changes something, it writes itself, as applied, to the change.
 */
#pragma once

#include "doc/apply.h"
#include "doc/pack.h"

struct vx_txn {
    struct vx_doc *doc; /* Owned. */
    struct vx_change *change;
    struct vx_work *work;
    struct vx_error *error;
    struct vx_str layer_id; /* The command's `layerId`, */
    struct vx_layer *layer; /* and the layer of that id, unless the command adds it. */
    double chunks_touched;  /* By the submit's bulk commands so far. */
};

typedef enum vx_code vx_command(struct vx_txn *txn, const struct vx_value *metadata);

/* Starts a command as applied, and gives the buffer for the `pairs` of its metadata. */
struct vx_buf *vx_txn_emit(struct vx_txn *txn, const char *action, size_t pairs);

/* Counts the chunks that a bulk command is about to touch against the limit. */
enum vx_code vx_txn_touch(struct vx_txn *txn, double chunks);

/* cmd_layer.c */
vx_command vx_cmd_added, vx_cmd_removed, vx_cmd_updated, vx_cmd_layer_moved,
    vx_cmd_position_updated;

/* cmd_cells.c. The shorthand takes the whole array, and finds its layer itself. */
vx_command vx_cmd_voxel_set, vx_cmd_voxel_removed, vx_cmd_voxels_set, vx_cmd_voxels_removed,
    vx_cmd_voxels_patched, vx_cmd_shorthand;

/* cmd_fill.c */
vx_command vx_cmd_box_filled;
