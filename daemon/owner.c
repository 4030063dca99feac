#include "daemon/owner.h"

#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include "storage/files.h"

enum vx_code vx_act_as_owner(const char *path, struct vx_error *error)
{
    struct stat status;
    if (geteuid() != 0 || stat(path, &status) != 0 || status.st_uid == 0)
        return VX_OK;
    if (setgroups(0, NULL) != 0 || setgid(status.st_gid) != 0 || setuid(status.st_uid) != 0)
        return vx_file_error(error, "become the owner of", path);
    return VX_OK;
}
