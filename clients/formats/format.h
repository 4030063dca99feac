/* What a file format is. To add one, define its struct vx_format and list it in format.c. A reader
 * uses "formats/import.h", and a writer "formats/export.h". */
#pragma once

#include "formats/job.h"

struct vx_import;
struct vx_export;

enum {
    VX_SAMPLE_BYTES = 8192
};

/* The start of a file. */
struct vx_sample {
    const char *path;
    bool is_folder;
    uint64_t size;
    struct vx_str head; /* Up to VX_SAMPLE_BYTES. */
};

enum vx_format_trait {
    VX_READS_FOLDERS = 1,
    VX_WRITES_FOLDER = 2,
    VX_TAKES_DIMENSION = 4,
    VX_TAKES_BLOCKS = 8,
    VX_TAKES_ONTO = 16,
    VX_TAKES_VIEW = 32,
    VX_HOLDS_HIDDEN = 64,   /* Layers. */
    VX_HOLDS_OBJECTS = 128, /* And templates. */
};

/* The frame puts the file's path in front of an error, so the message gives only the cause. */
struct vx_format {
    const char *name;      /* For --format. */
    const char *extension; /* Such as ".vox", or NULL. It is matched in any case. */
    unsigned traits;
    bool (*sniff)(const struct vx_sample *sample); /* Whether it looks like this format. */
    enum vx_code (*read)(struct vx_import *import, const char *path, struct vx_error *error);
    enum vx_code (*write)(struct vx_export *export, struct vx_error *error);
};

/* By its name or its extension without the dot. NULL if there is none. */
const struct vx_format *vx_format_named(const char *name);

/* Appends "vox, jolly, ..." and a NUL: the formats that are read, or written. */
void vx_list_formats(struct vx_buf *out, bool written);

/* These go by the options, else by content and extension, and refuse options that do not apply. */
enum vx_code vx_format_to_read(const struct vx_format_options *options, const char *path,
                               const struct vx_format **format, struct vx_error *error);
enum vx_code vx_format_to_write(const struct vx_format_options *options, const char *path,
                                const struct vx_format **format, struct vx_error *error);
