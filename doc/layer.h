/* A voxel layer: its fields, which live in one record, and its tree of chunks.
 *
 * Templates and object layers are kept as layers of another kind, so that saving, sending and
 * undoing are the same for all three.
 */
#pragma once

#include "doc/buf.h"
#include "doc/chunk.h"
#include "doc/table.h"

/* Region files store these numbers. */
enum vx_layer_kind {
    VX_LAYER,
    VX_TEMPLATE,
    VX_OBJECT_LAYER,
    VX_LAYER_KINDS,
};

extern const struct vx_layer_words {
    const char *list;     /* In a state. */
    const char *id_field; /* In a command. */
    const char *noun;     /* In messages. */
} vx_layer_kinds[VX_LAYER_KINDS];

enum vx_compositing {
    VX_COMPOSITE,
    VX_REPLACE,
};

/* The names of enum vx_compositing, and NULL. */
extern const char *const vx_compositing_names[];

struct vx_layer_fields {
    struct vx_str id, name, rank; /* An object layer's name is its `id`. */
    struct vx_str properties;     /* A MessagePack map with sorted keys. */
    struct vx_point position, pivot;
    unsigned compositing;
    bool visible;
    struct vx_str generator; /* A map like `properties`, or empty. */
};

struct vx_layer {
    uint32_t handle;
    enum vx_layer_kind kind;
    struct vx_layer_fields fields; /* Its strings lie in `record`. */
    struct vx_record *record;
    struct vx_part *chunks;
    struct vx_part *observed; /* "doc/terrain.h" */
    struct vx_table objects;

    /* For undo, which follows cells through later changes. A cell's local position plus `anchor`
     * stays the same through moves and rebases. A transform or a merge starts a new `era`, in which
     * earlier positions mean nothing. */
    struct vx_point anchor;
    uint32_t era;
};

struct vx_layer vx_layer_retain(const struct vx_layer *layer);
void vx_layer_release(struct vx_layer *layer);

/* Gives the layer a new record with these fields. A failure changes nothing. */
enum vx_code vx_layer_write(struct vx_layer *layer, const struct vx_layer_fields *fields,
                            struct vx_error *error);

/* Gives the layer the fields in `record`, and retains that. A failure changes nothing. */
enum vx_code vx_layer_read(struct vx_layer *layer, struct vx_record *record,
                           struct vx_error *error);

/* A box of the world in the layer's own space. */
static inline struct vx_box vx_layer_local(const struct vx_layer *layer, struct vx_box box)
{
    return vx_box_moved(box, vx_negate(layer->fields.position));
}

/* How far moves have carried the layer's cells. */
static inline struct vx_point vx_layer_shift(const struct vx_layer *layer)
{
    return vx_sub(layer->fields.position, layer->anchor);
}

/* Starts the map that describes a layer in a `state`. `more` pairs follow. */
void vx_put_layer(struct vx_buf *out, const struct vx_layer *layer, size_t more);

/* The rest is layer_cells.c. */

/* Gives a reference to the chunk at `key`, or NULL. */
enum vx_code vx_chunk_at(struct vx_part *tree, struct vx_point key, struct vx_work *work,
                         struct vx_chunk **chunk);

static inline enum vx_code vx_layer_chunk(const struct vx_layer *layer, struct vx_point key,
                                          struct vx_work *work, struct vx_chunk **chunk)
{
    return vx_chunk_at(layer->chunks, key, work, chunk);
}

/* The cell at a position in the world. */
enum vx_code vx_layer_get(const struct vx_layer *layer, struct vx_point position,
                          struct vx_work *work, vx_cell *cell);

struct vx_cell_write {
    vx_cell cell;
    bool merges;   /* Its voxel joins the one that is there. `cell` becomes the result. */
    vx_cell old;   /* What was there, */
    bool had_data; /* and whether that had data. */
};

/* Writes the cell at a position in the world. A failure changes nothing. */
enum vx_code vx_layer_set(struct vx_layer *layer, struct vx_point position,
                          struct vx_cell_write *write, struct vx_work *work);

/* Whether the layer's origin and voxels would lie in the world if it were at `position`. */
enum vx_code vx_layer_fits_at(const struct vx_layer *layer, struct vx_point position,
                              struct vx_work *work, bool *fits);
