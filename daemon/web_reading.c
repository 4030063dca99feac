#include "daemon/web_reading.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct download {
    struct lws_fop_fd file;
    ino_t inode;
    char path[];
};

/* NOLINTBEGIN(readability-non-const-parameter): the library sets the type. */
static lws_fop_fd_t begin(const struct lws_plat_file_ops *operations, const char *path,
                          const char *inner_path, lws_fop_flags_t *flags)
{
    (void)inner_path;
    struct stat status;
    size_t size = strlen(path) + 1;
    struct download *download = stat(path, &status) == 0 ? malloc(sizeof *download + size) : NULL;
    if (!download)
        return NULL;
    download->file = (struct lws_fop_fd){
        .fd = -1, .fops = operations, .len = (lws_filepos_t)status.st_size, .flags = *flags};
    download->inode = status.st_ino;
    memcpy(download->path, path, size);
    return &download->file;
}
/* NOLINTEND(readability-non-const-parameter) */

static int end(lws_fop_fd_t *file)
{
    free(*file);
    *file = NULL;
    return 0;
}

static lws_fileofs_t seek(lws_fop_fd_t file, lws_fileofs_t step)
{
    file->pos += (lws_filepos_t)step;
    return (lws_fileofs_t)file->pos;
}

/* It fails if an upgrade has replaced the file, rather than send halves of two. */
static int read_piece(lws_fop_fd_t file, lws_filepos_t *amount, uint8_t *space, lws_filepos_t room)
{
    const struct download *download = (const struct download *)file;
    struct stat status;
    int opened = open(download->path, O_RDONLY | O_CLOEXEC);
    if (opened < 0)
        return -1;
    ssize_t size = fstat(opened, &status) == 0 && status.st_ino == download->inode
                       ? pread(opened, space, (size_t)room, (off_t)file->pos)
                       : -1;
    close(opened);
    if (size < 0 || (size == 0 && file->pos < file->len))
        return -1;
    *amount = (lws_filepos_t)size;
    file->pos += *amount;
    return 0;
}

void vx_web_reading_install(struct lws_context *context)
{
    struct lws_plat_file_ops *operations = lws_get_fops(context);
    operations->LWS_FOP_OPEN = begin;
    operations->LWS_FOP_CLOSE = end;
    operations->LWS_FOP_SEEK_CUR = seek;
    operations->LWS_FOP_READ = read_piece;
}
