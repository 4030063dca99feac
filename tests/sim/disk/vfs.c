/* Puts the drive under SQLite, as a VFS on top of its own. Locks and the shared memory pass it by:
 * a restart makes them anew. */
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

#include <sqlite3.h>

#include "drive.h"
#include "support/check.h"

static sqlite3_vfs *real_vfs;

/* Lies behind the real VFS's own file, so that the methods which stay need no forwarding. */
struct tail {
    const sqlite3_io_methods *real;
    sqlite3_io_methods methods;
    const char *path;
    bool syncs_folder; /* The real VFS does so with a journal's first sync. */
};

static struct tail *tail_of(sqlite3_file *file)
{
    return (struct tail *)((char *)file + real_vfs->szOsFile);
}

static int read_file(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset)
{
    const struct tail *tail = tail_of(file);
    return drive_fails(tail->path) ? SQLITE_IOERR_READ
                                   : tail->real->xRead(file, bytes, size, offset);
}

static int write_file(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset)
{
    const struct tail *tail = tail_of(file);
    if (drive_fails_to_grow(tail->path))
        return errno == ENOSPC ? SQLITE_FULL : SQLITE_IOERR_WRITE;
    drive_wrote(tail->path, (struct vx_str){bytes, (size_t)size}, (size_t)offset);
    return tail->real->xWrite(file, bytes, size, offset);
}

static int resize_file(sqlite3_file *file, sqlite3_int64 size)
{
    const struct tail *tail = tail_of(file);
    if (drive_fails(tail->path))
        return SQLITE_IOERR_TRUNCATE;
    drive_resized(tail->path, (size_t)size);
    return tail->real->xTruncate(file, size);
}

static bool fails_to_sync_folder_of(const char *path)
{
    struct vx_path copy;
    snprintf(copy.text, sizeof copy.text, "%s", path);
    return drive_fails_to_sync(dirname(copy.text), SQLITE_SYNC);
}

static int sync_file(sqlite3_file *file, int flags)
{
    (void)flags;
    struct tail *tail = tail_of(file);
    if (drive_fails_to_sync(tail->path, SQLITE_SYNC))
        return SQLITE_IOERR_FSYNC;
    /* The real VFS, too, takes no notice of a failure here. */
    if (tail->syncs_folder)
        fails_to_sync_folder_of(tail->path);
    tail->syncs_folder = false;
    return SQLITE_OK;
}

static int open_file(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags,
                     int *granted)
{
    (void)vfs;
    if (!path) /* A temporary file. */
        return real_vfs->xOpen(real_vfs, path, file, flags, granted);
    bool creates = access(path, F_OK) != 0;
    file->pMethods = NULL;
    if (creates ? drive_fails_to_grow(path) : drive_fails(path))
        return SQLITE_CANTOPEN;
    int status = real_vfs->xOpen(real_vfs, path, file, flags, granted);
    if (status != SQLITE_OK || !file->pMethods)
        return status;
    if (creates)
        drive_created(path);
    struct tail *tail = tail_of(file);
    *tail = (struct tail){file->pMethods, *file->pMethods, path,
                          flags & SQLITE_OPEN_CREATE &&
                              flags & (SQLITE_OPEN_MAIN_JOURNAL | SQLITE_OPEN_WAL)};
    tail->methods.xRead = read_file;
    tail->methods.xWrite = write_file;
    tail->methods.xTruncate = resize_file;
    tail->methods.xSync = sync_file;
    file->pMethods = &tail->methods;
    return SQLITE_OK;
}

static int delete_file(sqlite3_vfs *vfs, const char *path, int syncs_folder)
{
    (void)vfs;
    if (drive_fails(path))
        return SQLITE_IOERR_DELETE;
    int status = real_vfs->xDelete(real_vfs, path, false);
    if (status != SQLITE_OK)
        return status;
    drive_unlinked(path);
    return syncs_folder && fails_to_sync_folder_of(path) ? SQLITE_IOERR_DIR_FSYNC : SQLITE_OK;
}

static int give_fixed_seed(sqlite3_vfs *vfs, int size, char *bytes)
{
    (void)vfs;
    memset(bytes, 1, (size_t)size);
    return size;
}

void vfs_install(void)
{
    static sqlite3_vfs vfs;
    if (!real_vfs) {
        real_vfs = sqlite3_vfs_find(NULL);
        require(real_vfs, "SQLite has no VFS");
        vfs = *real_vfs;
        vfs.zName = "drive";
        vfs.szOsFile += (int)sizeof(struct tail);
        vfs.xOpen = open_file;
        vfs.xDelete = delete_file;
        vfs.xRandomness = give_fixed_seed;
        assert_int_equal(sqlite3_vfs_register(&vfs, true), SQLITE_OK);
    }
    sqlite3_randomness(0, NULL);
}
