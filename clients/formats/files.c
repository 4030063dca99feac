#include "formats/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <unictype.h>
#include <unistr.h>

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

static enum vx_code append(int fd, size_t size, struct vx_buf *out, struct vx_error *error)
{
    if (!vx_buf_reserve(out, size))
        return vx_out_of_memory(error);
    for (size_t end = out->size + size; out->size < end;) {
        ssize_t got = read(fd, out->bytes + out->size, end - out->size);
        if (got < 0)
            return vx_fail_errno(error, "cannot read it");
        if (got == 0)
            break;
        out->size += (size_t)got;
    }
    return VX_OK;
}

static enum vx_code read_up_to(const char *path, size_t limit, bool needs_all, struct vx_buf *out,
                               struct vx_error *error)
{
    int fd = -1;
    uint64_t size = 0;
    VX_TRY(vx_open_input(path, &fd, &size, error));
    enum vx_code code = size > limit && needs_all
                            ? vx_fail(error, VX_TOO_LARGE, "it is larger than %zu bytes", limit)
                            : append(fd, size < limit ? size : limit, out, error);
    close(fd);
    return code;
}

enum vx_code vx_read_input(const char *path, size_t limit, struct vx_buf *out,
                           struct vx_error *error)
{
    return read_up_to(path, limit, true, out, error);
}

enum vx_code vx_read_start(const char *path, size_t size, struct vx_buf *out,
                           struct vx_error *error)
{
    return read_up_to(path, size, false, out, error);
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
