#include "edits_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "failure.h"

enum {
    SUFFIX_BYTES = sizeof ".lock",
    MAX_BYTES = 1 << 30, /* Far more than a replica saves. */
};

static enum voxsync_code blame_file(const char *path, struct voxsync_error *error)
{
    return vxc_fail(error, VOXSYNC_STORAGE, "%.700s: %s", path, strerror(errno));
}

static void close_file(int file)
{
    int reason = errno;
    if (file >= 0)
        close(file);
    errno = reason;
}

static bool read_all(int file, struct vx_buf *bytes)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return false;
    errno = S_ISREG(status.st_mode) ? EFBIG : EINVAL;
    if (!S_ISREG(status.st_mode) || status.st_size > MAX_BYTES ||
        !vx_buf_reserve(bytes, (size_t)status.st_size + 1))
        return false;
    ssize_t size = 0;
    while ((size = read(file, bytes->bytes + bytes->size, bytes->capacity - bytes->size)) > 0)
        bytes->size += (size_t)size;
    return size == 0;
}

static enum voxsync_code restore(struct vxc_edits_file *edits, struct vx_replica *replica,
                                 struct voxsync_error *error)
{
    struct vx_error fault;
    int file = open(edits->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_read = file >= 0 && read_all(file, &edits->bytes);
    close_file(file);
    if (!is_read)
        return blame_file(edits->path, error);
    if (vx_replica_restore(replica, vx_buf_str(&edits->bytes), &fault) != VX_OK)
        return vxc_fail(error, (enum voxsync_code)fault.code, "%.700s: %s", edits->path,
                        fault.message);
    return vxc_edits_save(edits, replica, false, error);
}

/* Through a link, or after a change of folder, a replacement would land beside the old bytes, and
 * whoever finds those would apply their submits again. */
static bool resolve(const char *path, char real_path[PATH_MAX])
{
    int file = open(path, O_RDONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, S_IRUSR | S_IWUSR);
    close_file(file);
    return file >= 0 && realpath(path, real_path);
}

enum voxsync_code vxc_edits_open(struct vxc_edits_file *edits, const char *path,
                                 struct vx_replica *replica, struct voxsync_error *error)
{
    char lock_path[sizeof edits->path + SUFFIX_BYTES];
    if (!*path || strlen(path) >= sizeof edits->path)
        return vxc_fail(error, VOXSYNC_MISUSE, "the path of the edits file is empty or too long");
    if (!resolve(path, edits->path))
        return blame_file(path, error);
    /* The file itself is replaced from time to time, and so cannot hold the lock. */
    snprintf(lock_path, sizeof lock_path, "%s.lock", edits->path);
    edits->file = -1;
    edits->lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    edits->is_open = true;
    enum voxsync_code code = VOXSYNC_OK;
    if (edits->lock >= 0 && flock(edits->lock, LOCK_EX | LOCK_NB) == 0)
        code = restore(edits, replica, error);
    else if (errno == EWOULDBLOCK)
        code = vxc_fail(error, VOXSYNC_CONFLICT, "%.700s: another client has it open", path);
    else
        code = blame_file(lock_path, error);
    if (code != VOXSYNC_OK)
        vxc_edits_close(edits);
    return code;
}

void vxc_edits_close(struct vxc_edits_file *edits)
{
    if (!edits->is_open)
        return;
    edits->is_open = false;
    close_file(edits->file);
    close_file(edits->lock);
    vx_buf_free(&edits->bytes);
}

static bool write_all(int file, struct vx_str bytes)
{
    for (ssize_t size = 0; bytes.size; bytes.bytes += size, bytes.size -= (size_t)size)
        if ((size = write(file, bytes.bytes, bytes.size)) < 0)
            return false;
    return true;
}

static bool sync_folder_of(const char *path)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool is_synced = folder >= 0 && fsync(folder) == 0;
    close_file(folder);
    return is_synced;
}

static bool replace(struct vxc_edits_file *edits)
{
    char new_path[sizeof edits->path + SUFFIX_BYTES];
    snprintf(new_path, sizeof new_path, "%s.new", edits->path);
    close_file(edits->file);
    edits->file = open(new_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return edits->file >= 0 && write_all(edits->file, vx_buf_str(&edits->bytes)) &&
           fdatasync(edits->file) == 0 && rename(new_path, edits->path) == 0 &&
           sync_folder_of(edits->path);
}

enum voxsync_code vxc_edits_save(struct vxc_edits_file *edits, struct vx_replica *replica,
                                 bool syncs, struct voxsync_error *error)
{
    if (!edits->is_open)
        return VOXSYNC_OK;
    vx_buf_reset(&edits->bytes);
    enum vx_saving saving = vx_replica_save(replica, &edits->bytes);
    errno = ENOMEM;
    bool succeeded =
        !edits->bytes.failed &&
        (saving == VX_SAVE_REPLACE ? replace(edits)
                                   : write_all(edits->file, vx_buf_str(&edits->bytes)));
    if (saving != VX_SAVE_NOTHING)
        edits->is_unsynced = saving == VX_SAVE_APPEND;
    if (succeeded && syncs && edits->is_unsynced) {
        succeeded = fdatasync(edits->file) == 0;
        edits->is_unsynced = false;
    }
    if (!succeeded || saving == VX_SAVE_REPLACE)
        vx_replica_saved(replica, succeeded);
    return succeeded ? VOXSYNC_OK : blame_file(edits->path, error);
}
