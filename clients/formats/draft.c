#include "formats/draft.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/files.h"
#include "storage/files.h"

#define CANNOT_WRITE "cannot write it"

enum {
    WALK_DESCRIPTORS = 16
};

static bool is_empty_folder(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    int entries = 0;
    for (const struct dirent *entry; !entries && (entry = readdir(folder));)
        entries += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(folder);
    return !entries;
}

static enum vx_code find_target(struct vx_draft *draft, const char *target, bool is_folder,
                                struct stat *old, struct vx_error *error)
{
    if (stat(target, old) != 0) {
        if (errno != ENOENT || !*target)
            return vx_fail_errno(error, CANNOT_WRITE);
        *old = (struct stat){0};
        snprintf(draft->target, sizeof draft->target, "%s", target);
        for (char *end = strchr(draft->target, '\0'); is_folder && end[-1] == '/';)
            *--end = '\0';
        return VX_OK;
    }
    if (is_folder && !is_empty_folder(target))
        return vx_fail(error, VX_EXISTS, "it exists, and is not an empty folder");
    if (!is_folder && !S_ISREG(old->st_mode))
        return vx_fail(error, VX_EXISTS, "it exists, and is not a regular file");
    return realpath(target, draft->target) ? VX_OK : vx_fail_errno(error, CANNOT_WRITE);
}

enum vx_code vx_draft_open(struct vx_draft *draft, const char *target, bool is_folder,
                           struct vx_error *error)
{
    struct stat old;
    uint64_t random = 0;
    char path[sizeof draft->path];
    VX_TRY(find_target(draft, target, is_folder, &old, error));
    if (getentropy(&random, sizeof random) != 0)
        return vx_fail_errno(error, CANNOT_WRITE);
    const char *slash = strrchr(draft->target, '/');
    snprintf(path, sizeof path, "%.*s.voxsync-%016" PRIx64,
             slash ? (int)(slash + 1 - draft->target) : 0, draft->target, random);
    if (is_folder ? mkdir(path, ACCESSPERMS) != 0 : !(draft->stream = fopen(path, "w+xe")))
        return vx_fail_errno(error, CANNOT_WRITE);
    memcpy(draft->path, path, sizeof path);
    if (old.st_mode && chmod(path, old.st_mode & ACCESSPERMS) != 0)
        return vx_fail_errno(error, CANNOT_WRITE);
    return VX_OK;
}

static int sync_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)place;
    return type == FTW_SL || vx_sync_file(path, &(struct vx_error){0}) == VX_OK ? 0 : -1;
}

enum vx_code vx_draft_publish(struct vx_draft *draft, struct vx_error *error)
{
    if (draft->stream && fflush(draft->stream) != 0)
        return vx_fail_errno(error, CANNOT_WRITE);
    if (draft->stream && ferror(draft->stream))
        return vx_fail(error, VX_STORAGE, CANNOT_WRITE ": the disk may be full");
    if (nftw(draft->path, sync_entry, WALK_DESCRIPTORS, FTW_PHYS) != 0 ||
        rename(draft->path, draft->target) != 0)
        return vx_fail_errno(error, CANNOT_WRITE);
    *draft->path = '\0';
    /* It is too late to fail, and a folder need not be readable to be written to. */
    vx_sync_folder_of(draft->target, &(struct vx_error){0});
    return VX_OK;
}

void vx_draft_close(struct vx_draft *draft)
{
    if (draft->stream)
        fclose(draft->stream);
    if (*draft->path)
        vx_remove_folder(draft->path, &(struct vx_error){0});
}
