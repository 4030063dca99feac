/* Gathers voxels that come in any order into chunks, in memory that does not grow with their
 * number. For one thread at a time. */
#pragma once

#include "formats/import.h"

/* NULL if memory ran out. */
struct vx_loose *vx_loose_new(struct vx_import *import);
void vx_loose_free(struct vx_loose *loose);

/* Begins a coat: the voxels that follow go to this layer, and win over all earlier ones. So an
 * earlier voxel is left out where it would hide a different one from a higher, visible layer. */
void vx_loose_coat(struct vx_loose *loose, struct vx_import_layer *layer);

/* `position` is in the layer's own space. */
enum vx_code vx_loose_set(struct vx_loose *loose, struct vx_point position, vx_voxel voxel,
                          struct vx_error *error);

/* Sends the voxels as whole chunks, shows its progress, and is empty again unless it fails. */
enum vx_code vx_loose_send(struct vx_loose *loose, struct vx_error *error);
