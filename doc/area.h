/* The part of the world whose voxels a peer holds: in each voxel layer, every chunk that a box
 * touches, whole. Unless it is VX_AREA_NONE, the peer also holds all templates. */
#pragma once

#include "doc/doc.h"

enum vx_area_kind {
    VX_AREA_ALL,
    VX_AREA_NONE,
    VX_AREA_BOX,
};

struct vx_area {
    unsigned kind;     /* An enum vx_area_kind. */
    struct vx_box box; /* In the world. */
};

/* "all", "none" or {min, max}. NULL is "all". */
enum vx_code vx_read_area(const struct vx_value *value, struct vx_area *area,
                          struct vx_error *error);
void vx_put_area(struct vx_buf *out, const struct vx_area *area);

static inline bool vx_area_equal(const struct vx_area *a, const struct vx_area *b)
{
    return a->kind == b->kind && (a->kind != VX_AREA_BOX || vx_box_equal(a->box, b->box));
}

/* The keys that it holds of a voxel layer at `position`. */
static inline struct vx_box vx_area_keys_at(const struct vx_area *area, struct vx_point position)
{
    if (area->kind == VX_AREA_BOX)
        return vx_keys_of(vx_box_moved(area->box, vx_negate(position)));
    return area->kind == VX_AREA_ALL ? vx_all_keys() : (struct vx_box){0};
}

/* The same for a layer of any kind. */
static inline struct vx_box vx_area_keys(const struct vx_area *area, const struct vx_layer *layer)
{
    return layer->kind != VX_LAYER && area->kind == VX_AREA_BOX
               ? vx_all_keys()
               : vx_area_keys_at(area, layer->fields.position);
}

/* Drops the layer's chunks outside the area. */
enum vx_code vx_area_crop(const struct vx_area *area, struct vx_layer *layer, struct vx_work *work);

/* The same for all layers of an owned document. */
enum vx_code vx_area_crop_all(const struct vx_area *area, struct vx_doc *doc, struct vx_work *work);
