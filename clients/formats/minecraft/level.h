/* A world's settings: level.dat, and the file that 26.1 has split off it. */
#pragma once

#include "doc/geometry.h"
#include "formats/minecraft/world_folder.h"

/* A creative world that generates nothing around its content. */
enum vx_code vx_level_write(const char *world, int32_t version, struct vx_point spawn,
                            struct vx_error *error);

/* `fallback` if the world's level.dat does not tell. */
int32_t vx_level_version(const char *world, int32_t fallback);
