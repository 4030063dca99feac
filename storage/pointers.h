/* The records that point to others, in MessagePack.
 *
 *     pointer  [kind, height, x, y, z,  file, offset, size, checksum,  hash, voxels, leaves,
 *               the 6 numbers of the voxels' bounds,  the 6 numbers of the leaves' keys]
 *     node     [slots, [pointer, ...]]
 *
 * `slots` is 64 bytes, each 0 for an empty slot or else the number of a pointer, from 1. A pointer
 * carries its part's summary, so counts, bounds and digests read no voxels.
 */
#pragma once

#include "doc/buf.h"
#include "doc/tree.h"
#include "doc/value.h"

/* Writes a stub as a pointer, or NULL as nil. */
void vx_put_pointer(struct vx_buf *out, const struct vx_part *stub);

enum vx_code vx_read_pointer(const struct vx_value *value, struct vx_part **stub,
                             struct vx_error *error);

/* The node's children must be stubs. */
void vx_put_node(struct vx_buf *out, const struct vx_node *node);

/* Fills the empty `node` with stubs. */
enum vx_code vx_read_node(const struct vx_value *value, struct vx_node *node,
                          struct vx_error *error);
