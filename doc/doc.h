/* One version of a document's content.
 *
 * Versions are reference-counted like the parts below them (part.h): to freeze a document for
 * another thread, retain it. Whoever then edits it gets a copy that shares all chunks.
 */
#pragma once

#include "doc/layer.h"
#include "doc/lists.h"

/* Of each kind. */
#define VX_MAX_LAYERS 4096

struct vx_doc {
    atomic_uint refs;
    uint32_t next_handle, last_era;
    /* The voxel layers from the bottom up; behind them the templates, and then the object layers,
     * by handle. */
    struct vx_layer *layers;
    uint32_t layer_count; /* Of the voxel layers. */
    uint32_t count;       /* Of all. */
    struct vx_table lists[VX_DOC_LISTS];
};

/* An empty document, or NULL if memory ran out. */
struct vx_doc *vx_doc_new(void);

struct vx_doc *vx_doc_retain(struct vx_doc *doc);
void vx_doc_release(struct vx_doc *doc);

/* Makes `*doc` a version that the caller may change, by copying it if it is shared. */
enum vx_code vx_doc_own(struct vx_doc **doc, struct vx_work *work);

/* These give NULL if there is no such layer. A layer moves when the stack changes. */
struct vx_layer *vx_doc_layer(const struct vx_doc *doc, enum vx_layer_kind kind, struct vx_str id);

/* By handle, looking outwards from the place `near`, which the layer has in another version. */
struct vx_layer *vx_doc_twin(const struct vx_doc *doc, int64_t handle, uint32_t near);

static inline struct vx_layer *vx_doc_layer_by_handle(const struct vx_doc *doc, int64_t handle)
{
    return vx_doc_twin(doc, handle, 0);
}

/* The same with an error for a missing layer. */
enum vx_code vx_find_layer(const struct vx_doc *doc, enum vx_layer_kind kind, struct vx_str id,
                           struct vx_layer **layer, struct vx_error *error);

/* The layer that the field `name` of `map` names. Absent and optional, `layer` stays as it was. */
enum vx_code vx_get_layer(const struct vx_doc *doc, enum vx_layer_kind kind,
                          const struct vx_value *map, const char *name, enum vx_presence presence,
                          struct vx_layer **layer, struct vx_error *error);

/* The functions below change an owned document. */

/* Puts a copy of `layer` at its place in the stack, and retains its parts. */
enum vx_code vx_doc_insert(struct vx_doc *doc, const struct vx_layer *layer,
                           struct vx_error *error);

void vx_doc_remove(struct vx_doc *doc, struct vx_layer *layer);

/* Moves a layer whose rank has changed to its place, and gives that. */
struct vx_layer *vx_doc_restack(struct vx_doc *doc, struct vx_layer *layer);

/* Replaces the parts that are on disk by their stubs. */
void vx_doc_settle(struct vx_doc *doc);

/* names.c: gives a voxel layer whose name another has the first free suffix. */
enum vx_code vx_make_name_unique(const struct vx_doc *doc, struct vx_layer *layer,
                                 struct vx_error *error);
