#include "edits_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "failure.h"
#include "storage/files.h"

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

static enum voxsync_code restore(struct vxc_edits_file *edits, struct vx_replica *replica,
                                 struct voxsync_error *error)
{
    struct vx_error fault;
    if (vx_read_at_most(edits->path, MAX_BYTES, &edits->bytes, &fault) != VX_OK)
        return vxc_fail(error, VOXSYNC_STORAGE, "%s", fault.message);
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

/* Under the lock the draft can have a fixed name, so crashes leave no litter. */
static enum vx_code replace(struct vxc_edits_file *edits, struct vx_error *error)
{
    char draft[sizeof edits->path + SUFFIX_BYTES];
    snprintf(draft, sizeof draft, "%s.new", edits->path);
    close_file(edits->file);
    edits->file = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (edits->file < 0)
        return vx_file_error(error, "replace", edits->path);
    edits->size = edits->bytes.size;
    return vx_publish_draft(edits->file, draft, edits->path, vx_buf_str(&edits->bytes), true,
                            error);
}

static enum vx_code append(struct vxc_edits_file *edits, struct vx_error *error)
{
    VX_TRY(vx_write_at(edits->file, edits->path, vx_buf_str(&edits->bytes), edits->size, error));
    edits->size += edits->bytes.size;
    return VX_OK;
}

enum voxsync_code vxc_edits_save(struct vxc_edits_file *edits, struct vx_replica *replica,
                                 bool syncs, struct voxsync_error *error)
{
    if (!edits->is_open)
        return VOXSYNC_OK;
    vx_buf_reset(&edits->bytes);
    enum vx_saving saving = vx_replica_save(replica, &edits->bytes);
    struct vx_error fault;
    enum vx_code code = vx_buf_check(&edits->bytes, &fault);
    if (code == VX_OK)
        code = (saving == VX_SAVE_REPLACE ? replace : append)(edits, &fault);
    if (saving != VX_SAVE_NOTHING)
        edits->is_unsynced = saving == VX_SAVE_APPEND;
    if (code == VX_OK && syncs && edits->is_unsynced) {
        code = fdatasync(edits->file) == 0 ? VX_OK : vx_file_error(&fault, "sync", edits->path);
        edits->is_unsynced = false;
    }
    if (code != VX_OK || saving == VX_SAVE_REPLACE)
        vx_replica_saved(replica, code == VX_OK);
    return code == VX_OK ? VOXSYNC_OK : vxc_fail(error, VOXSYNC_STORAGE, "%s", fault.message);
}
