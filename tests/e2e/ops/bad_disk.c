/* Preloaded, it makes syncs fail or hang while the folder BAD_DISK has a file "fail" or "hang". */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_told(const char *order)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", getenv("BAD_DISK"), order);
    return access(path, F_OK) == 0;
}

static int sync_badly(const char *name, int file)
{
    while (is_told("hang"))
        usleep(10000);
    if (is_told("fail")) {
        errno = EIO;
        return -1;
    }
    int (*real)(int) = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, name);
    return real(file);
}

int fsync(int fd)
{
    return sync_badly("fsync", fd);
}

int fdatasync(int fildes)
{
    return sync_badly("fdatasync", fildes);
}
