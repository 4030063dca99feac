/* The readers and writers of Minecraft's files, for the table of formats. */
#pragma once

#include "formats/format.h"

extern const struct vx_format vx_region_format, vx_world_format;
extern const struct vx_format vx_schem_format, vx_schem2_format;
extern const struct vx_format vx_bytes_format; /* Any file, as blocks. */

/* Reads a region file or a world's folder. */
enum vx_code vx_anvil_read(struct vx_import *import, const char *path, struct vx_error *error);
enum vx_code vx_region_write(struct vx_export *export, struct vx_error *error);
enum vx_code vx_world_write(struct vx_export *export, struct vx_error *error);

enum vx_code vx_schem_read(struct vx_import *import, const char *path, struct vx_error *error);
enum vx_code vx_schem_write(struct vx_export *export, struct vx_error *error);
enum vx_code vx_schem2_write(struct vx_export *export, struct vx_error *error);

enum vx_code vx_bytes_read(struct vx_import *import, const char *path, struct vx_error *error);
enum vx_code vx_bytes_write(struct vx_export *export, struct vx_error *error);
