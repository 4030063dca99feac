/* The boxes of chunks that a peer awaits: a struct vx_buf of struct vx_wanted. */
#pragma once

#include "doc/area.h"

#define VX_EVERY_LAYER 0

struct vx_wanted {
    uint32_t handle; /* Or VX_EVERY_LAYER. */
    struct vx_box keys;
    double distance; /* No more than that of its nearest chunk. */
};

/* However many are added this way, the list stays short. */
void vx_want(struct vx_buf *wanted, uint32_t handle, struct vx_box keys);

/* Adds the keys that a layer's move has brought into the area. */
void vx_want_more(struct vx_buf *wanted, uint32_t handle, struct vx_box held, struct vx_box keys);

/* Goes from one area to another. */
void vx_want_area(struct vx_buf *wanted, const struct vx_doc *doc, const struct vx_area *from,
                  const struct vx_area *to);

/* How far a box of keys is from the centre of the area, or from the origin if that is no box. Only
 * the order of distances means something. */
double vx_distance(const struct vx_area *area, const struct vx_layer *layer, struct vx_box keys);

/* Drops what lies outside the area or is of no layer, and sorts the rest with the nearest last. */
enum vx_code vx_wanted_sort(struct vx_buf *wanted, const struct vx_doc *doc,
                            const struct vx_area *area, struct vx_work *work);

/* Adds to a sorted list. */
void vx_wanted_insert(struct vx_buf *wanted, struct vx_wanted box);
