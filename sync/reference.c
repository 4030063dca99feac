#include "sync/reference.h"

#include "doc/stale.h"
#include "sync/json.h"
#include "sync/limits.h"

enum vx_code vx_change_fits(const struct vx_change *change, struct vx_work *work, bool *fits)
{
    struct vx_str rest = vx_buf_str(&change->commands);
    *fits = rest.size <= VX_SURELY_FITS_BYTES;
    if (*fits)
        return VX_OK;
    if (!vx_may_block(work))
        return VX_SLOW;
    if (rest.size > VX_MAX_CONTENT_BYTES)
        return VX_OK;
    struct vx_arena arena = {0};
    struct vx_buf json = {0};
    struct vx_value command;
    enum vx_code code = VX_OK;
    while (rest.size && (code = vx_value_next(&rest, &arena, &command, work->error)) == VX_OK)
        vx_put_json(&json, &command);
    *fits = json.size + change->command_count <= VX_MAX_CONTENT_BYTES;
    if (code == VX_OK)
        code = vx_buf_check(&json, work->error);
    vx_arena_free(&arena);
    vx_buf_free(&json);
    return code;
}

static enum vx_code drop_voxel_commands(struct vx_change *change, struct vx_error *error)
{
    struct vx_str rest = vx_buf_str(&change->commands);
    struct vx_arena arena = {0};
    enum vx_code code = VX_OK;
    change->commands.size = change->command_count = 0;
    while (code == VX_OK && rest.size) {
        const char *start = rest.bytes;
        struct vx_value command;
        code = vx_value_next(&rest, &arena, &command, error);
        if (code == VX_OK && !vx_is_voxel_command(&command)) {
            memmove(change->commands.bytes + change->commands.size, start,
                    (size_t)(rest.bytes - start));
            change->commands.size += (size_t)(rest.bytes - start);
            change->command_count++;
        }
        vx_arena_reset(&arena);
    }
    vx_arena_free(&arena);
    return code;
}

enum vx_code vx_change_to_stale(struct vx_change *change, const struct vx_doc *after,
                                struct vx_work *work)
{
    bool fits = false;
    VX_TRY(drop_voxel_commands(change, work->error));
    VX_TRY(vx_put_stale(&change->commands, change->before, after, work, &change->command_count));
    VX_TRY(vx_buf_check(&change->commands, work->error));
    VX_TRY(vx_change_fits(change, work, &fits));
    return fits ? VX_OK
                : vx_fail_at(work->error, "commands", VX_TOO_LARGE,
                             "their changes besides voxels do not fit a frame of 1 MiB");
}
