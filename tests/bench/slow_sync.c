/* Makes a fast disk sync like a slow one:
 *
 *     SLOW_SYNC_US=2000 LD_PRELOAD=build/lib/libslow_sync.so build/bin/voxsyncd
 *
 * The delay comes before the real call, so a process killed during it has not synced. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static struct timespec delay;
static int (*real_fsync)(int);
static int (*real_fdatasync)(int);

__attribute__((constructor)) static void set_up(void)
{
    const char *setting = getenv("SLOW_SYNC_US");
    long delay_us = setting ? strtol(setting, NULL, 10) : 0;
    delay = (struct timespec){.tv_sec = delay_us / 1000000, .tv_nsec = delay_us % 1000000 * 1000};
    /* ISO C has no cast from an object pointer to a function pointer. */
    *(void **)&real_fsync = dlsym(RTLD_NEXT, "fsync");
    *(void **)&real_fdatasync = dlsym(RTLD_NEXT, "fdatasync");
}

static void sleep_through_signals(void)
{
    struct timespec left = delay;
    while (clock_nanosleep(CLOCK_MONOTONIC, 0, &left, &left) == EINTR) {
    }
}

int fsync(int fd)
{
    sleep_through_signals();
    return real_fsync(fd);
}

int fdatasync(int fildes)
{
    sleep_through_signals();
    return real_fdatasync(fildes);
}
