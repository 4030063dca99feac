#include "sync/replica/touched.h"

#include "doc/cell_list.h"
#include "doc/fields.h"

struct walk {
    struct vx_touched *touched;
    bool adds; /* Else it gives VX_STOP at a position that is touched. */
    struct vx_work work;
};

void vx_touched_clear(struct vx_touched *touched)
{
    vx_release(touched->marks.chunks);
    *touched = (struct vx_touched){0};
}

static enum vx_code visit(struct walk *walk, struct vx_point position)
{
    struct vx_cell_write mark = {.cell = vx_cell_of(vx_voxel_of(1, 0), 0)};
    if (walk->adds)
        return vx_layer_set(&walk->touched->marks, position, &mark, &walk->work);
    VX_TRY(vx_layer_get(&walk->touched->marks, position, &walk->work, &mark.old));
    return mark.old != VX_AIR || vx_boxes_meet(walk->touched->fills, vx_cube(position, 1)) ? VX_STOP
                                                                                           : VX_OK;
}

static enum vx_code visit_flat(struct walk *walk, const struct vx_value *cells, size_t first)
{
    for (size_t at = first; at + VX_CELL_ITEMS <= cells->size; at += VX_CELL_ITEMS) {
        for (size_t axis = 0; axis < 3; axis++)
            VX_TRY(vx_expect_int(&cells->items[at + axis], -VX_WORLD_LIMIT, VX_WORLD_LIMIT - 1,
                                 walk->work.error));
        VX_TRY(visit(walk, vx_point_in(&cells->items[at])));
    }
    return VX_OK;
}

static enum vx_code visit_entries(struct walk *walk, const struct vx_value *entries, size_t count)
{
    struct vx_point position = {0};
    for (size_t i = 0; i < count; i++) {
        VX_TRY(vx_get_position(&entries[i], "position", VX_REQUIRED, &position, walk->work.error));
        VX_TRY(visit(walk, position));
    }
    return VX_OK;
}

static enum vx_code visit_command(struct walk *walk, const struct vx_value *command)
{
    struct vx_error *error = walk->work.error;
    const struct vx_value *metadata = NULL, *list = NULL;
    struct vx_box box = {0};
    if (command->type == VX_ARRAY)
        return visit_flat(walk, command, 1);
    VX_TRY(vx_get(command, "metadata", VX_REQUIRED, VX_MAP, &metadata, error));
    if (vx_field_is(command, "action", "voxel-set") ||
        vx_field_is(command, "action", "voxel-removed"))
        return visit_entries(walk, metadata, 1);
    if (vx_field_is(command, "action", "voxels-set") ||
        vx_field_is(command, "action", "voxels-removed")) {
        VX_TRY(vx_get(metadata, "entries", VX_REQUIRED, VX_ARRAY, &list, error));
        return visit_entries(walk, list->items, list->size);
    }
    if (vx_field_is(command, "action", "voxels-patched")) {
        VX_TRY(vx_get(metadata, "cells", VX_REQUIRED, VX_ARRAY, &list, error));
        return visit_flat(walk, list, 0);
    }
    if (!walk->adds || !vx_field_is(command, "action", "box-filled"))
        return VX_STOP;
    VX_TRY(vx_get_box(metadata, VX_REQUIRED, &box, error));
    walk->touched->fills = vx_box_union(walk->touched->fills, box);
    return VX_OK;
}

static bool visit_all(struct vx_touched *touched, const struct vx_value *commands, bool adds)
{
    struct vx_error ignored;
    struct walk walk = {touched, adds, vx_blocking_work(NULL, &ignored)};
    bool goes_on = commands->type == VX_ARRAY;
    for (uint32_t i = 0; goes_on && i < commands->size; i++)
        goes_on = visit_command(&walk, &commands->items[i]) == VX_OK;
    return goes_on;
}

bool vx_touched_add(struct vx_touched *touched, const struct vx_value *commands)
{
    return visit_all(touched, commands, true);
}

bool vx_touched_misses(struct vx_touched *touched, const struct vx_value *commands)
{
    return visit_all(touched, commands, false);
}
