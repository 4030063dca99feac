#include "voxsync.h"

const char *voxsync_version(void)
{
    return VOXSYNC_VERSION;
}
