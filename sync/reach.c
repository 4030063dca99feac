#include "sync/reach.h"

#include "doc/announce.h"
#include "doc/apply.h"
#include "doc/cell_list.h"

static struct vx_box bounds_of(const struct vx_value *cells, size_t first)
{
    struct vx_box bounds = {0};
    for (size_t i = first; i + VX_CELL_ITEMS <= cells->size; i += VX_CELL_ITEMS)
        bounds = vx_box_union(bounds, vx_cube(vx_point_in(&cells->items[i]), 1));
    return bounds;
}

static const struct vx_layer *layer_of(const struct vx_value *command, const struct vx_doc *places)
{
    const struct vx_value *id = vx_field(command, "layerId");
    if (places && command->type == VX_ARRAY)
        return vx_doc_layer_by_handle(places, command->items->integer);
    return places && id ? vx_doc_layer(places, VX_LAYER, vx_value_str(id)) : NULL;
}

static struct vx_box reach_of_voxels(const struct vx_value *command, const struct vx_layer *layer)
{
    const struct vx_value *metadata = vx_field(command, "metadata");
    struct vx_box box = {0};
    struct vx_error ignored;
    uint32_t handle = 0;
    if (command->type == VX_ARRAY)
        box = bounds_of(command, 1);
    else if (vx_read_stale(command, &handle, &box))
        return layer ? vx_box_moved(vx_cells_of(box), layer->fields.position) : (struct vx_box){0};
    else if (vx_field(metadata, "cells"))
        box = bounds_of(vx_field(metadata, "cells"), 0);
    else
        vx_get_box(metadata, VX_REQUIRED, &box, &ignored);
    if (layer)
        return vx_box_moved(vx_cells_of(vx_keys_of(vx_layer_local(layer, box))),
                            layer->fields.position);
    struct vx_point margin = vx_point_all(VX_CHUNK_EDGE - 1);
    return (struct vx_box){vx_sub(box.min, margin), vx_add(box.max, margin)};
}

struct vx_box vx_reach_of(const struct vx_value *command, const struct vx_doc *places)
{
    if (vx_is_voxel_command(command))
        return reach_of_voxels(command, layer_of(command, places));
    const struct vx_value *effects = vx_field(command, "effects");
    struct vx_box all = {0};
    for (size_t i = 0; effects && i < effects->size; i++) {
        struct vx_box reach = vx_reach_of(&effects->items[i], places);
        if (vx_box_is_empty(reach))
            return reach;
        all = vx_box_union(all, reach);
    }
    return all;
}

bool vx_moves_layer(const struct vx_value *command)
{
    const struct vx_value *effects = vx_field(command, "effects");
    for (size_t i = 0; effects && i < effects->size; i++)
        if (vx_moves_layer(&effects->items[i]))
            return true;
    return vx_field_is(command, "action", "position-updated");
}

bool vx_same_places(const struct vx_doc *a, const struct vx_doc *b)
{
    for (uint32_t i = 0; i < a->layer_count; i++) {
        const struct vx_layer *twin = vx_doc_twin(b, a->layers[i].handle, i);
        if (!twin || !vx_point_equal(twin->fields.position, a->layers[i].fields.position))
            return false;
    }
    return a->layer_count == b->layer_count;
}
