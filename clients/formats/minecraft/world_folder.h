/* Where a world's folder keeps what. */
#pragma once

#include <limits.h>
#include <stdio.h>

#include "formats/job.h"
#include "formats/minecraft/region_file.h"

struct vx_dimension {
    const char *name;
    const char *old_folder; /* Before 26.1, with its slash. */
    int32_t min_section, sections;
};

#define VX_MAX_SECTIONS 24
#define VX_DIMENSIONS 3

/* The overworld is the first. */
extern const struct vx_dimension vx_dimensions[VX_DIMENSIONS];

/* `name` may be NULL, for the overworld. */
enum vx_code vx_dimension_named(const char *name, const struct vx_dimension **dimension,
                                struct vx_error *error);

struct vx_pathname {
    char text[PATH_MAX];
};

/* One that is too long comes out empty, which no file has. */
__attribute__((format(printf, 1, 2))) struct vx_pathname vx_pathname(const char *format, ...);

/* The folder of a dimension's regions in a world of this DataVersion, from the world's folder. */
struct vx_pathname vx_regions_in(const struct vx_dimension *dimension, int32_t version);

/* The one of those folders that a world has, if any. */
bool vx_find_regions(const char *world, const struct vx_dimension *dimension,
                     struct vx_pathname *found);

/* Appends the struct vx_place of each region file in a folder, by Z and then X. */
enum vx_code vx_list_regions(const char *folder, struct vx_buf *places, struct vx_error *error);

/* Makes a folder and those above it. */
enum vx_code vx_make_folders(const char *path, struct vx_error *error);

/* Writes a file, and makes its folder. */
enum vx_code vx_write_into(const char *folder, const char *name, struct vx_str bytes,
                           struct vx_error *error);

/* Closes a file that was written, and gives `code` unless that was VX_OK and a write failed. */
enum vx_code vx_close_written(FILE *file, enum vx_code code, struct vx_error *error);

/* Copies all that is in one folder into another. A link becomes a copy of what it leads to. */
enum vx_code vx_copy_world(struct vx_job *job, const char *from, const char *to,
                           struct vx_error *error);
