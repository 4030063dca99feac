/* Files and folders, with errors that name them. The clients use this too, and nothing else of
 * storage/. */
#pragma once

#include <limits.h>
#include <stdint.h>

#include "doc/buf.h"
#include "doc/error.h"
#include "doc/str.h"

struct vx_path {
    char text[PATH_MAX];
};

/* FOLDER/NAME. A path that is too long comes out empty, and so names nothing. */
__attribute__((format(printf, 2, 3))) struct vx_path vx_path(const char *folder, const char *name,
                                                             ...);

/* A VX_STORAGE error from errno, such as "cannot read PATH: No such file or directory". */
enum vx_code vx_file_error(struct vx_error *error, const char *deed, const char *path);

/* Creates a private folder and those above it, durably, unless they are there. */
enum vx_code vx_make_folder(const char *path, struct vx_error *error);

/* Takes all rights to a file or folder from all but its owner, if it is there and ours. */
void vx_make_private(const char *path);

/* Removes a folder with all that is in it, unless it is not there. */
enum vx_code vx_remove_folder(const char *path, struct vx_error *error);

enum vx_code vx_sync_file(const char *path, struct vx_error *error);
enum vx_code vx_sync_folder(const char *path, struct vx_error *error);

/* Makes the name `path` durable. */
enum vx_code vx_sync_folder_of(const char *path, struct vx_error *error);

enum vx_code vx_write_at(int file, const char *path, struct vx_str bytes, uint64_t offset,
                         struct vx_error *error);

/* A file that ends too early is an error. */
enum vx_code vx_read_at(int file, const char *path, void *bytes, size_t size, uint64_t offset,
                        struct vx_error *error);

/* Fills the empty `bytes` with a regular file. */
enum vx_code vx_read_whole(const char *path, struct vx_buf *bytes, struct vx_error *error);

/* The same, unless it is larger than `limit`. */
enum vx_code vx_read_at_most(const char *path, size_t limit, struct vx_buf *bytes,
                             struct vx_error *error);

/* Writes the empty `file`, whose path is `draft`, and moves it to `path` durably. Unless `replace`,
 * one that is there stays. The file stays open. */
enum vx_code vx_publish_draft(int file, const char *draft, const char *path, struct vx_str bytes,
                              bool replace, struct vx_error *error);

/* The same with a private draft of its own. */
enum vx_code vx_publish_file(const char *folder, const char *name, struct vx_str bytes,
                             bool replace, struct vx_error *error);
