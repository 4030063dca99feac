/* What the files of the twin share. */
#pragma once

#include "support/twin.h"

struct edit {
    struct twin *twin;
    struct twin_layer *layer;        /* The one that `layerId` names. */
    const struct vx_value *metadata; /* Or the command, if it has none. */
};

typedef enum vx_code twin_command(struct edit edit);

/* twin.c */
struct twin_layer *twin_find(struct twin_layer *layers, size_t count, struct vx_str id);
twin_command twin_remove_layer;

/* twin_cells.c */
twin_command twin_set_voxel, twin_set_voxels, twin_patch, twin_fill, twin_replace_chunks;
void twin_put_flat(struct twin_layer *layer, const struct vx_value *items, size_t count,
                   const struct vx_value *partners);
/* Does nothing for air. */
void twin_give_data(struct twin_layer *layer, struct vx_point at, char data);
void twin_clear(struct twin_layer *layer);
/* Of `rotation` and the flips. */
unsigned twin_transform_at(const struct vx_value *map);

/* twin_moves.c */
twin_command twin_move_layer, twin_rebase, twin_transform, twin_merge, twin_copy_box, twin_capture,
    twin_place, twin_define_template, twin_update_template, twin_remove_template;
struct twin_cell *twin_copy_cells(const struct twin_layer *layer);

/* twin_entries.c: all commands on object layers and lists. */
enum vx_code twin_apply_to_lists(struct twin *twin, const struct vx_value *command);
