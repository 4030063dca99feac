/* Reads voxels in the world JSON form: `chunkSize`, `palette` and run-length `chunks`. */
#pragma once

#include "doc/layer.h"
#include "doc/value.h"

/* Without writing anything, says how many of our chunks they may touch. */
enum vx_code vx_runs_check(const struct vx_value *form, struct vx_work *work, double *chunks);

/* Writes checked voxels to a layer at the origin. */
enum vx_code vx_runs_write(const struct vx_value *form, struct vx_layer *layer,
                           struct vx_work *work);

/* The rest is for a reader that has one chunk at a time. */

struct vx_runs {
    const struct vx_value *palette;
    unsigned shift; /* Of the chunk size. */
};

/* Checks the `chunkSize` of one map and the `palette` of another, or of the same. */
enum vx_code vx_runs_begin(struct vx_runs *runs, const struct vx_value *sized,
                           const struct vx_value *owner, struct vx_error *error);

enum vx_code vx_runs_check_chunk(const struct vx_runs *runs, const struct vx_value *chunk,
                                 struct vx_work *work);

/* Checks a chunk, and writes it to a layer at the origin. */
enum vx_code vx_runs_write_chunk(const struct vx_runs *runs, const struct vx_value *chunk,
                                 struct vx_layer *layer, struct vx_work *work);

/* Reads a {block, transform}. */
enum vx_code vx_runs_voxel(const struct vx_value *entry, vx_voxel *voxel, struct vx_error *error);
