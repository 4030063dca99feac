/* Collects the chunks whose meshes a change may have altered. Meshing these again, and moving each
 * layer's meshes to its position, gives what meshing everything would. */
#pragma once

#include "doc/mesh.h"
#include "doc/mesh_table.h"

/* The most chunks that the box of vx_mesh_dirty_box may touch. */
#define VX_MAX_DIRTY_BOX_CHUNKS (1 << 20)

/* Zeroed, the set is empty. Each call adds to it; one that fails may have added a part. */
struct vx_mesh_dirty {
    struct vx_buf places; /* struct vx_mesh_place, each once. Some may be gone or hidden now. */
    struct vx_mesh_table known;
};

/* For a change to `cells`, in the world, of a layer of `doc`, which is the version after it. It
 * costs by the volume of the box. */
enum vx_code vx_mesh_dirty_box(struct vx_mesh_dirty *dirty, const struct vx_doc *doc,
                               const struct vx_layer *layer, struct vx_box cells,
                               struct vx_work *work);

/* For all that differs between two versions of a document. It costs by the difference, but a change
 * to a block's look reads every chunk. If `before` is NULL, it adds every visible chunk. */
enum vx_code vx_mesh_dirty_between(struct vx_mesh_dirty *dirty, const struct vx_doc *before,
                                   const struct vx_doc *after, struct vx_work *work);

/* Leaves the set empty. */
void vx_mesh_dirty_free(struct vx_mesh_dirty *dirty);
