/* Decides whether a backup may write to a folder.
 *
 * The file `backup` marks one that it may. It has the id of the server, and two hashes of content:
 * a crash beside the renaming of the index leaves either of them.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "storage/backup.h"
#include "storage/storage.h"

#define MARK_FILE "backup"
#define MARK_START "voxsync backup 1\n"

enum {
    SMALL_FILE_BYTES = 4096
};

struct small_file {
    char text[SMALL_FILE_BYTES];
    size_t size;
    bool exists;
};

static enum vx_code read_small(const char *folder, const char *name, struct small_file *file,
                               struct vx_error *error)
{
    struct vx_path path = vx_path(folder, "%s", name);
    struct stat status;
    *file = (struct small_file){0};
    if (stat(path.text, &status) != 0)
        return errno == ENOENT ? VX_OK : vx_file_error(error, "open", path.text);
    if (!S_ISREG(status.st_mode))
        return VX_OK;
    int descriptor = open(path.text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return vx_file_error(error, "open", path.text);
    file->exists = true;
    file->size = status.st_size < SMALL_FILE_BYTES ? (size_t)status.st_size : SMALL_FILE_BYTES - 1;
    enum vx_code code = vx_read_at(descriptor, path.text, file->text, file->size, 0, error);
    close(descriptor);
    return code;
}

static enum vx_code refuse(const struct vx_backup_run *run, enum vx_code code, const char *reason)
{
    return vx_fail(run->work->error, code, "%s %s", run->backup->folder, reason);
}

/* Goes by what the folders are, not by their names, which links and mounts multiply. */
static enum vx_code check_place(const struct vx_backup_run *run)
{
    struct vx_error *error = run->work->error;
    struct vx_path given, real;
    struct stat data, status;
    if (stat(run->data.text, &data) != 0)
        return vx_file_error(error, "open", run->data.text);
    snprintf(given.text, sizeof given.text, "%s", run->backup->folder);
    char *at = given.text;
    bool is_itself = true;
    for (; !realpath(at, real.text); at = dirname(at), is_itself = false) {
        if (errno != ENOENT)
            return errno == ENOTDIR ? refuse(run, VX_INVALID, "is no folder")
                                    : vx_file_error(error, "open", at);
        struct vx_path last;
        snprintf(last.text, sizeof last.text, "%s", at);
        if (strcmp(basename(last.text), "..") == 0)
            return refuse(run, VX_INVALID, "has \"..\" after a folder that does not exist");
    }
    for (at = real.text;; at = dirname(at), is_itself = false) {
        if (stat(at, &status) != 0)
            return vx_file_error(error, "open", at);
        if (!S_ISDIR(status.st_mode))
            return refuse(run, VX_INVALID, "is no folder");
        if (status.st_dev == data.st_dev && status.st_ino == data.st_ino)
            return refuse(run, VX_INVALID,
                          is_itself ? "is the server's data folder"
                                    : "is inside the server's data folder");
        if (strcmp(at, "/") == 0)
            return VX_OK;
    }
}

/* A backup does not get the file, so a server that runs on one is another server. */
static enum vx_code load_server_id(struct vx_backup_run *run)
{
    struct small_file file;
    VX_TRY(read_small(run->data.text, "id", &file, run->work->error));
    if (!file.exists) {
        uint64_t random[2];
        sqlite3_randomness(sizeof random, random);
        snprintf(file.text, sizeof file.text, "%016" PRIx64 "%016" PRIx64 "\n", random[0],
                 random[1]);
        VX_TRY(vx_publish_file(run->data.text, "id", vx_str(file.text), false, run->work->error));
        VX_TRY(read_small(run->data.text, "id", &file, run->work->error));
    }
    if (strspn(file.text, "0123456789abcdef") != VX_SERVER_ID_BYTES)
        return vx_fail(run->work->error, VX_STORAGE, "%s/id is damaged", run->data.text);
    memcpy(run->server_id, file.text, VX_SERVER_ID_BYTES);
    return VX_OK;
}

/* Without O_CREAT in `flags`, a folder that has no lock file is left as it is. */
static enum vx_code take_lock(struct vx_backup_run *run, int flags)
{
    struct vx_path path = vx_path(run->backup->folder, "lock");
    if (run->lock < 0)
        run->lock = open(path.text, O_RDWR | O_CLOEXEC | flags, 0600);
    if (run->lock < 0 ? !flags : flock(run->lock, LOCK_EX | LOCK_NB) == 0)
        return VX_OK;
    return errno == EWOULDBLOCK
               ? refuse(run, VX_CONFLICT, "is in use by a running voxsyncd or another backup")
               : vx_file_error(run->work->error, "lock", path.text);
}

/* Passes over what a new disk has, and what a backup leaves that was cut short before its mark. */
static bool counts_as_content(const char *name)
{
    static const char draft[] = "." MARK_FILE ".";
    return strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && strcmp(name, "lost+found") != 0 &&
           strcmp(name, "lock") != 0 && strncmp(name, draft, sizeof draft - 1) != 0;
}

static enum vx_code adopt_empty(struct vx_backup_run *run)
{
    const char *folder = run->backup->folder;
    DIR *listing = opendir(folder);
    if (!listing)
        return vx_file_error(run->work->error, "list", folder);
    bool is_empty = true;
    for (const struct dirent *entry = NULL; is_empty && (entry = readdir(listing));)
        is_empty = !counts_as_content(entry->d_name);
    closedir(listing);
    if (!is_empty)
        return refuse(run, VX_EXISTS, "is neither empty nor a backup");
    /* The folder may be another user's. The files in it are private all the same. */
    if (chmod(folder, 0700) != 0 && errno != EPERM)
        return vx_file_error(run->work->error, "protect", folder);
    VX_TRY(take_lock(run, O_CREAT));
    return vx_backup_mark(run);
}

static enum vx_code check_unedited(struct vx_backup_run *run, const char *hashes)
{
    struct vx_db *db = NULL;
    struct vx_error *error = run->work->error;
    enum vx_code code = vx_db_open(run->index.text, false, &db, error);
    if (code == VX_OK)
        code = vx_backup_content(db, &run->earlier_content, error);
    vx_db_close(db);
    /* An index that is missing or unreadable holds nothing of its own unless it has been served. */
    if (code == VX_STORAGE && access(vx_path(run->backup->folder, "client.json").text, F_OK) != 0)
        return VX_OK;
    VX_TRY(code);
    char *second = NULL;
    if (strtoull(hashes, &second, 16) == run->earlier_content ||
        strtoull(second, NULL, 16) == run->earlier_content)
        return VX_OK;
    return refuse(run, VX_CONFLICT,
                  "is a backup that has since been served and edited, or damaged: "
                  "name another folder, or remove this one");
}

static enum vx_code adopt_earlier(struct vx_backup_run *run, const char *mark)
{
    if (strncmp(mark, run->server_id, VX_SERVER_ID_BYTES) != 0)
        return refuse(run, VX_CONFLICT, "is a backup of another server");
    VX_TRY(take_lock(run, O_CREAT));
    return check_unedited(run, mark + VX_SERVER_ID_BYTES);
}

enum vx_code vx_backup_claim(struct vx_backup_run *run)
{
    struct vx_error *error = run->work->error;
    struct small_file mark;
    VX_TRY(check_place(run));
    VX_TRY(load_server_id(run));
    VX_TRY(vx_make_folder(run->backup->folder, error));
    VX_TRY(take_lock(run, 0));
    VX_TRY(read_small(run->backup->folder, MARK_FILE, &mark, error));
    bool is_backup = strncmp(mark.text, MARK_START, strlen(MARK_START)) == 0;
    VX_TRY(is_backup ? adopt_earlier(run, mark.text + strlen(MARK_START)) : adopt_empty(run));
    /* With this and no index, a server refuses a first backup that was cut short. */
    return vx_make_folder(run->regions.text, error);
}

enum vx_code vx_backup_mark(const struct vx_backup_run *run)
{
    char text[128];
    snprintf(text, sizeof text, MARK_START "%s\n%016" PRIx64 "\n%016" PRIx64 "\n", run->server_id,
             run->earlier_content, run->content);
    return vx_publish_file(run->backup->folder, MARK_FILE, vx_str(text), true, run->work->error);
}

static enum vx_code copy_file(const struct vx_backup_run *run, const char *name)
{
    struct vx_error *error = run->work->error;
    struct vx_path path = vx_path(run->data.text, "%s", name);
    struct vx_buf bytes = {0};
    if (access(path.text, F_OK) != 0 && errno == ENOENT) {
        path = vx_path(run->backup->folder, "%s", name);
        return unlink(path.text) == 0 || errno == ENOENT
                   ? VX_OK
                   : vx_file_error(error, "remove", path.text);
    }
    enum vx_code code = vx_read_whole(path.text, &bytes, error);
    if (code == VX_OK)
        code = vx_publish_file(run->backup->folder, name, vx_buf_str(&bytes), true, error);
    vx_buf_free(&bytes);
    return code;
}

enum vx_code vx_backup_copy_secret(const struct vx_backup_run *run)
{
    VX_TRY(copy_file(run, VX_SECRET_FILE));
    return copy_file(run, VX_RETIRED_FILE);
}
