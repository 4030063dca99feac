#include "support/folder.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "support/check.h"

struct vx_path folder_new(void)
{
    struct vx_path folder =
        vx_path(access("/dev/shm", W_OK) == 0 ? "/dev/shm" : P_tmpdir, "voxsync-test-XXXXXX");
    assert_non_null(mkdtemp(folder.text));
    return folder;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

void folder_remove(const struct vx_path *folder)
{
    assert_int_equal(nftw(folder->text, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}
