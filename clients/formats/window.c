#include "formats/window.h"

#include <sys/param.h>
#include <unistd.h>

#include "formats/files.h"
#include "storage/files.h"

enum {
    INPUT_STEP = 64 << 10
};

enum vx_code vx_window_view(struct vx_window *window, uint64_t offset, size_t wanted,
                            struct vx_str *view, struct vx_error *error)
{
    struct vx_buf *bytes = &window->bytes;
    *view = vx_str("");
    if (offset >= window->end)
        return VX_OK;
    uint64_t left = window->end - offset;
    if (offset < window->start ||
        offset + MIN(MAX(wanted, 1), left) > window->start + bytes->size) {
        size_t size = MIN(MAX(wanted, window->step), left);
        bytes->size = 0;
        if (!vx_buf_reserve(bytes, size))
            return vx_out_of_memory(error);
        VX_TRY(vx_read_at(window->fd, "it", bytes->bytes, size, offset, error));
        window->start = offset;
        bytes->size = size;
    }
    size_t skipped = offset - window->start;
    *view = (struct vx_str){bytes->bytes + skipped, bytes->size - skipped};
    return VX_OK;
}

enum vx_code vx_window_open(struct vx_window *window, const char *path, struct vx_error *error)
{
    *window = (struct vx_window){.step = INPUT_STEP};
    return vx_open_input(path, &window->fd, &window->end, error);
}

void vx_window_close(struct vx_window *window)
{
    if (window->fd >= 0)
        close(window->fd);
    vx_buf_free(&window->bytes);
}
