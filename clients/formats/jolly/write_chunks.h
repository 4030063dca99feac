/* Writes a layer's or a template's voxels as runs. */
#pragma once

#include "doc/lists.h"
#include "formats/export.h"
#include "formats/jolly/jolly.h"

/* Adds the fields `chunks` and `palette` to an object that has others. */
enum vx_code vx_jolly_write_chunks(struct vx_export *export, const struct vx_export_layer *layer,
                                   struct vx_error *error);
