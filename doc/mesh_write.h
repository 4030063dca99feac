/* Writes pieces as vertices and triangles, in a batch for each material. */
#pragma once

#include "doc/mesh_faces.h"

/* Fills an empty mesh. False if memory ran out. */
bool vx_mesh_write(struct vx_mesh *mesh, const struct vx_mesh_piece *pieces, size_t count);
