#include "formats/files.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include <unictype.h>
#include <unistr.h>

#include "storage/files.h"

void vx_error_from_errno(struct vx_error *error, const char *what)
{
    vx_error_set(error, errno == ENOENT ? VX_NOT_FOUND : VX_STORAGE, "%s: %m", what);
}

enum vx_code vx_open_input(const char *path, int *fd, uint64_t *size, struct vx_error *error)
{
    struct stat status;
    /* Without O_NONBLOCK, opening a pipe waits for its writer. */
    if ((*fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
        return vx_fail_errno(error, "cannot read it");
    if (fstat(*fd, &status) == 0 && S_ISREG(status.st_mode)) {
        *size = (uint64_t)status.st_size;
        return VX_OK;
    }
    close(*fd);
    *fd = -1;
    return vx_fail(error, VX_INVALID, "it is not a regular file");
}

enum vx_code vx_read_start(const char *path, size_t size, struct vx_buf *out,
                           struct vx_error *error)
{
    int fd = -1;
    uint64_t all = 0;
    VX_TRY(vx_open_input(path, &fd, &all, error));
    size = MIN(size, all);
    enum vx_code code = vx_buf_reserve(out, size) ? vx_read_at(fd, "it", out->bytes, size, 0, error)
                                                  : vx_out_of_memory(error);
    out->size = code == VX_OK ? size : 0;
    close(fd);
    return code;
}

uint64_t vx_bytes_under(char *path)
{
    uint64_t bytes = 0;
    FTS *walk = fts_open((char *[]){path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    for (const FTSENT *entry; walk && (entry = fts_read(walk));)
        bytes += entry->fts_info == FTS_F ? (uint64_t)entry->fts_statp->st_size : 0;
    if (walk)
        fts_close(walk);
    return bytes;
}

/* tmpfile would not heed TMPDIR. */
enum vx_code vx_open_scratch(FILE **file, struct vx_error *error)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/voxsync-XXXXXX", folder && *folder ? folder : P_tmpdir);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0 && unlink(path) == 0 && (*file = fdopen(fd, "w+")))
        return VX_OK;
    enum vx_code code = vx_fail_scratch(error);
    if (fd >= 0)
        close(fd);
    return code;
}

struct vx_name vx_name_of(struct vx_str text)
{
    struct vx_name name = {0};
    for (size_t from = 0, to = 0; from < text.size;) {
        ucs4_t character;
        int size = u8_mbtoucr(&character, (const uint8_t *)text.bytes + from, text.size - from);
        bool is_fit = size > 0 && !uc_is_cntrl(character);
        size_t taken = is_fit ? (size_t)size : 1;
        if (to + taken >= sizeof name.text)
            break;
        memcpy(name.text + to, is_fit ? text.bytes + from : "?", taken);
        to += taken;
        from += taken;
    }
    return name;
}

struct vx_name vx_stem_of(const char *path)
{
    const char *end = path + strlen(path);
    while (end > path && end[-1] == '/')
        end--;
    const char *start = end;
    while (start > path && start[-1] != '/')
        start--;
    const char *dot = memrchr(start, '.', (size_t)(end - start));
    struct vx_str stem = {start, (size_t)((dot ? dot : end) - start)};
    return vx_name_of(stem.size && !vx_str_is(stem, ".") ? stem : vx_str("Imported"));
}
