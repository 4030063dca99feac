/* Reads voxels in the world JSON form: `chunkSize`, `palette` and run-length `chunks`. */
#pragma once

#include "doc/layer.h"
#include "doc/value.h"

/* Without writing anything, says how many of our chunks they may touch. */
enum vx_code vx_runs_check(const struct vx_value *form, struct vx_work *work, double *chunks);

/* Writes checked voxels to a layer at the origin. */
enum vx_code vx_runs_write(const struct vx_value *form, struct vx_layer *layer,
                           struct vx_work *work);
