/* Submits that spell out a scene's voxels, each of a size that fits a message. */
#pragma once

#include "scene.h"

/* Appends submits, and gives the number of voxels in them. */
typedef uint64_t listing(const struct scene *scene, struct vx_buf *submits);

/* One voxel a submit, in scattered order: up to a hundred thousand, from all over the scene. */
listing list_voxel_set, list_voxel_removed;

/* The voxels of whole chunks from all over the scene, up to about a million. */
listing list_voxels_set, list_voxels_removed, list_voxels_patched, list_template_defined;

/* All chunks. */
listing list_chunks_replaced;
