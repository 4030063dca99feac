/* A job is all that some chunks need to be meshed in another instance of the module. */
#pragma once

#include "doc/mesh.h"

/* `places` holds a struct vx_mesh_place for each chunk. */
enum vx_code vx_js_pack_job(const struct vx_doc *doc, struct vx_str places, struct vx_buf *out,
                            struct vx_work *work);

/* Fills an empty document, and appends the places. */
enum vx_code vx_js_unpack_job(struct vx_str job, struct vx_doc *doc, struct vx_buf *places,
                              struct vx_work *work);
