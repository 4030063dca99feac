/* Puts the drive under the system calls of storage/, through the linker's --wrap. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "drive.h"
#include "support/check.h"

int __real_open(const char *path, int flags, ...);
ssize_t __real_pread(int file, void *bytes, size_t size, off_t offset);
ssize_t __real_pwrite(int file, const void *bytes, size_t size, off_t offset);
int __real_ftruncate(int file, off_t size);
int __real_mkdir(const char *path, mode_t mode);
int __real_rename(const char *from, const char *to);
int __real_remove(const char *path);
int __real_unlinkat(int folder, const char *name, int flags);

static struct vx_path path_of(int file)
{
    struct vx_path path = {0};
    if (drive.is_mounted)
        assert_true(readlink(vx_path("/proc/self/fd", "%d", file).text, path.text,
                             sizeof path.text - 1) > 0);
    return path;
}

int __wrap_open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    bool creates = flags & O_CREAT && access(path, F_OK) != 0;
    if (creates ? drive_fails_to_grow(path) : drive_fails(path))
        return -1;
    int file = __real_open(path, flags, mode);
    if (file >= 0 && creates)
        drive_created(path);
    return file;
}

ssize_t __wrap_pread(int file, void *bytes, size_t size, off_t offset)
{
    return drive_fails(path_of(file).text) ? -1 : __real_pread(file, bytes, size, offset);
}

ssize_t __wrap_pwrite(int file, const void *bytes, size_t size, off_t offset)
{
    struct vx_path path = path_of(file);
    ssize_t written =
        drive_fails_to_grow(path.text) ? -1 : __real_pwrite(file, bytes, size, offset);
    if (written > 0)
        drive_wrote(path.text, (struct vx_str){bytes, (size_t)written}, (size_t)offset);
    return written;
}

int __wrap_ftruncate(int file, off_t size)
{
    struct vx_path path = path_of(file);
    if (drive_fails(path.text) || __real_ftruncate(file, size) != 0)
        return -1;
    drive_resized(path.text, (size_t)size);
    return 0;
}

/* The store syncs folders with fsync, and region files with fdatasync. */
int __wrap_fsync(int folder)
{
    return drive_fails_to_sync(path_of(folder).text, FOLDER_SYNC) ? -1 : 0;
}

int __wrap_fdatasync(int file)
{
    return drive_fails_to_sync(path_of(file).text, REGION_SYNC) ? -1 : 0;
}

int __wrap_mkdir(const char *path, mode_t mode)
{
    if (drive_fails_to_grow(path) || __real_mkdir(path, mode) != 0)
        return -1;
    drive_created(path);
    return 0;
}

/* Each of the two folders keeps or loses its half, which is more than a real disk allows itself. */
int __wrap_rename(const char *from, const char *to)
{
    if (drive_fails_to_grow(to) || __real_rename(from, to) != 0)
        return -1;
    drive_linked(to);
    drive_unlinked(from);
    return 0;
}

int __wrap_remove(const char *path)
{
    if (drive_fails(path) || __real_remove(path) != 0)
        return -1;
    drive_unlinked(path);
    return 0;
}

int __wrap_unlinkat(int folder, const char *name, int flags)
{
    struct vx_path path = vx_path(path_of(folder).text, "%s", name);
    if (drive_fails(path.text) || __real_unlinkat(folder, name, flags) != 0)
        return -1;
    drive_unlinked(path.text);
    return 0;
}
