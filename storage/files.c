#include "storage/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct vx_path vx_path(const char *folder, const char *name, ...)
{
    char filled[NAME_MAX + 1];
    va_list arguments;
    va_start(arguments, name);
    vsnprintf(filled, sizeof filled, name, arguments);
    va_end(arguments);
    struct vx_path path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, filled) >= (int)sizeof path.text)
        path.text[0] = '\0';
    return path;
}

enum vx_code vx_file_error(struct vx_error *error, const char *deed, const char *path)
{
    return vx_fail(error, VX_STORAGE, "cannot %s %s: %s", deed, path, strerror(errno));
}

static enum vx_code sync_path(const char *path, int flags, struct vx_error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | flags);
    enum vx_code code = file >= 0 && fsync(file) == 0 ? VX_OK : vx_file_error(error, "sync", path);
    if (file >= 0)
        close(file);
    return code;
}

enum vx_code vx_sync_file(const char *path, struct vx_error *error)
{
    return sync_path(path, 0, error);
}

enum vx_code vx_sync_folder(const char *path, struct vx_error *error)
{
    return sync_path(path, O_DIRECTORY, error);
}

enum vx_code vx_sync_folder_of(const char *path, struct vx_error *error)
{
    struct vx_path copy;
    snprintf(copy.text, sizeof copy.text, "%s", path);
    return vx_sync_folder(dirname(copy.text), error);
}

enum vx_code vx_make_folder(const char *path, struct vx_error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return VX_OK;
    struct vx_path copy;
    snprintf(copy.text, sizeof copy.text, "%s", path);
    const char *parent = dirname(copy.text);
    if (strcmp(parent, path) != 0)
        VX_TRY(vx_make_folder(parent, error));
    if (mkdir(path, 0700) != 0 &&
        (errno != EEXIST || stat(path, &status) != 0 || !S_ISDIR(status.st_mode)))
        return vx_file_error(error, "create the folder", path);
    return vx_sync_folder(parent, error);
}

void vx_make_private(const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISLNK(status.st_mode) && status.st_mode & 0077)
        chmod(path, status.st_mode & 0700);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

enum vx_code vx_remove_folder(const char *path, struct vx_error *error)
{
    return nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT
               ? VX_OK
               : vx_file_error(error, "remove", path);
}

enum vx_code vx_write_at(int file, const char *path, struct vx_str bytes, uint64_t offset,
                         struct vx_error *error)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written =
            pwrite(file, bytes.bytes + done, bytes.size - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return vx_file_error(error, "write", path);
        done += written > 0 ? (size_t)written : 0;
    }
    return VX_OK;
}

enum vx_code vx_read_at(int file, const char *path, void *bytes, size_t size, uint64_t offset,
                        struct vx_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(file, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return vx_fail(error, VX_STORAGE, "%s is damaged: it ends too early", path);
        if (got < 0 && errno != EINTR)
            return vx_file_error(error, "read", path);
        done += got > 0 ? (size_t)got : 0;
    }
    return VX_OK;
}

enum vx_code vx_read_at_most(const char *path, size_t limit, struct vx_buf *bytes,
                             struct vx_error *error)
{
    /* Without O_NONBLOCK, opening a pipe waits for its writer. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return vx_file_error(error, "open", path);
    struct stat status;
    enum vx_code code = fstat(file, &status) == 0 ? VX_OK : vx_file_error(error, "read", path);
    if (code == VX_OK && (!S_ISREG(status.st_mode) || (uint64_t)status.st_size > limit))
        code = vx_fail(error, VX_STORAGE, "cannot read %s: it is %s", path,
                       S_ISREG(status.st_mode) ? "too large" : "not a regular file");
    if (code == VX_OK && !vx_buf_reserve(bytes, (size_t)status.st_size))
        code = vx_out_of_memory(error);
    if (code == VX_OK)
        code = vx_read_at(file, path, bytes->bytes, (size_t)status.st_size, 0, error);
    if (code == VX_OK)
        bytes->size = (size_t)status.st_size;
    close(file);
    return code;
}

enum vx_code vx_read_whole(const char *path, struct vx_buf *bytes, struct vx_error *error)
{
    return vx_read_at_most(path, SIZE_MAX, bytes, error);
}

enum vx_code vx_publish_draft(int file, const char *draft, const char *path, struct vx_str bytes,
                              bool replace, struct vx_error *error)
{
    enum vx_code code = vx_write_at(file, path, bytes, 0, error);
    if (code == VX_OK && fsync(file) != 0)
        code = vx_file_error(error, "sync", path);
    if (code == VX_OK && (replace ? rename : link)(draft, path) != 0 && errno != EEXIST)
        code = vx_file_error(error, "create", path);
    unlink(draft);
    return code == VX_OK ? vx_sync_folder_of(path, error) : code;
}

enum vx_code vx_publish_file(const char *folder, const char *name, struct vx_str bytes,
                             bool replace, struct vx_error *error)
{
    struct vx_path path = vx_path(folder, "%s", name), draft = vx_path(folder, ".%s.XXXXXX", name);
    int file = mkostemp(draft.text, O_CLOEXEC);
    if (file < 0)
        return vx_file_error(error, "create", path.text);
    enum vx_code code = vx_publish_draft(file, draft.text, path.text, bytes, replace, error);
    close(file);
    return code;
}
