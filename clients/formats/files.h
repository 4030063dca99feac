/* Reads users' files, and makes names of their text. */
#pragma once

#include <stdio.h>

#include "doc/buf.h"
#include "doc/fields.h"

/* Fills in "WHAT: " and the text of errno, and gives the code for that. */
#define vx_fail_errno(error, what)                                                                 \
    (vx_error_from_errno(error, what), (error)->code == VX_NOT_FOUND ? VX_NOT_FOUND : VX_STORAGE)
void vx_error_from_errno(struct vx_error *error, const char *what);

/* Puts a place, given as for printf, and a colon in front of the message. */
#define vx_error_prefix(error, ...) ((error)->placed = false, vx_error_place(error, __VA_ARGS__))

/* Opens a regular file, and refuses anything else, such as a pipe that would never end. */
enum vx_code vx_open_input(const char *path, int *fd, uint64_t *size, struct vx_error *error);

/* Fills the empty `out` with up to `size` bytes. */
enum vx_code vx_read_start(const char *path, size_t size, struct vx_buf *out,
                           struct vx_error *error);

/* The size of a file, or of all in a folder. What cannot be read counts for nothing. */
uint64_t vx_bytes_under(char *path);

/* Opens a file in TMPDIR that has no name, and so goes with the program. */
enum vx_code vx_open_scratch(FILE **file, struct vx_error *error);

/* The error for a failed use of one, from errno. */
#define vx_fail_scratch(error)                                                                     \
    vx_fail(error, VX_STORAGE, "cannot use a temporary file (TMPDIR names their folder): %m")

/* It leaves room for a suffix that makes it unique. */
struct vx_name {
    char text[VX_MAX_NAME_BYTES - 16];
};

/* Any bytes as a name that a document takes: cut short, with '?' for what is not printable UTF-8.
 * It is empty only if `text` is. */
struct vx_name vx_name_of(struct vx_str text);

/* The last part of a path, without its extension. It is never empty. */
struct vx_name vx_stem_of(const char *path);
