/* A voxel layer: its fields, which live in one record, and its tree of chunks. */
#pragma once

#include "doc/buf.h"
#include "doc/chunk.h"

enum vx_compositing {
    VX_COMPOSITE,
    VX_REPLACE,
};

/* The names of enum vx_compositing, and NULL. */
extern const char *const vx_compositing_names[];

struct vx_layer_fields {
    struct vx_str id, name, rank;
    struct vx_str properties; /* A MessagePack map with sorted keys. */
    struct vx_point position;
    unsigned compositing;
    bool visible;
};

struct vx_layer {
    uint32_t handle;
    struct vx_layer_fields fields; /* Its strings lie in `record`. */
    struct vx_record *record;
    struct vx_part *chunks;
};

/* Gives the layer a new record with these fields. A failure changes nothing. */
enum vx_code vx_layer_write(struct vx_layer *layer, const struct vx_layer_fields *fields,
                            struct vx_error *error);

/* Gives the layer the fields in `record`, and retains that. A failure changes nothing. */
enum vx_code vx_layer_read(struct vx_layer *layer, struct vx_record *record,
                           struct vx_error *error);

/* Gives a reference to the chunk at `key`, or NULL. */
enum vx_code vx_layer_chunk(const struct vx_layer *layer, struct vx_point key, struct vx_work *work,
                            struct vx_chunk **chunk);

/* The cell at a position in the world. */
enum vx_code vx_layer_get(const struct vx_layer *layer, struct vx_point position,
                          struct vx_work *work, vx_cell *cell);

/* A box of the world in the layer's own space. */
static inline struct vx_box vx_layer_local(const struct vx_layer *layer, struct vx_box box)
{
    return vx_box_moved(box, vx_negate(layer->fields.position));
}

/* Writes the pairs that describe a layer in a `state`, for a map that the caller has opened. */
#define VX_LAYER_PAIRS 8
void vx_put_layer_pairs(struct vx_buf *out, const struct vx_layer *layer);
